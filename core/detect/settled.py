"""Whether a message takes a matter up, as against mentioning it in passing."""

import re

from core.detect.prose import any_of, prose

LONGEST_SENTENCE = 300
MOST_SENTENCES = 3

_WE = any_of("we i they you")
_CUES = any_of(
    rf"""
    (?:should|shall|could|can|must)(?:n?'t)?_(?:we|it|the|our|this|that)
    we_(?:should|could|ought|might|must|need_to|have_to|had_better) we'd_better let'?s
    (?:do|did)_we_(?:really|still|want|need|ever) (?:are|were)_we_(?:sure|still|going|using|really)
    why_(?:not|do|did|does|is|are|was|were|have|has|can)(?:n?'t)? how_come
    what_(?:if|about) how_about any_reason would(?:n't)?_\S+(?:_\S+){{0,6}}_be_better
    (?:which|what)_(?:\S+_){{1,4}}(?:should|shall|do|did|are|will)_we
    {_WE}(?:'d|_would)_(?:rather|prefer) i_(?:propose|suggest|vote) proposal
    instead rather_than switch(?:ing)?_(?:\S+_){{0,4}}to go(?:ing)?_back_to
    revisit\w* reconsider\w* rethink\w* not_(?:sure|convinced)_(?:about|that|the|we)
    (?:did|have)_we_(?:decided?|agreed?|settled?|pick(?:ed)?|cho(?:ose|sen))
    """
)
_TAKES_UP = re.compile(rf"\b{_CUES}\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")


def taken_up(text: str) -> list[str]:
    """List a message's sentences that propose, question or doubt something."""
    sentences = _SENTENCE_END.split(prose(text))
    found = (one for one in sentences if len(one) <= LONGEST_SENTENCE and _TAKES_UP.search(one))
    return list(found)[:MOST_SENTENCES]
