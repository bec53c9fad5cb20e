"""Papers' years and authors as fields to filter by. They are worked out, never stored."""

import re
from collections.abc import Iterator, Mapping

from wenmai.library.catalog import Catalog
from wenmai.library.corrections import all_corrections
from wenmai.library.papers import held_papers
from wenmai.search.filters import AUTHOR_FIELD, YEAR_FIELD, paper_field
from wenmai.text.folding import fold_text

_NAME_WORD = re.compile(r"[^\W_]+(?:['’-][^\W_]+)*")
_CHINESE_SURNAME = re.compile("欧阳|司马|司徒|上官|诸葛|东方|皇甫|尉迟|公孙|慕容|令狐|夏侯|端木|长孙|宇文|.")
_MOST_NAME_WORDS = 6


def searchable_fields(catalog: Catalog) -> list[str]:
    """The columns, and the papers' fields unless a column has that name."""
    columns = list(catalog.field_counts())
    has_papers = catalog.value("SELECT 1 FROM papers JOIN documents USING (number)")
    if not (has_papers or all_corrections(catalog)):
        return columns
    taken = set(map(fold_text, columns))
    return columns + [name for name in (YEAR_FIELD, AUTHOR_FIELD) if name not in taken]


class PaperFields:
    """Of one commit. Its papers are unpacked once, for both fields."""

    def __init__(self, catalog: Catalog) -> None:
        self._corrected = {number: fields for number, fields in all_corrections(catalog).items() if fields}
        numbers = sorted({*catalog.paper_numbers(), *self._corrected})
        self._held = [(number, paper.year, paper.authors) for number, paper in held_papers(catalog, numbers)]

    def beside(self, name: str, column: Mapping[int, object]) -> dict[int, object]:
        """A column's values with the papers'. A correction outranks a cell, and a cell a year in the text."""
        values = dict(column)
        for number, year, authors in self._held:
            corrected, cell = self._corrected.get(number, {}), column.get(number)
            if paper_field(name) == YEAR_FIELD:
                values[number] = year if "year" in corrected or cell in (None, "") else cell
            else:
                cells = [] if "authors" in corrected else cell if isinstance(cell, list | tuple) else [cell]
                values[number] = [*cells, *{way for author in authors for way in _ways_to_name(author)}]
        return values


def _ways_to_name(author: str) -> Iterator[str]:
    """The whole name, any run of its words, and its two ends in either order or with an initial."""
    from wenmai.papers.spelling import has_han

    name = fold_text(author)
    yield name
    family, _, given = name.partition(",")
    words = _NAME_WORD.findall(f"{given} {family}")[-_MOST_NAME_WORDS:]
    if has_han(name):
        whole = "".join(_NAME_WORD.findall(name))
        yield from (whole, *_CHINESE_SURNAME.findall(whole)[:1], *(word for word in words if word[1:]))
        return
    runs = (words[start:end] for end in range(len(words) + 1) for start in range(end))
    parts = (part for word in words for part in word.split("-"))
    yield from (way for way in (*map(" ".join, runs), *parts) if way[1:])
    for cut in range(1, len(words)):
        last = " ".join(words[cut:])
        for first in (" ".join(words[:cut]), words[0], words[0][0], f"{words[0][0]}."):
            yield from (f"{first} {last}", f"{last} {first}", f"{last}, {first}")
