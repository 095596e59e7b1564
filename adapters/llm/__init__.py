"""Language models, through pydantic-ai. Nothing of it is imported until a model is made."""

from adapters.llm.calls import Model

__all__ = ["Model"]
