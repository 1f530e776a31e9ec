"""Attributes and small datasets, each under a checksum."""

from typing import Any

import h5py
import numpy as np

from cellpheno.arrays import Array


def attributes(item: h5py.HLObject) -> dict[str, Any]:
    """An object's attributes as plain Python values."""
    plain = {key: np.asarray(value).tolist() for key, value in item.attrs.items()}
    return {
        key: value.decode(errors="replace") if isinstance(value, bytes) else value
        for key, value in plain.items()
    }


def set_attributes(item: h5py.HLObject, **values: Any) -> None:
    """Store all but None. Text has a fixed length, since only then is it under a checksum."""
    for key, value in values.items():
        if value is not None:
            item.attrs[key] = as_text(value) if isinstance(value, str) else value


def as_text(text: str | list[str]) -> Array:
    encoded = np.strings.encode(np.array(text, str), "utf-8", "backslashreplace")
    return np.asarray(encoded, h5py.string_dtype("utf-8", max(encoded.dtype.itemsize, 1)))


def write_array(group: h5py.Group, name: str, values: Array | list[str]) -> None:
    """A small dataset, deflated, which also gives it a checksum."""
    data = as_text(values) if isinstance(values, list) else values
    group.create_dataset(name, data=data, compression="gzip" if data.ndim and data.size else None)


def read_texts(dataset: h5py.Dataset) -> list[str]:
    return [text.decode() for text in dataset[()]]
