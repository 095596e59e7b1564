import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.detect.tags import boundary_kind, tag
from core.model.events import Tag

ITERATION = {Tag.DESIGN_ITERATION}


@pytest.mark.parametrize(
    "text",
    [
        "Let's try another approach",
        "could we try a different colour?",
        "try different wording",
        "try another version of the headline",
        "WHAT IF we dropped it?",
        "what\nif we run it nightly",
        "what if you could undo it",
        "let's iterate on this",
        "we should iterate on the list view",
        "needs some rework",
        "I’m still not sure",
        "still not sure how this should look",
        "it's *still* not right",
        "> quoted\nwhat if we wait",
        "`code` what if we wait https://example.com",
    ],
)
def test_the_fixed_phrases_tag(text):
    assert tag(text) == ITERATION


@pytest.mark.parametrize(
    "text",
    [
        "",
        "to reiterate, the fireworks are at nine",
        "somewhat iffy",
        "iterate over the list",
        "you can iterate through it twice",
        "how do I iterate a struct?",
        "just iterate `rows`",
        "call query.iterate()",
        "try another browser",
        "try a different USB port",
        "try a different python version",
        "what if you reboot?",
        "what if I run it as root",
        "what if the pointer is null",
        "I'll rework the patch",
        "still not sure why the build fails",
        "the output is still not right",
        "`what if we` is the phrase",
        "```\nwhat if we\n```",
        "```\nwhat if the fence never closes",
        "> what if we wait",
        ">>> she said\nwhat if we wait",
        "see https://example.com/rework/iterate",
        "what `code` if",
        "no need to rethink anything",
        "I don't think we need to rethink the UX",
        "the control flow is wrong here",
    ],
)
def test_other_uses_do_not_tag(text):
    assert tag(text) == set()


@pytest.mark.parametrize(
    "text", ["what if this screen came first", "rework the last step", "the checkout feels clunky"]
)
def test_doubt_about_a_flow_screen_or_step(text):
    assert tag(text) == {Tag.DESIGN_ITERATION, Tag.UX_FLOW}


@pytest.mark.parametrize(
    "text",
    [
        "This flow feels wrong",
        "the whole signup flow just feels wrong",
        "we need to rethink the UX",
        "I think we should probably re-think this",
        "we designed this wrong",
        "we designed the settings page all wrong",
        "our approach is fundamentally flawed",
        "back to the drawing board",
    ],
)
def test_a_rethink_is_also_an_iteration(text):
    assert tag(text) >= {Tag.DESIGN_RETHINK, Tag.DESIGN_ITERATION}


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Requirements:\n- fast\n- cheap", "spec"),
        ("*Requirements:* fast and cheap", "spec"),
        ("## Acceptance criteria\n- loads", "spec"),
        ("Summary of requirements: two logins", "spec"),
        ("Spec for checkout:\nOne page.", "spec"),
        ("Here’s the spec", "spec"),
        ("To sum up the requirements, it must be fast", "spec"),
        ("Here is the plan", "plan"),
        ("OK, here's the plan: 1. build 2. ship", "plan"),
        ("Implementation plan:\n1. build\n2. ship", "plan"),
        ("Plan\n1. build\n2. ship", "plan"),
        ("To sum up, we keep the modal", "wrap-up"),
        ("Good talk. So to summarize: tabs.", "wrap-up"),
        ("1. build\n2. ship", None),
        ("what are the requirements?", None),
        ("system requirements: 4 GB", None),
        ("here is my requirements.txt", None),
        ("I need to sum up two columns", None),
        ("Plan::new() panics", None),
        ("```\nRequirements:\n```", None),
        ("> Here is the plan", None),
    ],
)
def test_a_boundary_needs_a_heading_or_a_closing_phrase(text, kind):
    assert boundary_kind(text) == kind
    assert (Tag.BOUNDARY in tag(text)) == (kind is not None)


@pytest.mark.parametrize("piece", ["`", "``a", " ", "\n", "#", "the ", "what if a ", "www.", "> "])
def test_a_phrase_is_found_after_a_long_run_of_anything(piece):
    filler = piece * (39_000 // len(piece) // 6 * 6)
    assert Tag.DESIGN_RETHINK in tag(f"{filler}\nwe designed this wrong")


@given(st.text())
def test_quoting_any_text_hides_it(text):
    assert tag(f">>> {text.replace('`', '')} what if we") == set()
