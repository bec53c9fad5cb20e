"""The `wenmai` command. Each subcommand parses its options, calls the library and shows the result."""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from wenmai import __version__
from wenmai.api.starting import expect
from wenmai.cli.console import ending_quietly, prepare_streams
from wenmai.cli.paths import with_paths_expanded
from wenmai.output.terminal import harmless

# Each command's module, which is loaded only when the command is called, or listed by --help.
COMMANDS = {
    "summarize": "summarize",
    "keywords": "keywords",
    "similar": "similarity",
    "compare": "similarity",
    "group": "groups",
    "classify": "groups",
    "citations": "papers",
    "impact": "impact",
    "check": "check",
    "checks": "reviews",
    "serve": "serve",
    "mcp": "mcp",
    "search": "search",
    "index": "library",
    "remove": "library",
    "correct": "library",
    "synonyms": "library",
    "info": "library",
    "verify": "library",
    "compact": "library",
    "rebuild": "library",
    "export": "library",
    "terms": "similarity",
    "vectorize": "similarity",
    "evaluate": "evaluate",
    "text": "text",
    "sentences": "text",
    "completion": "completion",
}


def _tune_process() -> None:
    """For a process that is the command's own, before its modules are imported."""
    # At the usual 700, the collector walks modules and batches of documents many times, and finds nothing.
    gc.set_threshold(50_000)
    # Once glibc has freed a block this large, it keeps smaller ones to use again, which spares page faults.
    bytes(8 << 20)
    # OpenBLAS's idle threads would each spin for 2**28 cycles, at its start and after every product.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    # Or Python would walk every object of every module, more than once, on its way out.
    atexit.register(gc.freeze)


class Commands(click.Group):
    def main(self, args: Any = None, *others: Any, **options: Any) -> Any:
        if args is None:
            _tune_process()
            if sys.platform == "win32":
                args = with_paths_expanded(self, sys.argv[1:])
        return super().main(args, *others, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        prepare_streams()
        expect(args)
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with ending_quietly():
            try:
                return super().invoke(ctx)
            except click.ClickException as error:  # it may quote a file's name
                vars(error)["message"] = harmless(error.message)  # click types it as final
                raise

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "summarize" if cmd_name == "summarise" else cmd_name
        if name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"wenmai.cli.{COMMANDS[name]}"), name)
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="wenmai")
def main() -> None:
    """An offline workbench for Chinese and English text.

    INPUT is files, folders, zips, libraries or - for standard input: text, Markdown, web pages, PDF, scans,
    Word (DOCX, DOC, RTF, ODT), slides (PPTX, PPT, ODP), EPUB, e-mail, notebooks, subtitles, and tables (CSV,
    TSV, JSON, JSON Lines, XLSX, XLS, ODS) with a document in each row.

    \b
    Example:
      wenmai summarize report.pdf -n 5
    """
