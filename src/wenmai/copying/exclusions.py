"""Which parts of a document are left out of the check.

A block's role may come from a heading, a label or a style, all of which a writer can fake. So a block is
left out only if its own wording agrees with its role.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from wenmai.copying.counting import CharacterCounter, outside
from wenmai.copying.results import Exclusion, Reason
from wenmai.core.document import Block, Document, Role, Span
from wenmai.text.folding import simplify
from wenmai.text.scripts import HAN, columns
from wenmai.text.sentences import split_sentences
from wenmai.text.structure.back_matter import LIKELY, TYPE_CODE, entry_evidence
from wenmai.text.structure.labels import read_label
from wenmai.text.structure.wording import plain, verbal_words
from wenmai.text.wraps import unwrap

_REASONS = {
    Role.FRONT_MATTER: Reason.COVER,
    Role.DECLARATION: Reason.DECLARATION,
    Role.CONTENTS: Reason.CONTENTS,
    Role.REFERENCE: Reason.REFERENCES,
}
_MAY_EXCLUDE = frozenset([*_REASONS, Role.HEADING, Role.FOOTNOTE])
# In columns, for a whole document: about three pages. No real cover or set of declarations is longer.
_MOST_COLUMNS = {Reason.COVER: 6000, Reason.DECLARATION: 6000}
_FEWEST_MISFITS = 3
_MAY_BE_ENTRY = frozenset([Role.PROSE, Role.HEADING, Role.LINK, Role.BACK_MATTER])
_HAN = re.compile(f"[{HAN}]")
_WIDEST_ENTRY = 400  # columns
_MOST_BARE_WORDS = 20
_LISTED = re.compile(r"^\[\d{1,3}\]|\((?:1[6-9]|20)\d\d[a-z]?(?:, [^()]{3,12})?\)\.")
_TWO_PARTS = re.compile(r'[^\W\d]{2}[.?]["”]? ?[^\W\d_a-z]')


def excluded_sections(document: Document, reasons: Collection[Reason]) -> list[tuple[Span, Reason]]:
    """The cover, declarations, contents and references, each with its heading, in order."""
    if _MAY_EXCLUDE.isdisjoint([block.role for block in document.blocks]):
        return []
    document = replace(document, blocks=tuple(_with_all_references(document)))
    found = []
    for reason, run in groupby(zip(document.blocks, _reasons(document), strict=True), lambda pair: pair[1]):
        if reason is not None and reason in reasons:
            blocks = [block for block, _ in run]
            found.append((Span(blocks[0].start, blocks[-1].end), reason))
    return found


def _with_all_references(document: Document) -> Iterator[Block]:
    """The blocks, with entries that lack an author or a year, and notes that only cite, as references."""
    in_list = False
    for block in document.blocks:
        role = block.role
        if role is Role.FOOTNOTE:
            yield (
                block._replace(role=Role.REFERENCE)
                if _only_cites(document.text[block.start : block.end])
                else block
            )
            continue
        if in_list and role in _MAY_BE_ENTRY and _is_bare_entry(document.text[block.start : block.end], role):
            role = Role.REFERENCE
        label = read_label(document.text[block.start : block.end]) if role is Role.HEADING else None
        in_list = role is Role.REFERENCE or (label is not None and label.role is Role.REFERENCE)
        yield block if role is block.role else block._replace(role=role)


def _only_cites(note: str) -> bool:
    """A publisher's name may pass for one clause."""
    text = plain(note)
    # A Chinese note on figures has ranges that read like pages, but no title marks or type code.
    if not (
        _WORK.search(text) or TYPE_CODE.search(text) or (not _HAN.search(text) and _ENTRY_MARK.search(text))
    ):
        return False
    return (
        columns(text) <= _WIDEST_ENTRY
        and entry_evidence(text) > LIKELY
        and _clauses(text) + _verbs(text) <= 1
    )


def _is_bare_entry(block: str, role: Role) -> bool:
    """Whether it has a sign of an entry, or else is a title and a publisher with no clause between them."""
    text = plain(block)
    if columns(text) > _WIDEST_ENTRY or read_label(block) or not _could_be_entries(text):
        return False
    if any(sign.search(text) for sign in (_ENTRY_MARK, _WORK, _LISTED, TYPE_CODE.compiled)):
        return True
    return (
        role is not Role.HEADING
        and bool(_TWO_PARTS.search(text))
        and not _clauses(text) + _verbs(text)
        and len(text.split()) <= _MOST_BARE_WORDS
    )


