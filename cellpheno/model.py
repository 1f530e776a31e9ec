"""A trained model as plain data, so that it can be stored and described without torch."""

from dataclasses import dataclass
from typing import Any

from cellpheno.arrays import Array


@dataclass
class Model:
    kind: str  # "convnet" or "ebm"
    settings: dict[str, Any]  # what JSON can hold
    weights: dict[str, Array]
