"""How long a training run may last."""

import time
from dataclasses import dataclass, field


@dataclass
class Budget:
    """A run ends at whichever limit comes first. Only a limit in steps is repeatable."""

    minutes: float | None = None
    steps: int | None = None
    steps_done: int = 0
    started: float = field(default_factory=time.monotonic)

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
