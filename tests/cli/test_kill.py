import json

from tests.cli.served import Server, ended
from uncircle_client import Client


def test_nothing_is_lost_to_kill_9(tmp_path):
    with Server(tmp_path) as server:
        ana, bo = server.person("Ana"), server.person("Bo")
        client = Client(server.url, server.token())
        buttons = {key: client.open(f"Press {key}?").id for key in ("approve", "revise", "defer")}
        choice = client.open("Which?", options=["Blue", "Green"]).id
        typed = client.open("Typed?")
        half_filled = client.open("Rejected in a form that was open?").id
        form = ana.press(half_filled, "reject")
        quorum = client.open("Two of you?", quorum=2).id
        ana.answer(quorum)
        used = client.open("Used?", action="go").id
        ana.answer(used)
        client.claim(used, "go")
        distant = client.open("Tomorrow?", level="optional", timeout="1d")
        asking = server.spawn("ask", "Waiting?", "--json")
        waiting = ana.sees("Waiting?")
        imminent = client.open("Soon?", level="recommended", timeout=1).id

        server.kill()
        # One that starts while the server is down waits for it too.
        resuming = server.spawn("wait", waiting)
        server.start()

        for key, checkpoint in buttons.items():
            ana.answer(checkpoint, key, "Shorter")
        ana.answer(choice, "o1")
        ana.say(typed.thread, "approve: fine")
        ana.submit(form, "Written before the kill")
        bo.answer(quorum)
        ana.answer(waiting)

        assert [client.get(one).outcome for one in (*buttons.values(), choice, typed.id)] == [
            "Approved by web:ana",
            "Changes wanted by web:ana: Shorter",
            "Deferred by web:ana",
            "Answered “Green” by web:ana",
            "Approved by web:ana: fine",
        ]
        assert client.get(half_filled).reason == "Written before the kill"
        assert client.get(quorum).outcome == "Approved by web:ana, web:bo"
        assert client.get(used).claimed
        assert distant.deadline
        assert client.get(distant.id).deadline == distant.deadline
        assert client.wait(imminent, 60).outcome == "Approved by the timer"
        asked = ended(asking)
        assert (asked.returncode, json.loads(asked.stdout)["id"]) == (0, waiting)
        assert ended(resuming).stdout == "approved\n"
        logged = [entry.id for entry in client.decisions(limit=100).entries]
        assert len(logged) == len(set(logged)) == 9
