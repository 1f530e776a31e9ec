"""The `cellpheno` command: its subcommands, and how it ends."""

import gc
import os
import signal
import sys
from collections.abc import Iterable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from cellpheno import __version__
from cellpheno.console import say
from cellpheno.errors import DataError, UsageError
from cellpheno.process import tune_process

# Each has a module here, with a function of its name or else an `app` of subcommands.
GROUPS = {
    "Whole jobs": ("run", "simulate"),
    "Stages, in order": ("extract", "preprocess", "label", "convnet", "ebm", "fit", "measure"),
    "For volumes, after extract and label": ("mrf", "segment"),
    "Looking at results": ("report", "screen", "export", "score", "info"),
}
COMMANDS = [name for names in GROUPS.values() for name in names]


class _ByPurpose(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for heading, names in GROUPS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{name:10}", self.commands[name].get_short_help_str(200)) for name in names]
                )


def app_of(commands: Iterable[str] = COMMANDS) -> typer.Typer:
    """The program, with only these commands loaded. Plain help takes half the time of Rich's."""
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    app = typer.Typer(cls=_ByPurpose, context_settings=settings, rich_markup_mode=None)
    app.callback()(cellpheno)
    for name in commands:
        module = import_module(f"cellpheno.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app)
        else:
            app.command()(getattr(module, name))
    return app


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"cellpheno {__version__}")
        raise typer.Exit


def cellpheno(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")
    ] = False,
) -> None:
    """Cells, nuclei and division times from DIC movies of early C. elegans embryos.

    `run` does everything. The stages do the same one at a time, and join in pipes.
    """


def execute(arguments: list[str]) -> int:
    """Run a command line, and return its exit status."""
    app = app_of([word for word in arguments[:1] if word in COMMANDS] or COMMANDS)
    try:
        status = app(arguments or ["--help"], prog_name="cellpheno", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        cause = getattr(error, "format_message", error.__str__)()
        say(f"{' '.join(cause.split())} See --help.")
        return 2
    except (DataError, UsageError) as error:
        if isinstance(error.__cause__, BrokenPipeError):  # the reader has all that it wants
            return 128 + signal.SIGPIPE
        say(str(error))
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        if os.environ.get("CELLPHENO_TRACEBACK"):
            raise
        say(f"failed ({type(error).__name__}: {error}); CELLPHENO_TRACEBACK=1 shows where")
        return 1
    return int(status or 0)


def main() -> None:
    # Unwinding removes any draft, which the default action of SIGTERM would leave.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    tune_process()
    status = execute(sys.argv[1:])
    gc.freeze()  # or the exit spends a fifth of a second on collecting torch
    sys.exit(status)
