"""The errors that users see. Each message names the file, the cause and the remedy."""


class DataError(Exception):
    """An input cannot be used, or an output cannot be written. The exit status is 1."""


class UsageError(Exception):
    """The options do not make sense, or ask for what this machine lacks. The exit status is 2."""


class ContentError(DataError):
    """A method cannot use its arrays. Whoever opened their file adds its name."""


class WriteError(DataError):
    """The disk refuses an output."""
