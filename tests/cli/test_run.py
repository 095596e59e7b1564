import json
import subprocess

import pytest

from bot.cli.run import quoted
from tests.cli.served import ended, until
from tests.harness import need_program


def test_it_shows_the_command_runs_it_once_approved_and_reports(server, ana, tmp_path):
    script = f"PASSWORD=hunter2 printenv PASSWORD; touch {tmp_path}/ran; exit 7"
    running = server.spawn("run", "--title", "Run the script?", "--", "sh", "-c", script)
    checkpoint = ana.sees(f"sh -c '{script.replace('hunter2', '••••••')}'")
    assert not (tmp_path / "ran").exists()
    ana.answer(checkpoint)
    done = ended(running)
    assert (done.returncode, done.stdout) == (7, "hunter2\n")
    assert "It ran, exit 7" in ana.reads("Run the script?")


@pytest.mark.parametrize(("option", "code"), [("reject", 3), ("revise", 4)])
def test_any_other_answer_runs_nothing(server, ana, tmp_path, option, code):
    running = server.spawn("run", "--json", "touch", str(tmp_path / "ran"))
    ana.answer(ana.sees(str(tmp_path)), option, "Not now")
    done = ended(running)
    assert (done.returncode, json.loads(done.stdout)["reason"]) == (code, "Not now")
    assert not (tmp_path / "ran").exists()


def test_giving_up_leaves_no_card_that_would_approve_nothing(server, ana):
    late = ended(server.spawn("run", "--title", "Too late?", "--wait", "0", "true"))
    stopped = server.spawn("run", "--title", "Stopped?", "true")
    assert "waits in" in stopped.stderr.readline()
    stopped.terminate()
    assert (late.returncode, ended(stopped).returncode) == (5, 130)
    assert "Cancelled" in ana.reads("Too late?")
    assert "Cancelled" in ana.reads("Stopped?")


def test_stopping_it_stops_the_command_and_the_card_says_so(server, ana, tmp_path):
    script = f"touch {tmp_path}/started; exec sleep 600"
    running = server.spawn("run", "--title", "Sleep?", "sh", "-c", script)
    ana.answer(ana.sees("Sleep?"))
    until((tmp_path / "started").exists)
    running.terminate()
    assert ended(running).returncode == 143
    assert "It ran, exit 143" in ana.reads("Sleep?")


def test_nobody_is_asked_about_what_could_not_run(uncircle):
    assert uncircle("run", "--", "no-such-program").returncode == 127
    assert uncircle("run", "--option", "Go", "--", "true").returncode == 2


def test_the_command_as_shown_is_the_command_as_run():
    words = ["a b", "", "it's", "$(x)", "two\nlines", "\x1b[2J\\'", "\u202eabc", "caf\udce9"]
    shown = quoted(["printf", "%s\\0", *words])
    assert shown.replace("\n", "").isprintable()
    printed = subprocess.check_output([need_program("bash"), "-c", shown])
    assert printed.decode(errors="surrogateescape").split("\0")[:-1] == words
