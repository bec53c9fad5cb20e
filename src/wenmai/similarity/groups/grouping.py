"""From documents to named groups: topics, or near-duplicates."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wenmai.core.document import Document
from wenmai.core.errors import UsageError, check_count
from wenmai.core.messages import Message
from wenmai.keywords.extractor import Extractor
from wenmai.runtime.parallel import Jobs
from wenmai.similarity.corpus import entries_of, untagged
from wenmai.similarity.groups import reworded
from wenmai.similarity.groups.duplicates import THRESHOLD, check_threshold, find_originals
from wenmai.similarity.groups.fingerprints import Fingerprint, fingerprint
from wenmai.similarity.groups.naming import name_topics, opening, titled
from wenmai.similarity.groups.topics import check_topics, find_topics, topics_by_meaning
from wenmai.similarity.meaning import Meanings, chinese_shares
from wenmai.text.analyzer import Analyzer
from wenmai.text.wraps import unwrap
from wenmai.vectors.counts import Bag, count_terms


@dataclass(frozen=True, slots=True)
class Group:
    """One topic, or one set of near-duplicates."""

    group: int  # from 1; 0 for documents that fit no topic
    ids: tuple[str, ...]  # a topic's most typical first; duplicates in input order, so the first is kept
    keywords: tuple[str, ...]
    scores: tuple[float, ...] | None = None  # for duplicates: each one's overlap or cosine with the first
    reason: Message | None = None  # for group 0: why its documents fit no topic


class Described(NamedTuple):
    """What grouping keeps of a document."""

    id: str
    opening: Document
    content: Bag | Fingerprint
    text: str = ""  # what a model is to read of it


@dataclass(frozen=True, slots=True)
class Grouper:
    """Checked settings. `describe` may run on workers, and `groups` takes its results in order."""

    topics: int | None
    duplicates: bool
    threshold: float | None
    ignore_facts: bool
    keywords: int
    analyzer: Analyzer
    meaning: bool = False

    def __post_init__(self) -> None:
        if self.duplicates == (self.topics is not None):
            raise UsageError("groups.topics_or_duplicates")
        check_count("keywords", self.keywords)
        if self.topics is not None:
            check_topics(self.topics)
            if self.threshold is not None or self.ignore_facts:
                raise UsageError("groups.only_for_duplicates")
        elif self.threshold is not None:
            check_threshold(self.threshold)

    def describe(self, documents: Sequence[Document]) -> list[Described]:
        contents: Sequence[Bag | Fingerprint] = (
            [fingerprint(self.analyzer, document) for document in documents]
            if self.duplicates
            else _bags(self.analyzer, documents)
        )
        return list(map(self._described, documents, contents))

    def _described(self, document: Document, content: Bag | Fingerprint) -> Described:
        plain = document if self.analyzer.segmented else untagged(document)
        start = opening(plain)
        text = (plain.text if self.duplicates else titled(start)) if self.meaning else ""
        return Described(document.id, start, content, text)

    def groups(
        self, documents: Iterable[Described], jobs: Jobs, meanings: Meanings | None = None
    ) -> list[Group]:
        """`meanings` must be given if `meaning` is set."""
        if self.topics is None:
            return list(self._duplicates([d for d in documents if d.opening.text.strip()], jobs, meanings))
        return list(self._topics(documents, self.topics, jobs, meanings))

    def _duplicates(
        self, documents: list[Described], jobs: Jobs, meanings: Meanings | None
    ) -> Iterator[Group]:
        prints = [d.content for d in documents if isinstance(d.content, Fingerprint)]
        by_wording = THRESHOLD if meanings else self.threshold or THRESHOLD
        originals = find_originals(prints, by_wording, ignore_facts=self.ignore_facts)
        if meanings and documents:
            vectors, least = meanings.of([d.text for d in documents]), self.threshold or reworded.THRESHOLD
            originals = reworded.with_reworded(
                originals, prints, vectors, least, ignore_facts=self.ignore_facts
            )
        copies = defaultdict(list)
        for place, original in enumerate(originals):
            if original.place != place:
                copies[original.place].append(place)
        groups = [[kept, *copies[kept]] for kept in sorted(copies)]
        extractor = Extractor(self.keywords, analyzer=self.analyzer)
        names = extractor.extract_each((documents[places[0]].opening for places in groups), jobs)
        for number, (places, name) in enumerate(zip(groups, names, strict=True), 1):
            yield Group(
                number,
                tuple(documents[place].id for place in places),
                tuple(unwrap(keyword.text) for keyword in name.keywords),
                tuple(round(originals[place].overlap, 6) for place in places),
            )

    def _topics(
        self, documents: Iterable[Described], count: int, jobs: Jobs, meanings: Meanings | None
    ) -> Iterator[Group]:
        ids, openings, texts, wordless = list[str](), list[Document](), list[str](), set[int]()

        def bags() -> Iterator[Bag]:
            """A generator, so that each bag is freed once it is in the matrix."""
            for place, document in enumerate(documents):
                ids.append(document.id)
                openings.append(document.opening)
                texts.append(document.text)
                if isinstance(document.content, Bag):
                    if not len(document.content.counts):
                        wordless.add(place)
                    yield document.content

        if meanings and (counted := list(bags())):
            topics = topics_by_meaning(counted, meanings.of(texts), chinese_shares(texts), count, jobs=jobs)
            wordless.difference_update(*topics)
        else:
            topics = find_topics(bags(), count, jobs=jobs)
        names = name_topics(openings, topics, self.keywords, self.analyzer)
        for number, (places, keywords) in enumerate(zip(topics, names, strict=True), 1):
            yield Group(number, tuple(ids[place] for place in places), keywords)
        unrelated = set(range(len(ids))).difference(wordless, *topics)
        for left, reason in ((unrelated, "groups.no_shared_word"), (wordless, "groups.no_words")):
            if left:
                yield Group(0, tuple(ids[place] for place in sorted(left)), (), reason=Message(reason))


def sort_into_topics(
    documents: Sequence[Document], count: int, *, keywords: int, analyzer: Analyzer
) -> list[Group]:
    """For a few documents that are already in hand, such as a search's hits."""
    grouper = Grouper(count, False, None, False, keywords, analyzer)
    return grouper.groups(grouper.describe(documents), 1)


def _bags(analyzer: Analyzer, documents: Sequence[Document]) -> list[Bag]:
    """As `similar` counts them, so that a tagged text's tags are no words."""
    entries = entries_of(analyzer, classic=True, keep_text=False, documents=documents)
    return [entry.bag or count_terms(analyzer, "") for entry in entries]
