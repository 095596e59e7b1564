import os
import sys
from pathlib import Path

from tests.agents.conftest import EXAMPLES
from tests.cli.served import ended
from tests.harness import need_program
from uncircle_client import Client

OFFLINE = {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false"}


def test_langgraph_and_pydantic_ai_each_get_a_yes_and_a_no_across_a_restart(server, ana):
    token = server.token()

    def start(example):
        environment = OFFLINE | {"UNCIRCLE_TOKEN": token}
        return server.spawn(str(EXAMPLES / example), program=[sys.executable], env=environment)

    def both():
        programs = [start("langgraph_interrupt.py"), start("pydantic_ai_approval.py")]
        return programs, [ana.sees("fail over db-1"), ana.sees('fail_over {"cluster"')]

    programs, cards = both()
    server.restart()
    for card in cards:
        ana.answer(card)
    graph, agent = map(ended, programs)
    assert graph.stdout == "Failed over db-1\n", graph.stderr
    assert "Failed over" in agent.stdout, agent.stderr
    assert all(Client(server.url, token).get(card).claimed for card in cards)

    programs, cards = both()
    for card in cards:
        ana.answer(card, "reject", "The standby is behind")
    for done in map(ended, programs):
        assert "Rejected by web:ana: The standby is behind" in done.stdout, done.stderr
        assert "Failed over" not in done.stdout
    assert len(Client(server.url, token).decisions().entries) == 4


def test_a_ci_job_can_be_run_again_and_deploys_once(server, ana):
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "UNCIRCLE_HOME": "nowhere",
        "UNCIRCLE_URL": server.url,
        "UNCIRCLE_TOKEN": server.token(names=["prod-deploy"]),
        "COMMIT": "4f2a9c1",
        "WAIT": "0",
    }

    def job(target="production"):
        script = [need_program("sh"), str(EXAMPLES / "ci_deploy.sh")]
        done = ended(server.spawn("echo", target, program=script, env=environment))
        return done.returncode, done.stdout

    assert job() == (5, "")
    ana.answer(checkpoint := ana.sees("Deploy 4f2a9c1 to production?"))
    assert job() == (5, "")
    server.person("Bo").answer(checkpoint)
    assert job("another target") == (1, "")
    assert job() == (0, "production\n")
    assert job() == (1, "")
    assert "It ran, exit 0" in ana.reads("Deploy 4f2a9c1")
