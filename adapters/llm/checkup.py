"""What `uncircle doctor` says of the model."""

from adapters.llm.calls import Model
from core.model.errors import RefusedError
from core.model.jobs import JobError, ModelOutput, ModelTask


class Checkup(ModelOutput):
    is_greeting: bool


async def checkup(name: str) -> list[tuple[bool, str]]:
    """Make one tiny call, with nobody's text in it."""
    task = ModelTask(
        instructions="Say whether the material is a greeting.",
        material="Hello",
        output=Checkup.__name__,
        most_tokens=50,
    )
    try:
        await Model(name, seconds=60).run(task.model_dump())
    except RefusedError as refusal:
        return [(False, str(refusal))]
    except JobError as error:
        return [(False, f"{name}: {error} Check its name, its key and its address.")]
    return [(True, f"{name} gives typed answers")]
