"""Which of a command's parameters name paths. Shells complete those, and on Windows we expand them."""

import glob
import os
import re
from typing import Literal

import click

# In an option's placeholder or an argument's name. A document's id is often its path.
_PATH = re.compile(r"\b(FILE|FOLDER|PATH|INPUTS?|TABLE|SUBMISSION|IDS?)\b")


def paths_taken(parameter: click.Parameter) -> Literal["files", "folders"] | None:
    is_argument = isinstance(parameter, click.Argument)
    placeholder = (parameter.name or "").upper() if is_argument else parameter.metavar or ""
    if placeholder in ("LIBRARY", "FOLDER"):
        return "folders"
    if isinstance(parameter.type, click.Path):
        return "files" if parameter.type.file_okay else "folders"
    return "files" if _PATH.search(placeholder) else None


def with_paths_expanded(command: click.Command, args: list[str]) -> list[str]:
    """What Windows' shells leave undone. click would do it to every argument, a query or a title too."""
    context = click.Context(command, resilient_parsing=True, **command.context_settings)
    if isinstance(command, click.Group):
        inner = command.get_command(context, args[0]) if args else None
        return [args[0], *with_paths_expanded(inner, args[1:])] if inner else args
    # Each is marked with its place, as the same word may be a path here and a query there.
    parsed, _, _ = command.make_parser(context).parse_args(
        [_Placed(arg, place) for place, arg in enumerate(args)]
    )
    places = set()
    for parameter in filter(paths_taken, command.params):
        values = parsed.get(parameter.name or "")
        for value in values if isinstance(values, list | tuple) else [values]:
            places.add(getattr(value, "place", None))
    return [each for place, arg in enumerate(args) for each in (_expanded(arg) if place in places else [arg])]


class _Placed(str):
    place: int

    def __new__(cls, text: str, place: int) -> "_Placed":
        placed = super().__new__(cls, text)
        placed.place = place
        return placed


def _expanded(path: str) -> list[str]:
    if os.path.lexists(path):  # such as "draft [1].txt", which as a pattern would name "draft 1.txt"
        return [path]
    path = os.path.expandvars(os.path.expanduser(path))  # noqa: PTH111 (Path would respell it, and so the id)
    return sorted(glob.glob(path, recursive=True)) or [path]  # noqa: PTH207
