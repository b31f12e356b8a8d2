"""What a training run is told. `config_files` reads it."""

import os
from dataclasses import replace
from pkgutil import resolve_name
from typing import Annotated, Any

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo, model_validator

from cross_env.learn.settings.architectures import BUILT_IN, OWN, Architecture
from cross_env.learn.settings.mix import check_draw, check_never
from cross_env.learn.settings.rewards import REWARDS, rules_for
from cross_env.networks.universal import Parts
from cross_env.rules.encodings import ENCODINGS, Encoding, encoding_for
from cross_env.rules.variants import Rules, rules_from_dict
from cross_env.util.checks import one_of, plain_name, quote, whole_number
from cross_env.util.importing import OBJECT_NAME

VERSION = 4
DEFAULT_STEPS = 1_150_000
DEFAULT_READER = 24  # for the universal network with the `events` encoding
_LONGEST_LIST = 10_000


def is_from_python(name: str) -> bool:
    """A file cannot hold an object that `train` was given, so its place has a name in angle brackets."""
    return name.startswith("<") and name.endswith(">")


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


def _listed(value: object) -> object:
    if isinstance(value, list | tuple) and len(value) > _LONGEST_LIST:
        raise ValueError(f"it may list at most {_LONGEST_LIST:,} entries, not {len(value):,}")
    return [value] if isinstance(value, str | os.PathLike | dict) else value


def _names_code(value: object) -> bool:
    return isinstance(value, str) and bool(OBJECT_NAME.fullmatch(value) or is_from_python(value))


def _code_name(value: object) -> object:
    if not _names_code(value):
        raise ValueError(f"it must be a function, or its name as module:function, not {quote(value)}")
    return value


def _reward(value: object) -> object:
    return value if _names_code(value) else one_of("value", value, REWARDS)


