"""What can be known of a checked document without a source: exclusions, disguises and chapters."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wenmai.copying.attribution import find_attribution, with_raised_calls
from wenmai.copying.disguises import Disguise, disguises, disguises_in_file
from wenmai.copying.exclusions import excluded_sections, list_exclusions, with_running_heads
from wenmai.copying.identity import Identity, identify
from wenmai.copying.matching import Template
from wenmai.copying.prepared import PreparedText, prepare_each
from wenmai.copying.results import Chapter, Exclusion, Reason
from wenmai.core import limits
from wenmai.core.document import Block, Document, Role
from wenmai.text.documents import as_document
from wenmai.text.structure.labels import read_label
from wenmai.text.structure.wording import plain
from wenmai.text.wraps import unwrap

_NUMERAL = "[一二三四五六七八九十]{1,3}"
# Ways to number chapters, highest level first.
_NUMBERINGS = (
    re.compile(rf"第 ?(?:\d+|{_NUMERAL}) ?章|(?i:chapter) \w"),
    re.compile(rf"第 ?(?:\d+|{_NUMERAL}) ?部分|(?i:part) \w"),
    re.compile(rf"{_NUMERAL}[、. ]|[IVX]{{1,4}}\. "),
    re.compile(r"\d{1,2}(?:[.、 ] *(?![\d. ])|(?=[\u4e00-\u9fff]))"),
)
_SUBSECTION = re.compile(r"\d+\. ?\d|\(")
# An introduction or a conclusion may be a part of one chapter. These never are.
_STAND_ALONE = frozenset(
    [Role.ABSTRACT, Role.ACKNOWLEDGEMENT, Role.REFERENCE, Role.DECLARATION, Role.BACK_MATTER]
)
_LONGEST_TITLE = 120


def find_chapters(document: Document) -> tuple[Chapter, ...]:
    """The sections under the highest level of headings, in order. Together they hold the whole text."""
    headings = {
        block: unwrap(document.text[block.start : block.end]).strip("#*:： ")
        for block in document.blocks
        if block.role is Role.HEADING and block.end - block.start <= _LONGEST_TITLE
    }
    if not headings and all(block.role is not Role.KEYWORDS for block in document.blocks):
        return (Chapter("", 0, len(document.text)),)
    top = _top_level(document.text, headings)
    openings: list[tuple[int, str]] = []
    reached = 0
    for block in top:
        # With nothing between two headings, as with 附录 and 附录A, the first has no chapter of its own.
        is_bare = openings and not document.text[reached : block.start].strip()
        openings.append((openings.pop()[0] if is_bare else block.start, headings[block]))
        reached = block.end
    openings = sorted([*openings, *((start, "") for start in _unheaded_introduction(document, top))])
    if not openings or openings[0][0] > 0:
        openings.insert(0, (0, ""))
    ends = [*(start for start, _ in openings[1:]), len(document.text)]
    return tuple(Chapter(title, start, end) for (start, title), end in zip(openings, ends, strict=True))


def _unheaded_introduction(document: Document, top: list[Block]) -> list[int]:
    """Where prose follows the keywords with no heading of its own, and so is no part of the abstract."""
    chapters, after_keywords = set(top), False
    for block in document.blocks:
        if block.role is Role.PROSE:
            return [block.start] * after_keywords
        after_keywords = block.role is Role.KEYWORDS or (after_keywords and block not in chapters)
    return []


def _top_level(text: str, headings: dict[Block, str]) -> list[Block]:
    titles = {block: plain(title) for block, title in headings.items() if title}
    numbered = [[block for block, title in titles.items() if style.match(title)] for style in _NUMBERINGS]
    # One stray list item does not set the style, but one "Chapter 1" does.
    chapters = numbered[0] or next((blocks for blocks in numbered if len(blocks) > 1), [])
    found = set(chapters)
    for block, title in titles.items():
        label = read_label(title)
        if _SUBSECTION.match(title) or (label and label.role is Role.KEYWORDS):
            continue
        is_run_in = "\n" not in text[block.end : block.end + 2]
        if label and label.role is Role.BACK_MATTER and is_run_in and chapters and block < chapters[-1]:
            continue  # a note at the foot of a page, such as 作者简介
        is_between = bool(chapters) and chapters[0] < block < chapters[-1]
        if not chapters or (label and (label.role in _STAND_ALONE or not is_between)):
            found.add(block)
    return sorted(found)


@dataclass(frozen=True, slots=True)
class Submission:
    """A document to be checked, with all that can be known of it without a source."""

    identity: Identity
    prepared: PreparedText
    excluded: tuple[Exclusion, ...]
    chapters: tuple[Chapter, ...]
    document: Document  # as it is checked
    as_source: str  # the text in which a classmate's marks are sought
    disguises: tuple[Disguise, ...]
    unread_pictures: int

    @property
    def has_text(self) -> bool:
        return len(self.prepared.letters) > 0


def prepare_submissions(
    reasons: Collection[Reason], template: Template, given: Sequence[Document]
) -> list[Submission]:
    documents = [as_checked(document, reasons) for document in given]
    for document in documents:
        if len(document.text) > limits.SENTENCE_CHARACTERS:
            find_attribution(document)  # it may be refused, which costs only itself if that happens now
    excluded = [
        tuple(list_exclusions(document, excluded_sections(document, reasons), from_template))
        for document, from_template in zip(documents, template.spans_in_each(documents), strict=True)
    ]
    spans = [[(part.start, part.end) for part in parts] for parts in excluded]
    return [
        Submission(
            identify(original),
            prepared,
            parts,
            find_chapters(document),
            document,
            with_raised_calls(document),
            tuple(sorted(disguises(prepared, blanks) + disguises_in_file(original))),
            len(original.unread_pictures),
        )
        for original, document, prepared, parts, blanks in zip(
            given, documents, prepare_each(documents, spans), excluded, spans, strict=True
        )
    ]


def prepare_sources(reasons: Collection[Reason], documents: Sequence[Document]) -> list[PreparedText]:
    """Of what `as_checked` gave. A template has left the submissions, so it need not be sought here."""
    return prepare_each(documents, ([span for span, _ in excluded_sections(d, reasons)] for d in documents))


def as_checked(given: Document, reasons: Collection[Reason]) -> Document:
    """With its blocks, and with its running heads unless they are excluded."""
    document = as_document(given)
    return document if Reason.RUNNING_HEADS in reasons else with_running_heads(document)
