"""The choices that a player made, as a NumPy file to imitate. docs/research.md has the format."""

import io
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from cross_env.networks.metadata import read_metadata, write_metadata
from cross_env.rules.encodings import Encoding
from cross_env.util.archives import check_archive, read_member
from cross_env.util.arrays import Array
from cross_env.util.files import PathLike

FORMAT = "cross-dominoes-demonstrations"
MAX_BYTES = 4_000_000_000  # of the arrays, which are all held in memory
_ROUNDING = 1e-3


class Choices(NamedTuple):
    """A row for each turn with more than one legal move."""

    observation: Array  # (n, size)
    action_mask: Array  # (n, actions)
    action: Array
    policy: Array  # (n, actions): the chance that the player gave each move
    seat: Array
    hand: Array  # the number of the hand, or of the match
    reward: Array  # the mover's, for that whole hand or match

    @classmethod
    def join(cls, some: Sequence["Choices"]) -> "Choices":
        return cls(*map(np.concatenate, zip(*some, strict=True)))

    def take(self, index: Array) -> "Choices":
        return Choices(*(column[index] for column in self))

    def typed(self) -> "Choices":
        kinds = np.float32, np.int8, np.int64, np.float32, np.int8, np.int64, np.float32
        return Choices(*map(np.asarray, self, kinds))


@dataclass(frozen=True)
class Demonstrations:
    choices: Choices
    encoding: Encoding  # of the observations, with the rules
    about: Mapping[str, Any]  # the agent, the seed, and which `reward` it is

    def to_bytes(self) -> bytes:
        content, metadata = io.BytesIO(), write_metadata(FORMAT, self.encoding, self.about)
        arrays: dict[str, Any] = metadata | self.choices._asdict()
        np.savez_compressed(content, **arrays)
        return content.getvalue()


def read_demonstrations(path: PathLike, wanted: Encoding | None = None) -> Demonstrations:
    """Given `wanted`, a file of other rules or of another encoding is refused."""
    try:
        with zipfile.ZipFile(Path(path)) as archive:
            check_archive(archive, MAX_BYTES, 2, "collect fewer hands")
            file = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(read_member(archive, name)))
                for name in archive.namelist()
                if name.endswith(".npy")
            }
            described = set(file) - set(Choices._fields)
            encoding, about = read_metadata(FORMAT, {key: str(file[key]) for key in described})
            if wanted and encoding.rules != wanted.rules:
                raise ValueError(f"its choices are of {encoding.rules}, not of {wanted.rules}")
            if wanted and encoding.name != wanted.name:
                raise ValueError(f"its observations are {encoding.name!r}, not {wanted.name!r}")
            return Demonstrations(_checked(file, encoding), encoding, about)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, MemoryError) as error:
        reason = f"it is damaged, or is no file of collect's ({error})"
    except OSError as error:
        reason = error.strerror or str(error)
    except ValueError as error:
        reason = str(error)
    raise ValueError(f"cannot imitate {path}: {reason}")


def _checked(file: Mapping[str, Array], encoding: Encoding) -> Choices:
    """Users filter and join these files, so their rows are checked as well as their checksums."""
    if missing := [name for name in Choices._fields if name not in file]:
        raise ValueError(f"it has no {missing[0]!r}")
    stored = Choices(*(np.asarray(file[name]) for name in Choices._fields))
    rows, actions = stored.action.size, encoding.rules.num_actions
    if not rows:
        raise ValueError("it holds no choices")
    widths = {"observation": (encoding.size,), "action_mask": (actions,), "policy": (actions,)}
    for name, column in stored._asdict().items():
        if column.shape != (shape := (rows, *widths.get(name, ()))):
            raise ValueError(f"its {name!r} is shaped {column.shape}, not {shape}")
        if column.dtype.kind not in "biuf" or not np.isfinite(column).all():
            raise ValueError(f"its {name!r} holds something other than finite numbers")
    legal, policy = stored.action_mask != 0, stored.policy
    faults = {
        "the action is not a legal move": ~(legal & (stored.action[:, None] == np.arange(actions))).any(axis=1),
        "the policy gives a chance to an illegal move": (~legal & (policy != 0)).any(axis=1),
        "the policy is not chances that add up to 1": (policy < 0).any(axis=1) | (abs(policy.sum(1) - 1) > _ROUNDING),
    }
    for fault, found in faults.items():
        if found.any():
            raise ValueError(f"in row {found.argmax()}, {fault}")
    return stored._replace(action_mask=legal).typed()
