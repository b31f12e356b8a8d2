"""Who sits where, and the secrets that let a person in."""

import hashlib
import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from cross_env.play import limits
from cross_env.render.words import YOU
from cross_env.util.checks import quote

HOST, FRIEND = "Host", "Friend"
_JOINERS = dict.fromkeys(map(ord, "\u200c\u200d"))  # invisible, but some scripts and emoji need them


@dataclass
class Occupant:
    """A token opens a person's seat. An invitation is traded for a token once, so its sender never sees that hand."""

    title: str  # of the agent, or else what a person with no name is called
    agent: bool = False
    name: str = ""
    token: str | None = None
    invitation: str | None = None
    left: bool = False
    last_seen: float = field(default_factory=time.monotonic)

    @property
    def called(self) -> str:
        return self.name or self.title

    @property
    def empty(self) -> bool:
        return not self.agent and self.token is None

    @property
    def away(self) -> bool:
        return self.token is not None and time.monotonic() - self.last_seen > limits.AWAY_SECONDS

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "last_seen"}


def new_secret() -> str:
    return secrets.token_urlsafe(16)


def token_from(key: str | None, purpose: str) -> str:
    """A browser that sends a secret key gets the same token if it asks again, so a lost answer loses nothing."""
    if key is None:
        return new_secret()
    if len(key) < len(new_secret()):
        raise ValueError(f"a key needs at least {len(new_secret())} characters")
    return hashlib.sha256(f"{purpose} {key}".encode(errors="replace")).hexdigest()[:32]


def check_name(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > limits.LONGEST_NAME or not name.translate(_JOINERS).isprintable():
        raise ValueError(f"a name has at most {limits.LONGEST_NAME} visible characters, unlike {quote(name)}")
    if name.casefold() == YOU.casefold():
        raise ValueError(f"the others would take the name {quote(name)} for themselves; choose another")
    return name
