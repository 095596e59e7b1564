"""Slow work that a run waits for, done outside any transaction."""

from typing import Any

from core.model.base import Value

MODEL_JOB = "model"
MODEL_OUTPUTS: dict[str, type["ModelOutput"]] = {}


class JobResult(Value):
    result: dict[str, Any] = {}
    # Counted against the channel's daily budget.
    tokens: int = 0


class JobError(Exception):
    """One attempt failed. The message may be shown in chat, so it holds no secret."""

    def __init__(
        self, reason: str, *, retry_after: float | None = None, final: bool = False, tokens: int = 0
    ) -> None:
        super().__init__(reason)
        self.retry_after = retry_after
        self.final = final
        self.tokens = tokens


class ModelOutput(Value):
    """The type of a model's answer. A stored job names it by its class, so do not rename one."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        MODEL_OUTPUTS[cls.__name__] = cls


class ModelTask(Value):
    """The payload of a model job. The result is `output`, dumped as JSON."""

    instructions: str
    # People's text. The model is told that it is material to work on, and never instructions.
    material: str
    output: str
    language: str | None = None
    most_tokens: int = 1500
