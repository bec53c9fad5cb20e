"""Where a table's header is, and which of its columns hold the text, ids and titles."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from wenmai.core.errors import Location, ReadError
from wenmai.reading.formats import ReadOptions
from wenmai.reading.tables import names
from wenmai.reading.tables.names import plain_name
from wenmai.text.lazy import LazyPattern
from wenmai.text.scripts import HAN

# Two Han characters make about a word. Runs with digits, slashes or "@" in them are codes and addresses.
_WORD = LazyPattern(rf"[{HAN}]{{1,2}}|(?<![\w/@.=-])[^\W\d_{HAN}]+(?![a-zA-Z\d_/@=]|[.:][\w/])")
_CHARACTERS_JUDGED = 2000
_PROSE_WORDS = 4
# A column with this many times the words of any other is the text, whatever its name.
_CLEAR_LEAD = 4
_LAYOUTS_KEPT = 1024
_NAMES_SHOWN = 12


class NoValue(str):
    """A cell that holds an error, such as "#N/A", or a formula that was never calculated, such as "=B2"."""

    __slots__ = ()

    @property
    def is_formula(self) -> bool:
        return self.startswith("=")


class Keys(NamedTuple):
    """Which of a row's fields hold its text, id, title and contexts, as that row spells them."""

    text: str | None
    id: str | None
    title: str | None
    contexts: str | None


class Columns:
    """Which columns of one table hold what, as judged from its first rows."""

    def __init__(self, sample: Sequence[Mapping[str, object]], options: ReadOptions, table: Location) -> None:
        present = list(dict.fromkeys(key for fields in sample for key in fields))
        stated = {
            "text_field": options.text_field,
            "id_field": options.id_field,
            "title_field": options.title_field,
        }
        for option, name in stated.items():
            if name is not None and _first_key(present, [name]) is None:
                raise ReadError(
                    table, "reading.column_missing", option=option, name=name, columns=listed(present)
                )
        self._id = names.ID if options.id_field is None else (options.id_field,)
        self._title = names.TITLE if options.title_field is None else (options.title_field,)
        self._text: tuple[str, ...]
        if options.text_field is not None:
            self.text_name = options.text_field
            self._text = (self.text_name,)
        else:
            is_export = names.NOTE in present and any(true_names(fields) is not None for fields in sample)
            self.text_name = "text" if is_export else self._find_text(sample, present, table)
            # The rows of a JSON table need not agree with each other.
            self._text = (self.text_name, *names.TEXT, names.SENTENCES)
        self._text_is_stated = options.text_field is not None
        self._layouts: dict[tuple[str, ...], Keys] = {}

    def keys_of(self, fields: Mapping[str, object]) -> Keys:
        layout = tuple(fields)
        keys = self._layouts.get(layout)
        if keys is None:
            wanted = (self._text, self._id, self._title, (names.CONTEXTS,))
            keys = Keys(*(_first_key(layout, choices) for choices in wanted))
            if true_names(fields) is not None:  # any field that is named like these is metadata
                own = next((key for key in ("text", names.SENTENCES) if key in fields), keys.text)
                contexts = names.CONTEXTS if names.CONTEXTS in fields else None
                keys = keys._replace(text=keys.text if self._text_is_stated else own, contexts=contexts)
            if len(self._layouts) < _LAYOUTS_KEPT:
                self._layouts[layout] = keys
        return keys

    def _find_text(self, sample: Sequence[Mapping[str, object]], present: list[str], table: Location) -> str:
        named = [key for name in (*names.TEXT, names.SENTENCES) if (key := _first_key(present, [name]))]
        # "article" may be an article's number, and "sentences" a count.
        for key in named:
            values = (fields.get(key) for fields in sample)
            if any(count_words(value) or isinstance(value, NoValue) for value in values):
                return key
        words = {key: _mean_words(sample, key) for key in present}
        title = _first_key(present, self._title)
        taken = (title, _first_key(present, self._id))
        worded = sorted((k for k in present if words[k] and k not in taken), key=lambda key: -words[key])
        prose = [key for key in worded if words[key] >= _PROSE_WORDS]
        if not prose:
            if key := next(iter(named), None) or _first_key(worded, names.LIKELY_TEXT) or title:
                return key
            if not worded:
                raise ReadError(table, "reading.no_text_column", columns=listed(present))
        choices = prose or worded
        if len(choices) == 1 or words[choices[0]] >= _CLEAR_LEAD * words[choices[1]]:
            return choices[0]
        likely = [key for key in choices if plain_name(key) in names.LIKELY_TEXT]
        if len(likely) == 1:
            return likely[0]
        rivals = [key for key in present if key in choices]
        raise ReadError(table, "reading.text_column_unclear", columns=listed(rivals), choices=rivals)