def _reasons(document: Document) -> list[Reason | None]:
    text, blocks = document.text, document.blocks
    reasons: list[Reason | None] = []
    room = dict(_MOST_COLUMNS)
    for (start, end, role), is_genuine in zip(blocks, _genuine(document), strict=True):
        reason = _REASONS[role] if is_genuine else None
        if reason in room:
            room[reason] -= columns(text[start:end])
        reasons.append(reason if reason and room.get(reason, 0) >= 0 else None)
    for place, block in enumerate(blocks):
        if block.role is Role.HEADING and place + 1 < len(blocks) and reasons[place + 1]:
            label = read_label(text[block.start : block.end])
            reasons[place] = _REASONS.get(label.role) if label else None
        elif block.role is Role.TITLE and Reason.COVER in reasons[max(0, place - 1) : place + 2]:
            reasons[place] = Reason.COVER if _fits_role(text[block.start : block.end], block.role) else None
    return reasons


def _genuine(document: Document) -> Iterator[bool]:
    """Whether each block has a role that is left out, and wording that fits the role.

    If much of a section turns out to be prose, its lines that are too short to judge count as prose too.
    """
    lists = _ListCheck(document)
    for role, run in groupby(document.blocks, lambda block: block.role):
        blocks = [document.text[start:end] for start, end, _ in run]
        fits = [role in _REASONS and _fits_role(block, role) for block in blocks]
        is_false = fits.count(False) >= max(_FEWEST_MISFITS, len(fits) / 3)
        for fit, is_real in zip(fits, lists.is_real(blocks, role), strict=True):
            yield fit and is_real and not is_false


def list_exclusions(
    document: Document, sections: Sequence[tuple[Span, Reason]], template: Sequence[Span]
) -> Iterator[Exclusion]:
    """With their sizes. No two overlap: a declaration that is also in the template is a declaration."""
    taken = [span for span, _ in sections]
    rest = [(part, Reason.TEMPLATE) for span in template for part in outside(*span, taken)]
    if sections or rest:
        counter = CharacterCounter(document.text)
        for span, reason in sorted([*sections, *rest]):
            if characters := counter.between(*span):
                yield Exclusion(*span, reason, characters)
    if document.running_heads and (characters := CharacterCounter(_running_heads(document)).total):
        yield Exclusion(len(document.text), len(document.text), Reason.RUNNING_HEADS, characters)


def with_running_heads(document: Document) -> Document:
    """The document with its running heads after its text, where they move no offset."""
    if not (heads := _running_heads(document)):
        return document
    text = f"{document.text}\n\n{heads}"
    blocks = (*document.blocks, Block(len(text) - len(heads), len(text), Role.BACK_MATTER))
    return replace(document, text=text, blocks=blocks, running_heads=())


def _running_heads(document: Document) -> str:
    return "\n".join(head.text for head in document.running_heads).strip()


_CLAUSE = re.compile(f"[{HAN}、]{{7,49}}[,。;!?](?! ?\\d{{4}}\\b)|[{HAN}]{{50}}")
_ENTRY_MARK = re.compile(
    r"出版社|学报|书局|书馆|学位论文|\d ?\(\d+\)|[:,] ?\d+ ?[-–] ?\d|\bpp?\. ?\d|第 ?\d+ ?[页期卷]|https?:"
    r"|Proc(?:\.|eedings)|Journal|Press\b"
)
_DECLARING = re.compile(
    r"""声明|承诺|保证|导师|指导[下教老]|独立|独创|原创|呈交|提交|引用|[注标]明|标注|致谢|谢意|撰写|发表
    |抄袭|剽窃|法律|责任|承担|授权|版权|著作权|知识产权|[保解涉]密|签[名字]|复[印制]|[影缩]印|[查借]阅
    |送交|汇编|学位|学校|毕业(?:论文|设计)|规定|署名|基金|资助|项目|课题|利益冲突|属实|真实|违反|如有|后果
    |(?i:declar|certif|hereby|thesis|dissertation|my\ own|sign(?:ed|ature)|author\ contrib|grant
      |fund|degree|submit|supported\ by|interests?\b|available|acknowledg
      |plagiari|copyright|permission|universit|supervis)""",
    re.VERBOSE,
)
_YEAR = re.compile(r"(?<!\d)(?:1[6-9]|20)\d\d(?!\d)")
_PAGE_NUMBER = re.compile(r"[.·…⋯][.·…⋯ ]{1,}+\w{0,4}|\t|\s\d{1,3}\b")
_WIDEST_LISTED = 140  # columns
_WINDOW = 400  # what `verbal_words` reads at once
_SHORT_LINE = 50  # columns
_LONGEST_DECLARING_SENTENCE = 700


