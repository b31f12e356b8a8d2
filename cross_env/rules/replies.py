"""The move that a reply in free text chooses, as language models write them.

A reply names many moves, and the words beside each say what it is: the answer, a move turned down, or a mere mention.
Where they leave the choice in doubt, the reply is refused.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from cross_env.rules import notation
from cross_env.rules.variants import Rules
from cross_env.util.checks import plain_text, quote

_READ = 4000  # characters from the end of a reply, so that a long one costs no more than a short one
_NEARBY = 80  # characters on each side of a move that can say what it is

_TIDYING = [
    (re.compile(pattern), tidy)
    for pattern, tidy in {
        r"\\(?:boxed|fbox)\b|<(?:answer|move|action)>": "\nanswer: ",
        r"</(?:answer|move|action)>|<\|\w+\|>|<br ?/?>": "\n",
        r"\\(?:mid|vert)\b": "|",
        r"\\[a-z]+|\\[,;!]|</?[a-z_]+>|[*_`$\\{}\"\u201c\u201d]": "",
        r"[\u2010-\u2015\u2212]|--": "-",
        r"\u2019": "'",
        r"[\[(] ?(\d\d?)(?: ?[,:/] ?| )(\d\d?) ?[\])]": r"\1-\2",
        r"[\[\]()]|(?<![a-z])'|'(?![a-z])": " ",
        r" +": " ",
        r"\b(move|answer) ?: ?(\d\d?)(?:, ?| )(\d\d?)\b": r"\1: \2-\3",
    }.items()
]
_MOVE = re.compile(
    r"(?<![\w@|-])(?<!\d[.,])(?P<tile>\d\d?(?: ?[-|] ?|[:/])\d\d?)(?![\w%]|[-|.:/]\d)"
    r"(?: ?(?:(?:on|onto|to|at) (?:the )?(?:end |train )?)?@ ?(?P<at>\w*)| (?:on|onto|to|at) (?:the )?(?:"
    r"(?P<mexican>mexican|m\b)|(?P<own>my (?:own )?train)|(?:end|train|seat|player) @?(?P<end>\d+|m)\b))?"
    r"|\b(?P<word>draw|pass(?! on))\b(?: (?:a|one|another) (?:tile|domino))?(?: from the boneyard)?"
)
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n")
_CLAUSE_END = re.compile(r"[,;:]| - |\b(?:but|so|therefore|because|since)\b")

# The words before a move.
_ANSWERS = re.compile(
    r"(?:(?<!legal )(?<!possible )\b(?:move|answer|action|choice|decision|play|best)(?: is| will be)? ?[:=-]"
    r"|\b(?:my|final|best|the)(?: move| answer| choice| play)? (?:is|will be)|^ ?(?:play|lay)"
    r"|\b(?:i(?:'ll|'d|'m| will| would| am| must| should| have to)?(?: going to)?|let's|let me)"
    r"(?: (?:play|lay|place|put|choose|pick|select|go)(?:ing)?(?: with| for)?)?"
    r")[ :]*(?:to )?(?:play |lay )?(?:the )?(?:tile |double |move )?$"
)
_SUPPOSES = re.compile(r"\b(?:could|might|may|maybe|perhaps|consider\w*(?!.*\bi\b)|later|next(?! move))\b")
_CONDITION = re.compile(r"\b(?:if|unless|whether|suppose|otherwise)\b(?!.*(?:[;:]|\b(?:but|so|therefore)\b))")
_TURNS_DOWN = re.compile(
    r"n't\b|\b(?:not|cannot|never|no|nor|neither|instead of|than|over|avoid\w*)\b"
    r"|\b(?:keep\w*|sav(?:e|es|ing)|hold\w*|leav\w+|beats|blocks|forc\w+|played|laid|drew|opponent|they|he|she)\b"
    r"(?!.* is $)|\b(?:alternative|(?:it|this|that|which) \w\w+s)\b(?: is)?(?: the| my)? $"
)
_ANOTHER_MOVE = re.compile(r"(?:\b(?:last|previous|other|their|his|her)|\w's) move(?: is| was)?[ :]*$")
# The words after it.
_TURNED_DOWN = re.compile(
    r" ?(?:\w+n't|cannot|(?:is|was|does|would|will) not|(?:is|would be|looks|seems) (?:an? |too )?"
    r"(?:no|illegal|invalid|bad|worse|weak\w*|risky|wrong|mistake|poor)|(?:for )?later|next)\b"
)
# Those on either side, and those between two moves.
_PRAISE = re.compile(r"\b(?:best|better|strong(?:er|est)|prefer|choice|my move|it is\W*$)")
_SECOND_THOUGHTS = re.compile(r"[.!?\n]\W*(?:but |oh,? )?(?:wait|actually|no[,.!]|correction|on second thought)")
_NEW_ANSWER = re.compile(r"[.!?\n]\W*(?:my )?(?:final )?(?:answer|move)(?: is)? ?:")
_BETWEEN_OPTIONS = re.compile(
    r"[ ,/]*(?:(?:or|and|vs\.?|versus)(?: else| maybe| perhaps)? )?| ?\n(?:[-+\u2022]|\d+\.) ?"
)


class _Mention(NamedTuple):
    move: str
    gap: str  # the text since the move named before it
    before: str  # the rest of its sentence, on each side
    after: str
    rest: str  # of the reply, from the end of that sentence

    @property
    def clause(self) -> str:
        return _CLAUSE_END.split(self.before)[-1]

    @property
    def stands_alone(self) -> bool:
        return not re.search("[a-z]", self.before + self.after)

    @property
    def ends_reply(self) -> bool:
        return not (re.search(r"\w", self.after) or re.search(r"\w", self.rest))

    @property
    def is_turned_down(self) -> bool:
        denied = _TURNS_DOWN.search(self.clause) and not _ANSWERS.search(self.clause)
        return bool(denied or _TURNED_DOWN.match(self.after) or _ANOTHER_MOVE.search(self.before))

    @property
    def is_supposed(self) -> bool:
        return bool(self.rest.startswith("?") or _SUPPOSES.search(self.clause) or _CONDITION.search(self.before))

    @property
    def is_answer(self) -> bool:
        return bool(self.stands_alone or _ANSWERS.search(self.before)) and not self.is_supposed

    @property
    def is_praised(self) -> bool:
        return bool(_PRAISE.search(self.clause + _CLAUSE_END.split(self.after)[0]))


def read_reply(rules: Rules, seat: int, legal: Sequence[int], reply: object) -> int:
    """The legal action that a reply ends on, or that a name, a pair of numbers or an id stands for.

    Whatever is wrong with it, the error is an `IllegalMove`.
    """
    if isinstance(reply, str) and legal:
        if len(reply) <= _NEARBY:
            with suppress(ValueError):
                return notation.read_move(rules, seat, legal, reply)
        names = notation.move_names(rules, seat)
        reply = _chosen(rules, seat, [names[action] for action in legal], reply)
    try:
        return notation.read_move(rules, seat, legal, reply)
    except ValueError as error:
        raise notation.IllegalMove(str(error)) from None


def _chosen(rules: Rules, seat: int, legal: list[str], reply: str) -> str:
    def refusal(reason: str) -> ValueError:
        return notation.IllegalMove(f"the reply {quote(reply)} {reason}; legal moves: {', '.join(legal)}")

    spoken = reply.rpartition("</think>")[2]
    if "<think>" in spoken:
        raise refusal("stops before its reasoning has ended")
    choices = list(dict.fromkeys(_choices(_mentions(rules, seat, legal, _tidy(spoken)))))
    if len(choices) != 1:
        raise refusal(f"does not choose between {' and '.join(choices[:5])}" if choices else "chooses no move")
    return choices[0]


def _choices(mentions: Iterable[_Mention]) -> list[str]:
    """The last answer; failing that, a last mention that is praised, ends the reply, or is its only one."""
    answer: list[str] = []
    favoured: list[str] = []
    options: list[str] = []  # the latest of those two lists, which "or" and commas add to
    named: set[str] = set()
    last: _Mention | None = None
    for mention in mentions:
        if _SECOND_THOUGHTS.search(mention.gap):
            answer, favoured = [], []
        in_column = last and last.stands_alone and mention.gap.strip(" ") == "\n" and mention.before == last.before
        if mention.is_turned_down:
            answer, favoured = ([move for move in moves if move != mention.move] for moves in (answer, favoured))
            options, named = [], named - {mention.move}
        elif options and (in_column or _BETWEEN_OPTIONS.fullmatch(mention.gap)):
            options.append(mention.move)
            named.add(mention.move)
        elif mention.is_supposed or (answer and "then" in mention.clause.split()):
            options = [mention.move]
        elif mention.is_answer:
            answer = options = [mention.move]
            favoured = []
        else:
            rivals = favoured if last and last.is_praised and not mention.is_praised else []
            options = [*rivals, mention.move]
            named.add(mention.move)
            plain = named == {mention.move} and not re.search(r"\w", mention.rest)
            # What follows an answer most often explains it, unless it stands apart or praises another move.
            aside = answer and not mention.is_praised and re.search("[a-z]", mention.clause + mention.after)
            favoured = options if (plain or mention.is_praised or mention.ends_reply) and not aside else []
        last = mention
    if last and (_SECOND_THOUGHTS.search(last.rest) or _NEW_ANSWER.search(last.rest)):
        return []
    return answer + favoured


def _tidy(reply: str) -> str:
    """Its end in lower case, without Markdown, LaTeX, tags or brackets."""
    text = reply.rstrip()
    if len(text) > _READ:
        text = "(cut) if " + text[-_READ:].lstrip("0123456789")  # the sentence that was cut decides nothing
    text = "\n".join(map(plain_text, text.translate(notation.PICTURED_TILES).splitlines()))
    for pattern, tidy in _TIDYING:
        text = pattern.sub(tidy, text)
    return re.sub(r"([:=]) ?\n\s*(?=\d\d? ?[-|]|draw|pass)", r"\1 ", re.sub(r"\s*\n\s*", "\n", text))


def _mentions(rules: Rules, seat: int, legal: list[str], text: str) -> Iterator[_Mention]:
    previous = 0
    for found in _MOVE.finditer(text):
        start, end = found.span()
        before = _SENTENCE_END.split(text[max(start - _NEARBY, 0) : start])[-1]
        stop = _SENTENCE_END.search(text, end)
        after, rest = (text[end : stop.start()], text[stop.start() :]) if stop else (text[end:], "")
        mention = _Mention(_name(rules, seat, found), text[previous:start], before, after[:_NEARBY], rest)
        # "50-50" and "a draw" are most often prose.
        in_set = found["tile"] and max(map(int, re.findall(r"\d+", found["tile"]))) <= rules.max_pip
        if in_set or mention.move in legal or mention.is_answer or mention.ends_reply:
            previous = end
            yield mention


def _name(rules: Rules, seat: int, found: re.Match[str]) -> str:
    if found["word"]:
        return found["word"]
    tile = "-".join(str(int(half)) for half in re.findall(r"\d+", found["tile"]))
    if found["at"] is not None:
        return f"{tile}@{found['at'].replace('mexican', 'm')}"
    end = "m" if found["mexican"] else str(seat) if found["own"] else found["end"]
    return f"{tile}@{end}" if end and rules.named_ends else tile
