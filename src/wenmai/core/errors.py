"""The errors and the warning that wenmai raises on purpose. Each is made from a code and its parameters."""

import errno
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from wenmai.core.messages import Message, as_message


class WenmaiError(Exception):
    """The base of wenmai's errors. `code` and `params` say which one it is, and `str` words it."""

    def __init__(self, code: str, /, **params: Any) -> None:
        super().__init__(as_message(code, params))

    @property
    def message(self) -> Message:
        message: Message = self.args[0]
        return message

    @property
    def code(self) -> str:
        return self._what.code

    @property
    def params(self) -> Mapping[str, Any]:
        return self._what.params

    @property
    def _what(self) -> Message:
        """What went wrong, without the name of the file or library that it went wrong with."""
        return getattr(self, "cause", self.message)

    def __reduce__(self) -> tuple[Any, ...]:
        # Not through `__init__`, whose parameters a subclass may change.
        return Exception.__new__, (type(self), *self.args), vars(self)


class UsageError(WenmaiError, ValueError):
    """The call itself is wrong, whatever the input holds."""


class LimitError(WenmaiError):
    """The work asked for is past one of the limits that the manual lists."""


class Location(NamedTuple):
    """A file, or a sheet or row of it. Every row can have one, as it is worded only for a message."""

    file: str
    sheet: str | None = None
    row: int | None = None

    @property
    def part(self) -> Message | None:
        """Such as "sheet May, row 3"."""
        sheet = None if self.sheet is None else Message("core.sheet", sheet=self.sheet)
        row = None if self.row is None else Message("core.row", row=self.row)
        return Message("core.within", whole=sheet, part=row) if sheet and row else sheet or row

    @property
    def name(self) -> str:
        """Such as "notes.xlsx, sheet May, row 3"."""
        return Message("core.within", whole=self.file, part=part) if (part := self.part) else self.file


class ReadError(WenmaiError):
    """One input, the `source`, could not be read, for a `cause`. The others still can.

    Where the source is a row or a sheet, `file` is the name of its file alone.
    """

    def __init__(self, source: str | Location, cause: str, /, **params: Any) -> None:
        self.location = source if isinstance(source, Location) else Location(source)
        self.source, self.cause = self.location.name, as_message(cause, params)
        super().__init__("core.about", source=self.source, cause=self.cause)

    @property
    def file(self) -> str:
        return self.location.file

    @property
    def cause_in_file(self) -> Message:
        """The message without the file's name, for a list that shows that name already."""
        part = self.location.part
        return Message("core.about", source=part, cause=self.cause) if part else self.cause


class WenmaiWarning(UserWarning):
    """A notice that no `on_notice` received. Its argument is the `Message`."""


_SYSTEM_CODES = {
    "ENOSPC": "core.disk_full",
    "EDQUOT": "core.disk_full",
    "EACCES": "core.not_permitted",
    "EPERM": "core.not_permitted",
    "EROFS": "core.read_only",
    "ENOENT": "core.path_missing",
}


def system_cause(error: OSError, text: str | None = None) -> Message:
    """The system's own words, or `text`, as a message that has Chinese too."""
    name = errno.errorcode.get(error.errno or 0, type(error).__name__)
    return Message(
        _SYSTEM_CODES.get(name, "core.system_error"), text=text or error.strerror or error, name=name
    )


def check_choice(name: str, value: str, choices: Collection[str]) -> None:
    """`name` is the option's, as in Python."""
    if value not in choices:
        raise UsageError("core.unknown_choice", name=name, value=value, choices=list(choices))


def check_count(name: str, value: int | None) -> None:
    if value is not None and value < 1:
        raise UsageError("core.count_too_small", name=name, value=value)
