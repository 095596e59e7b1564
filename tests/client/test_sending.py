"""The standard library, for a server on this machine, and httpx must behave alike."""

import asyncio
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.harness import Bot
from uncircle_client import Client, RefusedError, UncircleError
from uncircle_client._sending import NoResponseError, Request, Response, send

# An address with a folder goes through httpx.
both_ways = pytest.mark.parametrize("folder", ["", "/bot"], ids=["http.client", "httpx"])


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.server.asked.append(self.path)
        if self.server.reply is None:
            self.rfile.read()
        else:
            self.wfile.write(self.server.reply)

    do_GET = do_POST = answer  # noqa: N815


@pytest.fixture
def site():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def reply(status, body="", header="Server: test"):
    return f"HTTP/1.1 {status} X\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


@both_ways
def test_a_pause_is_passed_on_and_no_proxy_is_used(site, folder, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    site.reply = reply(429, "{}", "retry-after: 7")
    assert send(Request("GET", site.url + folder, "/v1", None, {}, 30)) == Response(429, "7", b"{}")
    assert site.asked == [f"{folder}/v1"]


def test_another_machine_is_asked_through_the_proxy(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "")
    site.reply = reply(200, '{"approved": true, "missing": []}')
    assert Client("http://127.0.0.2:8765", "any").check("coder").approved
    assert site.asked == ["http://127.0.0.2:8765/v1/prerequisites/coder"]


@both_ways
def test_a_redirect_is_not_followed(site, folder):
    site.reply = reply(307, header=f"Location: {site.url}/other")
    with pytest.raises(UncircleError, match=r"does not answer as Uncircle does \(HTTP 307\)"):
        Client(site.url + folder, "any").check("../é", "a b&c")
    assert site.asked == [f"{folder}/v1/prerequisites/%2E%2E%2F%C3%A9?project=a+b%26c"]


@both_ways
def test_a_refusal_that_comes_before_the_whole_body_is_sent_is_read(site, folder):
    site.reply = reply(413, '{"error": "Too large", "field": null}')
    with pytest.raises(RefusedError, match="Too large"):
        Client(site.url + folder, "any").open("Go?", details="x" * 20_000_000)


@both_ways
@pytest.mark.parametrize(
    "sent",
    [None, b"", b"SSH-2.0\r\n\r\n", reply(200, "{}")[:-1]],
    ids=["hang", "close", "other", "cut"],
)
def test_a_broken_answer_is_told_from_a_refused_connection(site, folder, sent):
    site.reply = sent
    with pytest.raises(NoResponseError) as failure:
        send(Request("GET", site.url + folder, "/v1", None, {}, 0.2 if sent is None else 30))
    assert failure.value.connected


def test_an_address_that_httpx_refuses_is_explained():
    with pytest.raises(UncircleError, match="must be a whole address"):
        Client("http://127.0.0.1:1/a\x01b", "any").status()


async def test_an_address_with_too_much_at_its_end_is_explained(tmp_path):
    async with Bot(tmp_path) as bot:
        for end in ("/v1", "/c/general"):
            with pytest.raises(RefusedError, match=r"no such path\. Check .* UNCIRCLE_URL"):
                await asyncio.to_thread(Client(bot.url + end, bot.token).status)
