"""How many cores there are to use."""

import os

import cv2


def cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, cv2.getNumberOfCPUs())  # which knows a container's quota


def use_threads(threads: int | None) -> int:
    cv2.setNumThreads(count := threads or cores())
    return count
