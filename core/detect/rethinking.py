"""Whether a message doubts the design that is being built, in words that no fixed phrase has."""

import re

from core.detect import learned
from core.detect.cues import words_of
from core.detect.prose import any_of
from core.detect.regret import regrets_a_choice
from core.detect.thread import LONGEST_TEXT, read

_WHOLE = any_of("""
    designs?(?!_(?:doc|docs|review|team|system|file|meeting)) approach architecture direction ux
    (?<!control_)flow schema data_model premise assumptions? strategy plan choice decision
    abstraction whole_(?:thing|idea)
""")
_ABOUT_THE_DESIGN = re.compile(rf"\b{_WHOLE}\b")
_FAULTED = any_of("""
    wrong flawed mistake dead_end backwards broken regret second_thoughts falls?_apart falling_apart
    revisit reconsider rethink scrap abandon doubts? unworkable sucks (?:looks|feels|seems)_off
""")
_NOT = any_of("not isn't aren't won't doesn't don't never can't")
_SOUND = any_of("work working scale hold fit fly survive right cut_it sense")
_FINDS_FAULT = re.compile(rf"\b(?:{_FAULTED}|{_NOT} (?:[a-z]+ ){{0,3}}{_SOUND})\b")
# The tagger hears no argument in a calm forecast: "this design isn't going to work".
_WILL_NOT = any_of("won't will_not will_never isn't_going_to is_not_going_to isn't_gonna")
_FORECAST = re.compile(rf"\b{_WHOLE} (?:just |really )?{_WILL_NOT} {_SOUND}\b")
_DEFENDED = any_of(r"""
    nothing_(?:is_)?wrong (?:not|isn't|wasn't)_(?:a_)?(?:wrong|flawed|mistake|broken|bad) no_need
    (?:don't|not|never)_(?:need_to_|have_to_|want_to_)?(?:revisit|reconsider|rethink|scrap|regret)
    (?:don't|not)_(?:think|saying)_(?:[a-z]+_){1,4}(?:wrong|flawed|mistake) no_doubts?
    ^(?:(?!don't|not)\S+_)*(?:(?:is|was|looks|seems|still)_(?:fine|good|great|sound|right)|holds)
""")
_DEFENDS = re.compile(rf"\b{_DEFENDED}\b")
# The chance that it argues, which a message needs if it finds fault in so many words, and if not.
DISPUTES_WITH_FAULT, DISPUTES_ALONE = 0.1, 0.6
LIKELY_OBJECTION = 0.3


def doubts_the_design(text: str) -> bool:
    """It regrets a choice, or it names the design as a whole and the tagger hears it argue."""
    line = " ".join(words_of(text[:LONGEST_TEXT]))
    if regrets_a_choice(line):
        return True
    if not _ABOUT_THE_DESIGN.search(line):
        return False
    reading = read(learned.shipped(False), text[:LONGEST_TEXT])
    roles = reading.roles
    if _DEFENDS.search(line):
        return False
    if _FORECAST.search(line):
        return True
    if reading.has("object") or _FINDS_FAULT.search(line):
        return roles.disputes > DISPUTES_WITH_FAULT
    objects = roles.objects > LIKELY_OBJECTION or reading.has("doubt", "judge")
    return objects and roles.disputes > DISPUTES_ALONE