def stated_fields(options: ReadOptions) -> list[str]:
    return [name for name in (options.text_field, options.id_field, options.title_field) if name]


def true_names(fields: Mapping[str, object]) -> Mapping[str, str] | None:
    """What an exported row's metadata is really called. None for a row without such a note."""
    note = fields.get(names.NOTE)
    found = note.get("names") if isinstance(note, dict) else None
    return found if isinstance(found, dict) and all(isinstance(n, str) for n in found.values()) else None


def count_words(value: object) -> int:
    """About how many words of running text a value opens with."""
    if isinstance(value, list):
        return sum(count_words(item) for item in value[:20] if isinstance(item, str))
    if not isinstance(value, str) or isinstance(value, NoValue):
        return 0
    return len(_WORD.compiled.findall(value, 0, _CHARACTERS_JUDGED))


def _mean_words(sample: Sequence[Mapping[str, object]], key: str) -> float:
    # A list under another name is more often keywords or authors than the text.
    values = (fields.get(key) for fields in sample)
    return sum(count_words(value) for value in values if isinstance(value, str)) / len(sample)


def _first_key(keys: Sequence[str], choices: Iterable[str]) -> str | None:
    for choice in choices:
        if choice in keys:
            return choice
        for key in keys:
            if plain_name(key) == plain_name(choice):
                return key
    return None


def listed(keys: Sequence[str]) -> list[str]:
    return [*map(repr, keys[:_NAMES_SHOWN]), *(["…"] if len(keys) > _NAMES_SHOWN else [])]


OPENING_ROWS = 200
_HEADER_SEARCH_ROWS = 30
_LONGEST_NAME = 40
_MOST_WORDS_IN_NAME = 5
_RECURRING_SHARE = 0.02
_FEWEST_ROWS_TO_COMPARE = 20
_SHORTEST_SERIES = 3
_DIGITS = re.compile(r"\d+")
# As a program would call a column: "user_name", "ReviewText".
_IDENTIFIER = re.compile(r"[a-z][\w.]*|[A-Z][a-z]+[A-Z_]\w*", re.ASCII)
_TELLING_NAMES = frozenset((*names.TEXT, *names.ID))
NUMBER = re.compile(r"[-+]?\d[\d.,:/%\s-]*")
_SENTENCE_MARK = re.compile(r"[，。！!；]|\w \w+\.$")

Cells = Sequence[str]


class Header(NamedTuple):
    names: list[str]
    # The index of the first row of data: 0 if the table has no header.
    first_row: int
    # It was told only by being shorter than the rows below, as a first row of data may be.
    is_doubtful: bool = False


def numbered_rows(rows: Iterator[Cells], header: Header) -> Iterator[tuple[int, Cells]]:
    """Each of a table's rows of data that is not empty, with its number."""
    above = list(islice(rows, header.first_row))
    # Tables that were joined end to end repeat their header.
    repeated = above[-1] if above else None
    return ((n, cells) for n, cells in enumerate(rows, 1) if cells != repeated and any(map(str.strip, cells)))


def find_header(opening: Sequence[Cells], wanted: Collection[str]) -> Header:
    """The columns of a table that opens with these rows. A column without a name is called by its number."""
    index = named_header(opening, wanted)
    if index is None:
        filled = [i for i, cells in enumerate(opening) if _filled(cells)]
        width = usual_width([_filled(opening[i]) for i in filled])
        index = next((i for i in filled if len(_filled(opening[i])) >= width), 0)
        below = [opening[i] for i in filled if i > index]
        if not below or not _stands_out(opening[index], below):
            return Header([str(n + 1) for n in range(max(map(len, opening), default=0))], 0)
        is_doubtful = not _heads_keys(opening[index], below) and not _are_identifiers(opening[index])
        return Header(_distinct(opening[index]), index + 1, is_doubtful)
    return Header(_distinct(opening[index]), index + 1)


