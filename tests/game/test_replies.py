"""`view.read_move`, on replies as language models write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GAMES, dealt, over, some_positions

import cross_env


def after(game, *moves):
    for move in moves:
        game.play(move)
    return game.view()


@pytest.fixture(scope="module")
def line():
    """The ends are 6 and 5."""
    view = after(dealt("draw", "6-5 2-2 1-0 3-3 4-4", "6-3 6-1 5-5 4-2 0-0"), "6-5")
    assert view.legal_moves() == ["5-5", "6-1", "6-3"]
    return view


@pytest.fixture(scope="module")
def trains():
    view = dealt("mexican_train", "12-1 12-11 2-1", "3-3 4-4 5-5").view()
    assert view.legal_moves() == ["12-1@0", "12-11@0", "12-1@m", "12-11@m"]
    return view


ANSWERS = [
    "6-3", " 6-3.\n", "3-6", "6 3", "[6|3]", "(6, 3)", "**[6, 3]**", "`6-3`", "'6-3'", '"6-3"', "__6-3__", "6\u20133",
    "\uff16\uff0d\uff13", "\U0001f05e", "6-3<|im_end|>", "```\n6-3\n```", r"6\-3",
    "Move:6-3", "move: 6, 3", "**Final answer:** 6-3", "**Answer**: `6-3`", "### Move: 6-3!",
    "6-1 is weak.\r\nMove: 6-3\r\n",
    "Move: 6-3. It keeps my 5-5.", "**Move: 6-3.** On 5-5 they would win.", "Move: 6-3\nSecond best: 6-1",
    "Move: 6-1\nOn reflection:\nMove: 6-3", "Move: 6-3\nTheir last move: 6-5",
    r"\boxed{6-3}", r"$\boxed{\text{6-3}}$", r"So the answer is \(\boxed{6 - 3}\).", r"\boxed{6\text{-}3}",
    "Final answer:\n\\[ \\boxed{6-3} \\]", "<answer>\n6-3\n</answer>", "I like <move>6-3</move> more than 6-1",
    '{"move": "6-3", "alternatives": ["6-1"]}', '{"move": "6-3", "alternatives": [{"move": "6-1"}]}',
    '{"move": [6, 3], "why": "<move>6-1</move> is weak"}', '```json\n{\n  "move": "6-3"\n}\n```',
    '<tool_call>{"name": "play", "arguments": {"move": "6-3"}}</tool_call>',
    r'{"tool_calls": [{"function": {"name": "play", "arguments": "{\"move\": \"6-3\"}"}}]}',
    'Move: 6-3\n{"confidence": 0.9}', '{"move": "6-1"}\nMove: 6-3',
    "<think>\nMove: 6-1\n</think>6-3", "<thinking>I will play 6-1 if I must</thinking>6-3", "Move: 6-1</think>\n\n6-3",
    "Move: 6-3\n<reasoning>\nMove: 6-1\n</reasoning>", "[THINK]\\boxed{6-1}[/THINK]6-3",
    "Move: 6-3\n<think>\nMove: 6-1",
    "<|channel|>analysis<|message|>Move: 6-1<|end|><|start|>assistant<|channel|>final<|message|>6-3<|return|>",
    "analysisWe hold sixes.\nMove: 6-1assistantfinal6-3",
]  # fmt: skip


def test_a_marked_answer_is_read(line):
    for reply in ANSWERS:
        assert line.read_move(reply) == "6-3", reply


REFUSED = {
    "does not answer with one move": [
        "", " \n", "I like dominoes.", "45", "63", "16-3-2", "6-3.5", "106-3", "I play 6-3", "I play the 6-3 on the 3",
        "I prefer 6-3 to 5-5", "Best move: 6-3\nSecond best: 6-1", "6-1\n6-3", "6-1 or 6-3", "Legal moves: 6-3",
        "Move: 6-3 on the 3", "Move: 6-3, on the 3", "Move: 6-3 (left end)", r"\boxed{6-3} on the 3",
        "<move>6-3</move> @1", "Move: 6-1 or 6-3", "Move: 6-3 is bad", "Move: 6-3?", "Move: 6-3... or 6-1",
        "Move: 6-3\nMove: none", "Move: 6-3\n\\boxed{}", "\\boxed{6-3", "<answer>6-3",
        "Move: 6-3" + " " * 500 + "or 6-1",
        '{"move": 45}', '{"move": null}', '{"alternatives": [{"move": "6-1"}]}', '{"move": "6-3", or: [{"move": "6-1"}',
        '{"a": ' * 5000, "<think>\nMove: 6-3", "<think><reasoning></reasoning>\nMove: 6-3", "[THINK]\nMove: 6-3",
        "<|channel|>analysis<|message|>Move: 6-3<|end|>", "analysisWe hold sixes.\nMove: 6-3",
    ],
    "not legal": ["4-2", "Move: 6-3\nMove: 9-9", "6-31", "Move: draw", "6-3@1", r"6-3 is good. \boxed{4-2}"],
}  # fmt: skip


@pytest.mark.parametrize("reason", REFUSED)
def test_no_move_is_guessed(line, reason):
    for reply in REFUSED[reason]:
        with pytest.raises(ValueError, match=f"{reason}.*legal moves: 5-5, 6-1, 6-3"):
            pytest.fail(f"{reply!r} is read as {line.read_move(reply)}")


def test_a_train_is_named_as_the_prompt_names_it(trains):
    assert trains.read_move("Move: **[12|11]** @ M") == trains.read_move(r"\boxed{11-12\text{@m}}") == "12-11@m"
    for reply, reason in (("Move: 12-1", "could mean 12-1@0 or 12-1@m"), ("Move: 12-1 on my own train", "one move")):
        with pytest.raises(ValueError, match=reason):
            trains.read_move(reply)


def test_even_a_forced_move_must_be_chosen():
    view = after(dealt("draw", "6-5 2-2", "4-3 1-0"), "6-5")
    for reply in ("DRAW", "Neither 4-3 nor 1-0 fits.\nMove: draw"):
        assert view.read_move(reply) == "draw"
    for reply in ("I withdraw", "I refuse, and do not draw", "I cannot play, so I pass"):
        with pytest.raises(ValueError, match="legal moves: draw"):
            view.read_move(reply)


@over(GAMES[::3])
def test_every_legal_move_is_read_after_all_the_others_are_named(options):
    for game in some_positions(options, seed=1, count=4):
        view, legal = game.view(), game.legal_moves()
        for move in legal[:6]:
            for ending in (f"Move: **{move}**.", f"\\boxed{{{move}}}", f"Answer: {move}"):
                assert view.read_move(f"I can choose from {', '.join(legal)}.\n{ending}") == move


WORDS = ["6-3", "6-1", "4-2", "draw", " or ", "not ", "Move: ", "\n", ". ", "?", "@", "\\boxed{", "[", "**", "<think>"]
WORDS += ["</think>", "}", '{"move": ', '"']


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map("".join))
@settings(max_examples=150, deadline=None, derandomize=True)
def test_any_text_gives_a_move_that_it_names_or_a_reason(line, reply):
    try:
        move = line.read_move(reply)
    except ValueError as error:
        assert "legal moves" in str(error)
    else:
        assert move in line.legal_moves() and all(half in reply for half in move.split("-"))


@pytest.mark.parametrize(
    "filler", ["6-1 or ", " ", "\n", "*", "#", "\\boxed{", "Move: 6-1\n", "<|", '{"', "{ ", "</think>"]
)
def test_a_long_reply_is_read_in_one_pass(line, filler):
    assert line.read_move(filler * 100_000 + ".\nMove: 6-3") == "6-3"


def test_only_the_mover_reads_a_reply_and_only_from_text(line):
    with pytest.raises(ValueError, match="a reply is text"):
        line.read_move(45)
    game = cross_env.Game(seed=0)
    with pytest.raises(ValueError, match="not the turn"):
        game.view(1 - game.turn).read_move("6-3")
