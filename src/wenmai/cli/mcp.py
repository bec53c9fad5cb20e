"""`wenmai mcp`"""

import json
import signal
import sys
from pathlib import Path

import click

from wenmai.api.library import Library
from wenmai.cli.library import LIBRARY
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.core.messages import worded
from wenmai.output.terminal import harmless


@click.command()
@LIBRARY
@click.option("--config", is_flag=True, help="Print the lines for an assistant's settings, and stop.")
def mcp(library: str, config: bool) -> None:
    """Let an assistant search and read a library, by the Model Context Protocol.

    The assistant's program starts this command, and talks to it over standard input and output. Nothing in
    the library is changed.

    \b
    Example:
      wenmai mcp notes --config
    """

    def say(notice: str) -> None:
        click.echo(f"wenmai: {harmless(worded(notice, 'command'))}", err=True)

    try:
        from wenmai.mcp.server import create_server

        # An assistant's settings pass through no shell.
        opened = Library(library and Path(library).expanduser(), on_notice=say)
        server = create_server(opened)
    except UsageError as error:
        raise click.UsageError(worded(error, "command")) from None
    except (WenmaiError, OSError) as error:
        raise click.ClickException(worded(error, "command")) from None
    if config:
        # With -P, as the assistant chooses the working folder, whose files must not be taken for modules.
        start = {"command": sys.executable, "args": ["-P", "-m", "wenmai", "mcp", str(opened.path)]}
        click.echo(json.dumps({"mcpServers": {"wenmai": start}}, indent=2, ensure_ascii=False))
        return
    if sys.stdin.isatty():
        say("waiting for an assistant on standard input; --config prints its settings, and Ctrl-C stops")
    # There is nothing to clean up, and an orderly exit would wait for the thread that reads standard input.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    server.run("stdio")
