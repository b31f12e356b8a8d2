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


CHOOSING = [
    "6-3", " 6-3.\n", "3-6", "6 3", "[6|3]", "(6, 3)", "**6-3**", "`6-3`", "'6-3'", '"6-3"', "__6-3__", "[6-3]",
    "6\u20133",
    "\uff16\uff0d\uff13", "I lay \U0001f05e!", "6-3<|im_end|>", "```\n6-3\n```", "```text\n6-3\n```", "- 6-3", "1. 6-3",
    r"\boxed{6-3}", r"$\boxed{\text{6-3}}$", r"So the answer is \(\boxed{6 - 3}\).", r"\[ \boxed{[6 \mid 3]} \]",
    r"\boxed{6\text{-}3}", r"6\-3", "<answer>6-3</answer>", '{"thought": "6-1 is weak", "move": "6-3"}',
    '{"move": "6-3", "why": "5-5 can wait"}', '{"move": [6, 3]}', "Move:6-3", "**Final answer:** 6-3",
    "### Move\n\n6-3", "My move is:\n\n**[6|3]**\n\nThen 5-5 follows.",
    "I could play 6-1 or 5-5, but 6-3 is better.",
    "I considered 6-1 and 5-5. I'll play 6-3.",
    "Legal moves: 5-5, 6-1, 6-3\n6-3",
    "Options:\n- 5-5\n- 6-1\n- 6-3\n\nI choose 6-3",
    "1. 6-1 leaves a 1.\n2. 5-5 sheds ten pips.\n\nMove: 6-3",
    "6-1 is risky, so 6-3",
    "If I play 6-1, I may have to draw. 6-3 it is.",
    "<think>Move: 6-1. No, 5-5?</think>6-3",
    "Perhaps 5-5.</think>\n\nPlaying 6-3 seems right",
    "I play 6-3 instead of 6-1.",
    "6-3 rather than 5-5",
    "6-3, not 6-1",
    "Not 6-1, 6-3",
    "I prefer 6-3 over 5-5.",
    "Move: 6-3. That keeps 5-5 for later.",
    "Move: 6-3\nNext I can lay 5-5 and go out.",
    "The best move is 6-3, because 6-1 would open the ones.",
    "I play 6-3, which may make my opponent draw or pass.",
    "6-3 gives me a 50-50 chance to draw level",
    "Move: 6-1\nWait, that opens the ones. 6-3 is better.",
    "Move: 6-1\nOn reflection:\nMove: 6-3",
    "I'll play 6-1. No, 6-3.",
    "I don't like 6-1 so I will play 6-3. Good luck!",
    "Since the opponent played 6-5, I play 6-3 on the 6.",
    "I have no better tile than 6-3, so my move is 6-3",
    "I play 6-3. If they draw, I play 5-5.",
    "I play 6-3, and then I'll play 5-5.",
    "Move: 6-3. The alternative is 6-1.",
    "Play 6-3. No other move is as good.",
    "6-3 looks best. It sheds nine pips.",
    "5-5 sheds ten pips and 6-1 seven, but the safest tile is 6-3",
    "Considering everything I choose 6-3",
    "I thought about 6-1 but settled on 6-3.",
    "The tile that blocks the opponent is 6-3.",
    "Move: 6, 3",
    "6-3 is my move. Your last move: 6-5",
]  # fmt: skip


@pytest.mark.parametrize("reply", CHOOSING)
def test_the_chosen_move_is_found(line, reply):
    assert line.read_move(reply) == "6-3"


