"""What the report's templates show, worked out from a result."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import PurePosixPath
from typing import NamedTuple

from wenmai.copying.counting import inside, merged
from wenmai.copying.disguises import Disguise, Trick
from wenmai.copying.matching import Kind
from wenmai.copying.results import CheckedDocument, CheckReport, Reason, SharedPassage
from wenmai.output.checks import open_question
from wenmai.text.scripts import HAN

_HAN = re.compile(f"[{HAN}]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_SAMPLE_POINTS = 2000
_SAME_PLACE = 0.8
_MOST_UNPACKED = 50_000  # characters of further sources at one place
MOSTLY = 0.9  # of a passage, for it to be called cited
MOST_SHARERS = 100  # that are named beside a passage
STRIP_WIDTH = 1000
_THINNEST_BAND = 2


def is_chinese(text: str) -> bool:
    middle = text[max(0, len(text) // 2 - _SAMPLE_POINTS) : len(text) // 2 + _SAMPLE_POINTS]
    sample = f"{text[:_SAMPLE_POINTS]} {middle}"
    return len(_HAN.findall(sample)) > len(_LATIN_WORD.findall(sample))


def language_of(documents: Iterable[CheckedDocument]) -> str:
    """That of most of the documents. One that was not read has only its name to go by."""
    votes = [is_chinese(document.text or document.id) for document in documents]
    return "zh" if any(votes) and 2 * sum(votes) >= len(votes) else "en"


def by_share(documents: Iterable[CheckedDocument]) -> list[int]:
    """Their places: the largest share first, and those without one last."""
    ratios = [document.ratio for document in documents]
    return sorted(range(len(ratios)), key=lambda place: (ratios[place] is None, -(ratios[place] or 0)))


def short_names(ids: Iterable[str], others: Iterable[str] = ()) -> dict[str, str]:
    """Each file by as little of its path as tells it from the rest. A student's own zip always tells.

    The `others` may be a whole archive. They get no names, unless they could be confused with one of these.
    """
    endings = {name: _endings(name) for name in ids}
    last = set(map(_last_part, endings))
    endings |= {n: _endings(n) for n in others if _last_part(n) in last or ".zip/" in n.lower()}
    if len({name.lower().rpartition(".zip/")[0] for name in endings} - {""}) > 1:
        endings = {
            name: [e for e in found if ".zip/" in e.lower()] or found for name, found in endings.items()
        }
    uses = Counter(ending for found in endings.values() for ending in found)
    return {name: next((e for e in found if uses[e] == 1), name) for name, found in endings.items()}


def _last_part(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def _endings(name: str) -> list[str]:
    if "." not in name:
        return [name]
    path = PurePosixPath(name.replace("\\", "/"))
    if not path.suffix[1:2].isalpha():
        return [name]
    return [*("/".join(path.parts[-count:]) for count in range(1, len(path.parts))), str(path)]


@dataclass
class PassageCluster:
    """What one click dismisses: a passage, and its repeats where the same source has that text again."""

    passage: SharedPassage
    repeats: list[SharedPassage] = field(default_factory=list)

    @property
    def numbers(self) -> list[int]:
        return [passage.number for passage in (self.passage, *self.repeats)]


def passage_clusters(document: CheckedDocument) -> list[PassageCluster]:
    """In reading order. A repeat reaches no further than its passage, so nothing unseen goes with it."""
    by_source: defaultdict[str, list[PassageCluster]] = defaultdict(list)
    for passage in sorted(document.passages, key=lambda p: (p.start - p.end, -p.similarity)):
        for cluster in by_source[passage.source]:
            if (
                _share_in(passage, cluster.passage) == 1
                and _share_in(cluster.passage, passage) >= _SAME_PLACE
            ):
                cluster.repeats.append(passage)
                break
        else:
            by_source[passage.source].append(PassageCluster(passage))
    return sorted(chain(*by_source.values()), key=lambda cluster: cluster.passage.number)


def _share_in(passage: SharedPassage, other: SharedPassage) -> float:
    return (min(passage.end, other.end) - max(passage.start, other.start)) / (passage.end - passage.start)


@dataclass
class Finding:
    """One place in a document: its likeliest source's passage, and the others that lie in it."""

    lead: PassageCluster
    others: list[PassageCluster] = field(default_factory=list)

    @property
    def passage(self) -> SharedPassage:
        return self.lead.passage

    @property
    def within(self) -> list[PassageCluster]:
        """The lead, and the others that reach no further, so that nothing unseen is dismissed with them."""
        return [self.lead, *(c for c in self.others if _share_in(c.passage, self.passage) == 1)]


