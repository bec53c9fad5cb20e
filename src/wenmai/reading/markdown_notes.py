"""The numbers of Markdown's footnotes. They stay in the text only where they tie sentences to sources."""

import re

NOTE_MARK = re.compile(r"\[\^([^\[\]\s]+)\](:?)")
_NOTE = re.compile(r"(?m)^ {0,3}\[\^([^\[\]\s]+)\]:(.*(?:\n(?! {0,3}\[\^).+)*)")
# A year as a citation sets it off, a Chinese title, or an entry's type code.
_SOURCE = re.compile(r"(?:[(（]|[,，.] ?)(?:1[5-9]|20)\d\d[a-z]?(?:[)）,，;:年]|\.(?!\d)|$)|》|\[[JMDC]\\?\]")
# Code comes first, so that a pattern such as ^[a-z] in it is passed over.
_INLINE_NOTE = re.compile(
    r"(?ms)^ {0,3}(?P<fence>```|~~~).*?(?:^ {0,3}(?P=fence)|\Z)|`[^`\n]+`"
    r"|(?<=[^\s\\(/|=])\^\[(?P<note>(?:[^\[\]\n]|\n(?!\n)|\[[^\[\]]{0,500}\]){3,5000}+)\]"
)
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def note_numbers(source: str) -> dict[str, str]:
    """Each note's folded label and its raised number, or nothing if no note gives a source."""
    notes = _NOTE.findall(source) if "[^" in source else []
    if not any(_SOURCE.search(text) for _, text in notes):
        return {}
    labels = list(dict.fromkeys(label.casefold() for label, _ in notes))
    if all(re.fullmatch("[1-9][0-9]{0,2}", label) for label in labels):
        return {label: label.translate(_RAISED) for label in labels}
    return {label: str(number).translate(_RAISED) for number, label in enumerate(labels, 1)}


def with_notes_apart(source: str) -> str:
    """The source with Pandoc's inline notes, `^[…]`, as labelled ones at its end, if any gives a source."""
    if "^[" not in source:
        return source
    notes: list[str] = []

    def call(found: re.Match[str]) -> str:
        if not found["note"]:
            return found[0]
        notes.append(" ".join(found["note"].split()))
        return f"[^inline-{len(notes)}]"

    body = _INLINE_NOTE.sub(call, source)
    if not any(map(_SOURCE.search, notes)):
        return source
    return body + "".join(f"\n\n[^inline-{number}]: {note}" for number, note in enumerate(notes, 1))
