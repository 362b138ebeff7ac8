"""The `lapweave` command, with a file per subcommand.

A subcommand's docstring is its help text. It imports its work inside its function, so that
`lapweave --help` loads no numerical library.
"""

import atexit
import gc
import sys

import typer

from lapweave._utils.errors import InputError, MachineError
from lapweave._utils.version import __version__
from lapweave.cli import apply, archive, check, clean, init, list_names, predict, run, verify

app = typer.Typer(
    help=f"Graph-based semi-supervised learning (version {__version__}).",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(init.init)
app.command()(check.check)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(run.run)
app.command("list")(list_names.list_names)
app.command()(clean.clean)
app.command()(predict.predict)
app.command()(apply.apply)
app.command()(archive.archive)
app.command()(verify.verify)


def main() -> None:
    # The libraries' imports make many objects and little garbage. Searching those for cycles, again
    # and again and once more at the exit, would take a tenth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        app(prog_name="lapweave")
    except (InputError, MachineError, OSError) as error:
        sys.exit(f"lapweave: {error}")
    except MemoryError:
        sys.exit("lapweave: out of memory; use less data, or a larger machine")