def findings(document: CheckedDocument, submissions: Container[str] = ()) -> list[Finding]:
    """The archive leads, though not with a copy of the whole; then classmates; then the author's own work."""
    whole = open_question(document)

    def precedence(cluster: PassageCluster) -> tuple[bool, bool, bool, float]:
        passage = cluster.passage
        return (
            passage.own,
            not passage.in_archive or passage.source in submissions,
            passage.source in whole,
            (passage.start - passage.end) * passage.similarity,
        )

    found: list[Finding] = []
    for cluster in sorted(passage_clusters(document), key=precedence):
        for finding in found:
            if _share_in(cluster.passage, finding.passage) >= _SAME_PLACE:
                finding.others.append(cluster)
                break
        else:
            found.append(Finding(cluster))
    return sorted(found, key=lambda finding: (precedence(finding.lead)[:-1], finding.passage.number))


def is_bulky(finding: Finding) -> bool:
    return sum(len(cluster.passage.source_text) for cluster in finding.others) > _MOST_UNPACKED


class Band(NamedTuple):
    """A stretch of the position strip."""

    x: float
    width: float


def band(document: CheckedDocument, start: int, end: int) -> Band:
    scale = STRIP_WIDTH / len(document.text)
    width = max((end - start) * scale, _THINNEST_BAND)
    return Band(round(min(start * scale, STRIP_WIDTH - width), 1), round(width, 1))


def bands_by_kind(document: CheckedDocument) -> Iterator[tuple[Kind, Band]]:
    """The closest kind comes last, and so is drawn on top."""
    for kind in reversed(Kind):
        for span in merged((p.start, p.end) for p in document.passages if p.kind is kind):
            yield kind, band(document, *span)


class Excluded(NamedTuple):
    reason: Reason
    characters: int
    places: list[tuple[int, int]]


def excluded_by_reason(document: CheckedDocument) -> list[Excluded]:
    grouped = defaultdict(list)
    for part in document.excluded:
        grouped[part.reason].append(part)
    return [
        Excluded(
            reason, sum(p.characters for p in parts), [(p.start, p.end) for p in parts if p.start < p.end]
        )
        for reason in Reason
        if (parts := grouped[reason])
    ]


def disguises_by_heading(document: CheckedDocument) -> dict[str, list[Disguise]]:
    """What only the file shows has a heading of its own. The rest are unusual characters."""
    grouped = defaultdict(list)
    for found in document.disguises:
        grouped[
            f"trick-{found.trick}" if found.trick in (Trick.HIDDEN, Trick.PICTURE) else "disguised"
        ].append(found)
    return dict(grouped)


def is_widely_shared(document: CheckedDocument, passage: SharedPassage) -> bool:
    return any(inside(passage.start, passage.end, document.widely_shared))


class Scope(NamedTuple):
    """What a class was compared with, in numbers alone."""

    classmates: int
    archive: int
    archive_gaps: int


def scope_of(report: CheckReport) -> Scope:
    read = {document.id for document in report if document.text}
    archived = read.intersection(source.id for source in report.archive)
    return Scope(
        max(len(read) - 1, 0) if report.among_inputs else 0,
        len(report.archive) - len(archived) * report.among_inputs,
        len(report.archive_failures) + sum(bool(source.unread_pages) for source in report.archive),
    )


def page_ranges(pages: Iterable[int]) -> list[str]:
    runs = merged((page, page + 1) for page in pages)
    return [str(first) if after == first + 1 else f"{first}–{after - 1}" for first, after in runs]
