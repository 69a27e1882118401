"""The error that a user can mend."""

NO_MEMORY = "there was not enough memory"


class InputError(ValueError):
    """A bad file or option. Its message is one line that names the culprit and the cause."""


def cause_of(error: BaseException) -> str:
    """Another library's complaint, as the end of a line of ours."""
    return " ".join(str(error).split()).rstrip(".") or "its content is malformed"


def is_out_of_memory(error: BaseException) -> bool:
    """torch has no class of error for it on a CPU."""
    signs = "can't allocate memory", "not enough memory", "out of memory", "std::bad_alloc"
    return isinstance(error, MemoryError) or any(sign in str(error) for sign in signs)


def require(holds: object, message: str) -> None:
    if not holds:
        raise InputError(message)
