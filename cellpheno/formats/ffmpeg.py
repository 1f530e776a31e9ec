"""Running the ffmpeg that imageio-ffmpeg brings, on local files only.

imageio-ffmpeg's own reader and writer are not used: they repeat or drop frames to keep a constant
rate, rescale odd sizes, and do not report a failure.
"""

import fcntl
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import imageio_ffmpeg

from cellpheno.errors import UsageError


@dataclass(frozen=True)
class Run:
    """A running ffmpeg."""

    stdin: IO[bytes]
    stdout: IO[bytes]
    _process: subprocess.Popen[bytes]
    _log: IO[bytes]

    def failure(self) -> str | None:
        """End the input and wait. If ffmpeg failed, its first complaint, which is the cause."""
        with suppress(BrokenPipeError):
            self.stdin.close()
        status = self._process.wait()
        if status == 0:
            return None
        self._log.seek(0)
        complaint = self._log.readline().decode(errors="replace")
        return re.sub(r"\[.*? @ \w+\] ", "", complaint).strip() or f"ffmpeg's status was {status}"


def file_url(path: Path) -> str:
    """A path in the form in which ffmpeg takes no part of it for an option or a protocol."""
    return f"file:{path.absolute()}"


@contextmanager
def running(*arguments: str) -> Iterator[Run]:
    """Start ffmpeg, and see that it does not outlive the block."""
    # The log is a file because a pipe that nobody reads would fill and stall ffmpeg.
    with tempfile.TemporaryFile() as log:
        try:
            command = [imageio_ffmpeg.get_ffmpeg_exe(), "-nostdin", "-v", "error", *arguments]
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
            )
        except (RuntimeError, OSError) as error:
            raise UsageError(
                "Videos need ffmpeg, which cannot be started. Reinstall imageio-ffmpeg, "
                "or set IMAGEIO_FFMPEG_EXE to the program."
            ) from error
        assert process.stdin is not None and process.stdout is not None
        # A pipe that holds a frame saves a tenth of the time. Only Linux has them, up to a quota.
        with suppress(AttributeError, OSError):
            fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 2**20)
        try:
            yield Run(process.stdin, process.stdout, process, log)
        finally:
            process.kill()
            process.wait()
            process.stdout.close()
            with suppress(BrokenPipeError):
                process.stdin.close()
