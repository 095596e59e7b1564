"""Tag one message by fixed phrases.

Every repetition in these patterns is bounded, so tagging takes time in proportion to the text.
"""

import re
from typing import Literal

from core.detect.prose import CODE, GAP, any_of, prose
from core.model.events import Tag

BoundaryKind = Literal["spec", "plan", "wrap-up"]

_WORD = r"[\w'-]{1,30}"
_THE = any_of("the this that our my your these those a an each every all its")
_EQUIPMENT = any_of("""
    browser cable port usb driver kernel mirror server machine computer laptop pc device disk drive
    cd dvd iso distro terminal shell compiler toolchain network wifi dns proxy vpn password account
    login email_address (?:credit|debit|test)_card api_key token url repo repository package adapter
    charger monitor keyboard mouse socket slot host ip node region client player editor ide os
    operating_system encoding codec release build connection router
""")
_DATA = any_of("""
    list array vec vector map hashmap dict dictionary set slice string struct tuple enum collection
    key value item element row column entry entries record result file line char character byte node
    field object range loop iterator
""")
_SOURCE = any_of("patch pr pull_request commit test loop function query regex")
_REPAIR = any_of("""
    reboot restart reinstall uninstall unplug replug recompile rerun re-run sudo ping downgrade
    clear_(?:the|your)_(?:cache|cookies) log_out_and turn_it_off
""")
_AT_A_TERMINAL = any_of("run type install boot mount compile upgrade update ssh kill chmod grep")
_FAULT = any_of("""
    errors? exceptions? crash(?:es|ed|ing)? fail(?:s|ed|ing)? segfaults? compil(?:e|es|ing)
    install(?:s|ed|ing)? boot(?:s|ing)? bug hangs times_out null nil undefined throws? panics?
""")
_MACHINE_OUTPUT = any_of("output build checksum encoding indentation permissions path resolution")

_ITERATION = re.compile(
    rf"""\b(?:try (?:an? )?(?:another|different)\b"""
    rf"(?! (?:{_WORD} )?{_EQUIPMENT}s?\b(?! (?:flow|screen|page|design|layout)))"
    rf"(?! (?:{_WORD} version|version of (?:python|node|java|rust|php|the {_EQUIPMENT}))\b"
    r"(?<!simpler version)(?<!shorter version))"
    rf"|what if\b(?! (?:you|u|i|we) (?:just |try )?{_REPAIR})"
    rf"(?! (?:you|u|i) (?:just )?{_AT_A_TERMINAL}\b)"
    rf"(?! (?:{_WORD} |{CODE} ){{1,3}}(?:is |returns )(?:null|nil|none|undefined|nan)\b)"
    rf"|(?<!\.)iterate\b(?!\(| (?:over|through|thru|across|backwards?|in reverse|{CODE}))"
    rf"(?! (?:on )?(?:{_THE} ){{0,2}}{_DATA}s?\b(?! (?:view|screen|page|design|layout)))"
    rf"|rework\b(?! (?:{_THE} )?{_SOURCE}(?:e?s)?\b)"
    rf"|still not sure\b(?! (?:why|how|what|where)(?:'s)? (?:{_WORD} ){{0,6}}{_FAULT}\b)"
    r"|still not right\b"
    r"|this flow feels wrong\b)"
)
_WRONG_OUTPUT = re.compile(rf"\b{_MACHINE_OUTPUT}(?: is| are|'s) still not right\b")

_INTERFACE = any_of("""
    ux ui flows? screens? steps? pages? journey wizard onboarding checkout sign-?up navigation
    modal dialog forms? layout buttons? user_experience
""")
_ABOUT_INTERFACE = re.compile(rf"\b(?<!control )(?<!data ){_INTERFACE}\b")
_FEELS = r"(?:still |just |really |all )?(?:feels?|seems?)(?: still| just| really| all| a bit| so)?"
_INTERFACE_DOUBT = re.compile(
    rf"\b(?<!control )(?<!data ){_INTERFACE} "
    rf"(?:{_FEELS} (?:wrong|off|clunky|awkward|confusing|too long)"
    r"|(?:is|are) (?:still |too |really )?(?:clunky|awkward|unintuitive)"
    r"|(?:doesn't|does not|don't) feel right)\b"
)

