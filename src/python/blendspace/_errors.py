"""The program's exit codes as exceptions, and its warnings as a category."""


class Error(Exception):
    """The base of all that Blendspace raises. The message names the cause and the remedy."""


class InputError(Error, ValueError):
    """Bad input, an unknown label, or a failed read or write."""


class UsageError(Error, ValueError):
    """An option or argument that makes no sense."""


class NotConverged(Error, RuntimeError):
    """The iteration limit came before the tolerance. No model was written."""


class Interrupted(Error):
    """A signal stopped the work after a checkpoint. The same call resumes it."""


class BlendspaceWarning(UserWarning):
    """Something that was guessed or left out, such as how an unknown word was taken."""


_BY_EXIT_CODE: dict[int, type[Error]] = {
    1: InputError,
    2: UsageError,
    3: NotConverged,
    75: Interrupted,
}


def error_for(exit_code: int, message: bytes) -> Error:
    return _BY_EXIT_CODE.get(exit_code, Error)(message.decode(errors="replace"))
