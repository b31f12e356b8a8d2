"""The GRPO script's shortcut, on a tiny model with random weights. It needs the `trl` extra, and no download."""

from pathlib import Path

import pytest

pytest.importorskip("trl")


def test_reading_the_shared_start_once_changes_no_logit_gradient_or_reply(monkeypatch):
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "training")
    from train_grpo import REPLY_TOKENS, read_shared_start_once

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=50, initializer_range=0.5, **sizes))
    tokens = torch.randint(3, 50, (3, 40))
    tokens[:, :20] = tokens[0, :20]
    inputs = {"input_ids": tokens, "attention_mask": torch.ones_like(tokens)}

    def run():
        model.zero_grad()
        logits = model(**inputs).logits
        logits[:, -REPLY_TOKENS:].logsumexp(-1).sum().backward()
        gradients = [weights.grad.clone() for weights in model.parameters()]
        return logits.shape[1], [logits[:, -REPLY_TOKENS:], model.generate(**inputs, max_new_tokens=4), *gradients]

    whole, plain = run()
    model.register_forward_pre_hook(read_shared_start_once, with_kwargs=True)
    rest, quick = run()
    assert (whole, rest) == (40, 20)
    torch.testing.assert_close(quick, plain, atol=1e-3, rtol=1e-3)
