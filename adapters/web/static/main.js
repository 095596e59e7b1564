// Starts the page's parts. The server draws everything; these only send, and keep it current.

import "./actions.js";
import "./composer.js";
import { connect } from "./live.js";
import { localiseTimes } from "./patch.js";
import { openAtTheRightPlace } from "./scroll.js";

localiseTimes(document);
openAtTheRightPlace();
connect();
