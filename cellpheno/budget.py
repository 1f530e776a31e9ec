"""How long a training run may last, and how fast it learns along the way."""

import time
from dataclasses import dataclass, field


@dataclass
class Budget:
    """A run ends at whichever limit comes first. Only a limit in steps is repeatable."""

    minutes: float | None = None
    steps: int | None = None
    steps_done: int = 0
    started: float = field(default_factory=time.monotonic)

    @classmethod
    def asked(cls, minutes: float | None, steps: int | None, default: "Budget") -> "Budget":
        """The limits that were given. The default holds only if neither was."""
        return cls(minutes, steps) if minutes or steps else default

    @property
    def seconds_done(self) -> float:
        return time.monotonic() - self.started

    @property
    def progress(self) -> float:
        """From 0 to 1. A run always gets its first step."""
        by_time = self.seconds_done / (60 * self.minutes) if self.minutes else 0.0
        by_steps = self.steps_done / self.steps if self.steps else 0.0
        return min(max(by_time, by_steps), 1.0) if self.steps_done else 0.0

    def resume(self, steps_done: int, seconds_done: float) -> None:
        self.steps_done, self.started = steps_done, time.monotonic() - seconds_done


def pace(progress: float, warm_up: float, cool_down: float) -> float:
    """The share of its peak that a learning rate has: it rises, holds, and falls to nothing.

    `warm_up` and `cool_down` are the shares of the run that the rise and the fall take.
    """
    return min(0.05 + progress / warm_up, 1, (1 - progress) / cool_down)
