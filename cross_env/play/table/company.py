"""What a seat is told of the others at its table: who is missing, who may fill a seat, and who wants a rematch.

It is read afresh for each request, a rematch from its own table, so that no offer outlasts what it offers.
"""

from typing import Any

from cross_env.play.table.seat_history import SeatNames
from cross_env.play.table.table import Seat, Table
from cross_env.render import words


def names_for(seat: Seat) -> SeatNames:
    with seat.table.locked():
        titles = [occupant.called for occupant in seat.table.occupants]
        earlier = [
            one._replace(name=words.YOU) if one == seat.lost else one for one in seat.table.seat_history.predecessors
        ]
        return SeatNames(titles, None if seat.lost else seat.number, earlier)


def company(seat: Seat, rematch: Table | None) -> dict[str, Any]:
    table = seat.table
    with table.locked():
        names, hosting, holding_up = names_for(seat).now, table.host == seat.number, _holding_up(table)
        return {
            "version": table.version,
            "viewer": seat.number,
            "names": names,
            "people": sorted(table.people),
            "absent": table.absent,
            "away": table.away,
            "finished": table.finished,
            **(_rematch(seat, rematch, names) if table.finished else {"ready": sorted(table.ready), "rematch": None}),
            "failure": None if table.failed is None else _trouble(table, names, table.failed),
            "vacancies": [{"seat": number, "text": _trouble(table, names, number)} for number in holding_up],
            "substitutes": table.roster.offered(table.game.rules) if hosting and holding_up else [],
            "hosting": hosting,
            "invitations": {
                number: occupant.invitation
                for number, occupant in enumerate(table.occupants)
                if hosting and occupant.invitation
            },
        }


def _holding_up(table: Table) -> list[int]:
    """The seats that play cannot go on without. A person who is away is missed only when they are needed."""
    needed = table.people - table.ready if table.game.over else {table.game.turn}
    failed = [] if table.failed is None else [table.failed]
    return sorted({*table.absent, *needed.intersection(table.away), *failed})


def _trouble(table: Table, names: words.Names, seat: int) -> str:
    occupant, name = table.occupants[seat], names[seat]
    if occupant.agent:
        return f"{name} could not move. The server's log has the cause."
    if seat in table.seat_history.declined and not table.finished:
        return f"{name} has declined the rematch."
    if occupant.token:
        return f"{name} is away, and may yet come back."
    return f"{name} has left the table." if occupant.left else f"Waiting for {name}."


def _rematch(seat: Seat, rematch: Table | None, names: words.Names) -> dict[str, Any]:
    """Who is `ready` at the rematch, the words on the button that leads there, and the news of each other seat."""
    table, own = seat.table, seat.number
    news = {other: _trouble(table, names, other) for other in table.people if table.occupants[other].left}
    ready, button, may_decline = [], "Rematch" if len(table.people) > 1 else "Play again", False
    if rematch:
        with rematch.locked():
            there, declined = names_for(Seat(rematch, own, None)).now, rematch.seat_history.declined
            ready = sorted(other for other in rematch.people if not rematch.occupants[other].empty)
            news = {other: text for other, text in news.items() if other not in ready}
            news |= {other: _trouble(rematch, there, other) for other in declined if other != own}
            if rematch.occupants[own].token == seat.rematch_token:
                button = "Go to the rematch"
            elif own in rematch.absent:
                button, may_decline = "Join the rematch", own not in declined
                news |= {other: f"{there[other]} would like a rematch." for other in ready}
            else:
                fate = "is over" if rematch.finished else "has gone on without you"
                button, news = "", {own: f"The rematch {fate}."}
    offer = {"button": button, "mayDecline": may_decline, "news": [news[other] for other in sorted(news)]}
    return {"ready": ready, "rematch": offer}
