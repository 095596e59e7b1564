"""Find the options that a thread is arguing over, as short phrases for a person to edit."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from core.detect.prose import CODE, GAP, any_of, prose
from core.model.events import Turn
from core.model.requests import LONGEST_OPTION

LONGEST_TEXT = 4000
# Two options are one when this share of the words in either is in both.
SAME_OPTION = 0.6

_SHORT_CODE = re.compile(r"(?<!`)`([\w./ -]{1,30})`(?!`)")
_SENTENCE_END = re.compile(rf"[.!?;]+(?:\s|$)|\n|\.\.\.| [-–—]+ |[{CODE}{GAP}]")
_OPENER = re.compile(
    rf"^(?:(?:@\S+|{any_of('hmm+ ok okay so yeah yes well but and honestly actually then fair')})"
    r"[,:]? )+",
    re.IGNORECASE,
)
_PROPOSES = any_of("""
    what_if how_about what_about why_not why_don't_we (?:could|can|can't|should|shall)_we
    we_(?:could|should)(?!_not) maybe_we(?:_(?:could|should|can))? do_we_want
    i(?:'d|_would)_(?:still_)?(?:rather|prefer|suggest|go_with|go_for)(?!_not)
    i(?:'d|_would)(?=_(?:still_)?(?:keep|put|use|make|move|drop)_)
    i_(?:still_)?(?:prefer|suggest|propose) i_vote(?:_for)? my_vote_is(?:_for)? proposal:
    lean(?:ing)?_towards? let's_(?:try|go_with) let's(?=_(?:just|use|keep|make|move|put)_)
    (?:another|one|the_other)_(?:option|idea)(?:_is|_would_be|:) the_alternative_is alternatively,?
    have_we_considered ^or(?!_(?:maybe_)?(?:we_could|what|how|should|could|would|is|do))
    ^maybe(?=_an?_) ^should(?:_\\S+){1,4}?_be(?=_.{1,80}_or_)
""")
_PROPOSAL = re.compile(rf"\b{_PROPOSES} (.+)", re.IGNORECASE)
_PRAISED = re.compile(
    r"^(?:i (?:still )?think )?(.{2,60}?) (?:(?:would|might|could) (?:be|work) "
    r"(?:better|simpler|cleaner|clearer|easier)|(?:could|might) work|is (?:an|another) option)\b",
    re.IGNORECASE,
)
_VERSUS = re.compile(r"^(?:.*: )?(.{1,40} (?:vs\.?|versus) .+)", re.IGNORECASE)
_CHOICE = re.compile(r",? (?:or|vs|versus|instead of|rather than) ", re.IGNORECASE)
_AFTERTHOUGHT = re.compile(
    rf",| \(| {any_of('but because since so though tho then instead imo maybe if which')}\b",
    re.IGNORECASE,
)
_LEAD = re.compile(
    rf"^(?:{any_of('we just also maybe still to could should can try go_with went_with')} )+",
    re.IGNORECASE,
)
_EMPTY_WORDS = frozenset(
    re.split(
        r"\s+",
        """a an the it this that these those them they we i you to of in on for with as at by and
        is are be was were do did does use used using try tried have had go make made not no so one
        something else another other different again way approach idea thing option iterate rework
        more some like there here what""",
    )
)


def options_in(turns: Sequence[Turn], most: int = 5) -> list[str]:
    """Give the most talked-of options, in the order in which they came up."""
    texts = [prose(_SHORT_CODE.sub(r"\1", turn.text[:LONGEST_TEXT])) for turn in turns]
    options: dict[str, set[str]] = {}
    for text in texts:
        for phrase in _phrases(text):
            words = _content(phrase)
            if words and not any(_alike(words, known) for known in options.values()):
                options[phrase] = words
    said = [_content(text) for text in texts]
    ranked = sorted(options, key=lambda one: -sum(bool(options[one] & words) for words in said))
    return [option for option in options if option in ranked[:most]]


def _phrases(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(text.replace("*", "").replace(" vs. ", " vs ")):
        sentence = _OPENER.sub("", sentence.strip())
        found = _PROPOSAL.search(sentence) or _PRAISED.match(sentence) or _VERSUS.match(sentence)
        for choice in _CHOICE.split(found[1]) if found else ():
            option, *afterthoughts = _AFTERTHOUGHT.split(_LEAD.sub("", choice), maxsplit=1)
            # A word too long to fit leaves only the placeholder, which has no content.
            option = textwrap.shorten(option.strip(' "“”:'), LONGEST_OPTION, placeholder="…")
            yield _capitalised(option)
            if afterthoughts:
                break


def _capitalised(phrase: str) -> str:
    return phrase[:1].upper()[:1] + phrase[1:] if phrase.partition(" ")[0].islower() else phrase


def _content(text: str) -> set[str]:
    words = set(re.findall(r"\w+", text.lower())) - _EMPTY_WORDS
    return {word.removesuffix("s") or word for word in words}


def _alike(one: set[str], other: set[str]) -> bool:
    return len(one & other) > SAME_OPTION * len(one | other)
