"""Two people record the same recap, and the platform is slow to say who the first one is."""


def test_a_form_that_was_kept_is_not_overtaken_by_a_later_one(room):
    room.say("ana", "Tabs or a sidebar?")
    room.say("ana", "@bot recap")
    forms = {who: room.tap(who, "Record decision").form for who in ("cy", "dee")}
    room.answering = False
    room.submit("cy", forms["cy"], question="How do we lay it out?", choice="Tabs")
    assert "I have kept your" in room.told
    room.answering = True
    room.submit("dee", forms["dee"], question="How do we lay it out?", choice="A sidebar")
    room.wait(10)
    recorded = "\n".join(card.as_text() for card in room.cards)
    assert ("Tabs" in recorded, "A sidebar" in recorded) == (True, False)
