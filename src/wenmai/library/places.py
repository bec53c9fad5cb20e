"""Which documents came from a folder, a file or a sheet. A page's query may ask, so the disk is not read."""

import os
import re
from collections import defaultdict
from functools import cached_property
from itertools import compress
from pathlib import PurePath

from wenmai.library.catalog import Catalog
from wenmai.library.packing import from_blob
from wenmai.text.folding import fold_text

_ENDING = re.compile(r"\.\w+$")


class Places:
    """Of one commit."""

    def __init__(self, catalog: Catalog) -> None:
        sources = catalog.connection.execute("SELECT number, path, name FROM sources WHERE length(path)")
        files = {number: (from_blob(path), from_blob(name)) for number, path, name in sources}
        held = defaultdict(list)
        for number, source, sheet in catalog.connection.execute(
            "SELECT number, source, sheet FROM documents"
        ):
            if source in files:
                held[source, sheet].append(number)
        self._numbers = list(held.values())
        self._sheets = [(*files[source], from_blob(sheet or b"")) for source, sheet in held]

    def within(self, place: str) -> list[int]:
        """A full path is compared with where each file lay.

        Any other is sought as whole parts of the name that it was indexed under, with or without its ending.
        """
        if PurePath(place).is_absolute():
            wanted = _parts(os.path.normcase(place))
            found = [path.startswith(wanted) for path in self._paths]
        elif wanted := _parts(fold_text(place)):
            found = [wanted in name for name in self._names]
        else:
            return []
        return [number for numbers in compress(self._numbers, found) for number in numbers]

    @cached_property
    def _paths(self) -> list[str]:
        return [_parts(os.path.normcase(f"{path}/{sheet}")) for path, _, sheet in self._sheets]

    @cached_property
    def _names(self) -> list[str]:
        """Each with its ending and then without. No place holds the two slashes between them."""
        return [
            "".join(_parts(fold_text(f"{one}/{sheet}")) for one in (name, _ENDING.sub("", name)))
            for _, name, sheet in self._sheets
        ]


def _parts(path: str) -> str:
    """With a slash on both sides of each part, or empty if there is none."""
    joined = "/".join(part for part in re.split(r"[/\\]", path) if part not in ("", ".", ".."))
    return joined and f"/{joined}/"
