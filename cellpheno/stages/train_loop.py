"""Running a training to its end, where there is no checkpoint to keep."""

from collections.abc import Iterator

from cellpheno.budget import Budget
from cellpheno.console import shown_losses


def spend(budget: Budget, losses: Iterator[float], task: str) -> None:
    """Take every step. The clock starts here, so reading the examples is not counted."""
    budget.resume(0, 0)
    for _ in shown_losses(losses, budget, task):
        pass
