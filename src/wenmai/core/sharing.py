"""Windows will not replace or delete a file while a reader, a virus scanner or its indexer has it open."""

import errno
import sys
import time
from collections.abc import Callable
from pathlib import Path

from wenmai.core.messages import Message

_PAUSES = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)


def once_free(change: Callable[[], object]) -> None:
    """Make a change to a file, and on Windows wait about two seconds for others to let go of it."""
    pauses = iter(_PAUSES)
    while True:
        try:
            change()
            return
        except PermissionError as error:
            if sys.platform != "win32":
                raise
            if (pause := next(pauses, None)) is None:
                raise PermissionError(errno.EACCES, Message("core.in_use"), error.filename) from error
            time.sleep(pause)


def require_free(path: Path) -> None:
    """So that a workbook which is open in Excel is refused before the work, and not after it."""
    if sys.platform == "win32":
        once_free(lambda: path.open("r+b").close())
