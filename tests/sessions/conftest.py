from functools import partial

import pytest
from sqlmodel import select

from core.features.agents import verdicts
from core.features.agents.asking import judge, prepare
from core.features.agents.requests import CallResult, VerdictRequest
from core.model.base import new_id
from core.store.tables import Topic

POLICY = """
[checkpoints.deploy]
[agents.coder]
channel = "slack:C1"
approvers = ["slack:ana"]
allow = ["Read", "Bash(npm test *)", "Edit(src/**)"]
ask = ["Edit(src/billing/**)"]
deny = ["Bash(git push --force *)", "Read(**/.env)"]
[agents.loose]
channel = "slack:C1"
allow = ["Bash", "AskUserQuestion"]
[agents.deployer]
channel = "slack:C1"
requires = ["deploy"]
allow = ["Bash"]
"""


def _decide(tx, request, known):
    tx.lookups = known
    due = verdicts.to_judge(tx, *request)
    decide = partial(verdicts.decide, tx, *request, due and judge(tx.policy, due), True)
    given = decide(None)
    if isinstance(given, verdicts.Unprepared):
        return decide(prepare(tx.policy, given.to_show, {}))
    return given


class Coder:
    """An agent that works in /srv/shop, with the room's token unless it is given another."""

    def __init__(self, room):
        self.room = room

    def use(self, tool, arguments, *, caller=None, key=None, **fields):
        usual = {"agent": "coder", "session": "one", "cwd": "/srv/shop", "can_edit": True}
        call = VerdictRequest(tool=tool, input=arguments, **usual | fields)
        self.latest = call, caller or self.room.caller, key or new_id()
        return self.again()

    def run(self, command, **fields):
        return self.use("Bash", {"command": command}, **fields)

    def edit(self, path, old="a", new="b", **fields):
        return self.use("Edit", {"file_path": path, "old_string": old, "new_string": new}, **fields)

    def again(self):
        """Send the latest request once more, as after a card was answered."""
        self.room.wait(0.01)
        verdict = self.room.with_lookups(_decide, self.latest)
        self.room.deliver()
        return verdict

    def hear(self, who, text, **fields):
        """Have someone write in the session's thread."""
        thread = self.room.read(lambda tx: tx.db.exec(select(Topic.thread)).one())
        self.room.wait(1)
        return self.room.say(who, text, thread=thread, **fields)

    def report(self, command, **fields):
        result = CallResult(tool="Bash", input={"command": command}, session="one", **fields)
        self.room.write(verdicts.report, result, self.room.caller)

    @property
    def root(self):
        return self.room.cards[0]


def _coder(room):
    room.configure(POLICY)
    return Coder(room)


@pytest.fixture
def coder(sqlite_room):
    return _coder(sqlite_room)


@pytest.fixture
def stored_coder(room):
    """On both databases."""
    return _coder(room)
