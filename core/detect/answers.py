"""Reading a typed answer. When in doubt it is discussion, and decides nothing."""

import re
from typing import NamedTuple

from core.model.checkpoints import HAND_OVER, PASSING, REASON, Ask, Option
from core.text.chat_markup import EMOJI, THUMBS_UP_OR_TICK, without_cheer, without_emphasis

# Past this, a message is more than an answer that went slightly wrong.
LONGEST_NEAR = 300
# A shorter word is one letter away from too many others.
SHORTEST_MISSPELT = 5

# What comes along when a word is copied.
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_QUOTED_OR_STRUCK = re.compile(r"^>.*|(~~?)[^~\n]++\1", re.MULTILINE)
# What follows an answer's word when it comes with a condition: "approved, but wait".
_CONDITION = re.compile(
    r"[^\S\n]*+[,;.!(\n–—][\s,;.!(–—]*+\w|\s++-++\s*+\w"
    r"|\s++(but|if|unless|once|provided|though|except|after)\b"
)
# What follows a colon that starts an emoji's name, or a smiley.
_EMOJI_GOES_ON = re.compile(r"[\w+'-]++:(?![\d/])|'?-?[()DPpOo/|\\*3]+$")
_ASSENT = re.compile(
    r"(?:yes|yep|yeah|ok(?:ay)?|lgtm|looks good(?: to me)?|go ahead|ship it|\+1"
    rf"|{THUMBS_UP_OR_TICK}++)"
)
_POLITE = re.compile(r"^(?:(?:i|yes|ok|please) )+|(?: (?:it|this|please|pls|thanks|now))+$")
# Marks and mentions, whose names may have several words.
_LEAD = r"[*_`]*+(?:@\S++(?-i: [A-Z]\w*+){0,2}[\s,:]++(?:and )?)*[*_`]*+"
_OBJECTIONS = {
    "rejected": r"no(?! (?:problem|worr|objection|concern|issue|idea))(?=\W*+$|[,.!:;*_`]| [-–—]"
    r"|(?: \S++){1,3}$)|no-go|nope|nack|(?:please )?(?:don['’]?t|do not|stop)|veto|abort|cancel"
    r"|deny|denied|not (?:approved|allowed|ok)|-1|👎|:(?:-1|x|thumbsdown):",
    "deferred": r"(?:please )?(?:wait|hold)|hang on|not (?:yet|now|today)",
}
_BECAUSE = re.compile(r"[\s,](?:(?=because of\b)|because\b:?)", re.IGNORECASE)
# In the present tense it is part of an argument, unless it is said to the bot.
_DISSENT = re.compile(
    r"i disagree(?P<past>d)?(?: with (?:this|that|it))?"
    r"(?:[\s,.–—-]*+(?:(?=because of\b)|because\b:?)|\s*+:|\s++[–—-]\s)"
    r"\s*+(?P<why>\W*+\w.*)",
    re.IGNORECASE | re.DOTALL,
)
_STOP = re.compile(r"(?:please )?stop(?: (?:the |this )?agent| it)?(?:,? (?:now|please))*")
_HAND_OVER = re.compile(
    r"hand[ -]?(?:it |this )?over(?:(?: to)?:\s*+| to\s++|\s++(?=@))(?P<whom>\S.*)", re.IGNORECASE
)


class TypedAnswer(NamedTuple):
    option: Option
    # What followed the colon.
    text: str = ""
    # It is an objection, or an answer that goes on, so only a tap can settle what was meant.
    hedged: bool = False
    # It only resembles an answer: "aprove", "approve 🤔", "lgtm". It is hedged too.
    near: bool = False


def answer_in(message: str, ask: Ask) -> TypedAnswer | None:
    """Match the word alone, or the word, a colon or "because", and some text."""
    written = _INVISIBLE.sub("", message).strip()
    if (typed := _answer(written, ask)) or not (ask.traits.strict_answers or ask.traits.polls):
        return typed
    # Beside a quotation, it may answer that and not the card.
    own = _QUOTED_OR_STRUCK.sub("", written).strip()
    typed = _answer(own, ask) if own != written else None
    return typed and TypedAnswer(typed.option, hedged=True, near=True)


def _answer(written: str, ask: Ask) -> TypedAnswer | None:
    message, spellings = without_emphasis(written), _spellings(ask)
    # An option's own name may have such marks, so the least changed reading comes first.
    for reading in (written, without_cheer(written), message, without_cheer(message)):
        if option := spellings.get(reading.casefold()) or spellings.get(_bare(reading)):
            return TypedAnswer(option)

    if (option := ask.option(HAND_OVER)) and (handing := _HAND_OVER.fullmatch(message)):
        return TypedAnswer(option, handing["whom"].rstrip(".!"))

    is_strict = ask.traits.strict_answers
    # The longest spelling first, in case an option has a colon of its own.
    for colon in reversed([found.start() for found in re.finditer(":", message[:100])]):
        option = spellings.get(_bare(message[:colon]))
        text = message[colon + 1 :]
        if not option or _EMOJI_GOES_ON.match(text):
            continue
        # "approve: 🤔" gives no reason, but takes the word back.
        is_doubt = is_strict and option.status in PASSING and _is_only_emoji(text)
        if not is_doubt and (is_strict or _has_one_input(option)):
            return TypedAnswer(option, text.strip())
    if (because := _BECAUSE.search(message[:300])) and not message.endswith("?"):
        option = spellings.get(_bare(message[: because.start()].rstrip(" ,")))
        reason = message[because.end() :].strip()
        if option and any(map(str.isalnum, reason)) and _takes_a_reason(option, ask):
            return TypedAnswer(option, reason)
    if is_strict and (hedged := _hedged(message, ask)):
        return hedged
    option = _nearest(message, ask)
    return TypedAnswer(option, hedged=True, near=True) if option else None


