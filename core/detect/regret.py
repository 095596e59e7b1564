"""Whether a message regrets a choice, which it may name only by what was chosen."""

import re

from core.detect.prose import any_of

_CHOOSING = any_of("""
    picking choosing using adopting going_(?:with|for) (?:building|betting|settling|relying)_on
    (?:moving|switching|migrating|committing)_to opting_for
""")
_CHOSEN = any_of("""
    picked chosen chose adopted (?:gone|went)_(?:with|for) (?:bet|settled|relied)_on opted_for
    built_(?:(?:this|it)_)?on (?:moved|switched|migrated)_to (?:stuck|stayed)_with
""")
_WAS = any_of("""
    was is were (?:might|may)_(?:be|have_been) has_been turn(?:ed|s|ing)_out_to_(?:be|have_been)
    (?:feels|looks|seems)_like
""")
_VERY = any_of("[a-z]+ly maybe just such always very pretty big huge massive real total kind_of")
_A = rf"(?:{_VERY} )*(?:a|the) (?:{_VERY} )*"
_BAD = any_of("bad wrong poor terrible awful horrible worst dumb stupid")
_GOOD = any_of("good right great best smart wise")
_WAS_NOT = rf"(?:wasn't|isn't|weren't|{_WAS} (?:{_VERY} )?(?:not|never))"
_DO_NOT_THINK = rf"(?:don't think|not sure) (?:\S+ ){{1,4}}{_WAS}"
_WAS_BAD = rf"(?:{_WAS} {_A}{_BAD}|(?:{_WAS_NOT}|{_DO_NOT_THINK}) {_A}{_GOOD})"
_CHOICE = any_of("call(?!_to) choice decision pick bet move(?!_by) fit tool way_to_go")
# This is said of any slip, so its subject has to be a choice, or a bare name.
_WAS_A_SLIP = rf"(?:{_WAS_BAD} idea|{_WAS} {_A}(?:{_BAD} )?mistake)"
# Before a regret, these make it denied, supposed, past or someone else's.
_DISOWNING = any_of("""
    not(?!_gonna_lie) never no zero nobody [a-z]+n't doubt if whether unless thought said says?
    you they he she
""")
_FILLER = any_of("honestly maybe ok so yeah tbh imo i_think in_hindsight the")
_NO_NAME = any_of(r"an? this that it here there which what i we \w+ing")
_NAME = rf"^(?:{_FILLER} )*(?:(?!(?:{_NO_NAME}|{_DISOWNING}) )\S+ ){{1,2}}"
_SHOULD_NOT = any_of("never_should should_never should_not shouldn'?t")
_HAVE = any_of("_have _of 've")
_REGRET = re.compile(
    rf"\b(?:{_WAS_BAD} {_CHOICE}|(?:{_CHOOSING} (?:\S+ ){{1,5}}|{_NAME}){_WAS_A_SLIP}"
    rf"|(?:mistake|{_BAD} (?:call|idea|move)) (?:{_CHOOSING}|to (?:pick|choose|adopt|go with))"
    rf"|made {_A}{_BAD} {_CHOICE}|why did we ever (?:pick|choose|adopt|use|go with)"
    rf"|(?:{_SHOULD_NOT}|should){_HAVE} (?:never |just )?{_CHOSEN}|we {_SHOULD_NOT}{_HAVE} used"
    rf"|regret(?:ting)? (?:ever |not |that we )?(?:{_CHOOSING}|{_CHOSEN})"
    rf"|wish (?:we|i)(?:'d| had| hadn't)?(?: never| not| just)? {_CHOSEN})\b"
)
_DISOWNS = re.compile(rf"\b{_DISOWNING}\b")
# "We should have picked it sooner" is praise.
_TOO_LATE = re.compile(r"\b(?:sooner|earlier|ago)\b")
_EVERYDAY = any_of(r"""
    (?:my|your)_\S+_was lunch dinner breakfast coffee pizza meeting standup commit typo
    (?:message|email|ping|push|merge|revert|deploy)_was
""")
_OTHER_MATTER = re.compile(rf"\b{_EVERYDAY}\b")
_CLAUSE_END = re.compile(r"[.?]|\b(?:and|but|because|since)\b")


def regrets_a_choice(line: str) -> bool:
    """Take a message's words, as `words_of` gives them, joined by spaces."""
    return any(_is_regret(clause.strip()) for clause in _CLAUSE_END.split(line))


def _is_regret(clause: str) -> bool:
    if not (found := _REGRET.search(clause)) or _OTHER_MATTER.search(clause):
        return False
    return not (_DISOWNS.search(clause, 0, found.start()) or _TOO_LATE.search(clause, found.end()))
