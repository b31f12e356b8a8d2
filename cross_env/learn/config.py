"""What a training run is told, from a TOML file, a dict or the command line."""

import os
import re
import tomllib
from collections.abc import Mapping
from typing import Annotated, Any

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from cross_env.envs.options import REWARDS
from cross_env.rules.encodings import ENCODINGS, Encoding, encoding_for
from cross_env.rules.variants import HOUSE_RULES, Rules, rules_from_dict
from cross_env.util.checks import one_of, plain_name, quote, whole_number
from cross_env.util.files import PathLike, check_nesting, check_version, read_text
from cross_env.util.importing import OBJECT_NAME

VERSION = 1
DEFAULT_STEPS = 1_250_000  # few enough for five minutes on two slow cores


def _whole(low: int, high: int) -> BeforeValidator:
    return BeforeValidator(lambda value: whole_number("it", value, low, high))


def _word(*words: str) -> BeforeValidator:
    return BeforeValidator(lambda value: one_of("value", value, words))


def _not_a_flag(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError(f"it must be a number, not {value}")
    return value


def _path_as_text(value: object) -> object:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[list[Name], BeforeValidator(lambda value: [value] if isinstance(value, str | os.PathLike) else value)]
Amount = Annotated[float, BeforeValidator(_not_a_flag), Field(ge=0)]
Fraction = Annotated[Amount, Field(le=1)]
Positive = Annotated[Amount, Field(gt=0)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class NetworkConfig(_Table):
    name: str = "suit"  # or module:Class
    width: Annotated[int, _whole(1, 4096)] = 32  # of the suit network: numbers for each suit
    rounds: Annotated[int, _whole(1, 64)] = 2  # of the suit network: exchanges between suits
    options: dict[str, Any] = {}  # keyword arguments for module:Class

    @property
    def is_suit(self) -> bool:
        return plain_name(self.name) == "suit"

    @model_validator(mode="after")
    def _check(self) -> "NetworkConfig":
        if not self.is_suit and not OBJECT_NAME.fullmatch(self.name):
            raise ValueError(f"its name must be 'suit' or module:Class, not {quote(self.name)}")
        if self.is_suit and self.options:
            raise ValueError("options are for module:Class; the suit network takes width and rounds")
        return self


class PpoConfig(_Table):
    games: Annotated[int, _whole(1, 2**20)] = 512  # played side by side, on each rank
    rollout_steps: Annotated[int, _whole(2, 2**14)] = 32  # decisions in each game between updates
    epochs: Annotated[int, _whole(1, 1000)] = 1  # new games cost less than a second pass
    minibatches: Annotated[int, _whole(1, 2**16)] = 16
    optimizer: Annotated[str, _word("muon", "adam")] = "muon"
    learning_rate: Positive = 1e-2  # falls in a straight line to 0
    weight_decay: Amount = 0.03  # of Muon's matrices, whose steps never shrink by themselves
    gae_lambda: Fraction = 0.6  # low, since much of a hand's result is later luck
    clip: Positive = 0.2
    entropy_start: Amount = 0.1
    entropy_end: Amount = 0.01
    value_weight: Amount = 0.5
    max_grad_norm: Positive = 1.0


class OpponentsConfig(_Table):
    names: Names = []  # agents as `load_agent` names them
    share: Fraction = 0.25  # of the games, split evenly between them; the rest are self-play


class RunConfig(_Table):
    device: str = "auto"  # a GPU if there is one, or any torch device
    threads: Annotated[int, _whole(0, 1024)] = 0  # 0 leaves it to torch
    checkpoint_seconds: Amount = 15.0  # win rates are measured at each checkpoint
    keep_checkpoints: Annotated[int, _whole(2, 10**6)] = 50  # thinned evenly beyond this
    evaluation_hands: Annotated[int, _whole(0, 10**8)] = 2000


class Config(_Table):
    version: int = VERSION
    seed: Annotated[int, _whole(0, 2**63 - 1)] = 0
    steps: Annotated[int, _whole(1, 10**15)] | None = None  # decisions, over all games and ranks
    seconds: Positive | None = None
    init: Name | None = None  # a checkpoint or run folder whose weights to start from
    observation: Annotated[str, _word(*ENCODINGS)] = "belief"
    reward: Annotated[str, _word(*REWARDS)] = "win"
    game: Annotated[dict[str, Any], BeforeValidator(lambda table: rules_from_dict(table).to_dict())]
    network: NetworkConfig = NetworkConfig()
    ppo: PpoConfig = PpoConfig()
    opponents: OpponentsConfig = OpponentsConfig()
    run: RunConfig = RunConfig()

    @property
    def rules(self) -> Rules:
        return rules_from_dict(self.game)

    @property
    def encoding(self) -> Encoding:
        return encoding_for(self.rules, self.observation)

    @property
    def evaluation_episodes(self) -> int:
        return -(-self.run.evaluation_hands // self.rules.hands_an_episode)

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_dict())


_SECTIONS: dict[str, type[BaseModel]] = {
    "network": NetworkConfig,
    "ppo": PpoConfig,
    "opponents": OpponentsConfig,
    "run": RunConfig,
}
_SECTION_OF = {
    **{key: section for section, table in _SECTIONS.items() for key in table.model_fields},
    **dict.fromkeys(("variant", "players", "match", *HOUSE_RULES), "game"),
}
_LONG_DOTTED_KEY = re.compile(r"(?m)^[^#=\n.]*+(?:\.[^#=\n.]*+){16}")


def parse_toml(text: str, kind: str) -> dict[str, Any]:
    if not text.strip():
        raise ValueError(f"the {kind} is empty")
    check_nesting(text, kind)
    if _LONG_DOTTED_KEY.search(text):
        raise ValueError(f"the {kind} has a key nested more than 16 levels deep")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the {kind} is not valid TOML: {error}") from None


def read_toml(path: PathLike) -> dict[str, Any]:
    return parse_toml(read_text(path, "config"), f"config {path}")


def merge_settings(table: Mapping[str, Any], settings: Mapping[str, Any] | None) -> dict[str, Any]:
    """Values by their full dotted keys. `settings` override `table`, by keys such as "ppo.clip" or just "clip"."""
    base, changes = _flatten(table), _flatten(settings or {})
    check_version("config", base.get("version", VERSION), VERSION)
    if "steps" in changes or "seconds" in changes:
        base = {key: value for key, value in base.items() if key not in ("steps", "seconds")}
    return base | changes


def make_config(table: Mapping[str, Any], settings: Mapping[str, Any] | None = None) -> Config:
    flat = merge_settings(table, settings)
    if "steps" in flat and "seconds" in flat:
        raise ValueError("give steps or seconds, not both")
    if "seconds" not in flat:
        flat.setdefault("steps", DEFAULT_STEPS)

    nested: dict[str, Any] = {"game": {}}
    for key, value in flat.items():
        *sections, name = key.split(".", 2)
        place = nested
        for section in sections:
            place = place.setdefault(section, {})
        place[name] = value
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault.get("ctx", {}).get("error") or f"{fault['msg'].lower()}, not {quote(fault['input'])}"
        where = ".".join(str(part) for part in fault["loc"])
        raise ValueError(f"bad config at {where}: {reason}") from None


def _flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Every value under its full dotted key."""
    flat: dict[str, Any] = {}
    for name, value in table.items():
        key = _full_key(f"{prefix}{name}")
        if value is None:
            continue
        if key in ("game", *_SECTIONS, "network.options"):
            if not isinstance(value, Mapping):
                raise ValueError(f"bad config at {key}: it must be a table, not {quote(value)}")
            entries = _flatten(value, f"{key}.")
        else:
            entries = {key: value}
        if repeated := flat.keys() & entries.keys():
            raise ValueError(f"the config sets {min(repeated)} twice")
        flat |= entries
    return flat


def _full_key(key: str) -> str:
    first, *rest = (f"network.{key}" if key.lower().startswith("options.") else key).split(".", 2)
    if not rest:
        name = one_of("config key", first, [*Config.model_fields, *_SECTION_OF])
        return f"{_SECTION_OF[name]}.{name}" if name in _SECTION_OF else name
    section = one_of("config table", first, ["game", *_SECTIONS])
    name = one_of(f"key in [{section}]", rest[0], [key for key, home in _SECTION_OF.items() if home == section])
    if rest[1:] and name != "options":
        raise ValueError(f"bad config at {section}.{name}: it is a value, not a table")
    return ".".join([section, name, *rest[1:]])
