"""The `web-tools` command. Data goes to stdout, and everything else to stderr."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from web_tools.cli.console import Exit, complain
from web_tools.cli.doctor import doctor
from web_tools.cli.mcp import mcp
from web_tools.cli.pages import crawl, fetch
from web_tools.cli.search import search
from web_tools.errors import ConfigError, InvalidRequestError, WebError


class _Group(click.Group):
    """Turns each expected failure into a line on stderr and an exit status."""

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except KeyboardInterrupt:
            context.exit(Exit.INTERRUPTED)
        except BrokenPipeError:
            sys.stdout = io.StringIO()  # the reader has what it wanted; flush nothing more at exit
            context.exit(Exit.OK)
        except OSError as error:
            complain(": ".join(map(str, filter(None, (error.filename, error.strerror or error)))))
            context.exit(Exit.FAILED)
        except (WebError, ModuleNotFoundError) as error:
            complain(str(error))
            misuse = isinstance(error, ConfigError | InvalidRequestError | ModuleNotFoundError)
            context.exit(Exit.USAGE if misuse else Exit.FAILED)


@click.group(
    cls=_Group,
    commands=[search, fetch, crawl, doctor, mcp],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="agent-web-tools")
def main() -> None:
    """Search the web and read it as Markdown.

    Exit status: 0 done, 1 failed, 2 wrong usage or settings, 3 some URLs failed.
    """
    atexit.register(gc.freeze)  # collecting every module at exit takes longer than reading a page
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Files and pipes get UTF-8 whatever the locale; a terminal shows what it can.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
