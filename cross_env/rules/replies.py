"""The move that a language model's reply marks as its answer. docs/language-models.md has the rule."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from cross_env.rules import notation
from cross_env.rules.variants import Rules
from cross_env.util.checks import quote

_LONGEST = 200  # characters of an answer, with its decoration

_REASONING = re.compile(
    r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\[think\].*?(?:\[/think\]|\Z)"
    r"|<\|channel\|>analysis.*?(?:<\|channel\|>(?:final|commentary)|\Z)|\A(?-i:analysis[A-Z]).*?(?:assistantfinal|\Z)",
    re.DOTALL | re.IGNORECASE,
)
# Where a chat template opens the reasoning, a reply holds only its end.
_END_OF_REASONING = re.compile(r"</(?:think|thinking|reasoning)>|\[/think\]|<\|channel\|>final|assistantfinal", re.I)
_SPECIAL_TOKEN = re.compile(r"<\|\w+\|>")

_MARK = re.compile(
    r"(?P<line>^[ \t]*(?:#+ )?[*_`]*(?:move|answer|final answer)[*_]* ?:)|(?P<box>\\boxed\{)|(?P<tag><(?:answer|move)>)"
    r'|(?P<json>\{\s*")',
    re.MULTILINE | re.IGNORECASE,
)
_AFTER_MARK = {
    "line": re.compile(r"(.*?)(?:[.!][*_`]*(?:\s|\Z)|\n|\Z)"),
    "box": re.compile(r"((?:[^{}]|\{[^{}]*\})*)\}"),
    "tag": re.compile(r"([^<]*)</"),
}
_END_IN_WORDS = re.compile(r"(?:answer>|move>)?[^\w\n.!]*(?:@|(?:on|onto|to|at|against)\b)", re.IGNORECASE)
_DECORATION = re.compile(r"\\(?:text|math)[a-z]*|\\[,;!()\[\]]|[\\{}*`$\"'\u201c\u201d]|\A\s*_+|_+\s*\Z")
_TOOL_CALL_KEYS = ("tool_calls", "function", "function_call", "arguments", "parameters", "input")


def read_reply(rules: Rules, seat: int, legal: Sequence[int], reply: object) -> int:
    """The legal action that a reply answers with, or that a name, a pair of numbers or an id stands for.

    Whatever is wrong with it, the error is an `IllegalMove`.
    """
    if isinstance(reply, str) and legal:
        if len(reply) <= _LONGEST:
            with suppress(ValueError):
                return notation.read_move(rules, seat, legal, reply)
        answer = _DECORATION.sub("", _last_answer(reply)).strip().removesuffix(".")
        if not notation.is_move(answer):
            names = notation.move_names(rules, seat)
            raise notation.IllegalMove(
                f'the reply {quote(reply)} does not answer with one move; end it with a line of "Move:", the move, '
                f"and nothing else; legal moves: {', '.join(names[action] for action in legal)}"
            )
        reply = answer
    try:
        return notation.read_move(rules, seat, legal, reply)
    except ValueError as error:
        raise notation.IllegalMove(str(error)) from None


def _last_answer(reply: str) -> str:
    """What the last mark holds, or with no mark the whole reply. It is empty if that cannot be one move."""
    text = _SPECIAL_TOKEN.sub("\n", _END_OF_REASONING.split(_REASONING.sub("\n", reply))[-1]).strip()
    answer, last, position, reads_json = text, None, 0, True
    while mark := _MARK.search(text, position):
        position = mark.end()
        if not mark["json"]:
            last = mark
        elif reads_json:
            try:
                value, position = json.JSONDecoder().raw_decode(text, mark.start())
                for move in _moves_in(value):
                    answer, last = move, None
            except (ValueError, RecursionError):  # any later object may be a part of this broken one
                answer, last, reads_json = "", None, False
    if last:
        found = _AFTER_MARK[str(last.lastgroup)].match(rest := text[last.end() : last.end() + 2 * _LONGEST])
        answer = found[1] if found and (last["line"] or not _END_IN_WORDS.match(rest, found.end())) else ""
    return answer if len(answer) <= _LONGEST else ""


def _moves_in(value: object) -> Iterator[str]:
    """The key `move` of a JSON object, or of the tool calls in it, whose arguments may be JSON in a string."""
    if isinstance(value, str) and value.startswith("{"):
        value = json.loads(value)
    if isinstance(value, dict) and "move" in value:
        yield move if isinstance(move := value["move"], str) else json.dumps(move)
    elif isinstance(value, dict | list):
        for part in map(value.get, _TOOL_CALL_KEYS) if isinstance(value, dict) else value:
            yield from _moves_in(part)
