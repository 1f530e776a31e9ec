"""Settings for a process that is wholly ours."""

import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_process() -> None:
    # NumPy's matrices are small here, and the threads that it starts on import only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing torch makes a million objects, and the collector would go through them often.
    gc.set_threshold(50_000)
    # Each batch frees and takes the same megabytes, which glibc would map afresh every time.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**27)
