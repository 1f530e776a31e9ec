from collections.abc import Sequence
from pathlib import Path


def find_movies(paths: Sequence[Path]) -> dict[str, Path]:
    raise NotImplementedError