Name = Annotated[str, BeforeValidator(_path_as_text)]
Names = Annotated[list[Name], BeforeValidator(_listed)]
Amount = Annotated[float, BeforeValidator(_not_a_flag), Field(ge=0, le=1e30)]  # torch refuses what float32 cannot hold
Fraction = Annotated[Amount, Field(le=1)]
Positive = Annotated[Amount, Field(gt=0)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class NetworkConfig(_Table):
    name: str = "universal"  # or suit, or module:Class
    width: Annotated[int, _whole(1, 4096)] = 32  # of a built-in network: numbers for each suit
    rounds: Annotated[int, _whole(1, 64)] = 1  # of a built-in network: exchanges between suits
    reader: Annotated[int, _whole(0, 1024)] = 0  # of the universal network: the width of the part that reads the table
    outlook: bool = False  # of the universal network: in All Fives it is told what two more tiles would score
    options: dict[str, Any] = {}  # keyword arguments for your own

    @property
    def built_in(self) -> str | None:
        return plain_name(self.name) if plain_name(self.name) in BUILT_IN else None

    @property
    def architecture(self) -> Architecture:
        return BUILT_IN.get(plain_name(self.name), OWN)

    def build(self, encoding: Encoding, given: Any = None) -> Any:
        """A new `Model`. `given` is a module or a factory, where the name stands for one."""
        row = self.architecture
        return resolve_name(row.builder)(encoding, given, **{key: getattr(self, key) for key in row.keys})

    @property
    def parts(self) -> Parts:
        return Parts(self.reader, self.outlook)

    @model_validator(mode="after")
    def _check(self) -> "NetworkConfig":
        if not (self.built_in or _names_code(self.name)):
            raise ValueError(f"its name must be 'universal', 'suit' or module:Class, not {quote(self.name)}")
        if self.built_in and self.options:
            raise ValueError(f"options are for module:Class; the {self.built_in} network takes width and rounds")
        if any(getattr(self, part) and part not in self.architecture.keys for part in Parts._fields):
            raise ValueError(f"only the universal network has a reader or an outlook, and not {self.name}")
        return self


class PpoConfig(_Table):
    games: Annotated[int, _whole(1, 2**20)] = 1024  # played side by side, on each of torchrun's ranks
    rollout_steps: Annotated[int, _whole(2, 2**14)] = 24  # decisions in each game between updates
    epochs: Annotated[int, _whole(1, 1000)] = 1  # passes over each rollout
    minibatches: Annotated[int, _whole(1, 2**16)] = 8
    optimizer: Annotated[str, _word("muon", "adam")] = "muon"
    learning_rate: Positive = 0.025  # falls in a straight line to 0
    reader_learning_rate: Positive = 0.012  # likewise. A reader learns from the true hands, and bears more than PPO
    weight_decay: Amount = 0.1  # of Muon's matrices, whose steps never shrink by themselves
    gae_lambda: Fraction = 0.6  # low, since much of a hand's result is later luck
    clip: Positive = 0.2
    entropy_start: Amount = 0.15
    entropy_end: Amount = 0.03
    value_weight: Amount = 2.0
    max_grad_norm: Positive = 1.0
    magnet: Amount = 0.0  # weight of the KL divergence from a slow average of the policy
    magnet_rate: Annotated[Positive, Field(le=1)] = 0.05  # how far that average moves to the weights at each update
    critic: Annotated[str, _word("shared", "full")] = "shared"  # the network's own value, or one that sees every hand


class LeagueConfig(_Table):
    """Opponents, or partners."""

    names: Names = []  # agents as `load_agent` names them
    weights: list[Positive] = []  # one for each name; by default they are even
    snapshots: Annotated[int, _whole(0, 1000)] = 0  # of the run's own past, which together count as one more name
    snapshot_updates: Annotated[int, _whole(1, 10**9)] = 4  # between two snapshots
    share: Fraction = 0.25  # of the games, split between the names; the rest are self-play

    @property
    def has_members(self) -> bool:
        return bool(self.names or self.snapshots)

    @model_validator(mode="after")
    def _check(self) -> "LeagueConfig":
        if self.weights and len(self.weights) != len(self.names):
            raise ValueError(f"{len(self.names)} names need as many weights, not {len(self.weights)}")
        return self


class MixConfig(_Table):
    draws: Annotated[list[Annotated[dict[str, Any], BeforeValidator(check_draw)]], BeforeValidator(_listed)] = []
    never: Annotated[list[Annotated[dict[str, Any], BeforeValidator(check_never)]], BeforeValidator(_listed)] = []
    rule_sets: Annotated[int, _whole(1, 1024)] = 8  # in play at once; they share the games
    lifetime: Annotated[int, _whole(1, 10**9)] = 8  # updates, after which a rule set is drawn anew


class RunConfig(_Table):
    device: str = "auto"  # a GPU if there is one, or any torch device
    threads: Annotated[int, _whole(0, 1024)] = 0  # 0 takes the cores that the minibatches can keep busy
    precision: Annotated[str, _word("float32", "bfloat16")] = "float32"
    checkpoint_seconds: Amount = 15.0
    keep_checkpoints: Annotated[int, _whole(2, 10**6)] = 50  # thinned evenly beyond this
    evaluation_steps: Annotated[int, _whole(0, 10**15)] = 0  # between win rates; 0 measures at each checkpoint
    evaluation_hands: Annotated[int, _whole(0, 10**8)] = 2000
    exploitability: bool = False  # with the win rates, that of an exact best response; for small two-player games


def _game(table: Any, earlier: ValidationInfo) -> dict[str, Any]:
    """A named table becomes its rules, and has more of them where the reward makes a match of it."""
    rules, played = rules_from_dict(table), rules_for(table, earlier.data.get("reward", "win"))
    return (rules if replace(rules, match=played.match) == played else played).to_dict()


class Config(_Table):
    version: int = VERSION
    seed: Annotated[int, _whole(0, 2**63 - 1)] = 0
    steps: Annotated[int, _whole(1, 10**15)] | None = None  # decisions, over all games and ranks
    seconds: Positive | None = None
    init: Name | None = None  # a checkpoint, run folder or shipped opponent whose weights to start from
    observation: Annotated[str, _word(*ENCODINGS)] = "belief"
    reward: Annotated[str, BeforeValidator(_reward)] = "win"  # one of REWARDS, or a function of the outcome
    shaping: Annotated[str, BeforeValidator(_code_name)] | None = None
    loss: Annotated[str, BeforeValidator(_code_name)] | None = None
    imitate: Name | None = None  # a file from `collect`, which is learnt from in the place of games
    game: Annotated[dict[str, Any], BeforeValidator(_game)]
    network: NetworkConfig = NetworkConfig()
    ppo: PpoConfig = PpoConfig()
    opponents: LeagueConfig = LeagueConfig()
    partners: LeagueConfig = LeagueConfig()
    mix: MixConfig = MixConfig()
    run: RunConfig = RunConfig()

    @model_validator(mode="after")
    def _check(self) -> "Config":
        if self.mix.draws and not self.network.architecture.any_rules:
            raise ValueError("a mix of rules needs the universal network, since no other's weights suit them all")
        if self.mix.draws and self.mix.rule_sets > self.ppo.games:
            raise ValueError(f"{self.ppo.games} games cannot be shared between {self.mix.rule_sets} rule sets")
        if self.run.exploitability and self.observation == "full":
            raise ValueError("a network that sees every hand has no exploitability")
        for_games = {
            "opponents": self.opponents.has_members,
            "partners": self.partners.has_members,
            "a mix of rules": self.mix.draws,
            "shaping": self.shaping,
            "a full critic": self.ppo.critic == "full",
        }
        if self.imitate and any(for_games.values()):
            raise ValueError(f"imitate plays no games, so it has no use for {next(filter(for_games.get, for_games))}")
        if not self.rules.teams and self.partners.has_members and not self.mix.draws:
            raise ValueError(f"there are no partners in {self.rules}; add teams=True")
        return self

    @property
    def rules(self) -> Rules:
        return rules_for(self.game, self.reward)

    @property
    def encoding(self) -> Encoding:
        return encoding_for(self.rules, self.observation)

    @property
    def rule_sets(self) -> int:
        return self.mix.rule_sets if self.mix.draws else 1

    @property
    def evaluation_episodes(self) -> int:
        return -(-self.run.evaluation_hands // self.rules.hands_an_episode)

    def trains_like(self, other: "Config") -> bool:
        """Whether the two differ at most in `run`, which may change when a run is resumed."""
        return self.model_copy(update={"run": other.run}) == other

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.to_dict())