REFUSED = {
    "chooses no move": [
        "", " \n", "I like dominoes.", "45", "63", "16-3-2", "0.6-3", "6-3.5", "2026-6-3", "x6-3", "106-3", "6-300",
        "I will not play 6-3.", "I won't play 6-3", "I can't play 6-3", "6-3 is not a good move.", "Should I play 6-3?",
        "If I play 6-3 then the other", "Maybe 6-3", "6-1 is possible. 6-3 is bad.", "The opponent played 6-3",
        "I'll play 6-3. No, 6-3 isn't right.", "Move: 6-3\nWait, maybe 6-1", "Move: 6-3\nWait, that is wrong.",
        "6-3 fits. My move is: none", "I hold 4-2 and 6-3", "6-3 fits. 5-5 fits too. Let me think about",
        "I'll play 6-3. Final answer: 63", "I'll play 6-3.\n\\boxed{}", "6-3 is no winner.",
        "6-1 looks best at first. But 6-3 sheds more", "[6-3] works here. It protects 5-5.",
    ],
    "does not choose between": [
        "6-1 or 6-3", "Move: 6-1 or 6-3", "Either 6-1, or else 6-3.", "Legal moves: 5-5, 6-1, 6-3", "6-1 / 6-3",
        "- 6-1\n- 6-3", "6-1\n6-3", "I'll play 6-1. Hmm, 6-3 is better.", "Move: 6-1. Then again, 6-3",
        "6-3 is best. It does well against 5-5.",
        "[6-1] [6-3]",
    ],
    "not legal": [
        "4-2", "6-3 is possible, but I play 4-2.", "6-3 looks fine. Move: 9-9", "6-3 fits, but better is 16-3", "6-31",
        "6-3 fits, but I will draw a tile.", "6-3 fits. Still, it is wiser to pass.", "6-3@1",
        r"6-3 is good. \boxed{4-2}",
    ],
    "before its reasoning has ended": ["<think>The best is 6-3"],
}  # fmt: skip


@pytest.mark.parametrize(("reason", "reply"), [(reason, reply) for reason in REFUSED for reply in REFUSED[reason]])
def test_no_move_is_guessed(line, reason, reply):
    with pytest.raises(ValueError, match=f"{reason}.*legal moves: 5-5, 6-1, 6-3"):
        line.read_move(reply)


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("12-11@m is tempting, but I play 12-1@0.", "12-1@0"),
        ("Move: **[12|11]** @ M", "12-11@m"),
        ("I'll put 11-12 on the Mexican train.", "12-11@m"),
        ("12-1 on my own train", "12-1@0"),
        ("I play 12-1 on train 0", "12-1@0"),
        (r"\boxed{12-1\text{@m}}", "12-1@m"),
    ],
)
def test_a_reply_may_name_its_train_in_words(trains, reply, move):
    assert trains.read_move(reply) == move


@pytest.mark.parametrize(
    ("reply", "reason"),
    [("I play 12-1", "could mean 12-1@0 or 12-1@m"), ("12-1 on seat 1's train", "not legal"), ("12-1@", "not legal")],
)
def test_no_train_is_guessed(trains, reply, reason):
    with pytest.raises(ValueError, match=reason):
        trains.read_move(reply)


def test_even_a_forced_move_must_be_chosen():
    view = after(dealt("draw", "6-5 2-2", "4-3 1-0"), "6-5")
    for reply in ("DRAW", "Neither 4-3 nor 1-0 fits, so I must draw.", "Nothing fits: draw a tile from the boneyard"):
        assert view.read_move(reply) == "draw"
    for reply in ("I withdraw", "I refuse, and do not draw", "I cannot play, so I pass"):
        with pytest.raises(ValueError, match="legal moves: draw"):
            view.read_move(reply)


@over(GAMES[::3])
def test_every_legal_move_is_read_after_all_the_others_are_named(options):
    for game in some_positions(options, seed=1, count=4):
        view, legal = game.view(), game.legal_moves()
        for move in legal[:6]:
            for ending in (move, f"I play **{move}**.", f"\\boxed{{{move}}}", f"Action: [{move}]"):
                assert view.read_move(f"I can choose from {', '.join(legal)}.\n{ending}") == move


WORDS = ["6-3", "6-1", "4-2", "draw", " or ", "not ", "Move: ", "\n", ". ", "?", "@", "\\boxed{", "[", "**", "<think>"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=12).map("".join))
@settings(max_examples=300, deadline=None, derandomize=True)
def test_any_text_gives_a_move_that_it_names_or_a_reason(line, reply):
    try:
        move = line.read_move(reply)
    except ValueError as error:
        assert "legal moves" in str(error)
    else:
        assert move in line.legal_moves() and all(half in reply for half in move.split("-"))


@pytest.mark.parametrize("filler", ["6-1 or ", "[", " ", "\n", "6", "6-", "\\boxed{", "I play 6-1. ", "<", "i "])
def test_only_the_end_of_a_long_reply_matters(line, filler):
    assert line.read_move(filler * 1_000_000 + ".\nMove: 6-3") == "6-3"


def test_only_the_mover_reads_a_reply_and_only_from_text(line):
    with pytest.raises(ValueError, match="a reply is text"):
        line.read_move(45)
    game = cross_env.Game(seed=0)
    with pytest.raises(ValueError, match="not the turn"):
        game.view(1 - game.turn).read_move("6-3")
