"""Taking a person's edits from one file of a movie into another."""

import hashlib

from cellpheno.correct.edits import Edits
from cellpheno.store import journal
from cellpheno.store.movie import MovieFile


def edits_of(movie: MovieFile) -> Edits:
    return Edits.of(journal.values(movie.entries))


def source_shape(movie: MovieFile) -> tuple[int, int]:
    return movie["frames"].shape[1:] if "frames" in movie else movie.grid.source_shape


def frames_digest(movie: MovieFile) -> str | None:
    """Of the first two frames, by which a movie and its step are known wherever it is moved to.

    A file without /frames has it noted.
    """
    if "frames" in movie:
        return hashlib.sha256(movie["frames"][:2].tobytes()).hexdigest()[:16]
    return movie.attributes().get("frames_digest")


def can_take(movie: MovieFile, edited: MovieFile) -> bool:
    """Whether a file shows the same frames as the one in which edits were made, or more."""
    ours, theirs = frames_digest(movie), frames_digest(edited)
    named = movie.name == edited.name and source_shape(movie) == source_shape(edited)
    named &= movie.source_frames[:2] == edited.source_frames[:2]
    return movie.frame_count >= edited.frame_count and (
        ours == theirs if ours and theirs else named
    )
