"""The names of the shipped opponents. Importing them loads no runtime."""

from cross_env.util.checks import plain_name

LEVELS = ("easy", "medium", "expert")
VERSION = "v2"  # of the levels and of master. Weights or a search that play otherwise need the next


def shipped_name(name: str) -> str | None:
    """One of `LEVELS` or `master`, from however that is spelt."""
    word = plain_name(name).replace("_", "-").removesuffix(f"-{VERSION}")
    return word if word in (*LEVELS, "master") else None
