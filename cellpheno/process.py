"""Settings for a process that is wholly ours."""

import gc


def collect_seldom() -> None:
    """Importing torch makes a million objects, and the collector would go through them often."""
    gc.set_threshold(50_000)
