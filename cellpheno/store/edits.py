"""Taking a person's edits from one file of a movie into another."""

import hashlib

from cellpheno.correct.edits import Edits
from cellpheno.store import journal
from cellpheno.store.movie import MovieFile


def edits_of(movie: MovieFile) -> Edits:
    return Edits.of(journal.values(movie.entries))


def source_shape(movie: MovieFile) -> tuple[int, int]:
    return movie["frames"].shape[1:] if "frames" in movie else movie.grid.source_shape  # type: ignore[no-any-return]


def first_frame_digest(movie: MovieFile) -> str | None:
    """What a movie is known by, wherever it is moved to. A file without /frames has it noted."""
    if "frames" in movie:
        return hashlib.sha256(movie["frames"][0].tobytes()).hexdigest()[:16]
    return movie.attributes().get("first_frame_digest")


def can_take(movie: MovieFile, edited: MovieFile) -> bool:
    """Whether a file shows the same frames as the one in which edits were made, or more."""
    digests = [first_frame_digest(each) for each in (movie, edited)]
    same = digests[0] == digests[1] if all(digests) else movie.name == edited.name
    held = movie.source_frames[: edited.frame_count] == edited.source_frames
    return same and held and source_shape(movie) == source_shape(edited)