_DESIGN = any_of("ux ui (?<!control_)flows? designs? approach architecture user_experience journey")
_THE_DESIGN = rf"(?:the|this|that|our) (?:{_WORD} ){{0,2}}{_DESIGN}"
_RETHINK = re.compile(
    rf"\b(?:{_THE_DESIGN} (?:{_FEELS} (?:wrong|off)|(?:doesn't|does not) feel right"
    r"|(?:is|was) (?:just |all |fundamentally |completely )?(?:wrong|flawed|a mistake))"
    r"|(?:needs? to|have to|has to|should|must|let's|time to|got to|gotta|ought to) "
    r"(?:\w{2,12}ly |just )?"
    rf"(?:re-?think|re-?design (?:this|it|{_THE_DESIGN})|reconsider {_THE_DESIGN})"
    r"|needs? (?:a (?:\w{2,12} )?re-?think|re-?thinking|to be rethought)"
    rf"|designed (?:this|it|that|(?:the|this|that|our)(?: {_WORD}){{1,3}}) "
    r"(?:all |completely )?(?:wrong|wrongly|incorrectly)"
    r"|(?:is|was|were) designed (?:all )?wrong"
    rf"|got {_THE_DESIGN} (?:all )?wrong"
    r"|back to the drawing board)\b"
)
_DENIAL = re.compile(
    r"(?:\b(?:no|not|never|dont)|n't) (?:really |think |saying |believe )?(?:that )?(?:we |i )?$"
)

_SPEC = r"(?:spec|specification|requirements|acceptance criteria)"
_PLAN = r"(?:plan|plan steps|plan of action)"
_QUALIFIER = any_of("""
    final full draft updated revised proposed functional non-functional technical product design
    implementation rollout migration action project
""")
_LINE_START = r"^[ #*_]{0,8}"
_SENTENCE_START = r"(?:^[ #*_]{0,8}|[.!?] )(?:(?:ok|okay|so|right|alright|and|just),? ){0,3}"


def _heading(title: str) -> str:
    """Match a title that opens a line and ends in a colon, or is marked as a heading."""
    title = rf"(?:(?:the|our) )?(?:{_QUALIFIER} ){{0,2}}{title}"
    subject = r"(?: (?:for|v\d)[^\n:]{0,40})?"
    return (
        rf"{_SENTENCE_START}{title}{subject}[*_]{{0,3}} ?:(?!:)"
        rf"|^ ?(?:#{{1,6}} |[*_]{{1,3}}){title}{subject}[*_ ]{{0,4}}$"
        rf"|{_LINE_START}{title} ?\n{{1,2}} ?(?:[-*•]|\d[.)]) "
    )


def _presented(title: str) -> str:
    return (
        rf"\bhere(?:'s| is| are|s) (?:the|our|my|a) (?:{_QUALIFIER} ){{0,2}}{title}\b(?![.-]\w)"
        r"(?! (?:file|id|object)\b)"
    )


_SPEC_TITLE = rf"(?:summary of (?:the |our )?)?{_SPEC}(?: summary| section(?: \d{{1,2}})?)?"
_BOUNDARIES: dict[BoundaryKind, re.Pattern[str]] = {
    "spec": re.compile(
        rf"{_heading(_SPEC_TITLE)}|{_presented(_SPEC_TITLE)}"
        rf"|\bthat (?:completes|concludes|covers|wraps up) (?:the|our) {_SPEC}\b"
        rf"|\bto (?:sum up|summari[sz]e|recap),? (?:the|our) {_SPEC}\b",
        re.MULTILINE,
    ),
    "plan": re.compile(
        rf"{_heading(_PLAN)}|{_presented(_PLAN)}|\bthe plan is(?: as follows\b|:)", re.MULTILINE
    ),
    "wrap-up": re.compile(
        rf"{_SENTENCE_START}(?:to (?:sum (?:it |this |things )?up|wrap (?:it |this |things )?up)\b"
        r"|(?:to summari[sz]e|to recap|in summary|in conclusion|summing up) ?(?:[,:—–-]|we\b|$))"
        rf"|{_heading('(?:design summary|final design|final decision)')}"
        r"|\bthat (?:wraps up|concludes) (?:the|our) design\b",
        re.MULTILINE,
    ),
}


def tag(text: str) -> frozenset[Tag]:
    """Tag a message. `ux_flow` and `design_rethink` each come with `design_iteration`."""
    lines = prose(text).lower()
    words = " ".join(lines.replace("*", "").split())
    tags = set()
    if _says_rethink(words):
        tags |= {Tag.DESIGN_RETHINK, Tag.DESIGN_ITERATION}
    if _ITERATION.search(_WRONG_OUTPUT.sub(GAP, words)) or _INTERFACE_DOUBT.search(words):
        tags.add(Tag.DESIGN_ITERATION)
    if tags and _ABOUT_INTERFACE.search(words):
        tags.add(Tag.UX_FLOW)
    if _boundary_in(lines):
        tags.add(Tag.BOUNDARY)
    return frozenset(tags)


def boundary_kind(text: str) -> BoundaryKind | None:
    """Say what kind of work a message closes, if any."""
    return _boundary_in(prose(text).lower())


def _boundary_in(lines: str) -> BoundaryKind | None:
    return next((kind for kind, pattern in _BOUNDARIES.items() if pattern.search(lines)), None)


def _says_rethink(words: str) -> bool:
    return any(
        not _DENIAL.search(words, max(0, found.start() - 30), found.start())
        for found in _RETHINK.finditer(words)
    )
