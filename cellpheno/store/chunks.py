"""Writing a stack as fast as its frames come."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

import h5py
import numpy as np

from cellpheno.arrays import Array


def append_frames(stack: h5py.Dataset, frames: Iterable[Array]) -> int:
    """Fill an empty stack, and count the frames. One is written while the next is made."""
    shape, dtype, level = stack.shape[1:], stack.dtype, stack.compression_opts
    whole = stack.chunks[1:] == shape

    def write(index: int, frame: Array) -> None:
        stack.id.set_extent((index + 1, *shape))
        if not whole or frame.shape != shape:
            stack[index] = frame
            return
        # HDF5's own way copies a chunk twice, and its zlib is half as fast.
        chunk = np.ascontiguousarray(frame, dtype).data.cast("B")
        corner = (index, *(0 for _ in shape))
        stack.id.write_direct_chunk(corner, chunk if level is None else _deflated(chunk, level))

    if level is None:  # a scratch file, which is too quick to be worth a thread
        for index, frame in enumerate(frames):
            write(index, frame)
        return len(stack)
    with ThreadPoolExecutor(1) as writer:
        written = writer.submit(lambda: None)
        for index, frame in enumerate(frames):
            written.result()
            written = writer.submit(write, index, frame)
        written.result()
    return len(stack)


def _deflated(chunk: memoryview, level: int) -> bytes | bytearray:
    from imagecodecs import zlibng_encode

    return zlibng_encode(chunk, level=level)  # type: ignore[arg-type]
