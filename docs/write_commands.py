"""Write docs/commands.md from the commands' own help. A test fails when the page is out of date."""

import inspect
import re
from pathlib import Path

import click

from wenmai.cli import main

PAGE = Path(__file__).with_name("commands.md")
# An option of this many commands is described once.
SHARED_BY = 6
INTRODUCTION = """\
# Commands

`python docs/write_commands.py` writes this page from `--help`.
INPUT is files, folders, [libraries](library.md) or `-`.

## Shell completion

Tab completes commands, options, their choices and file names, without starting Python. Save the script once,
and again after an upgrade; then open a new shell.

| Shell | Save it | Add to the start-up file |
|---|---|---|
| bash | `wenmai completion bash > ~/.wenmai.bash` | In `~/.bashrc`: `source ~/.wenmai.bash` |
| zsh | `wenmai completion zsh > ~/.wenmai.zsh` | In `~/.zshrc`, after `compinit`: `source ~/.wenmai.zsh` |
| fish | `wenmai completion fish > ~/.config/fish/completions/wenmai.fish` | Nothing |
"""


def contexts(parent):
    for name in parent.command.list_commands(parent):
        context = click.Context(parent.command.get_command(parent, name), parent, name)
        yield from contexts(context) if isinstance(context.command, click.Group) else [context]


def options(context):
    """Not click's own help records, whose wording changes with its version."""
    listed = (option for option in context.command.params if isinstance(option, click.Option))
    return [(flags_of(option), option.help or "") for option in listed if not option.hidden]


def flags_of(option):
    flags = ", ".join([*option.opts, *option.secondary_opts])
    if option.is_flag:
        return flags
    value = option.metavar or "|".join(getattr(option.type, "choices", [option.type.name.upper()]))
    return f"{flags} {value}"


def table(records):
    rows = ([f"`{flags}`", " ".join(text.split())] for flags, text in records)
    cells = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in rows)
    return ["| Option | Meaning |", "|---|---|", *(f"| {row} |" for row in cells), ""]


def page():
    commands = list(contexts(click.Context(main, info_name="wenmai")))
    every = [record for context in commands for record in options(context)]
    shared = [record for record in dict.fromkeys(every) if every.count(record) >= SHARED_BY]
    lines = [INTRODUCTION, "## Shared options", "", *table(shared)]
    for context in commands:
        about, *blocks = inspect.cleandoc(context.command.help).split("\b\n")
        usage = " ".join([context.command_path, *context.command.collect_usage_pieces(context)])
        lines += [f"## {context.command_path.removeprefix('wenmai ')}", "", about.strip(), ""]
        lines += ["```text", usage, "", "".join(blocks).strip(), "```", ""]
        if own := [record for record in options(context) if record not in shared]:
            lines += table(own)
        if common := [
            re.search(r"--[\w-]+", flags)[0] for flags, text in options(context) if (flags, text) in shared
        ]:
            lines += [f"Shared: {' '.join(f'`{flag}`' for flag in common)}", ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
