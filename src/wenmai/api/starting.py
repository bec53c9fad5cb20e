"""A head start for a command. This module imports next to nothing, so that it can be called first."""

from collections.abc import Iterable


def expect(paths: Iterable[str]) -> None:
    """If a PDF is among these, its parser's process starts up while this one is still importing."""
    if any(path.lower().endswith(".pdf") for path in paths):
        from wenmai.runtime.workers import start_helper

        start_helper("wenmai.reading.pdf.reader", "wenmai.reading.pdf.engine")
