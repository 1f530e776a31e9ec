"""A trained model as plain data, so that it can be stored and described without torch."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from cellpheno.arrays import Array


@dataclass
class Model:
    kind: str  # "convnet" or "ebm"
    settings: dict[str, Any]  # what JSON can hold
    weights: dict[str, Array]

    @cached_property
    def digest(self) -> str:
        """What a file's history knows the model by."""
        return digest(self.weights)


def digest(arrays: dict[str, Array]) -> str:
    """A SHA-256 of named arrays that does not depend on how a file lays them out."""
    total = hashlib.sha256()
    for name in sorted(arrays):
        total.update(name.encode() + arrays[name].tobytes())
    return total.hexdigest()
