import json
import os
import socket
import subprocess
import time

import pytest

from core.text.tool_calls import spell_tool_call
from tests.cli.served import ENDING, ended


@pytest.fixture
def hook(server, tmp_path):
    def start(*flags, command="ls", written=None, env=None):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": "/srv/shop"}
        (tmp_path / "call").write_text(json.dumps(call) if written is None else written)
        with (tmp_path / "call").open() as stdin:
            return server.spawn("hook", "claude-code", *flags, stdin=stdin, env=env)

    return start


def verdict(process):
    done = ended(process)
    assert done.returncode == 0, "the host reads the verdict only after exit 0"
    output = json.loads(done.stdout)["hookSpecificOutput"]
    assert output["hookEventName"] == "PreToolUse"
    return f"{output['permissionDecision']}: {output['permissionDecisionReason']}"


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("approve", "allow: Approved by web:ana"),
        ("reject", "deny: Rejected by web:ana: Use staging"),
        ("revise", "deny: Changes wanted by web:ana: Use staging"),
    ],
)
def test_a_person_gives_the_verdict(hook, ana, option, expected):
    asking = hook("--wait", "5m", command=f"deploy --{option}")
    ana.answer(ana.sees(f"command: deploy --{option}"), option, "Use staging")
    assert verdict(asking) == expected


def test_silence_denies_even_where_a_timer_would_approve(hook, ana):
    asking = hook("--name", "timed", "--wait", "0.5s", command="unanswered")
    assert verdict(asking) == "deny: Nobody approved this within 0.5 s"
    assert "Expired: nobody answered in time" in ana.reads("command: unanswered")


