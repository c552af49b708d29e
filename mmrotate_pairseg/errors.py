"""The error that users are meant to read."""


class PairSegError(Exception):
    """Bad input or a broken environment. The message names the cause and, if known, the remedy."""


class StackError(PairSegError, ImportError):
    """The training stack is missing or broken."""
