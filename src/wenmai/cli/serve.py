"""`wenmai serve`"""

from contextlib import suppress

import click

from wenmai.cli.library import LIBRARY
from wenmai.core.errors import UsageError, WenmaiError
from wenmai.core.messages import worded


@click.command()
@LIBRARY
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 8765, or any free one]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open the page.")
@click.option("--model", metavar="NAME|FOLDER", help="The model for meaning, unless the library has its own.")
@click.option(
    "--follow",
    metavar="FOLDER",
    multiple=True,
    type=click.Path(file_okay=False),
    help="Index this folder's new and changed files while serving. A deleted file's documents stay.",
)
def serve(
    library: str, port: int | None, host: str, no_browser: bool, model: str | None, follow: tuple[str, ...]
) -> None:
    """Work in a web page, on a library that is made if it is new.

    Every request needs a token. WENMAI_TOKEN sets it; otherwise one is made, and printed in the address.

    \b
    Example:
      wenmai serve notes
      wenmai serve notes --follow inbox
    """
    from wenmai.web.server import serve as serve_page  # FastAPI takes a while to load

    def announce(address: str) -> None:
        click.echo(f"Serving {library} at {address}\nPress Ctrl-C to stop.", err=True)

    def say(notice: str) -> None:
        click.echo(f"wenmai: {worded(notice, 'command')}", err=True)

    try:
        with suppress(KeyboardInterrupt):
            serve_page(
                library,
                host,
                port,
                announce,
                browser=not no_browser,
                model=model,
                follow=follow,
                on_notice=say,
            )
    except UsageError as error:
        raise click.UsageError(worded(error, "command")) from None
    except (WenmaiError, OSError) as error:
        raise click.ClickException(worded(error, "command")) from None
