"""Train a small language model with TRL's GRPO, rewarded by `expert`'s judgement, and evaluate it before and after."""

import argparse
import random
from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from typing import Any

import recipe
import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache, DynamicLayer, set_seed
from trl import GRPOConfig, GRPOTrainer

import cross_env

POSITIONS_A_STEP, REPLIES_A_POSITION, REPLY_TOKENS, BATCH = 2, 16, 12, 32
OPENING, UNSCORED = "Move:", -100


def prompt(view: cross_env.View, tokenizer: Any) -> str:
    """The reply is begun for the model. A small one seldom finds the form by chance, and so learns little."""
    chat = [{"role": "user", "content": view.prompt()}]
    text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, enable_thinking=False, tokenize=False)
    return text.removeprefix(tokenizer.decode(tokenizer("")["input_ids"])) + OPENING  # the tokenizer adds its own start


class LanguageModel:
    """An agent that gives its likeliest reply to each prompt. `evaluate` reads the moves from the replies."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer, self.replies = model.eval(), tokenizer, 0

    def act_many(self, views: Sequence[cross_env.View]) -> list[str]:
        prompts = self.tokenizer([prompt(view, self.tokenizer) for view in views])["input_ids"]
        replies: dict[int, str] = {}
        for length in set(map(len, prompts)):  # padding would hide that they start alike
            for rows in torch.tensor([row for row, one in enumerate(prompts) if len(one) == length]).split(BATCH):
                asked = torch.tensor([prompts[row] for row in rows], device=self.model.device)
                said = self.model.generate(
                    asked, attention_mask=torch.ones_like(asked), max_new_tokens=REPLY_TOKENS, do_sample=False
                )
                texts = self.tokenizer.batch_decode(said[:, length:], skip_special_tokens=True)
                replies.update(zip(rows.tolist(), texts, strict=True))
        self.replies += len(views)
        return [OPENING + replies[row] for row in range(len(views))]


def share_starts(model: Any) -> None:
    """Only plain attention keeps a past that several replies can share. Other models read each prompt whole."""
    if all(type(layer) is DynamicLayer for layer in DynamicCache(config=model.config).layers):
        model.register_forward_pre_hook(read_shared_start_once, with_kwargs=True)


def read_shared_start_once(model: Any, _: Any, inputs: dict[str, Any]) -> tuple[tuple[()], dict[str, Any]] | None:
    """A hook for speed alone: all prompts share the rules, and the replies to one position share its whole prompt."""
    tokens = inputs["input_ids"]
    alike = (tokens == tokens[0]).all(0)[:-1]
    if inputs.get("labels") is not None:  # a token that is scored needs the logits of the one before it
        alike &= (inputs["labels"][:, 1:] == UNSCORED).all(0)
    shared = int(alike.cumprod(0).sum())
    if not shared:
        return None
    given = {name: value for name, value in inputs.items() if value is not None}
    start = {name: given[name][:1, :shared] for name in given.keys() & {"input_ids", "position_ids", "attention_mask"}}
    rest = {name: given[name][:, shared:] for name in given.keys() & {"input_ids", "position_ids", "labels"}}
    cache = model.base_model(**start, cache=inputs.get("cache"), use_cache=True).cache
    cache.batch_repeat_interleave(len(tokens))
    return (), inputs | rest | {"cache": cache}


def report(when: str, agent: Any, hands: int, rules: dict[str, Any]) -> None:
    (result,) = cross_env.evaluate(agent, "random", hands, illegal_move="lose", progress=True, **rules)
    padded = agent.replies + 4  # Agresti and Coull's interval
    legal = agent.replies - result.illegal_moves
    middle = (legal + 2) / padded
    error = 1.96 * sqrt(middle * (1 - middle) / padded)
    interval = f"{max(middle - error, 0):.1%} to {min(middle + error, 1):.1%}"
    print(f"{when}, {legal / max(agent.replies, 1):.1%} ({interval}) of {agent.replies:,} replies are legal")
    recipe.report(f"{when}, it", [result])


def choices(count: int, seed: int, rules: dict[str, Any]) -> list[cross_env.View]:
    """One position with a choice from each of `count` hands of random play. `evaluate` deals other hands."""
    chance = random.Random(seed)
    views: list[cross_env.View] = []
    for _ in range(100 * count):
        game = (cross_env.Match if rules.get("match") else cross_env.Game)(seed=chance.getrandbits(64), **rules)
        met = []
        while not game.over:
            met += [game.view()] * (len(game.legal_moves()) > 1)
            game.play(chance.choice(game.legal_moves()))
        views += chance.sample(met, min(len(met), 1))
        if len(views) == count:
            return views
    raise ValueError("there is nothing to learn from: --steps is 0, or these rules leave no choices")


def train(model: Any, tokenizer: Any, arguments: argparse.Namespace, rules: dict[str, Any]) -> None:
    views = choices(arguments.steps * POSITIONS_A_STEP, arguments.seed, rules)
    expert: Any = cross_env.load_agent("expert", temperature=1)

    def judge(completions: list[str], position: list[int], **_: Any) -> list[float]:
        """The probability that `expert` makes the reply's move, or -1 if it makes no legal one."""
        rewards = []
        for reply, number in zip(completions, position, strict=True):
            try:
                rewards.append(expert.policy(views[number])[views[number].read_move(OPENING + reply)])
            except ValueError:
                rewards.append(-1.0)
        return rewards

    config = GRPOConfig(
        output_dir=str(arguments.out),
        max_steps=arguments.steps,
        learning_rate=arguments.learning_rate,
        num_generations=REPLIES_A_POSITION,
        per_device_train_batch_size=REPLIES_A_POSITION,
        gradient_accumulation_steps=POSITIONS_A_STEP,
        steps_per_generation=1,
        max_completion_length=REPLY_TOKENS,
        bf16=False,  # TRL's default is several times slower on most CPUs
        activation_checkpointing=False,  # it would ignore the shared start
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        seed=arguments.seed,
    )
    prompts = Dataset.from_dict({"prompt": [prompt(view, tokenizer) for view in views], "position": range(len(views))})
    trainer = GRPOTrainer(model, judge, config, prompts, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct", help="a name on the hub, or a folder")
    parser.add_argument("--steps", type=recipe.count, default=30, help="updates (default: 30)")
    parser.add_argument("--learning-rate", type=float, default=2e-5)
    parser.add_argument("--hands", type=recipe.count, default=120, help="in each evaluation (default: 120)")
    parser.add_argument("--seed", type=recipe.count, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs", "grpo"), help="the folder for the trained model")
    arguments, rules = recipe.parse_with_rules(parser)
    rules = {"variant": "block"} | rules
    with recipe.mistakes_in_one_line():
        set_seed(arguments.seed)
        tokenizer = AutoTokenizer.from_pretrained(arguments.model)
        model = AutoModelForCausalLM.from_pretrained(arguments.model, dtype="float32", device_map="auto")
        share_starts(model)
        report("before", LanguageModel(model, tokenizer), arguments.hands, rules)
        train(model, tokenizer, arguments, rules)
        report("after", LanguageModel(model, tokenizer), arguments.hands, rules)


if __name__ == "__main__":
    main()
