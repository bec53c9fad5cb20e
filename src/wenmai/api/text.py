"""What every job sees of a text: its sentences and words, and the Analyzer that finds them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, repeat

from wenmai.api.inputs import Text, Texts, analyzer_for, paths_of
from wenmai.api.results import ResultStream
from wenmai.api.work import Work
from wenmai.core.arrays import renumbered
from wenmai.core.callbacks import OnError, OnNotice, OnProgress
from wenmai.core.display import Displayed
from wenmai.core.document import Block, Document, Role
from wenmai.core.records import records
from wenmai.reading.word_list import read_word_list as read_word_list
from wenmai.runtime.parallel import Batched, Jobs
from wenmai.text.analyzer import STOP
from wenmai.text.analyzer import Analyzer as Analyzer
from wenmai.text.batch import Batch
from wenmai.text.documents import as_document, as_documents
from wenmai.text.folding import fold_text, to_codes
from wenmai.text.lazy import Memo
from wenmai.text.lexicon import tag_of
from wenmai.text.wordbook import spelt

_TAG_NAMES = Memo[str, str](lambda form: tag_of(form).name.lower().replace("_", "-"))


@dataclass(frozen=True, slots=True)
class ListedWord:
    start: int
    end: int
    text: str
    tag: str
    term: str | None  # folded and stemmed; None for a stop word


@dataclass(frozen=True, slots=True)
class ListedSentence:
    start: int
    end: int
    text: str
    role: Role
    words: tuple[ListedWord, ...] | None


@dataclass(frozen=True, slots=True)
class Sentences(Displayed):
    """One document's sentences, in reading order."""

    id: str
    title: str
    sentences: tuple[ListedSentence, ...]


def list_sentences(
    text: Text, *, words: bool = False, analyzer: Analyzer | None = None, on_notice: OnNotice = None
) -> Sentences:
    """The sentences of a text, each with its offsets and role. With `words`, each has its tagged words too.

    >>> found = wenmai.list_sentences("Dr. Lin counted the owls. 她数到了九只。", words=True)
    >>> [sentence.text for sentence in found.sentences]
    ['Dr. Lin counted the owls.', '她数到了九只。']
    >>> [word.term for word in found.sentences[0].words]
    ['dr', 'lin', 'count', None, 'owl']
    """
    return _job(words, analyzer_for(analyzer, text))(Work(on_notice=on_notice).one(text))


def list_sentences_each(
    texts: Texts,
    *,
    words: bool = False,
    analyzer: Analyzer | None = None,
    jobs: Jobs = 1,
    on_error: OnError = None,
    on_notice: OnNotice = None,
    on_progress: OnProgress = None,
) -> ResultStream[Sentences]:
    """Each text's sentences, in order. It takes the options of `list_sentences`.

    >>> texts = {"owls": "Owls hunt at night. They fly silently.", "rye": "Rye needs a hot oven."}
    >>> [(found.id, len(found.sentences)) for found in wenmai.list_sentences_each(texts)]
    [('owls', 2), ('rye', 1)]
    """
    analyzer = analyzer_for(analyzer, texts)
    work = Work(on_error, on_notice, on_progress, jobs if analyzer.can_be_sent else 1)
    found = work.each(_job(words, analyzer), texts)
    return ResultStream(found, paths_of(texts), Sentences)


def _job(words: bool, analyzer: Analyzer) -> Callable[[Document], Sentences]:
    return Batched(partial(_with_words, analyzer)) if words else partial(_without_words, analyzer)


def _without_words(analyzer: Analyzer, source: Document) -> Sentences:
    return _listed(document := as_document(source), analyzer.sentences(document), repeat(None))


def _listed(
    document: Document, sentences: Sequence[Block], words: Iterable[tuple[ListedWord, ...] | None]
) -> Sentences:
    listed = [
        ListedSentence(start, end, document.text[start:end], role, own)
        for (start, end, role), own in zip(sentences, words, strict=False)
    ]
    return Sentences(document.id, document.title, tuple(listed))


def _with_words(analyzer: Analyzer, sources: Sequence[Document]) -> list[Sentences]:
    batch = Batch(analyzer, as_documents(sources))
    listed, firsts = _listed_words(batch), batch.starts.searchsorted(batch.sentence_starts).tolist()
    words = [
        tuple(listed[first:end]) for first, end in zip(firsts, batch.sentence_words[1:].tolist(), strict=True)
    ]
    return [
        _listed(document, batch.sentences[first:end], words[first:end])
        for document, (first, end) in zip(
            batch.documents, pairwise(batch.sentence_bounds.tolist()), strict=True
        )
    ]


def _listed_words(batch: Batch) -> list[ListedWord]:
    forms, form_places = renumbered(batch.forms)
    tags = [_TAG_NAMES[form if batch.folded else fold_text(form) or form] for form in batch.book.spell(forms)]
    used, term_places = renumbered(batch.terms - STOP)
    terms = [*[None] * (STOP in batch.terms), *batch.book.spell(used[used > 0] + STOP)]
    shifts = batch.text_bounds[batch.word_documents]
    return records(
        ListedWord,
        (batch.starts - shifts).tolist(),
        (batch.ends - shifts).tolist(),
        spelt(to_codes(batch.text), batch.starts, batch.ends),
        map(tags.__getitem__, form_places.tolist()),
        map(terms.__getitem__, term_places.tolist()),
    )
