"""Messages and progress. Both go to standard error, and progress only to a terminal."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from cellpheno.budget import Budget

Item = TypeVar("Item")


def say(message: str) -> None:
    print(f"cellpheno: {message}", file=sys.stderr, flush=True)


class _Bars:
    showing = False  # only the outermost task has a bar


def hide_progress() -> None:
    _Bars.showing = True


@contextmanager
def progress_bar(task: str, total: float | None) -> Iterator[Callable[[float, str], None]]:
    """Yields a function that takes how much is done, and a remark to show beside it."""
    if _Bars.showing or not sys.stderr.isatty():
        yield lambda done, remark: None
        return
    from rich import progress
    from rich.console import Console

    remarks = progress.TextColumn("{task.fields[remark]}", markup=False)
    columns = (*progress.Progress.get_default_columns(), remarks)
    console = Console(stderr=True)
    with progress.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        row = bar.add_task(task, total=total, remark="")
        _Bars.showing = True
        try:
            yield lambda done, remark: bar.update(row, completed=done, remark=remark)
        finally:
            _Bars.showing = False


def counted(items: Iterable[Item], task: str, total: int | None = None) -> Iterator[Item]:
    with progress_bar(task, total) as show:
        for done, item in enumerate(items, start=1):
            yield item
            show(done, str(done))


def shown_losses(losses: Iterator[float], budget: Budget, task: str) -> Iterator[float]:
    """A training run's losses, under a bar, and then a line that sums it up."""
    recent = 0.0
    with progress_bar(task, 1.0) as show:
        for count, loss in enumerate(losses, start=1):
            recent += (loss - recent) / min(count, 50)
            show(budget.progress, f"step {budget.steps_done}, loss {recent:.3f}")
            yield loss
    say(f"{task}: {budget.steps_done} steps in {budget.seconds_done:.0f} s, loss {recent:.3f}")
