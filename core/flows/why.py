"""The answer to a question put to the log: the closest decisions or, with a model, a sentence."""

from typing import ClassVar

from core.flows.party.debate import LABEL
from core.model.base import Value
from core.model.cards import Card, Text, code, cut, italic, joined, note
from core.model.jobs import MODEL_JOB, ModelOutput, ModelTask
from core.model.steps import (
    Context,
    Done,
    JobDone,
    JobFailed,
    Role,
    Say,
    Signal,
    Started,
    State,
    Step,
    Work,
)

CLOSEST = "The closest decisions"
NOTHING = note("I found no decision on that. ", code("help"), " lists what else I can do.")
ONLY_DOCS = "I found no decision on that"
UNANSWERED = "The log does not answer that. The closest decisions"
NO_DOCS = "The docs folder could not be searched."
PARTIAL = "Other channels may have more: I could not check them all. Try again in a minute."
SOME_SERVERS = "I am in too many servers to search them all. You can also ask in the server."
LONGEST_ANSWER = 400
INSTRUCTIONS = (
    "You answer a question about what a team has decided. The material is the question and some "
    "numbered sources, which a search found and which may be beside the point. Use nothing but "
    "the sources. If they answer the question, do so in one or two sentences, and list the "
    "numbers of those you used in `cited`. Say so if a decision was reopened, replaced, "
    "rejected or only proposed, and never call a passage of the docs a decision. If they do not "
    "answer it, leave `answer` and `cited` empty."
)


class LogAnswer(ModelOutput):
    answer: str
    cited: list[int]


class Source(Value):
    """A decision, or a passage of the docs."""

    line: Text
    # All that the model is told of it.
    text: str
    # The best decision names it as the one that it replaces.
    is_in_best: bool = False


class Why(State):
    """It holds what the search found, so the model sees nothing that its channel may not."""

    flow: ClassVar[str] = "why"
    role: ClassVar[Role] = "aside"

    question: str
    sources: tuple[Source, ...] = ()
    # The first source in full, if it is a decision.
    best: Card | None = None
    missed_docs: bool = False
    missed_channels: bool = False
    missed_servers: bool = False

    def step(self, event: Signal, context: Context) -> Step:
        match event:
            case Started():
                task = self.task(context.policy.model_context, context.settings.language)
                sign = Card(tone="muted", body=(italic("Reading the log…"),))
                return Step(self, Work(kind=MODEL_JOB, payload=task.model_dump(), card=sign))
            case JobDone(result):
                return Step(self, Done(), [Say(self.answered(LogAnswer.model_validate(result)))])
            case JobFailed():
                return Step(self, Done(), [Say(self.listing())])
        return Step(self)

    def status(self) -> str:
        return "Reading the log"

    def task(self, room: int, language: str | None) -> ModelTask:
        each = room // (len(self.sources) + 1)
        parts = [f"[{n}] {cut(one.text, each)}" for n, one in enumerate(self.sources, 1)]
        return ModelTask(
            instructions=INSTRUCTIONS,
            material="\n\n".join([f"The question\n{self.question}", *parts]),
            output=LogAnswer.__name__,
            language=language,
            most_tokens=400,
        )

    def listing(self) -> Card:
        """Similarity cannot tell a near miss from an answer, so this claims no more than that."""
        if self.best:
            more = tuple(one.line for one in self.sources[1:] if not one.is_in_best)
            return self.best.but(label=CLOSEST, notes=self._caveats() + more)
        if self.sources:
            body = joined((one.line for one in self.sources), "\n\n")
            return Card(label=ONLY_DOCS, body=body, notes=self._caveats())
        return NOTHING.but(notes=self._caveats())

    def answered(self, said: LogAnswer) -> Card:
        """An answer that rests on no source is not shown."""
        cited = [n for n in dict.fromkeys(said.cited) if 0 < n <= len(self.sources)]
        if not (cited and said.answer.strip()):
            return self.listing().but(label=UNANSWERED) if self.best else self.listing()
        lines = self._caveats() + tuple((f"[{n}] ", *self.sources[n - 1].line) for n in cited)
        return Card(label=LABEL, body=(cut(said.answer.strip(), LONGEST_ANSWER),), notes=lines)

    def _caveats(self) -> tuple[Text, ...]:
        missed = {
            PARTIAL: self.missed_channels,
            SOME_SERVERS: self.missed_servers,
            NO_DOCS: self.missed_docs,
        }
        return tuple((words,) for words in missed if missed[words])
