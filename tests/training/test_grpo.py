"""The GRPO script, on tiny models with random weights. It needs the `trl` extra, and no download."""

import string
from argparse import Namespace
from functools import partial
from pathlib import Path

import pytest

pytest.importorskip("trl")

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    import train_grpo

    return train_grpo


def test_reading_the_shared_start_once_changes_no_logit_gradient_or_reply(script):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    torch.manual_seed(0)
    model = LlamaForCausalLM(LlamaConfig(vocab_size=50, initializer_range=0.5, **SIZES))
    tokens = torch.randint(3, 50, (3, 40))
    tokens[:, :30] = tokens[0, :30]  # the replies begin alike too
    inputs = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}

    def run():
        model.zero_grad()
        scored = model(**inputs, labels=tokens.masked_fill(torch.arange(40) < 21, -100))
        scored.loss.backward()
        gradients = [weights.grad.clone() for weights in model.parameters()]
        return scored.logits.shape[1], [scored.logits[:, -20:], model.generate(**inputs, max_new_tokens=4), *gradients]

    whole, plain = run()
    script.share_starts(model)
    rest, quick = run()
    assert (whole, rest) == (40, 20)
    torch.testing.assert_close(quick, plain, atol=1e-3, rtol=1e-3)


LINEAR = {"layer_types": ["linear_attention", "full_attention"], "head_dim": 8, "num_key_value_heads": 2}
LINEAR |= {f"linear_{size}": 2 for size in ("num_key_heads", "num_value_heads", "key_head_dim", "value_head_dim")}


@pytest.mark.parametrize(("kind", "layers", "padding"), [("llama", {}, 128), ("qwen3_5_text", LINEAR, None)])
def test_it_trains_with_padded_replies_and_with_linear_attention(script, kind, layers, padding, tmp_path, monkeypatch):
    from tokenizers import Tokenizer, models
    from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

    letters = {letter: number for number, letter in enumerate(["</s>", *string.printable])}
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer(models.BPE(letters, [])), eos_token="</s>")
    tokenizer.chat_template = "{{ messages[0].content[-150:] }}"
    model = AutoModelForCausalLM.from_config(AutoConfig.for_model(kind, vocab_size=len(letters), **SIZES, **layers))
    script.share_starts(model)
    monkeypatch.setattr(script, "GRPOConfig", partial(script.GRPOConfig, pad_to_multiple_of=padding))
    script.train(model, tokenizer, Namespace(steps=1, seed=0, learning_rate=0.01, out=tmp_path), {"variant": "block"})
    assert (tmp_path / "model.safetensors").exists()
    (reply,) = script.LanguageModel(model, tokenizer).act_many(script.choices(1, 0, {"variant": "block"}))
    assert reply.startswith("Move:")