def says_stop(message: str) -> bool:
    return bool(_STOP.fullmatch(_bare(without_cheer(without_emphasis(message[:100])))))


def dissent_in(message: str, *, addressed: bool) -> str | None:
    """Give the reason in "I disagreed, because …"."""
    found = _DISSENT.match(message.strip())
    return found["why"] if found and (found["past"] or addressed) else None


def _hedged(message: str, ask: Ask) -> TypedAnswer | None:
    """Find an answer with a condition, or an objection in any words, which no timer may beat."""
    folded = message.casefold()
    for spelling, option in _spellings(ask).items():
        if folded.startswith(spelling) and _CONDITION.match(folded, len(spelling)):
            return TypedAnswer(option, hedged=True)
    for option in (one for one in ask.options if one.status in ("rejected", "revise", "deferred")):
        own = "|".join(map(re.escape, (option.label, *option.words)))
        words = rf"(?:{own})(?:ing|red)?|{_OBJECTIONS.get(option.status, own)}"
        if re.match(rf"{_LEAD}(?:{words})(?![^\W_])", message, re.IGNORECASE):
            return TypedAnswer(option, hedged=True)
    return None


def _nearest(message: str, ask: Ask) -> Option | None:
    """Find the option that a message names, but for its marks, its emoji or a slip."""
    traits = ask.traits
    if len(message) > LONGEST_NEAR or message.endswith("?") or traits.lapses or traits.lasts:
        return None
    # A key, such as "a" or "2", is in too much else.
    names = {_letters(name): one for one in ask.options for name in (*one.words, one.label)}
    names = {name: one for name, one in names.items() if len(name) > 1 and one.audience != "timer"}
    said = _letters(message.removesuffix(" +1"))
    if said in names or not (traits.strict_answers or traits.polls):
        return names.get(said)
    if option := names.get(_letters(EMOJI.split(message)[0])) or names.get(_POLITE.sub("", said)):
        return option
    if _ASSENT.fullmatch(_bare(without_cheer(message))):
        return next((one for one in ask.options if one.status == "approved"), None)
    # One slip adds at most one letter and loses at most one, which rules out nearly all talk.
    slips = [one for one in names if len(one) >= SHORTEST_MISSPELT and len({*one} ^ {*said}) <= 2]
    if not slips:
        return None
    from rapidfuzz import distance

    return next((names[name] for name in slips if distance.OSA.distance(said, name) == 1), None)


def _letters(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", EMOJI.sub(" ", text).casefold()))


def _is_only_emoji(text: str) -> bool:
    return bool(text.strip()) and not EMOJI.sub("", text).strip()


def _spellings(ask: Ask) -> dict[str, Option]:
    """Labels win, so a requester's option called "hold" is not taken for Defer."""
    words = {word.casefold(): option for option in ask.options for word in option.words}
    keys = {option.shortcut.casefold(): option for option in ask.options if option.shortcut}
    return (
        _plain_ballots(ask)
        | words
        | keys
        | {option.label.casefold(): option for option in ask.options}
    )


def _plain_ballots(ask: Ask) -> dict[str, Option]:
    """Let "pizza" be a ballot for "🍕 Pizza", unless it could as well be for another option."""
    if not ask.traits.polls:
        return {}
    names = [_bare(without_emphasis(EMOJI.sub("", one.label).strip())) for one in ask.options]
    pairs = zip(names, ask.options, strict=True)
    return {name: option for name, option in pairs if name and names.count(name) == 1}


def _bare(word: str) -> str:
    """Drop the brackets of `[A]`, and the full stop that phones add. "approve..." is a doubt."""
    word = " ".join(word.casefold().split()).rstrip("!").removesuffix(".")
    return word[1:-1] if word.startswith("[") and word.endswith("]") else word


def _takes_a_reason(option: Option, ask: Ask) -> bool:
    """A ballot can be changed, so it may be read more freely than the answer to a gate."""
    keys = [one.key for one in option.form.inputs] if option.form else []
    if ask.traits.polls:
        return not option.closes and keys in ([], [REASON])
    return keys == [REASON] and option.status == "answered" and not ask.traits.strict_answers


def _has_one_input(option: Option) -> bool:
    return option.form is not None and len(option.form.inputs) == 1
