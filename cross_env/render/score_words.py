"""Why each point was scored, in sentences."""

from cross_env.render.fives import count_ends
from cross_env.render.scene import Award, Scene
from cross_env.render.words import Names, counted, is_tie, listed, seats_do, sides_do

# For each house rule that pays for a way of going out: "going out on ...".
FINISH_WORDS = {
    "out_on_double": "a double",
    "out_on_blank": "the 0-0",
    "out_on_both_ends": "a mixed tile whose two numbers are the two ends",
    "out_on_both_with_double": "a double whose number both ends show",
}
NUMBERS = {3: "three", 4: "four", 5: "five", 6: "six"}
_MOST_NAMED = 3


def explain_move(scene: Scene, names: Names, number: int) -> str:
    """What a move scored and why, to follow the words of `describe_move`. For most moves it is empty."""
    award = next((award for award in scene.awards if award.move == number), None)
    if award and scene.rules.count and not award.for_pass:
        return _count(scene, award)
    if not (award and award.points):
        return ""
    points = counted(award.points, "point")
    if award.for_pass:
        return f" on the first tile. {sides_do(scene, names, [award.seat], 'score')} {points}"
    return f" for {points}, since everyone else passed"


def _count(scene: Scene, award: Award) -> str:
    table, count = scene.rules.score_table, count_ends(scene.placements[: award.laid])
    if not (due := table.points_for_count(count.total)):
        return ""
    if not award.points:
        return f" for nothing, since {counted(due, 'point')} would pass {scene.rules.target}"
    parts = [counted(count.total // unit, NUMBERS[unit]) for unit, _ in table.counts if count.total % unit == 0]
    return f" for {counted(due, 'point')}: {count.working}" + f" makes {listed(parts)}" * (due != count.total)


def explain_score(scene: Scene, names: Names) -> list[str]:
    """How the points of a finished hand come about, one step to a sentence."""
    rules, best = scene.rules, scene.lightest
    if not best:
        reach = sides_do(scene, names, [scene.turn], "reach")
        nothing = "the pips left score nothing" if rules.score_table.other_pips else "the match ends there"
        return [f"{reach} {rules.target} in mid-hand, so {nothing}."]
    lines = _block(scene, names) if scene.blocked else [f"{seats_do(names, [scene.turn], 'go')} out."]
    if rules.score_table.penalties:
        lines.append("The pips left in each hand count against it, so low is good.")
        if rules.blank_penalty and any((0, 0) in (hand or ()) for hand in scene.hands):
            lines.append(f"The 0-0 counts {rules.blank_penalty}.")
    elif rules.count and not rules.score_table.other_pips and scene.blocked:
        lines = ["Nobody can lay a tile, and a block scores nothing."]
    elif is_tie(scene, best):
        lines.append(
            f"With the pips level, nobody scores for {'them' if rules.score_table.other_pips else 'the hand'}."
        )
    else:
        lines += _bonus(scene, names)
    if rules.count:
        if scene.winners != best or not (scene.bonus or rules.score_table.other_pips):
            lines.append(f"{sides_do(scene, names, scene.winners, 'end')} with the most points: {max(scene.points)}.")
    else:
        lines += _extras(scene, names)
    if rules.match_resets and any(scene.points) and not any(scene.totals):
        lines.append("Every side has now scored, so all totals return to 0.")
    return lines


def _side_pips(scene: Scene, seat: int) -> int:
    return sum(scene.pips[seat % scene.rules.sides :: scene.rules.sides])


def _block(scene: Scene, names: Names) -> list[str]:
    rules, seats = scene.rules, range(scene.rules.players)
    layers = [tile.seat for tile in scene.placements if tile.seat is not None]
    if rules.team_block == "blocker_and_next":
        blocker, following = layers[-1], (layers[-1] + 1) % rules.players
        level = [
            seat for seat in (blocker, following) if scene.pips[seat] == min(scene.pips[blocker], scene.pips[following])
        ]
        weighing = (
            f"{seats_do(names, [blocker], 'hold')} {counted(scene.pips[blocker], 'pip')} after laying the last one. "
            f"{seats_do(names, [following], 'sit')} next, with {scene.pips[following]}."
        )
    elif rules.team_block == "lightest_hand":
        level = [seat for seat in seats if scene.pips[seat] == min(scene.pips)]
        weighing = f"{seats_do(names, level, 'hold')} the lightest hand: {min(scene.pips)}."
    else:
        fewest = _side_pips(scene, scene.lightest[0])
        level = [seat for seat in seats if _side_pips(scene, seat) == fewest]
        weighing = f"{sides_do(scene, names, level, 'hold')} the fewest pips: {fewest}."
    lines = [f"Nobody can lay a tile. {weighing}"]
    if not set(level) <= set(scene.lightest):
        seat, tile = (layers[0], "first") if rules.tied_block == "opener" else (layers[-1], "last")
        verb = "lose" if rules.tied_block == "against_blocker" else "take"
        lines.append(f"{sides_do(scene, names, [seat], verb)} the tie, having laid the {tile} tile.")
    return lines


def _bonus(scene: Scene, names: Names) -> list[str]:
    rules, best, bonus = scene.rules, scene.lightest, scene.bonus
    own, score = _side_pips(scene, best[0]), sides_do(scene, names, best, "score")
    points = scene.points[best[0]] if rules.count else bonus
    working = f"{points - bonus} in play + {bonus} = " if rules.count else ""
    if not rules.score_table.other_pips:
        if rules.count:
            return [f"That is worth {bonus}. {score} {working}{counted(points, 'point')}."]
        return [f"{score} {counted(points, 'point')} for the hand."]
    others = sum(scene.pips) - own
    rest = [seat for seat in range(rules.players) if seat not in best]
    holders = sides_do(scene, names, rest, "hold") if len(rest) <= _MOST_NAMED else "The remaining hands hold"
    left = f"{holders} {counted(others, 'pip')}"
    if bonus != others and rules.count:
        left += f", rounded to {bonus}"
    elif bonus != others:
        working = f"{others} {'+' if bonus > others else '-'} {own} = "
        left += f", and the winners' own {own} count too" * (bonus > others)
    return [f"{left}.", f"{score} {working}{counted(points, 'point')}."]


def _extras(scene: Scene, names: Names) -> list[str]:
    """The bonuses for going out and for passes, and what each side that has several sums ends with."""
    rules, extras = scene.rules, []
    if scene.finish:
        extras.append((scene.turn, getattr(rules, scene.finish), f"going out on {FINISH_WORDS[scene.finish]}"))
    for award in (award for award in scene.awards if award.points):
        first_tile = "a mixed first tile" if award.points > rules.first_pass_bonus else "a first tile"
        why = f"{first_tile} on which the next player passed" if award.for_pass else "making everyone else pass"
        extras.append((award.seat, award.points, why))
    lines = [f"{sides_do(scene, names, [seat], 'score')} {points} for {why}." for seat, points, why in extras]
    for side in range(rules.sides):
        sums = [points for seat, points, _ in extras if seat % rules.sides == side]
        sums = [scene.bonus] * (side in scene.lightest and scene.bonus > 0) + sums
        if len(sums) > 1:
            working = " + ".join(map(str, sums))
            lines.append(f"{sides_do(scene, names, [side], 'end')} with {working} = {scene.points[side]} points.")
    return lines
