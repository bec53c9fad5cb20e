"""The copy checks that a library stores."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from wenmai.api.late import kept
from wenmai.api.stored_check import CachedFolder, checked_name, listed_check, local_now
from wenmai.api.stored_check import CheckChangedError as CheckChangedError
from wenmai.api.stored_check import ListedCheck as ListedCheck
from wenmai.api.stored_check import StoredCheck as StoredCheck
from wenmai.copying.decisions import Decisions as Decisions
from wenmai.copying.decisions import taken_apart
from wenmai.copying.results import CheckReport
from wenmai.core import limits
from wenmai.core.errors import UsageError
from wenmai.core.messages import Message
from wenmai.library.catalog import open_catalog
from wenmai.library.checks import DamagedCheckError as DamagedCheckError
from wenmai.library.checks import Head
from wenmai.library.checks import NoSuchCheckError as NoSuchCheckError
from wenmai.reading.sources import is_library


class Checks:
    """A library's stored copy checks, as `library.checks`. Iterating lists them, the latest first.

    >>> text = "Barn owls hunt voles over rough grass, and find them by sound on the darkest nights."
    >>> checks = wenmai.Library("school").checks
    >>> stored = checks.add(wenmai.check({"ann": text}, {"notes": text}), "Essay 1")
    >>> [(listed.name, listed.documents) for listed in checks]
    [('Essay 1', 1)]
    >>> checks.get(stored.id).report[0].ratio
    1.0
    >>> checks.remove(stored.id).name
    'Essay 1'
    """

    def __init__(self, library: Path, wait: float, make_current: Callable[[], None]) -> None:
        self._library, self._wait, self._make_current = library, wait, make_current
        self._folder = CachedFolder(library)

    def add(
        self, report: CheckReport, name: str = "", *, notices: Iterable[Message] = (), id: str | None = None
    ) -> StoredCheck:
        """Store a report of `wenmai.check`, with what it was given. The library is made if need be.

        Without a `name`, it is called after its inputs. The `notices` are kept to be shown with it.
        An `id` from `new_id` lets a caller refer to the check before it is stored.
        """
        if report.given is None or len(report.given.submissions) != len(report):
            raise UsageError("reviews.not_from_check")
        names = [Path(path).name or path for path in report.input_names or [d.id for d in report]]
        inputs = ", ".join(names if len(names) <= 3 else [*names[:2], "…"])
        name = checked_name(name.strip() or report.name or inputs[: limits.CHECK_NAME].strip() or "-")
        apart, now = list(map(taken_apart, report)), local_now()
        found = replace(
            report,
            documents=tuple(document for document, _ in apart),
            paths=tuple(str(Path(path).absolute()) for path in report.paths),
        )
        head = Head(name, now, now, 1, len(report), tuple(notices))
        given = kept(report.given, self._library)
        self._make_current()
        return self.get(
            self._folder.add(head, found, given, [decided for _, decided in apart], self._wait, id)
        )

    def new_id(self) -> str:
        """An id that no stored check has, for `add`."""
        return self._folder.new_id()

    def prepare(self, name: str = "") -> None:
        """Make the library if need be, and refuse now what `add` would refuse after a long check."""
        if name.strip():
            checked_name(name.strip())
        self._make_current()
        self._folder.require_writable()

    def __iter__(self) -> Iterator[ListedCheck]:
        listed = []
        for id in self._ids():
            with suppress(NoSuchCheckError):  # deleted meanwhile
                listed.append(self._listed(id))
        return iter(sorted(listed, key=lambda check: -check.date.timestamp() if check.date else 0))

    def __len__(self) -> int:
        return len(self._ids())

    def __contains__(self, id: object) -> bool:
        return id in self._ids()

    def get(self, id: str, *, run: int | None = None) -> StoredCheck:
        """The check with this id, or else the only one of this name. Raises `NoSuchCheckError` if none.

        With the `run` that a form was made from, it raises `CheckChangedError` if there has been another.
        """
        stored = StoredCheck(self._folder, self._id_of(id))
        if run not in (None, stored.run):
            raise CheckChangedError
        return stored

    def remove(self, id: str) -> ListedCheck:
        """Delete a check, named as for `get`, with its review and every text that it holds."""
        listed = self._listed(self._id_of(id))
        self._folder.remove(listed.id, self._wait)
        return listed

    def problems(self) -> list[Message]:
        """Read every check whole, and say which are damaged. `Library.verify` includes these."""
        return list(self._folder.problems())

    def compact(self) -> None:
        """Give back unused room, as `Library.compact` does for the whole library."""
        self._folder.compact(self._wait)

    def _listed(self, id: str) -> ListedCheck:
        try:
            with self._folder.open(id) as file:
                return listed_check(id, file.head(), file.decisions())
        except DamagedCheckError:
            return ListedCheck(id, damaged=True)

    def _ids(self) -> list[str]:
        if not is_library(self._library):
            return []
        with open_catalog(self._library):  # refuses a newer format
            return self._folder.ids()

    def _id_of(self, name: str) -> str:
        if name in self:
            return name
        ids = [check.id for check in self if check.name == name and not check.damaged]
        if len(ids) > 1:
            raise UsageError("reviews.several_named", name=name, ids=ids)
        if not ids:
            raise NoSuchCheckError(name)
        return ids[0]
