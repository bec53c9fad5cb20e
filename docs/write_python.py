"""Write the reference in docs/python.md from the docstrings. A test fails when it is out of date."""

import inspect
import textwrap
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import wenmai

PAGE = Path(__file__).with_name("python.md")
HEADING = "## Reference\n"
SHARED = ("analyzer", "jobs", "on_error", "on_notice", "on_progress")
CLASSES = ("Library", "Checks", "StoredCheck", "Analyzer", "Workbench")


def signature(name, function):
    """Without annotations, and with the options of a TypedDict spelt out."""
    parts, shared = [], []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(part.startswith("*") for part in parts):
            parts.append("*")
        options = get_args(parameter.annotation) if parameter.kind is parameter.VAR_KEYWORD else ()
        names = list(get_type_hints(options[0])) if options else [parameter.name]
        shared += [each for each in names if each in SHARED]
        if options:
            parts += [] if any(part.startswith("*") for part in parts) else ["*"]
            parts += [f"{each}=…" for each in names if each not in SHARED]
        elif parameter.name not in (*SHARED, "self"):
            parts.append(str(parameter.replace(annotation=parameter.empty)))
    parts += [f"{each}=…" for each in SHARED if each in shared]
    parts.sort(key=lambda part: part.startswith("**"))
    return textwrap.fill(f"{name}({', '.join(parts)})", 110, subsequent_indent="    ")


def entry(name, thing):
    about, prompt, example = inspect.getdoc(thing).partition(">>>")
    code = "\n\n".join(filter(None, [signature(name, thing), prompt + example]))
    return [f"### {name}", "", about.strip(), "", "```text", code, "```", ""]


def members(kind):
    own = [
        base
        for base in reversed(kind.__mro__)
        if base is kind or base.__module__.startswith(f"{kind.__module__}.")
    ]
    listed = [(name, value) for base in own for name, value in vars(base).items() if not name.startswith("_")]
    rows = (
        (" ".join(signature(name, value).split()), (inspect.getdoc(value) or "").partition("\n")[0])
        for name, value in listed
        if inspect.isfunction(value) and value.__doc__
    )
    cells = (f"| `{call}` | {about} |" for call, about in rows)
    return ["| Method | Job |", "|---|---|", *cells, ""]


def page():
    public = {name: getattr(wenmai, name) for name in wenmai.__all__}
    lines = ["`python docs/write_python.py` writes this part from the docstrings.", ""]
    for name, thing in public.items():
        lines += entry(name, thing) if inspect.isfunction(thing) else []
    for name in CLASSES:
        lines += entry(name, public[name]) + (members(public[name]) if name != "Analyzer" else [])
    lines += ["### Records", "", "| Class | Fields |", "|---|---|"]
    for name, thing in public.items():
        names = (
            [field.name for field in fields(thing)] if is_dataclass(thing) else getattr(thing, "_fields", ())
        )
        if shown := [each for each in names if not each.startswith("_")]:
            lines.append(f"| `{name}` | `{' '.join(shown)}` |")
    written = PAGE.read_text(encoding="utf-8").partition(HEADING)[0]
    return "\n".join([written + HEADING, *lines, ""])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
