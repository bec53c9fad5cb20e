"""Embedding documents' passages for a library: only the new ones, on any workers, with an estimate first."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from time import monotonic
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from wenmai.core.callbacks import Callbacks
from wenmai.core.document import Document, Span
from wenmai.core.errors import WenmaiError
from wenmai.core.messages import Message
from wenmai.library.catalog import Catalog
from wenmai.library.errors import DamagedDocumentError
from wenmai.library.vectors import pack_vectors, vectors_of
from wenmai.runtime.parallel import BATCH_WEIGHT, Jobs, cut_by_weight, map_in_order
from wenmai.text.analyzer import Analyzer
from wenmai.text.passages import cut_passages
from wenmai.text.wraps import unwrap
from wenmai.vectors.embeddings import ModelIdentity, load_same_model
from wenmai.vectors.quantised import Codes, quantise

if TYPE_CHECKING:
    from wenmai.vectors.embeddings.sentence_model import SentenceModel

Payload = TypeVar("Payload")

STAGE = "library.embedding"
# Embedding is far slower than indexing, so commits are this many times smaller, and a kill undoes little.
SMALLER_COMMITS = 5
# A longer passage would blur the place, even if the model can read it.
_MOST_TOKENS = 128
_CHARACTERS_A_TOKEN = 4
# What a worker takes at once: a third of a second, with the default model.
_TASK_TOKENS = 1000
# The input is read this far ahead, so that the estimate is of the real work. Any more is taken to be alike.
_SECONDS_AHEAD, _CHARACTERS_AHEAD = 5.0, 20_000_000
_SECONDS_TO_TIME = 2.0
_FEWEST_SECONDS_TO_TELL = 5.0


class Unembedded(NamedTuple):
    document: Document
    # Stored documents that may have some of its passages: its earlier version, or one with the same text.
    donors: Sequence[int | None] = ()


class Commit(NamedTuple, Generic[Payload]):
    """The documents that are to be committed together."""

    payload: Payload
    documents: Sequence[Unembedded]
    share: float  # of the whole input, once this is done


class _Passage(NamedTuple):
    span: Span
    text: str  # as the model reads it
    tokens: int


@dataclass
class _Plan(Generic[Payload]):
    payload: Payload
    share: float
    characters: int = 0
    passages: list[list[_Passage]] = field(default_factory=list)  # of each document
    codes: dict[str, Codes] = field(default_factory=dict)  # by text
    tasks: list[list[_Passage]] = field(default_factory=list)


class Embedding:
    """One write's use of the library's model. If the model fails, documents go on without their vectors."""

    def __init__(
        self,
        identity: ModelIdentity,
        loaded: "SentenceModel | None",
        analyzer: Analyzer,
        catalog: Catalog,
        jobs: Jobs,
        callbacks: Callbacks,
    ) -> None:
        self._identity, self._loaded, self._dimensions = identity, loaded, identity.dimensions
        self._analyzer, self._catalog, self._jobs, self._callbacks = analyzer, catalog, jobs, callbacks
        self.has_failed = False

    def each(
        self, commits: Iterable[Commit[Payload]], report: Callable[[float], object]
    ) -> Iterator[tuple[Payload, list[bytes]]]:
        """Each commit's payload, with its documents' packed vectors, or none once the model has failed."""
        remaining, before = iter(commits), 0.0
        for commit in remaining:
            if commit.documents and self._can_load():
                yield from self._embedded(chain([commit], remaining), before, report)
            else:  # a write that brings nothing new needs no model
                before = commit.share
                yield commit.payload, []

    @cached_property
    def _model(self) -> "SentenceModel":
        return self._loaded or load_same_model(self._identity, threads=1)

    @cached_property
    def _room(self) -> int:
        return min(self._model.room, _MOST_TOKENS)

    def _can_load(self) -> bool:
        try:
            if not self.has_failed:
                self._model.count_tokens("")  # which loads all of it
        except WenmaiError as error:
            self._give_up(error.message)
        return not self.has_failed

    def _embedded(
        self, commits: Iterable[Commit[Payload]], before: float, report: Callable[[float], object]
    ) -> Iterator[tuple[Payload, list[bytes]]]:
        waiting: deque[_Plan[Payload]] = deque()
        estimate, failures = _Estimate(self._callbacks, before), []

        def plans() -> Iterator[_Plan[Payload]]:
            try:
                for commit in commits:
                    plan = self._plan(commit)
                    estimate.expect(sum(map(_tokens, plan.tasks)), plan.share)
                    yield plan
                estimate.expect(0, 1.0)
            except Exception as error:  # an input that fails does not cost those before it
                failures.append(error)

        def tasks() -> Iterator[list[str]]:
            for plan in _read_ahead(plans()):
                waiting.append(plan)
                for task in plan.tasks:
                    yield [] if self.has_failed else [passage.text for passage in task]

        done = 0
        embed = partial(_embed, self._model)
        for outcome in map_in_order(embed, tasks(), jobs=self._jobs, weight=lambda _: BATCH_WEIGHT):
            plan = waiting[0]
            task, done = plan.tasks[done], done + 1
            if isinstance(outcome, str):
                self._give_up(outcome)
            elif outcome:
                plan.codes.update(zip((passage.text for passage in task), outcome, strict=True))
                estimate.advance(_tokens(task))
            report(before + (plan.share - before) * done / len(plan.tasks))
            if done == len(plan.tasks):
                before, done = waiting.popleft().share, 0
                yield plan.payload, [] if self.has_failed else [self._packed(p, plan) for p in plan.passages]
        if failures:
            raise failures[0]

    def _give_up(self, cause: str) -> None:
        if not self.has_failed:
            self.has_failed = True
            self._callbacks.notify(Message("library.not_embedded", cause=cause))

    def _packed(self, passages: list[_Passage], plan: _Plan[Payload]) -> bytes:
        spans, codes = [each.span for each in passages], [plan.codes[each.text] for each in passages]
        return pack_vectors(spans, codes, self._dimensions)

    def _plan(self, commit: Commit[Payload]) -> _Plan[Payload]:
        plan = _Plan(commit.payload, commit.share)
        for document, donors in () if self.has_failed else commit.documents:
            plan.characters += len(document.text)
            plan.passages.append(self._passages(document))
            for donor in dict.fromkeys(donors):
                if donor is not None:
                    plan.codes.update(self._stored_codes(donor))
        wanted = {each.text: each for each in chain(*plan.passages) if each.text not in plan.codes}
        # Never no task, so that a commit with nothing to embed takes its turn.
        plan.tasks = list(cut_by_weight(wanted.values(), lambda each: each.tokens, _TASK_TOKENS)) or [[]]
        return plan

    def _stored_codes(self, number: int) -> dict[str, Codes]:
        with suppress(DamagedDocumentError):
            if stored := vectors_of(self._catalog, number, self._dimensions):
                document = self._catalog.document(number)
                return {
                    self._as_read(document, span, is_first=not place): codes
                    for place, (span, codes) in enumerate(stored)
                }
        return {}

    def _passages(self, document: Document) -> list[_Passage]:
        """Cut by characters, and again where that leaves more tokens than the model reads."""
        passages: list[_Passage] = []
        spans = cut_passages(document, _CHARACTERS_A_TOKEN * self._room, self._analyzer)[::-1]
        while spans:
            start, end = span = spans.pop()
            if not any(map(str.isalnum, document.text[start:end])):
                continue
            text = self._as_read(document, span, is_first=not passages)
            tokens = self._model.count_tokens(text)
            if tokens <= self._room or end - start <= self._room // 2:
                passages.append(_Passage(span, text, tokens))
            else:
                length = max(1, (end - start) * self._room // tokens)
                parts = cut_passages(Document(document.text[start:end]), length, self._analyzer)
                spans += [Span(start + part.start, start + part.end) for part in reversed(parts)]
        return passages

    def _as_read(self, document: Document, span: Span, *, is_first: bool) -> str:
        """The first passage also stands for a title that is not in the text."""
        text = document.text[span.start : span.end]
        if self._analyzer.segmented:
            from wenmai.vectors.embeddings.sentence_model import plain_sentences

            text = " ".join(plain_sentences(Document(text, tag_side=document.tag_side), self._analyzer))
        if is_first and (title := document.title.strip()[: self._room]) not in document.text:
            return f"{title}\n{unwrap(text)}"
        return unwrap(text)


def _tokens(task: list[_Passage]) -> int:
    return sum(passage.tokens for passage in task)


def _embed(model: "SentenceModel", texts: list[str]) -> list[Codes] | str:
    """On a worker: the codes, or why there are none."""
    try:
        return list(quantise(model.encode(texts)))
    except WenmaiError as error:
        return error.message


def _read_ahead(plans: Iterator[_Plan[Payload]]) -> Iterator[_Plan[Payload]]:
    ahead: deque[_Plan[Payload]] = deque()
    deadline, characters = monotonic() + _SECONDS_AHEAD, 0
    for plan in plans:
        ahead.append(plan)
        characters += plan.characters
        if characters > _CHARACTERS_AHEAD or monotonic() > deadline:
            break
    while ahead:
        yield ahead.popleft()
    yield from plans


class _Estimate:
    """Times the first tasks on the workers that will do the rest, and says once how long that will take."""

    def __init__(self, callbacks: Callbacks, first_share: float) -> None:
        self._callbacks, self._first_share = callbacks, first_share
        self._expected, self._share, self._done, self._tasks = 0, 0.0, 0, 0
        self._start, self._done_at_start, self._is_told = 0.0, 0, False

    def expect(self, tokens: int, share: float) -> None:
        self._expected, self._share = self._expected + tokens, share - self._first_share

    def advance(self, tokens: int) -> None:
        self._done, self._tasks, now = self._done + tokens, self._tasks + 1, monotonic()
        if self._tasks <= 2:  # these wait for the model to load, and for workers to start
            self._start, self._done_at_start = now, self._done
        elif not self._is_told and self._share > 0 and now - self._start >= _SECONDS_TO_TIME:
            self._is_told = True
            rate = max(1, self._done - self._done_at_start) / (now - self._start)
            total = self._expected * (1 - self._first_share) / self._share
            if (seconds := (total - self._done) / rate) >= _FEWEST_SECONDS_TO_TELL:
                self._callbacks.notify(Message("library.embedding_time", time=_duration(seconds)))


def _duration(seconds: float) -> Message:
    if seconds < 90:
        return Message("library.seconds", count=5 * round(seconds / 5))
    if seconds < 90 * 60:
        return Message("library.minutes", count=round(seconds / 60))
    return Message("library.hours", count=round(seconds / 3600, 1))
