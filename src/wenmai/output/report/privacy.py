"""One student's part of a check, with nothing in it that names a classmate.

The report is made from this alone, so no template can show what was taken out here.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from wenmai.copying.results import ArchiveDocument, CheckedDocument, CheckReport, SharedPassage
from wenmai.core.messages import Message
from wenmai.output.check_wording import ReportWording
from wenmai.output.report.layout import short_names
from wenmai.text.scripts import HAN, is_han
from wenmai.text.structure.people import SURNAMES

_LETTER = rf"[^\W\d_{HAN}]"
_WORD = re.compile(rf"{_LETTER}{{2,}}|\d{{5,}}")  # a part of a name, or a student number
_HAN_RUN = re.compile(f"[{HAN}]{{2,}}")
_LONGEST_HAN_NAME = 6
_SPACED_HAN = re.compile(rf"[{HAN}](?:\s{{0,3}}[{HAN}]){{1,{_LONGEST_HAN_NAME - 1}}}")
_LOWER_CASE = re.compile(r"(?<= )[a-z]+(?=[ ,;]|\.\s)")
_CAMEL_CASE = re.compile("(?<=[a-z])(?=[A-Z])")
_LETTERS = re.compile(f"{_LETTER}+")
_CAPITALISED = re.compile(
    rf"(?<!{_LETTER})[A-ZÀ-ÞĀ-ž]{_LETTER}*(?:(?:,?\s|[-'’]|\. ?)[A-ZÀ-ÞĀ-ž]{_LETTER}*)*"
)
_MOST_NAME_WORDS, _SHORTEST_RUN_ON = 4, 5
_CLASS_WORD = re.compile("[班级届组号系院业校次章周课生者]|中学|小学|大学|姓名")  # what a name may follow
_ABOUT_THE_FILE = re.compile(
    r"""毕业|学位|课程|期[中末]|论文|设计|作业|作文|报告|[初终定]稿|最终|修改|查重|提交|同学|[的版]
    | (?<![a-z])(?:essay|thesis|paper|report|assignment|homework|coursework|submission|final|draft|copy
        |new|old|docx?|pdf|txt|md|csv|xlsx|jsonl?|zip|archive|introduction|abstract|chapter|university|of|the
        |and)s?(?![a-z])""",
    re.VERBOSE | re.IGNORECASE,
)
_LABELLED = re.compile(
    rf"""(?:(?:姓\s*名|学\s*号)[\s:：_]|(?:学\s*生|作\s*者|研\s*究\s*生|[答撰]\w人)\s*[:：\t])[\s:：_]*
            (?!学\s*[生号院]|姓\s*名|指\s*导|专\s*业|班\s*级)  # a field that was left empty
            ([{HAN}]\s{{1,3}}[{HAN}](?![{HAN}])|[{HAN}]{{2,4}}|[A-Za-z]*\d+)
    | (?:\b(?i:name|author|student|candidate|id|number)\ ?[:\t]\s*
        |^(?i:(?:submitted\ |written\ )?by)\s+(?=.{{3,40}}$))
            ((?:[A-ZÀ-Þ\d][\w'’.-]*,?\ ?(?![\w\ ]{{0,8}}:)){{1,4}})""",
    re.VERBOSE | re.MULTILINE,
)
_NAME_ALONE = re.compile(rf"(?:[A-ZÀ-Þ][\w'’.-]*,? ?){{2,3}}|[{HAN}]{{2,3}}|\d+")
_COVER_CHARACTERS, _COVER_LINES = 3000, 12
_MOST_MENTIONS = 5  # a word that a text uses more often is its subject, and not its writer


class Privacy:
    """Knows the names of a whole class: from authors, file names and covers."""

    def __init__(self, report: CheckReport, say: ReportWording) -> None:
        self._report, self._say = report, say
        self._submissions = {document.id: document for document in report}
        self._archive = {source.id: source for source in report.archive}
        self._short = short_names(self._submissions, self._archive)
        self._ordinary = {word for document in report for word in _LOWER_CASE.findall(document.text)}
        self._spelt = _spellings(document.text for document in report)
        self._filed = [self._filed_names(document) for document in report]
        self._covers = [self._cover_names(document) for document in report]
        self._all_filed: set[str] = set().union(*self._filed)
        self._names = self._all_filed.union(*self._covers)
        initials = "".join({name[0] for name in self._names if is_han(name[0])})
        self._starts = re.compile(f"{_WORD.pattern}|[{initials}]" if initials else _WORD.pattern)
        self._endings = {ending for document in report for ending in _endings(document.id)}
        # What several submissions match whole is a source of theirs, and not one student's earlier upload.
        claims = Counter(id for document in report for id in document.same_as)
        disowned = {p.source for d in report if d.settled for p in d.passages if p.source in d.same_as}
        self._stored_copies = {id for id, count in claims.items() if count == 1} - disowned

    def part_of(self, place: int) -> CheckReport:
        """A report of one document, whose figures are what they were."""
        report, document = self._report, self._report[place]
        # A cover may have been copied with the rest, name and all.
        own = self._filed[place] | (self._covers[place] - self._all_filed)
        mask = partial(self._masked, own)
        shares = document.figures.sources if document.figures else ()
        sources = dict.fromkeys([*(share.id for share in shares), *document.same_as])
        sources |= dict.fromkeys(p.source for p in document.dismissed)
        aliases = dict(self._aliases(document, sources, mask))

        def private(passage: SharedPassage) -> SharedPassage:
            text, other = passage.source_text, self._submissions.get(passage.source)
            if other and other.title and other.title not in document.text:
                text = text.replace(other.title, _blanked(other.title))
            source, in_archive = aliases.get(passage.source, passage.source), passage.in_archive and not other
            return replace(passage, source=source, source_text=mask(text), in_archive=in_archive)

        alone = replace(
            document,
            id=document.id if isinstance(document.id, Message) else self._short[document.id],
            title=mask(document.title),
            text=mask(document.text),
            passages=tuple(map(private, document.passages)),
            dismissed=tuple(private(replace(p, source_text="")) for p in document.dismissed),
            chapters=tuple(replace(chapter, title=mask(chapter.title)) for chapter in document.chapters),
            same_as=tuple(aliases.get(id, id) for id in document.same_as),
            note="",  # the reviewer's own, and it may well name others
        )
        return CheckReport(
            (alone,),
            report.among_inputs,
            tuple(self._archive[id] for id in sources if id in self._archive and id not in aliases),
            templates=tuple(mask(_path(name).name) for name in report.templates),
            exclusions=report.exclusions,
            archive_names=tuple(
                _path(name).name or name
                for name in report.archive_names
                if not self._is_a_classmates(self._archive.get(name, ArchiveDocument(name)), document, mask)
            ),
            name=report.name if mask(report.name) == report.name and not self._lists_files() else "",
            date=report.date,
            model=_path(report.model).name,
        )

    def _lists_files(self) -> bool:
        """Whether the check is named after submissions, as it is by default after its inputs."""
        given = self._report.input_names
        names = [
            *(name for name in self._endings if "." in name),
            *(_path(n).stem for n in given if given[1:]),
        ]
        return any(name in self._report.name for name in names)

    def _aliases(
        self, document: CheckedDocument, sources: Iterable[str], mask: Callable[[str], str]
    ) -> Iterator[tuple[str, str]]:
        """Numbered as this document lists them, so a number says nothing of a place in the class."""
        counts: Counter[str] = Counter()
        for id in sources:
            if id in self._submissions or id not in self._archive:
                key = "another-submission"
            elif self._is_a_classmates(self._archive[id], document, mask):
                key = "unnamed-source"
            else:
                continue
            counts[key] += 1
            yield id, self._say(key, number=counts[key])

    def _is_a_classmates(
        self, source: ArchiveDocument, document: CheckedDocument, mask: Callable[[str], str]
    ) -> bool:
        described = " ".join([_CAMEL_CASE.sub(" ", source.id), source.id, source.title, *source.authors])
        return (
            (source.id in self._stored_copies and source.id not in document.same_as)
            or not self._endings.isdisjoint(_endings(source.id) - _endings(document.id))
            or mask(described) != described
        )

    def _filed_names(self, document: CheckedDocument) -> set[str]:
        stated = {name for author in document.authors for name in _names_in(author)}
        # Not every name has a Han surname. A short run that the text is not about is taken for one too.
        runs = _HAN_RUN.findall(_ABOUT_THE_FILE.sub(" ", document.id))
        stated |= {r for r in runs if len(r) <= 4 and r not in document.title and document.text.count(r) <= 1}
        label = " ".join([document.id, _CAMEL_CASE.sub(" ", document.id)])
        # A file's name may run together what a text writes apart: liming for Li Ming.
        spelt = {word for key in _run_together(label) for word in self._spelt.get(key, ())}
        # It may also put a class or a subject before the name.
        inner = {name for run in runs for name in _inner_names(run) if name not in document.title}
        return stated | self._guessed(" ".join([label, *spelt, *inner]), document.text)

    def _cover_names(self, document: CheckedDocument) -> set[str]:
        cover = document.text[:_COVER_CHARACTERS]
        stated = {name for found in _LABELLED.finditer(cover) for name in _names_in(found[1] or found[2])}
        lines = [line for line in map(str.strip, cover.splitlines()) if line][:_COVER_LINES]
        return stated | self._guessed(" ".join(filter(_NAME_ALONE.fullmatch, lines)), document.text)

    def _guessed(self, label: str, text: str) -> set[str]:
        """What may be a name in a label that can also hold other words."""
        label, text = _ABOUT_THE_FILE.sub(" ", label), text.casefold()
        words = {
            word.casefold() for word in _WORD.findall(label) if word[2:] or word.istitle()
        } - self._ordinary
        # A name may run on into a title, and is two or three characters long.
        runs = {run[:size] for run in _HAN_RUN.findall(label) if run[0] in SURNAMES for size in _sizes(run)}
        return {name for name in words | runs if _mentions(name, text) <= _MOST_MENTIONS}

    def _masked(self, own: set[str], text: str) -> str:
        pieces, done = [], 0
        for found in self._starts.finditer(text):
            written = self._han_name_at(text, found.start()) if is_han(found[0][0]) else found[0]
            name = "".join(written.split()).casefold()
            if found.start() >= done and name in self._names and written not in self._ordinary:
                pieces += [text[done : found.start()], written if name in own else _blanked(written)]
                done = found.start() + len(written)
        return "".join([*pieces, text[done:]])

    def _han_name_at(self, text: str, start: int) -> str:
        """The longest, as it is written there."""
        written = found[0] if (found := _SPACED_HAN.match(text, start)) else ""
        while written and "".join(written.split()) not in self._names:
            written = written[:-1]
        return written.rstrip()


def _inner_names(run: str) -> Iterator[str]:
    """What may be a name after a run's start: it follows a word such as 班, or ends the run."""
    yield from (run[found.end() :] for found in _CLASS_WORD.finditer(run))
    yield from (run[-size:] for size in (2, 3) if size < len(run))


def _spellings(texts: Iterable[str]) -> dict[str, set[str]]:
    """The texts' capitalised words, by each way in which a file's name may join them."""
    spelt: defaultdict[str, set[str]] = defaultdict(set)
    for phrase in {phrase for text in texts for phrase in _CAPITALISED.findall(text)}:
        for words in _stretches(_LETTERS.findall(phrase)):
            bare = list(map(_bare, words))
            # The surname may come first or last.
            keys = ["".join(bare[first:] + bare[:first]) for first in range(len(bare))]
            if len(bare) == 2 and len(bare[1]) > 3:
                keys += [bare[0][0] + bare[1], bare[1] + bare[0][0]]
            for key in keys:
                spelt[key].update(word.title() for word in words)
    return spelt


def _run_together(label: str) -> Iterator[str]:
    """Neighbouring words as one, and each word's ends, since a name may run on into another word."""
    words = list(map(_bare, _LETTERS.findall(_ABOUT_THE_FILE.sub(" ", label))))
    yield from (key for stretch in _stretches(words) if len(key := "".join(stretch)) > 2)
    for word in words:
        for size in range(_SHORTEST_RUN_ON, len(word)):
            yield from (word[:size], word[-size:])


def _stretches(words: list[str]) -> Iterator[list[str]]:
    for size in range(1, _MOST_NAME_WORDS + 1):
        yield from (words[first : first + size] for first in range(len(words) - size + 1))


def _bare(word: str) -> str:
    """In lower case and without accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(c))


def _sizes(run: str) -> tuple[int, ...]:
    return (len(run),) if len(run) <= 3 else (2, 3)


def _mentions(name: str, text: str) -> int:
    return text.count(name) if is_han(name[0]) else len(re.findall(rf"\b{name}\b", text))


def _names_in(name: str) -> list[str]:
    return [*_WORD.findall(name.casefold()), *_HAN_RUN.findall("".join(name.split()))]


def _blanked(text: str) -> str:
    """A letter for each letter, so that no offset or count moves."""
    return "".join("某" if is_han(c) else "X" if c.isalnum() else c for c in text)


def _endings(id: str) -> set[str]:
    """A file's name, alone and in its folder, as a class may all use one name."""
    path = _path(id.removeprefix("archive:"))
    return {path.name, "/".join(path.parts[-2:])}


def _path(id: str) -> PurePosixPath:
    return PurePosixPath(id.replace("\\", "/"))
