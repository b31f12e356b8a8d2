"""A stand-in for a language model, which sees only prompts."""

import re
from types import SimpleNamespace


class Reader:
    """It lays the tile whose open half it holds most of, after talking about the other moves."""

    def __init__(self):
        self.batches = []

    @staticmethod
    def read(prompt):
        def line(label):
            found = re.search(f"{label}: (.*)", prompt)
            return found[1] if found else ""

        return SimpleNamespace(
            hand=re.findall(r"\d+-\d+", line("Your tiles")),
            legal=line("Legal moves").replace(",", "").split(),
            ends=[int(suit) for suit in re.findall(r"(?:^|, )(\d+)", line("Open ends"))],
            moves=re.findall(r"draw(?: \d+-\d+)?|pass|\d+-\d+(?:@\w)?", line("Moves so far")),
            totals=[int(total) for total in re.findall(r"ha(?:s|ve) (\d+)", line("Totals of finished hands"))],
        )

    @staticmethod
    def pick(legal, hand):
        halves = "-".join(hand).split("-")
        return max(legal, key=lambda move: halves.count(move.split("@")[0].split("-")[-1]))

    def reply(self, prompt):
        told = self.read(prompt)
        if not told.legal:
            return "Well played."
        return f"I could try {' or '.join(told.legal)}.\n\nMove: **{self.pick(told.legal, told.hand)}**"

    def act_many(self, views):
        self.batches.append(len(views))
        return [self.reply(view.prompt()) for view in views]
