"""Votes."""

from core.flows.vote.opening import form, from_command, from_form, tidy_options

__all__ = ["form", "from_command", "from_form", "tidy_options"]
