"""Gives a solution the weights of its problem's model."""

import torch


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
def share_weights(reference: torch.nn.Module, solution: torch.nn.Module) -> None:
    """Both were made from one seed, which suffices if they draw their weights alike. What the solution has
    derived from those in its constructor stays as it is."""
    theirs = reference.state_dict()
    for name, own in counterparts(reference, solution).items():
        if not torch.equal(own.cpu().to(theirs[name].dtype), theirs[name].cpu()) and not _is_made_from(
            own, theirs[name]
        ):
            own.copy_(theirs[name])