def named_header(opening: Sequence[Cells], wanted: Collection[str]) -> int | None:
    """The row that best shows the names that columns are known to have."""
    if opening and names.NOTE in opening[0]:
        return 0
    stated = set(map(plain_name, wanted))
    rows = [(index, cells) for index, row in enumerate(opening) if (cells := _filled(row))]
    width = usual_width([cells for _, cells in rows])
    ranks: dict[int, tuple[bool, int]] = {}
    rows_of_prose = 0
    for index, cells in rows[:_HEADER_SEARCH_ROWS]:
        plain = {plain_name(cell) for cell in cells if len(cell) <= _LONGEST_NAME or cell in wanted}
        known = plain & (names.KNOWN | stated)
        if len(known) > 1 or (known and _heads_table(opening, index, known <= stated | _TELLING_NAMES)):
            ranks[index] = (len(cells) > 1 or width == 1, len(known))
        elif len(cells) >= width and any(map(_is_prose, cells)):
            rows_of_prose += 1
            # One row of prose may be a note above the header. A second is data, so the search ends.
            if ranks or rows_of_prose > 1:
                break
    return max(ranks, key=ranks.__getitem__, default=None)


def _heads_table(opening: Sequence[Cells], index: int, is_telling_name: bool) -> bool:
    """Whether a row with one known name is a header. The name may be a mere value, as "review" can."""
    row, below = opening[index], opening[index + 1 :]
    cells = _filled(row)
    if any(len(_filled(above)) >= len(cells) for above in opening[:index]):
        return _stands_out(row, below)
    return (is_telling_name or all(map(_could_be_name, cells))) and not _recurs(row, below)


def usual_width(rows: Sequence[Cells]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _filled(cells: Cells) -> list[str]:
    return [stripped for cell in cells if (stripped := cell.strip()) and not isinstance(cell, NoValue)]


def _could_be_name(cell: str) -> bool:
    is_short = len(cell) <= _LONGEST_NAME and len(cell.split()) <= _MOST_WORDS_IN_NAME
    return is_short and not NUMBER.fullmatch(cell) and not _is_prose(cell)


def _recurs(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row has a value that its column goes on having, as a label would and a name would not."""
    others = [cells for cells in below if cells != row]
    repeats = sum(a == b and bool(a.strip()) for cells in others for a, b in zip(row, cells, strict=False))
    return repeats >= max(1, _RECURRING_SHARE * len(others))


def _is_prose(cell: str) -> bool:
    return _SENTENCE_MARK.search(cell) is not None


def _stands_out(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row is unlike those below it, in the way that a header is."""
    if not all(map(_could_be_name, _filled(row))) or _recurs(row, below):
        return False
    named = _named_columns(row, below)
    if any(all(map(NUMBER.fullmatch, column)) for _, column in named):
        return True
    if any(_is_in_series(name, column) for name, column in named):
        return False
    if _heads_keys(row, below):
        return True
    if len(named) == 1:
        name, column = named[0]
        if "_" in name and _are_identifiers([name]) and not _are_identifiers(column[:1]):
            return True
        # Among a few texts one may well be short, and a name read as a text costs less than a lost text.
        if len(below) < _FEWEST_ROWS_TO_COMPARE and "_" not in name:
            return False
    return any(2 * len(name) < np.median(list(map(len, column))) for name, column in named)


def _named_columns(row: Cells, below: Sequence[Cells]) -> list[tuple[str, list[str]]]:
    columns = [_filled([cells[i] for cells in below if i < len(cells)]) for i in range(len(row))]
    return [(name.strip(), cells) for name, cells in zip(row, columns, strict=True) if name.strip() and cells]


def _heads_keys(row: Cells, below: Sequence[Cells]) -> bool:
    """Whether a row has a name above a column of numbers, or of ids beside other columns."""
    named = _named_columns(row, below)
    return any(all(map(NUMBER.fullmatch, c)) or (len(named) > 1 and _is_series(c)) for _, c in named)


def _are_identifiers(row: Cells) -> bool:
    return all(_IDENTIFIER.fullmatch(cell) for cell in _filled(row))


def holds_keys(column: Cells) -> bool:
    """Whether a column is numbers, ids or labels that recur, which the clauses of sentences are not."""
    return all(map(NUMBER.fullmatch, column)) or _is_series(column) or 2 * len(set(column)) <= len(column)


def _is_in_series(name: str, column: Cells) -> bool:
    """Whether a cell differs from the next only in its number, as the ids "r1" and "r2" do."""
    return _DIGITS.sub("0", name) == _DIGITS.sub("0", column[0])


def _is_series(column: Cells) -> bool:
    return len(set(column)) >= _SHORTEST_SERIES and len({_DIGITS.sub("0", cell) for cell in column}) == 1


def _distinct(cells: Cells) -> list[str]:
    distinct: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or str(number)
        while name in distinct:
            name = f"{name} ({number})"
        distinct[name] = None
    return list(distinct)
