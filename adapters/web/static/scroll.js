// Where the reader is. A conversation follows its end only while they are at it.

const scroller = document.getElementById("scroller");
const unseen = document.getElementById("unseen");
const asked = document.getElementById("asked");
const isConversation = Boolean(document.getElementById("composer"));
// This close to the end counts as being there.
const SLACK = 40;

const articles = () => [...scroller.querySelectorAll("article")];
const atEnd = () => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < SLACK;
const openCard = () => articles().findLast((article) => article.querySelector(".buttons"));
let following = false;

// A card is edited in place while replies push it away, so its question follows the writer.
function pinQuestion() {
  if (!asked) return;
  const question = openCard()?.querySelector(".tone-plain > .lead") ?? openCard()?.querySelector("h2");
  asked.hidden = !question || question.getBoundingClientRect().top >= scroller.getBoundingClientRect().top;
  asked.firstChild.textContent = asked.hidden ? "" : question.textContent;
}

export function toEnd() {
  scroller.scrollTop = scroller.scrollHeight;
  following = true;
}

export function openAtTheRightPlace() {
  const address = new URL(location);
  const ref = address.hash.match(/^#m-(\w+)$/)?.[1];
  const target = ref && document.getElementById(`m-${ref}`);
  if (target) target.scrollIntoView();
  else if (address.searchParams.has("start")) return;
  else if (ref && isConversation) location.replace(`?start=${ref}${address.hash}`);
  else if (isConversation && articles().length) toEnd();
}

// Make a change without moving what is being read, and give the messages that it added.
export function keepingPlace(change) {
  const before = new Set(articles());
  const top = scroller.getBoundingClientRect().top;
  const anchor = [...before].find((article) => article.getBoundingClientRect().bottom > top);
  const offset = anchor?.getBoundingClientRect().top;
  const follow = isConversation && (atEnd() || !anchor);
  change();
  const added = articles().filter((article) => !before.has(article));
  if (follow && articles().length) toEnd();
  else if (anchor?.isConnected) scroller.scrollTop += anchor.getBoundingClientRect().top - offset;
  if (added.length && !atEnd()) unseen.hidden = false;
  pinQuestion();
  return added;
}

unseen.addEventListener("click", () => {
  articles().at(-1).focus({ preventScroll: true });
  toEnd();
});
asked?.addEventListener("click", () => {
  following = false;
  const first = openCard().querySelector(".buttons button");
  first.scrollIntoView({ block: "center" });
  first.focus();
});
scroller.addEventListener("scroll", () => {
  following = isConversation && atEnd();
  if (atEnd()) unseen.hidden = true;
  pinQuestion();
});
// The keyboard, a note or a growing draft takes room from the conversation.
new ResizeObserver(() => following && toEnd()).observe(scroller);
addEventListener("hashchange", () => location.hash.startsWith("#m-") && openAtTheRightPlace());
