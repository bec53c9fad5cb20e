"""`wenmai completion`

The scripts hold every command and option. click's own start Python at each Tab, and load the commands.
"""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

import click

from wenmai.cli.paths import paths_taken

# What may be typed: a path, or one of some words, which are none for free text.
Values: TypeAlias = Literal["files", "folders"] | tuple[str, ...]


class Flag(NamedTuple):
    names: Sequence[str]
    about: str
    values: Values | None  # None if it takes no value


class Usage(NamedTuple):
    path: str  # such as "wenmai checks add"
    flags: Sequence[Flag]
    commands: dict[str, str]  # each with what it does
    arguments: Values


def usages(context: click.Context) -> Iterator[Usage]:
    """A command's, and those of all the commands under it."""
    group, parameters = context.command, context.command.get_params(context)
    flags = [
        Flag([*each.opts, *each.secondary_opts], _gist(each.help), None if each.is_flag else _values(each))
        for each in parameters
        if isinstance(each, click.Option) and not each.hidden
    ]
    kinds = [_values(each) for each in parameters if isinstance(each, click.Argument)]
    commands = {}
    if isinstance(group, click.Group):
        named = ((name, group.get_command(context, name)) for name in group.list_commands(context))
        commands = {name: command for name, command in named if command and not command.hidden}
    about = {name: _gist(command.help) for name, command in commands.items()}
    yield Usage(context.command_path, flags, about, "files" if "files" in kinds else next(iter(kinds), ()))
    for name, command in commands.items():
        yield from usages(click.Context(command, context, name))


def _values(parameter: click.Parameter) -> Values:
    if isinstance(parameter.type, click.Choice):
        return tuple(map(str, parameter.type.choices))
    return paths_taken(parameter) or ()


def _gist(help: str | None) -> str:
    return re.split(r"\.(?:\s|$)|\[default", " ".join((help or "").split()))[0].strip()


# Nothing here is newer than the bash 3.2 of macOS, but `compopt`, without which files are offered too often.
_BASH = """\
_wenmai() {
    local at=wenmai word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} each words= paths=
    if [[ $word == = ]]; then word=; elif [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD-2]}; fi
    for each in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        case "$at $each" in %s) at="$at $each" ;; esac
    done
    case "$at/$before/$word" in
%s
    esac
    COMPREPLY=($(compgen -W "$words" -- "$word"))
    [[ $paths == default ]] || compopt +o default ${paths:+-o $paths} 2>/dev/null
    return 0
}
complete -o default -F _wenmai wenmai"""


def _bash(every: Sequence[Usage]) -> str:
    def case(patterns: Sequence[str], values: Values) -> str:
        if isinstance(values, str):
            offer = f"paths={'default' if values == 'files' else 'dirnames'}"
        else:
            offer = f"words={shlex.quote(' '.join(values))}"
        return f"        {'|'.join(patterns)}) {offer} ;;"

    cases = []
    for path, flags, commands, arguments in every:
        for names, _, values in flags:
            if values is not None:
                cases.append(case([f"'{path}/{name}/'*" for name in names], values))
        cases.append(case([f"'{path}/'*/-*"], tuple(name for flag in flags for name in flag.names)))
        cases.append(case([f"'{path}/'*"], tuple(commands) or arguments))
    return _BASH % ("|".join(f"'{usage.path}'" for usage in every[1:]), "\n".join(cases))


_ZSH = """\
#compdef wenmai
_wenmai() {
    local at=wenmai
    local -a listed
    while (( CURRENT > 2 )); do
        case "$at $words[2]" in
            %s) at="$at $words[2]"; shift words; (( CURRENT-- )) ;;
            *) break ;;
        esac
    done
    case $at in
%s
    esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then _wenmai "$@"; else compdef _wenmai wenmai; fi"""


def _zsh(every: Sequence[Usage]) -> str:
    def action(values: Values) -> str:
        if isinstance(values, str):
            return "file:_files" if values == "files" else "folder:_files -/"
        return f"value:({' '.join(values)})" if values else "value: "

    cases = []
    for path, flags, commands, arguments in every:
        specs = []
        for names, about, values in flags:
            for name in names:
                joint = "" if values is None else "=" if name.startswith("--") else "+"
                escaped = re.sub(r"[][\\:]", r"\\\g<0>", about)
                specs.append(f"*{name}{joint}[{escaped}]" + ("" if values is None else f":{action(values)}"))
        specs.append("1:command:{_describe command listed}" if commands else f"*:{action(arguments)}")
        listed = shlex.join(f"{name}:{about}" for name, about in commands.items())
        cases.append(f"        '{path}') listed=({listed}); _arguments -S {shlex.join(specs)} ;;")
    return _ZSH % ("|".join(f"'{usage.path}'" for usage in every[1:]), "\n".join(cases))


_FISH = """\
function __wenmai_at
    set -l at wenmai
    for each in (commandline -opc)[2..-1]
        contains -- "$at $each" %s; and set at "$at $each"
    end
    test "$at" = "$argv"
end
complete -c wenmai -e
complete -c wenmai -f
%s"""


def _fish(every: Sequence[Usage]) -> str:
    def offer(values: Values) -> str:
        if values == "files":
            return "-F"
        words = "(__fish_complete_directories (commandline -ct | string replace -r -- '^--[^=]*=' '') '')"
        return f"-f -a {quoted(words if isinstance(values, str) else ' '.join(values))}"

    def quoted(text: str) -> str:
        return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"

    lines = []
    for path, flags, commands, arguments in every:
        start = f"complete -c wenmai -n '__wenmai_at {path}'"
        lines += [f"{start} -a {name} -d {quoted(about)}" for name, about in commands.items()]
        if arguments:
            lines.append(f"{start} {offer(arguments)}")
        for names, about, values in flags:
            spelt = " ".join(f"-l {name[2:]}" if name[1] == "-" else f"-s {name[1:]}" for name in names)
            lines.append(
                f"{start} {spelt} -d {quoted(about)}" + ("" if values is None else f" -r {offer(values)}")
            )
    return _FISH % (" ".join(f"'{usage.path}'" for usage in every[1:]), "\n".join(lines))


_SCRIPTS = {"bash": _bash, "zsh": _zsh, "fish": _fish}


@click.command()
@click.argument("shell", metavar="bash|zsh|fish", type=click.Choice(list(_SCRIPTS)))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script with which a shell completes commands, options and file names.

    Save it where the shell finds it, and again after an upgrade.

    \b
    Example:
      wenmai completion fish > ~/.config/fish/completions/wenmai.fish
    """
    root = context.find_root().command
    script = _SCRIPTS[shell](list(usages(click.Context(root, info_name="wenmai", **root.context_settings))))
    click.echo(script.encode())  # as bytes, since bash on Windows would take a \r for part of a word
