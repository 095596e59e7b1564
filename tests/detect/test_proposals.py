import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.detect.proposals import options_in
from core.model.events import Turn
from core.model.people import Person


def options(*texts, **limits):
    author = Person(id="web:ana")
    turns = [Turn(id=str(at), author=author, text=text) for at, text in enumerate(texts)]
    return options_in(turns, **limits)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("What if we use a modal?", ["Use a modal"]),
        ("hmm, how about a side panel instead", ["A side panel"]),
        ("We could just inline it, but that's slow", ["Inline it"]),
        ("I’d rather keep the wizard because it tests well", ["Keep the wizard"]),
        ("Should we use tabs or an accordion?", ["Use tabs", "An accordion"]),
        ("should export be a button or a menu item?", ["A button", "A menu item"]),
        ("So: Postgres vs. SQLite", ["Postgres", "SQLite"]),
        ("what about polling instead of webhooks", ["Polling", "Webhooks"]),
        ("I think a drawer would be simpler", ["A drawer"]),
        ("@ben or a full page", ["A full page"]),
        ("why not `redis`?", ["Redis"]),
        ("I vote iOS first", ["iOS first"]),
        ("let's try another approach", []),
        ("what about that one?", []),
        ("I'd rather not use a modal", []),
        ("still not sure", []),
        ("> what if we use a modal", []),
    ],
)
def test_options_are_cut_from_proposals(text, found):
    assert options(text) == found


def test_the_same_option_counts_once_and_its_neighbour_stays():
    said = ["what if we use a modal", "how about modals?", "what about a red modal", "or a drawer"]
    assert options(*said) == ["Use a modal", "A red modal", "A drawer"]


def test_the_most_discussed_are_kept_in_their_order():
    said = ["how about tabs", "or a drawer", "or a wizard", "a wizard is slow", "tabs hide things"]
    assert options(*said, most=2) == ["Tabs", "A wizard"]


def test_a_long_option_is_cut_at_a_word():
    [option] = options("what if we " + "move everything around " * 20)
    assert option.startswith("Move everything")
    assert option.endswith(("move…", "everything…", "around…"))


@given(st.lists(st.text(), max_size=8))
def test_options_always_fit_the_form(tails):
    found = options(*(f"what if we {tail}" for tail in tails))
    assert len(set(found)) == len(found) <= 5
    assert all(0 < len(option) <= 75 and "\n" not in option for option in found)
