"""The opponents that a browser may choose. It names one by its title here, and never by a path, module or command."""

import threading
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from cross_env.agents.player import Player
from cross_env.agents.program import ProgramPlayer
from cross_env.agents.spec import Settled, parse_agent
from cross_env.api.loading import resolve_player
from cross_env.play.limits import LONGEST_NAME, SEARCH_DEALS, SEARCHES_AT_ONCE
from cross_env.play.table.seating import FRIEND
from cross_env.render.words import capitalised
from cross_env.rules.variants import Rules
from cross_env.util.checks import quote


class Opponent(NamedTuple):
    name: str  # as `load_agent` takes it
    about: str
    loaded: Player | None = None  # the host's own agents, which are read when the server starts


_LEVELS = {
    "Easy": Opponent("easy", "A network that is still learning"),
    "Medium": Opponent("medium", "A network that plays a sound game"),
    "Expert": Opponent("expert", "A network that plays a strong game"),
    "Master": Opponent("master", "The hardest to beat, since it is Expert thinking ahead"),
}
_BASELINES = {
    "Random": Opponent("random", "Lays any tile that fits"),
    "Greedy": Opponent("greedy", "Lays its heaviest tile"),
    "Heuristic": Opponent("heuristic", "Follows a few rules of thumb"),
    "Search": Opponent(f"search:{SEARCH_DEALS}", f"Tries each move on {SEARCH_DEALS} possible deals"),
}


def title_of(name: str) -> str:
    """What to call an agent at the table: `runs/first/agent.onnx` is First."""
    spec = parse_agent(name)
    if spec.kind == "program":
        return "Bot"
    path = Path(spec.target.partition(":")[2] if spec.kind == "module" else name)
    title = path.parent.name if path.stem == "agent" and path.parent.name else path.stem or name
    return capitalised(title)[:LONGEST_NAME]


class Roster:
    def __init__(self, own_agents: Sequence[str] = (), trust: bool = False) -> None:
        """Each of `own_agents` is an agent's name or path, or `TITLE=` and that."""
        self.opponents, self._trust = _LEVELS | _BASELINES, trust
        self._searches = threading.Semaphore(SEARCHES_AT_ONCE)
        for entry in own_agents:
            title, _, name = entry.partition("=")
            if not name or set(title) & set("/\\") or entry.startswith("run:"):
                title, name = title_of(entry), entry
            if not 0 < len(title) <= LONGEST_NAME:
                raise ValueError(f"an agent's title has 1 to {LONGEST_NAME} characters, unlike {quote(title)}")
            if title in (*self.opponents, FRIEND, "You"):
                raise ValueError(f"the title {quote(title)} is taken; give another, as in --agent Mine={name}")
            self.opponents[title] = Opponent(name, "Your own agent", resolve_player(name, None, trust=trust))

    def offered(self, rules: Rules) -> list[dict[str, Any]]:
        """Each opponent as a list shows it. One that does not play these rules may bring `rules` of its own."""
        levels = {title: f"{title} (level {rank} of {len(_LEVELS)})" for rank, title in enumerate(_LEVELS, start=1)}
        return [
            {
                "title": title,
                "label": levels.get(title, title),
                "about": opponent.about,
                "baseline": title in _BASELINES,
                "plays": self.plays(title, rules),
                "rules": opponent.loaded.rules.to_dict() if opponent.loaded and opponent.loaded.rules else None,
            }
            for title, opponent in self.opponents.items()
        ]

    def plays(self, title: str, rules: Rules) -> bool:
        """The standard opponents play under any rules."""
        try:
            if loaded := self.opponents[title].loaded:
                loaded.check(rules)
        except ValueError:
            return False
        return True

    def check(self, title: object, rules: Rules) -> str:
        if not isinstance(title, str) or title not in self.opponents:
            raise ValueError(f"unknown opponent {quote(title)}; choose from {', '.join([*self.opponents, FRIEND])}")
        if not self.plays(title, rules):
            raise ValueError(f"{title} does not play {rules}")
        return title

    def thinking(self, agent: Player) -> AbstractContextManager[object]:
        """Searches take turns, which bounds their memory. Other agents never wait."""
        return self._searches if agent.searches else nullcontext()

    def new_agent(self, title: str, rules: Rules, seed: int | None) -> Player:
        """An agent for one seat alone, since tables think at the same time."""
        opponent = self.opponents[self.check(title, rules)]
        # A program keeps no state, so one process serves every table.
        if opponent.loaded and (opponent.loaded.thread_safe or isinstance(opponent.loaded, ProgramPlayer)):
            return opponent.loaded.fork(seed)
        return resolve_player(Settled(opponent.name), rules, seed, trust=self._trust)
