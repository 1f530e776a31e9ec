"""The `cellpheno` command: its subcommands, and how it ends."""

import gc
import os
import signal
import sys
from typing import Annotated

import typer

from cellpheno import __version__
from cellpheno.cli import (
    convnet,
    ebm,
    export,
    extract,
    fit,
    info,
    label,
    measure,
    mrf,
    preprocess,
    report,
    run,
    score,
    screen,
    segment,
    simulate,
)
from cellpheno.console import say
from cellpheno.errors import DataError, UsageError
from cellpheno.process import tune_process

app = typer.Typer(context_settings={"help_option_names": ["-h", "--help"]})
GROUPS = {
    "Whole jobs": (run.run, simulate.simulate),
    "Stages, in order": (
        extract.extract,
        preprocess.preprocess,
        label.label,
        convnet.app,
        ebm.app,
        fit.fit,
        measure.measure,
    ),
    "For volumes, after extract and label": (mrf.app, segment.segment),
    "Looking at results": (report.report, screen.screen, export.export, score.score, info.info),
}
for panel, commands in GROUPS.items():
    for command in commands:
        if isinstance(command, typer.Typer):
            app.add_typer(command, rich_help_panel=panel)
        else:
            app.command(rich_help_panel=panel)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"cellpheno {__version__}")
        raise typer.Exit


@app.callback()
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