def _fits_role(block: str, role: Role) -> bool:
    if columns(block) <= _SHORT_LINE and "。" not in block:
        return True
    if role is Role.DECLARATION:
        label = read_label(block)
        return _declares(block[label.rest :] if label else block)
    text = plain(unwrap(block) if "\n" in block else block)
    if role is Role.CONTENTS:
        return all(map(_could_be_listed, _PAGE_NUMBER.split(text)))
    if role is Role.REFERENCE:
        return _could_be_entries(text)
    # A cover names degrees and addresses in clauses, but without a full stop.
    return _clauses(text) <= (1 if "。" in text else 2) and _verbs(text) <= 3


def _clauses(text: str) -> int:
    return len(_CLAUSE.findall(text))


def _verbs(text: str) -> int:
    return sum(verbal_words(text[start : start + _WINDOW]) for start in range(0, len(text), _WINDOW))


def _could_be_listed(entry: str) -> bool:
    return (
        columns(entry) <= _WIDEST_LISTED and "。" not in entry and _clauses(entry) < 2 and _verbs(entry) < 3
    )


def _could_be_entries(text: str) -> bool:
    """Whether the block has no more clauses and verbs than the titles of its entries would have."""
    typed = TYPE_CODE.count(text)
    entries = typed or len(_ENTRY_MARK.findall(text))
    if not entries and not _YEAR.search(text):  # at most a piece of an entry
        return _clauses(text) + _verbs(text) <= 1
    return _clauses(text) <= (typed or 1 + 2 * entries) and _verbs(text) <= 2 + 2 * entries


def _declares(block: str) -> bool:
    """Whether most of the block is in sentences with a declaration's words."""
    sentences = [unwrap(block[start:end]) for start, end in split_sentences(block)]
    declaring = sum(
        len(sentence)
        for sentence in sentences
        if columns(sentence) <= _LONGEST_DECLARING_SENTENCE
        and _DECLARING.search(simplify(sentence.encode(errors="replace").decode()))
    )
    return 3 * declaring >= 2 * sum(map(len, sentences))


_NO_LETTER = re.compile(r"[\W\d_]+")
_WORK = re.compile(
    r"《|www\.|\bdoi\b|\bn\. ?d\.|et al|\b(?:Retrieved|Accessed|Available (?:at|from))\b|佚名|不详"
)
_LONGEST_WITHOUT_REFERENT = 400  # columns
# An entry is known by this many letters of its end, as its number may be written otherwise in the text.
_ENDING_HAN, _ENDING_LATIN = 5, 15
_MOST_LOOKED_UP = 3000  # each costs a pass over the text


class _ListCheck:
    """Whether the lines of a table of contents or a reference list refer to anything.

    Prose cut into short numbered lines passes for entries one line at a time. But real contents name headings
    that the document has, and real references give a year or a place of publication every few lines.
    """

    def __init__(self, document: Document) -> None:
        self._document = document
        self._looked_up = 0

    def is_real(self, blocks: Sequence[str], role: Role) -> Iterator[bool]:
        """For each block of one list: False within a long stretch in which none refers to anything."""
        if role not in (Role.CONTENTS, Role.REFERENCE) or not _is_long(blocks):
            yield from [True] * len(blocks)
            return
        for refers, run in groupby(blocks, self._names_headings if role is Role.CONTENTS else names_a_work):
            stretch = list(run)
            yield from [refers or not _is_long(stretch)] * len(stretch)

    def _names_headings(self, block: str) -> bool:
        entries = [letters for entry in _PAGE_NUMBER.split(plain(block)) if (letters := _letters(entry))]
        self._looked_up += len(entries)
        if not entries or self._looked_up > _MOST_LOOKED_UP:
            return False
        endings = (entry[-(_ENDING_LATIN if entry[-1].isascii() else _ENDING_HAN) :] for entry in entries)
        return 3 * sum(ending in self._body for ending in endings) >= len(entries)

    @cached_property
    def _body(self) -> str:
        text, blocks = self._document.text, self._document.blocks
        return _letters(
            plain("".join(text[start:end] for start, end, role in blocks if role != Role.CONTENTS))
        )


def _is_long(blocks: Sequence[str]) -> bool:
    return sum(columns(_letters(block)) for block in blocks) > _LONGEST_WITHOUT_REFERENT


def _letters(text: str) -> str:
    return _NO_LETTER.sub("", text).lower()


def names_a_work(block: str) -> bool:
    text = plain(block)
    return any(pattern.search(text) for pattern in (_YEAR, _ENTRY_MARK, _WORK))
