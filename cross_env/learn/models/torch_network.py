"""Any torch module as a `Network`."""

import copy
import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from cross_env.learn.models.policies import Model, Policy
from cross_env.networks.metadata import AGENT_FORMAT, write_metadata
from cross_env.networks.network import Network
from cross_env.networks.universal import ILLEGAL
from cross_env.rules.encodings import Encoding
from cross_env.util.arrays import Array

_OPSET = 18
_SANE_LOGIT = 1e6


class Heads(NamedTuple):
    logits: Tensor
    value: Any  # or None
    belief: Any  # chances, or None
    further: tuple[Any, ...]  # all that the module returned after its values, which only a loss reads


class MaskedPolicy(Model):
    """Wraps a user's module, so that no illegal move can be chosen. That returns logits, a tuple or a dict."""

    def __init__(self, network: nn.Module, mask_type: torch.dtype = torch.int8) -> None:
        super().__init__()
        self.network, self.mask_type = network, mask_type

    @property
    def layers(self) -> nn.Module:
        return self.network

    def policy(self, encoding: Encoding, reward: str, device: torch.device) -> Policy:
        return Policy(encoding, device)

    def as_network(self, encoding: Encoding, reward: str, name: str, training: Mapping[str, Any]) -> Network:
        return TorchNetwork(copy.deepcopy(self), encoding, name, training)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, ...]:
        """The outputs of its export."""
        return tuple(head for head in self.outputs(observation, action_mask)[:3] if head is not None)

    def outputs(self, observation: Tensor, action_mask: Tensor) -> Heads:
        legal, belief = action_mask != 0, None
        given = self.network(observation, legal.to(self.mask_type))
        if isinstance(given, Mapping):
            belief = None if given.get("belief") is None else given["belief"].flatten(1).float().sigmoid()
            further = (output for key, output in given.items() if key not in ("logits", "value"))
            given = given["logits"], given.get("value"), *further
        logits, *rest = (given,) if isinstance(given, Tensor) else given
        value = rest.pop(0) if rest else None
        logits = torch.where(legal, logits.clamp(min=ILLEGAL / 2), ILLEGAL)
        return Heads(logits, None if value is None else value.reshape(-1), belief, tuple(rest))


def blank_inputs(encoding: Encoding, module: nn.Module, count: int = 2) -> tuple[Tensor, Tensor]:
    masks = torch.ones(count, encoding.rules.num_actions, dtype=torch.int8, device=device_of(module))
    return torch.zeros(count, encoding.size, device=masks.device), masks


def masked(module: nn.Module, encoding: Encoding, name: str, needs_value: bool = False) -> MaskedPolicy:
    """The module, handed the type of mask that it was written for.

    It is tried on blank input, so that a mismatch is reported by name and not from deep in a run.
    """
    shape = 2, encoding.rules.num_actions
    wanted = f"observations (batch, {encoding.size}) and masks (batch, {shape[1]})"
    working, errors = [], []
    for mask_type in (torch.int8, torch.bool, torch.float32):
        policy = MaskedPolicy(module, mask_type).eval()
        try:
            with torch.no_grad():
                working.append((policy, policy.outputs(*blank_inputs(encoding, module))))
        except KeyError as error:
            raise ValueError(f"{name} lacks the key {error}; a dict holds logits, value and perhaps belief") from error
        except (RuntimeError, TypeError, IndexError, AttributeError, NotImplementedError) as error:
            errors.append(error)
    if not working:
        raise ValueError(f"{name} does not take {wanted} of {encoding.rules}: {errors[0]}")
    # `~mask` on integers raises nothing, but the huge number meant for illegal moves then lands on the legal ones.
    policy, (logits, value, belief, _) = min(working, key=lambda tried: tried[1][0].abs().max().item() > _SANE_LOGIT)
    if logits.shape != shape or (needs_value if value is None else value.shape != (2,)):
        raise ValueError(f"{name} must map {wanted} to logits (batch, {shape[1]}) and values (batch,)")
    policy.has_belief, hidden = belief is not None, (encoding.rules.players - 1) * encoding.rules.tiles
    if policy.has_belief and belief.shape != (2, hidden):
        raise ValueError(f"the belief of {name} must be (batch, {hidden}): a logit for each tile of each other hand")
    return policy


def device_of(module: nn.Module) -> torch.device:
    return next(module.parameters(), torch.empty(0)).device


class TorchNetwork(Network):
    def __init__(self, policy: MaskedPolicy, encoding: Encoding, name: str, training: Mapping[str, Any]) -> None:
        super().__init__(name, encoding, training)
        self.policy, self.has_reader = policy.eval(), policy.has_belief

    def _heads(self, observations: Array, masks: Array) -> list[Any]:
        inputs = (torch.tensor(array, device=device_of(self.policy)) for array in (observations, masks))
        with torch.no_grad():
            return [None if head is None else head.cpu().numpy() for head in self.policy.outputs(*inputs)[:3]]

    def predict(self, observations: Array, masks: Array) -> tuple[Array, Array | None]:
        logits, value, _ = self._heads(observations, masks)
        return logits, value

    def _read(self, observations: Array, masks: Array) -> Array:
        return self._heads(observations, masks)[2]

    def export(self) -> bytes:
        policy, batch = copy.deepcopy(self.policy).cpu().eval(), torch.export.Dim("batch")
        example = blank_inputs(self.encoding, policy, 5)
        heads = zip(Heads._fields[:3], policy.outputs(*example), strict=False)
        try:
            with _quietly():
                program = torch.onnx.export(
                    policy,
                    example,
                    input_names=["observation", "action_mask"],
                    output_names=[name for name, head in heads if head is not None],
                    dynamic_shapes=({0: batch}, {0: batch}),
                    opset_version=_OPSET,
                    dynamo=True,
                    verbose=False,
                )
        except torch.onnx.OnnxExporterError as error:
            cause = str(error.__cause__ or error).strip().splitlines()[0]
            raise ValueError(f"{self.name} cannot be exported to ONNX: {cause}") from None
        assert program is not None
        program.model.metadata_props.clear()
        program.model.metadata_props.update(write_metadata(AGENT_FORMAT, self.encoding, self.training))
        return program.model_proto.SerializeToString()


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter reports at length on things that users cannot act on."""
    level = logging.root.manager.disable
    logging.disable(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(level)
