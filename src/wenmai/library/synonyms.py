"""A user's synonym list, from a file or from Python, as the settings keep it."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from wenmai.core import limits
from wenmai.core.errors import LimitError, UsageError
from wenmai.library.results import Synonyms
from wenmai.reading.decoding import decode, require_legible
from wenmai.reading.files import as_read_error, read_bytes
from wenmai.text.scripts import is_han

_SEPARATOR = re.compile(r"[\t,;，、；|=＝]")
_ARROW = re.compile("[=-]>|→")
# The heading of the list as it is written to a table.
_HEADING = "words"


def synonym_groups(given: object) -> list[list[str]]:
    """From a file; from groups, each a list or a line; or from a dict of words and their synonyms."""
    if isinstance(given, str | os.PathLike):
        given = _read(Path(given))
    if isinstance(given, Mapping):
        given = [[word, *(own if isinstance(own, list | tuple) else [own])] for word, own in given.items()]
    if not isinstance(given, Iterable):
        raise UsageError("search.synonyms_not_groups")
    groups = dict.fromkeys(filter(None, map(_group, given)))
    if (count := sum(map(len, groups))) > limits.SYNONYMS:
        raise LimitError("search.many_synonyms", count=count, limit=limits.SYNONYMS)
    return list(map(list, groups))


def _read(path: Path) -> object:
    name = str(path)
    try:
        text = decode(read_bytes(path, name), name, None).replace("\ufeff", "")
        require_legible(text, name)
        if path.suffix.lower() == ".json":
            return found if isinstance(found := json.loads(text), list | dict) else None
    except Exception as error:
        raise as_read_error(name, error) from None
    lines = text.splitlines()
    return lines[1:] if lines[:1] == [_HEADING] else lines


def _group(given: object) -> tuple[str, ...]:
    if isinstance(given, str):
        given = _entries_in(given.strip())
    elif isinstance(given, Synonyms):
        given = given.words
    if not isinstance(given, list | tuple | set) or not all(isinstance(entry, str) for entry in given):
        raise UsageError("search.synonyms_not_groups")
    spaced = (" ".join(entry.split()) for entry in (sorted(given) if isinstance(given, set) else given))
    entries = tuple(dict.fromkeys(filter(None, spaced)))
    for entry in entries:
        if len(entry) > limits.SYNONYM_CHARACTERS:
            raise LimitError("search.long_synonym", start=entry[:20], limit=limits.SYNONYM_CHARACTERS)
    if len(entries) == 1:
        raise UsageError("search.lone_synonym", entry=entries[0])
    return entries


def _entries_in(line: str) -> list[str]:
    if line.startswith("#"):
        return []
    if _ARROW.search(line):
        raise UsageError("search.one_way_synonym", entry=line[: limits.SYNONYM_CHARACTERS])
    if all(map(is_han, "".join(line.split()))):  # no Chinese word holds a space
        return line.split()
    return [entry.strip().strip('"') for entry in _SEPARATOR.split(line)]
