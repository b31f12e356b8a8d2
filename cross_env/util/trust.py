"""Code that the user names runs. Code that a file names runs only if the user says to trust the file."""

from collections.abc import Sequence

from cross_env.util.checks import flag


class UntrustedCode(ValueError):
    """A file names code, and the user has not said to trust it."""


def check_trust(file: object, code: Sequence[str], trust: bool) -> None:
    if not flag("trust", trust) and code:
        listed = ", ".join(map(repr, code))  # in full, and with no character that a terminal would act on
        raise UntrustedCode(f"{file} would run {listed}; if you trust that file, add --trust (in Python, trust=True)")
