"""The error for mistakes that a user can mend."""


class HSANError(ValueError):
    """Bad input or settings. The message names the cause, and commands print it without a traceback."""
