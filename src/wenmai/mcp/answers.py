"""What a tool returns: JSON of a bounded size, in which text stands with the offsets that lead back to it."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from wenmai.core import limits
from wenmai.core.messages import worded
from wenmai.output.writers import to_json

Answer: TypeAlias = dict[str, Any]

LABEL_CHARACTERS = 200
QUOTE_CHARACTERS = 2_000
_NOTE_CHARACTERS, _MOST_NOTES = 500, 4
# UTF-8 cannot carry these. They stand for the bytes of a file's name that is in another encoding.
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u(d[89a-f][0-9a-f]{2})")


def record(**fields: Any) -> Answer:
    """Without what is unknown or empty, as the assistant pays for every word."""
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}


def source(id: str, title: str) -> Answer:
    return record(id=shown_id(id), title=label(title))


def shown_id(id: str) -> str:
    return id.encode("utf-8", "backslashreplace").decode()


def stored_id(shown: str) -> str:
    return _ESCAPED_SURROGATE.sub(lambda escape: chr(int(escape[1], 16)), shown)


def sendable(text: str) -> str:
    """Of the same length, so that offsets hold."""
    return _SURROGATE.sub("\ufffd", text)


def label(text: str | None, most: int = LABEL_CHARACTERS) -> str:
    text = sendable(text or "")
    return text if len(text) <= most else text[: most - 1] + "…"


def quote(text: str, start: int | None, page: int | None = None) -> Answer:
    """Of a longer text only the opening is given, and `continues_to` is where the whole ends."""
    kept = sendable(text[:QUOTE_CHARACTERS])
    if start is None:
        return record(text=label(text, QUOTE_CHARACTERS))
    rest = start + len(text) if len(kept) < len(text) else None
    return record(start=start, end=start + len(kept), page=page, text=kept, continues_to=rest)


def explanation(message: object) -> str:
    """In the command's words, as any advice is for the person who keeps the library."""
    return label(worded(message, "command"), _NOTE_CHARACTERS)


def notes(messages: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(map(explanation, messages)))[:_MOST_NOTES]


def largest(answer_with: Callable[[int], Answer], most: int) -> Answer:
    """The answer with as many of `most` things as fit. It has one at least, so that paging moves on."""
    if _size(whole := answer_with(most)) <= limits.ANSWER_CHARACTERS:
        return whole
    fitting = bisect_right(range(1, most), limits.ANSWER_CHARACTERS, key=lambda n: _size(answer_with(n)))
    return answer_with(max(fitting, min(most, 1)))


def page_of(head: Answer, name: str, items: Sequence[Answer], offset: int, *, more: bool) -> Answer:
    """`items` start at `offset`, and `more` says whether any follow them."""

    def answer_with(count: int) -> Answer:
        answer = head | {name: items[:count]}
        if more or count < len(items):
            answer |= {"next_offset": offset + count, "more": f"Call again with offset={offset + count}."}
        return answer

    return largest(answer_with, len(items))


def _size(answer: Answer) -> int:
    return len(to_json(answer))
