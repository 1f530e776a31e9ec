"""What the benchmarks share: running the command, and printing a table."""

import csv
import io
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[Path, typer.Argument(help="Holds embryo-movie and embryo-stills.")]
Models = Annotated[
    Path | None, typer.Option(help="A folder with convnet.h5 and ebm.h5; by default the bundled.")
]
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
}


def cellpheno(*arguments: object) -> list[dict[str, str]]:
    """Run the command. If it prints a table, its rows."""
    command = ["cellpheno", *map(str, arguments)]
    done = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT)
    return list(csv.DictReader(io.StringIO(done.stdout)))


def model_options(models: Path | None) -> list[object]:
    return ["--model", models / "convnet.h5", "--ebm", models / "ebm.h5"] if models else []


def read_csv(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8"))))


@dataclass(order=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process


# A child's peak starts from its parent's size, so a small process stands between.
_MEASURED = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(["bash", "-o", "pipefail", "-c", sys.argv[1]], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def cost_of(script: str, folder: Path) -> Cost:
    """Of a shell command, from its start to its end."""
    command = [sys.executable, "-c", _MEASURED, script]
    return Cost(*map(float, subprocess.check_output(command, cwd=folder, env=ENVIRONMENT).split()))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
