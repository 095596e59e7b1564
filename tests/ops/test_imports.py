"""What a server leaves unloaded until it is needed, to keep its memory down."""

import re

from tests.cli.served import Server

UNNEEDED = {
    *("alembic", "httpx", "ijson", "rapidfuzz", "rich", "tree_sitter"),
    *("discord", "mcp", "onnxruntime", "psycopg", "pydantic_ai", "slack_sdk", "yaml"),
    "snowballstemmer.serbian_stemmer",
}


def test_a_server_that_has_read_some_talk_has_loaded_nothing_unneeded(tmp_path):
    server = Server(tmp_path, PYTHONPROFILEIMPORTTIME=1)
    # A first start would load the migrations.
    server.token()
    with server:
        ana = server.person("Ana")
        for text in ("We should keep the queue in Postgres", "Redis would be simpler", "Thanks"):
            ana.say("", text)
    modules = set(re.findall(r"\| +([\w.]+)$", (tmp_path / "serve.txt").read_text(), re.MULTILINE))
    assert "core.detect.learned" in modules
    assert not modules & UNNEEDED
