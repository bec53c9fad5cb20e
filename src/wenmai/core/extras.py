"""Optional dependencies, and how to get one that is missing."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wenmai.core.errors import WenmaiError


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Around an import: turns its failure into the command that installs the extra."""
    try:
        yield
    except ImportError as error:
        raise WenmaiError(
            "core.needs_extra", purpose=purpose, extra=extra, cause=error, command=install_command(extra)
        ) from None


def install_command(extra: str) -> str:
    # By path, because the name on a package index may be someone else's.
    checkout = Path(__file__).resolve().parents[3]
    project = checkout if (checkout / "pyproject.toml").is_file() else "path/to/wenmai"
    words = [sys.executable, "-m", "pip", "install", "-e", f"{project}[{extra}]"]
    if sys.platform == "win32":  # whose command prompt knows no single quotes
        return " ".join(f'"{word}"' if " " in word else word for word in words)
    return shlex.join(words)
