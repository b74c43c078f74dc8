"""A `forward` on `fused_deform_attn` for the attention modules of transformers, and a test of where it fits.

The modules differ between models and releases, in their parameters and even in the sense of their mask. So
nothing is assumed from a name: a class's own `forward` is run on a tiny problem, and compared with ours.
"""

import inspect
import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn import Linear, Module

from ._formulas import locations_and_weights
from ._library import ops
from .deformable import _attend, _has_kernel

Forward = Callable[..., Any]

#: The tiny problem. No two of its sizes are equal, so that no axis can stand for another.
_LEVELS = [(4, 5), (2, 7)]
_HEADS, _POINTS, _WIDTH, _QUERIES = 4, 3, 20, 6


def level_shapes(shapes: Any, device: torch.device) -> Tensor:
    """The levels' sizes on a device. A copy from the host does not wait for the device's queue."""
    tensor = shapes if isinstance(shapes, Tensor) else torch.tensor(shapes, device="cpu")
    return tensor.to(device, torch.int64, non_blocking=device.type != "cpu")


def _attention(module: Any, given: dict[str, Any], mask_keeps: bool) -> tuple[Tensor, Tensor]:
    queries, references = given["hidden_states"], given["reference_points"]
    if given.get("position_embeddings") is not None:
        queries = queries + given["position_embeddings"]
    value = module.value_proj(given["encoder_hidden_states"])
    if (mask := given.get("attention_mask")) is not None:
        value = value.masked_fill((~mask if mask_keeps else mask).unsqueeze(2), 0)
    value = value.unflatten(2, (module.n_heads, -1))

    sizes = given.get("spatial_shapes_list")
    if sizes is not None and (pixels := sum(height * width for height, width in sizes)) != value.shape[1]:
        raise ValueError(f"the levels have {pixels} pixels, but encoder_hidden_states has {value.shape[1]}")
    shapes = level_shapes(
        sizes if given.get("spatial_shapes") is None else given["spatial_shapes"], value.device
    )

    projections = module.sampling_offsets, module.attention_weights
    if torch.is_autocast_enabled(value.device.type) and all(type(each) is Linear for each in projections):
        # Autocast would cast the queries once for each projection.
        queries = queries.to(value.dtype)
    samples = module.n_heads, module.n_levels, module.n_points
    offsets = projections[0](queries).unflatten(2, (*samples, 2))
    logits = projections[1](queries).unflatten(2, samples)
    # RT-DETR has one box for all levels.
    references = references.expand(*logits.shape[:2], module.n_levels, -1)

    if _has_kernel(value, offsets) and value.dtype == offsets.dtype == logits.dtype:
        output = ops.fused_deform_attn.default(value, shapes, references.float(), offsets, logits)
        # The module returns its weights too. They have no backward pass unless a loss uses them.
        weights = logits.flatten(3).softmax(3).view(logits.shape)
    else:
        locations, weights = locations_and_weights(shapes, references, offsets, logits)
        output = _attend(value, shapes, None, locations, weights)
    return module.output_proj(output), weights


def _forward_for(names: list[str], mask_keeps: bool) -> Forward:
    def forward(self: Module, *args: Any, **kwargs: Any) -> tuple[Tensor, Tensor]:
        return _attention(self, {**dict(zip(names, args, strict=False)), **kwargs}, mask_keeps)

    return forward


def _numbers(*shape: int) -> Tensor:
    """Irregular numbers from -1 to 1, which leave PyTorch's generator as it is."""
    return torch.arange(math.prod(shape), dtype=torch.float64).square().add(sum(shape)).sin().view(shape)


def _tiny_module(original: type[Module], sampling: Forward) -> Module:
    """An instance with only the attributes that our `forward` accounts for, so that any other is an error."""

    def projection(outputs: int, scale: float) -> Callable[[Tensor], Tensor]:
        return lambda rows: scale * rows @ _numbers(_WIDTH, outputs)

    module = object.__new__(original)
    Module.__init__(module)
    samples = _HEADS * len(_LEVELS) * _POINTS
    vars(module).update(
        d_model=_WIDTH,
        n_heads=_HEADS,
        n_levels=len(_LEVELS),
        n_points=_POINTS,
        im2col_step=64,
        disable_custom_kernels=True,
        value_proj=projection(_WIDTH, 1),
        sampling_offsets=projection(2 * samples, 0.5),
        attention_weights=projection(samples, 1),
        output_proj=projection(_WIDTH, -0.5),
        attn=lambda *args, **kwargs: sampling(module, *args, **kwargs),
    )
    return module


def _tiny_calls() -> list[dict[str, Any]]:
    shapes = torch.tensor(_LEVELS)
    areas = shapes.prod(1)
    mask = _numbers(2, int(areas.sum())) > -0.5
    common = dict(
        hidden_states=_numbers(2, _QUERIES, _WIDTH),
        encoder_hidden_states=_numbers(*mask.shape, _WIDTH),
        spatial_shapes=shapes,
        spatial_shapes_list=_LEVELS,
        level_start_index=areas.cumsum(0) - areas,
    )
    points, boxes = (_numbers(2, _QUERIES, len(_LEVELS), count).abs() for count in (2, 4))
    optional = dict(
        attention_mask=mask,
        encoder_attention_mask=mask.flip(1),
        position_embeddings=_numbers(2, _QUERIES, _WIDTH).flip(2),
        output_attentions=True,
    )
    return [{**common, **optional, "reference_points": points}, {**common, "reference_points": boxes}]


def _agree(theirs: Any, ours: tuple[Tensor, Tensor]) -> bool:
    return isinstance(theirs, tuple) and all(
        a.shape == b.shape and torch.allclose(a, b, rtol=0, atol=1e-9)
        for a, b in zip(theirs, ours, strict=True)
    )


def fused_forward(original: type[Module], theirs: Forward, sampling: Forward) -> Forward | None:
    """Our `forward`, if it computes the same as `theirs`. `sampling` stands in for their submodule `attn`."""
    parameters = list(inspect.signature(theirs).parameters.values())[1:]
    names = [each.name for each in parameters if each.kind is not each.VAR_KEYWORD]
    with torch.device("cpu"), torch.no_grad():
        module, calls = _tiny_module(original, sampling), _tiny_calls()
        if not calls[0].keys() >= set(names):
            return None
        calls = [{name: call[name] for name in names if name in call} for call in calls]
        try:
            wanted = [theirs(module, **call) for call in calls]
            for forward in (_forward_for(names, mask_keeps) for mask_keeps in (True, False)):
                if all(
                    _agree(each, forward(module, **call)) for each, call in zip(wanted, calls, strict=True)
                ):
                    return forward
        except Exception:  # Their code needs something that ours does not model, whatever it raises.
            return None
    return None