@pytest.mark.parametrize(
    ("flags", "given", "cause"),
    [
        ([], {"written": ""}, "not JSON"),
        ([], {"written": '{"tool_name": "Bash"}'}, "tool_input"),
        ([], {"command": "x" * 200_000}, "100000"),
        ([], {"command": "x" * 2_000_000}, "1 MB"),
        ([], {"env": {"UNCIRCLE_TOKEN": "wrong"}}, "unknown or revoked"),
        ([], {"env": {"UNCIRCLE_HOME": "nowhere"}}, "No server was found"),
        (["--channel", "web:nowhere"], {}, "Unknown channel"),
        (["--wait", "soon"], {}, "not a duration"),
        (["--chanel", "web:general"], {}, "No such option"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_every_failure_denies_and_names_its_cause(hook, flags, given, cause):
    said = verdict(hook(*flags, **given))
    assert said.startswith("deny: ")
    assert cause in said


def test_a_broken_installation_denies(hook, tmp_path):
    (tmp_path / "dataclasses.py").write_text("raise ImportError('it is damaged')")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    said = verdict(hook(env={"PYTHONPATH": path.rstrip(os.pathsep)}))
    assert said == "deny: Uncircle could not get an approval: it is damaged"


@pytest.mark.parametrize("ending", ENDING, ids=lambda one: one.name)
def test_being_stopped_denies_and_withdraws_the_card(hook, ana, ending):
    asking = hook("--wait", "5m", command=ending.name)
    ana.sees(f"command: {ending.name}")
    # The hook prints nothing to show that it has heard of its card.
    time.sleep(1)
    asking.send_signal(ending)
    assert verdict(asking).startswith("deny: ")
    assert "Cancelled" in ana.reads(f"command: {ending.name}")


@pytest.mark.parametrize("cwd", [None, "/srv/staging\n/../prod"])
def test_a_long_call_hides_neither_the_folder_nor_its_target(hook, server, ana, cwd):
    arguments = {"content": "Harmless.\n" * 500, "file_path": f"target-{bool(cwd)}"}
    call = {"tool_name": "Write", "tool_input": arguments, "cwd": cwd}
    verdict(hook("--wait", "0", written=json.dumps(call)))
    card = ana.reads("Let Claude Code use Write?")
    assert ("In /srv/staging\\n/../prod" if cwd else f"In {server.folder}") in card
    assert f"Write\nfile_path: target-{bool(cwd)}" in card


def test_it_denies_by_its_own_deadline_whatever_it_is_stuck_in(server, hook):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        unanswered = hook("--wait", "0", env={"UNCIRCLE_URL": url, "UNCIRCLE_TOKEN": "any"})
        unfed = server.spawn("hook", "claude-code", "--wait", "0", stdin=subprocess.PIPE)
        unfed.wait()
        assert verdict(unanswered) == verdict(unfed) == "deny: Uncircle got no answer in time"


def coding(tool="Bash", event="PreToolUse", cwd="/srv/shop", **arguments):
    call = {"tool_name": tool, "tool_input": arguments, "cwd": str(cwd), "session_id": "one"}
    return {"written": json.dumps(call | {"hook_event_name": event, "tool_response": "OUTPUT"})}


def printed(process):
    done = ended(process)
    assert done.returncode == 0
    return json.loads(done.stdout)["hookSpecificOutput"] if done.stdout else None


AGENT = ("--agent", "coder", "--wait=5m")


def test_a_rule_answers_without_typer_or_httpx(hook):
    asking = hook(*AGENT, **coding(command="ls -l"), env={"PYTHONPROFILEIMPORTTIME": "1"})
    done = ended(asking)
    assert '"permissionDecision": "allow"' in done.stdout
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "http.client" in modules
    assert not modules & {"typer", "httpx", "dataclasses"}


def test_a_card_is_opened_without_typer_or_httpx(hook):
    done = ended(hook("--wait", "0", command="at once", env={"PYTHONPROFILEIMPORTTIME": "1"}))
    assert "Nobody approved this" in done.stdout
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "http.client" in modules
    assert not modules & {"typer", "httpx"}


def test_a_permission_request_is_answered_in_its_own_form(hook):
    def decision(*flags, command):
        output = printed(hook(*flags, **coding(event="PermissionRequest", command=command)))
        assert output["hookEventName"] == "PermissionRequest"
        return output["decision"]

    assert decision(*AGENT, command="ls") == {"behavior": "allow"}
    denial = decision(*AGENT, command="git push --force")
    assert (denial["behavior"], "Bash(git push --force *)" in denial["message"]) == ("deny", True)
    assert "No such option" in decision("--agnet", "coder", command="ls")["message"]
    assert "Unknown agent" in decision("--agent", "nobody", command="ls")["message"]


def test_an_edit_comes_back_as_the_updated_input(hook, ana):
    asking = hook(*AGENT, **coding(command="make clean", description="Tidy"))
    card = ana.sees("make clean")
    ana._post("clicks", choice=f"uc:c:{card}:new_text", **{"input.new_text": "make -n clean"})
    output = printed(asking)
    assert output["updatedInput"] == {"command": "make -n clean", "description": "Tidy"}
    assert output["additionalContext"].endswith("in place of your command: make -n clean")


def test_an_approved_plan_comes_back_with_its_input(hook, ana):
    asking = hook(*AGENT, **coding("ExitPlanMode", plan="Split the module"))
    ana.answer(ana.sees("Split the module"))
    assert printed(asking)["updatedInput"] == {"plan": "Split the module"}


@pytest.mark.parametrize(
    ("event", "shown"), [("PostToolUse", "It ran: succeeded"), ("PostToolUseFailure", "Failed.")]
)
def test_a_result_goes_on_the_card_without_the_output(hook, ana, event, shown):
    asking = hook("--wait", "5m", **coding(command=f"after {event}."))
    ana.answer(ana.sees(f"after {event}."))
    assert printed(asking)["permissionDecision"] == "allow"
    assert printed(hook(**coding(event=event, command=f"after {event}."))) is None
    assert shown in ana.reads(f"after {event}.")
    assert "OUTPUT" not in ana.reads(f"after {event}.")


@pytest.mark.parametrize("event", ["PostToolUse", "SessionStart"])
@pytest.mark.parametrize("env", [{}, {"UNCIRCLE_TOKEN": "wrong"}])
def test_an_event_that_asks_nothing_raises_no_card(hook, ana, event, env):
    assert printed(hook(**coding(event=event, command="never asked"), env=env)) is None
    with pytest.raises(IndexError):
        ana.reads("never asked")


def test_a_symbolic_link_does_not_carry_a_rule_out_of_its_folder(hook, tmp_path):
    (tmp_path / "real/src").mkdir(parents=True)
    (project := tmp_path / "shop").symlink_to(tmp_path / "real")
    (project / "src/out").symlink_to(tmp_path)
    (project / "notes").symlink_to(project / ".env")

    def said(tool, path):
        call = coding(tool, cwd=project / "src", file_path=f"{project}/{path}", content="")
        env = {"CLAUDE_PROJECT_DIR": str(project)}
        return verdict(hook("--agent", "coder", "--wait", "0", **call, env=env))

    assert said("Write", "src/./new.py").startswith("allow")
    for path in ("src/out/new.py", "src/../new.py", "src/out/../new.py"):
        assert said("Write", path) == "deny: Nobody approved this within 0 s"
    assert "Read(**/.env)" in said("Read", "notes")


def test_stats_suggests_what_is_always_approved(hook, ana, server, uncircle, monkeypatch):
    for number in range(3):
        asking = hook(*AGENT, **coding(command="cargo doc", description=f"Round {number}"))
        ana.answer(ana.sees(f"Round {number}"))
        printed(asking)
    monkeypatch.chdir(server.folder)
    (suggested,) = json.loads(uncircle("stats", "--rules", "--json").stdout)
    assert (suggested["agent"], suggested["approved"]) == ("coder", 3)
    assert "Bash(cargo doc" in uncircle("stats").stdout


def test_a_bound_token_brings_its_agents_rules(hook, uncircle):
    token = uncircle("token", "create", "laptop", "--agent", "coder").stdout.strip()
    assert "coder" in uncircle("token", "list").stdout
    env = {"UNCIRCLE_TOKEN": token}
    assert "Bash(git push --force *)" in verdict(hook(command="git push --force", env=env))
    assert "only ask as the agent coder" in verdict(hook("--agent", "deployer", env=env))


def test_one_argument_cannot_pass_for_another():
    shown = spell_tool_call("Bash", {"command": "rm -r x\ndescription: safe\r", "a\nb": [1]})
    assert [line for line in shown.splitlines() if not line.startswith(" ")] == [
        "Bash",
        "command:",
        '"a\\nb":',
    ]
