"""Gives a solution the weights of its problem's model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

from .dispatch import DispatchMode


class _Recorder(DispatchMode):
    """Notes each draw of random numbers, and marks uninitialised memory with NaN."""

    def __init__(self) -> None:
        super().__init__()
        self.draws: list[tuple[Any, ...]] = []

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = op(*args, **(kwargs or {}))
        if not isinstance(result, torch.Tensor):
            return result
        if torch.Tag.nondeterministic_seeded in op.tags:
            numbers = [each for each in args if isinstance(each, float)]
            self.draws.append((op, result.shape, result.dtype, result.device, *numbers))
        elif "empty" in op.name() and result.is_floating_point():
            result.fill_(torch.nan)
        return result


@dataclass
class Constructed:
    module: torch.nn.Module
    #: What its constructor has drawn at random, in order.
    draws: list[tuple[Any, ...]]


def construct(model: Any, arguments: Sequence[Any]) -> Constructed:
    with _Recorder() as recorder:
        return Constructed(model(*arguments), recorder.draws)


def counterparts(reference: torch.nn.Module, solution: torch.nn.Module) -> dict[str, torch.Tensor]:
    """The solution's parameters and buffers, by the reference's names: those of the same name and shape,
    and then those that are left, in their order."""
    theirs, own = (
        {
            name: value
            for name, value in model.state_dict(keep_vars=True).items()
            if isinstance(value, torch.Tensor)
        }
        for model in (getattr(reference, "_orig_mod", reference), getattr(solution, "_orig_mod", solution))
    )
    pairs = {name: own.pop(name) for name in theirs if name in own and own[name].shape == theirs[name].shape}
    left = [name for name in theirs if name not in pairs]
    if [theirs[name].shape for name in left] == [tensor.shape for tensor in own.values()]:
        pairs.update(zip(left, own.values(), strict=True))
    return pairs


def _is_made_from(own: torch.Tensor, theirs: torch.Tensor) -> bool:
    """Whether it is the same weights, transposed or scaled."""
    a, b = (tensor.detach().flatten().double().cpu() for tensor in (own, theirs))
    if a.numel() < 16 or not (b.std() > 0 and a.std() > 0):
        return False
    return bool(
        torch.isclose(a.square().sum(), b.square().sum(), rtol=1e-9)
        or abs(torch.cosine_similarity(a - a.mean(), b - b.mean(), dim=0)) > 0.99
    )


@torch.no_grad()
def share_weights(reference: Constructed, solution: Constructed) -> None:
    """Both were made from one seed, which suffices if they draw their weights alike. What the solution has
    derived from those in its constructor, as by folding a scale into them, stays as it is."""
    theirs = reference.module.state_dict()
    draws_alike = reference.draws == solution.draws[: len(reference.draws) or None]
    pairs = counterparts(reference.module, solution.module)

    def has_values_of(own: torch.Tensor, name: str) -> bool:
        return bool(torch.equal(own.cpu().to(theirs[name].dtype), theirs[name].cpu()))

    def is_anothers(own: torch.Tensor) -> bool:
        """Layers of one shape draw alike in any order."""
        return bool(own.min() != own.max()) and any(has_values_of(own, name) for name in pairs)

    for name, own in pairs.items():
        if has_values_of(own, name):
            continue
        if own.isnan().any() or (is_anothers(own) if draws_alike else not _is_made_from(own, theirs[name])):
            own.copy_(theirs[name])
