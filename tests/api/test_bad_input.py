import json

import pytest

ROUTE = "/v1/checkpoints"
JSON = {"Content-Type": "application/json"}
WRONG_FIELDS = [
    ({"title": None}, "title", "string"),
    ({"title": " \n "}, "title", "cannot be empty"),
    ({"title": "x" * 301}, "title", "300"),
    ({"details": "x" * 100_001}, "details", "at most 100,000"),
    ({"options": [str(number) for number in range(21)]}, "options", "20"),
    ({"options": ["Go", "go"]}, "options", "the same"),
    ({"options": ["Go", "Reject"]}, "options", "Reject button already"),
    ({"options": "Go"}, "options", "list"),
    ({"channel": "web:nowhere"}, "channel", "has web:general"),
    ({"channel": "general"}, "channel", "web:general"),
    ({"channel": "slack:C0123"}, "channel", "Slack is not connected"),
    ({"thread": "missing"}, "thread", "no message missing"),
    ({"thread": "é" * 64}, "thread", "no message"),
    ({"thread": "a" * 65}, "thread", "64"),
    ({"level": "urgent"}, "level", "'recommended'"),
    ({"timeout": "2h"}, "timeout", "REQUIRED"),
    ({"default": "approve"}, "default", "REQUIRED"),
    ({"level": "optional", "default": "maybe"}, "default", "approve, reject, revise"),
    *(
        ({"level": "optional", "timeout": wrong}, "timeout", "not a duration")
        for wrong in ("soon", "", "1:30", -5, 0, True, 1e300, float("nan"), "9" * 5000, [1])
    ),
    ({"approvers": ["ana"]}, "approvers", "'ana'"),
    ({"approvers": ["slack:U01"]}, "approvers", "another platform"),
    ({"approvers": ["web:ana"], "quorum": 2}, "quorum", "more than"),
    ({"aprovers": ["web:ana"]}, "aprovers", "unknown field"),
    ({"status": "approved"}, "status", "unknown field"),
]


async def test_a_wrong_field_is_named_with_its_fault_and_opens_nothing(bot, subtests):
    for wrong, field, cause in WRONG_FIELDS:
        with subtests.test(str(wrong)[:60]):
            body = json.dumps({"title": "Go?"} | wrong)
            response = await bot.api.post(ROUTE, content=body, headers=JSON)
            assert (response.status_code, response.json()["field"]) == (422, field)
            assert cause in response.json()["error"]
            assert len(response.text) < 400
    assert await bot.opened() == 0


async def test_a_body_that_is_no_json_object_is_explained(bot, subtests):
    for body, headers, cause in [
        (b'{"title": "Go?",}', JSON, "not valid JSON"),
        (b"[]", JSON, "JSON object"),
        (b"", JSON, "JSON object"),
        (b"title=Go", {"Content-Type": "application/x-www-form-urlencoded"}, "Content-Type"),
        (b'{"title": "caf\xe9"}', JSON, "UTF-8"),
        (b"[" * 100_000, JSON, "not valid JSON"),
        (b'{"\\ud800": 1}', JSON, ""),
    ]:
        with subtests.test(repr(body[:30])):
            response = await bot.api.post(ROUTE, content=body, headers=headers)
            assert response.status_code in (400, 422)
            assert cause in response.json()["error"]


@pytest.mark.parametrize("chunked", [False, True])
async def test_a_request_over_a_megabyte_is_refused(bot, chunked):
    body = b'{"title": "Go?"' + b" " * 2**20 + b"}"

    async def chunks():
        yield body

    response = await bot.api.post(ROUTE, content=chunks() if chunked else body, headers=JSON)
    assert response.status_code == 413
    assert "1 MB" in response.json()["error"]


async def test_text_at_each_limit_and_odd_text_is_kept(bot):
    options = [f"选项 {number}" for number in range(20)]
    full = await bot.checkpoint(await bot.ask("é" * 300, details="👩" * 100_000, options=options))
    assert (full["title"], full["details"], full["options"]) == ("é" * 300, "👩" * 100_000, options)

    body = json.dumps({"title": "<b>a</b>\r\n'; --", "details": "a\0b\ud800c\u202e", "name": "\0"})
    odd = (await bot.api.post(ROUTE, content=body, headers=JSON)).json()
    assert (odd["title"], odd["details"]) == ("<b>a</b> '; --", "a\ufffdb?c<U+202E>")


async def test_durations_and_levels_can_be_spelt_as_people_do(bot):
    for written in (5400, "5400", "90m", "1.5h", "1h 30m", " 90 Minutes "):
        checkpoint = await bot.ask(level="Optional", timeout=written)
        assert (await bot.checkpoint(checkpoint))["timeout"] == 5400


async def test_a_wrong_address_gets_json_too(bot):
    checkpoint = await bot.ask()
    for path, status in [
        (f"{ROUTE}/missing", 404),
        (f"{ROUTE}/%00", 422),
        (f"{ROUTE}/{checkpoint}?wait=-1", 422),
        (f"{ROUTE}/{checkpoint}?wait=nan", 422),
        ("/v1/nothing", 404),
        (ROUTE, 405),
    ]:
        response = await bot.api.get(path)
        assert (response.status_code, set(response.json())) == (status, {"error", "field"}), path
