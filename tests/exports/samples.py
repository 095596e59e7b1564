"""Small exports, in the shapes that Slack and DiscordChatExporter write."""

import json
from datetime import UTC, datetime

START = 1_700_000_000
CIRCLE = ["what if we use a modal", "let's try another layout", "still not sure"]


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1), encoding="utf-8")
    return path


def ts(second):
    return f"{START + second}.000100"


def said(second, text, thread=None, **more):
    message = {"type": "message", "user": f"U{second % 2}", "ts": ts(second), "text": text}
    return message | ({} if thread is None else {"thread_ts": ts(thread)}) | more


def circle(second):
    return [said(second + at, text, thread=second) for at, text in enumerate(CIRCLE)]


def slack_export(folder, *days):
    people = [{"id": "U0", "name": "ana"}, {"id": "U1", "profile": {"display_name": "Zoë"}}]
    write(folder / "users.json", people)
    write(folder / "channels.json", [{"id": "C1", "name": "design"}])
    for number, messages in enumerate(days):
        write(folder / "design" / f"2023-11-{14 + number}.json", messages)
    return folder


def discord_export(path, authors="aba", kind="GuildTextChat", extra=()):
    messages = [
        {
            "id": str(100 + at),
            "type": "Reply" if at else "Default",
            "timestamp": datetime.fromtimestamp(START + at, UTC).isoformat(),
            "content": text,
            "author": {"id": author, "name": author, "nickname": None, "isBot": False},
        }
        for at, (author, text) in enumerate(zip(authors, CIRCLE, strict=True))
    ]
    channel = {"id": "20", "type": kind, "categoryId": "10", "name": "design"}
    messages = [messages[0] | change for change in extra] + messages
    return write(path, {"guild": {"id": "1"}, "channel": channel, "messages": messages})


def line(name, texts):
    turns = [{"user": f"u{at % 2}", "text": text} for at, text in enumerate(texts)]
    return json.dumps({"id": name, "turns": turns}, ensure_ascii=False) + "\n"
