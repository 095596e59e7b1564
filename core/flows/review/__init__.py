"""The review loop: review, fix, review again, and ask people when it cannot go on alone."""

from core.flows.review.chat import from_command
from core.flows.review.local import LocalReview

__all__ = ["LocalReview", "from_command"]
