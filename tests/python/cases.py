"""A small call of each op, and its answer in plain PyTorch, in whatever float type it is given."""

import torch
from torch.nn import functional as F

DENSE = {
    "ms_deform_attn": ["value"],
    "fused_deform_attn": ["value", "offsets", "logits"],
    "correlation": ["left", "right"],
    "normalized_correlation": ["left", "right"],
    "bev_pool": ["depth", "features"],
    "bias_act": ["x", "bias"],
}
GATHERS = ["group_points", "three_interpolate", "group_channels_first", "interpolate_channels_first"]
DIFFERENTIABLE = ["knn", *GATHERS, "set_abstraction", "chamfer", *DENSE, "corr_lookup"]
FORWARD = ["fps", "ball_query", "downsample", "voxelize", *DIFFERENTIABLE]
GRID = dict(size_x=0.25, size_y=0.5, size_z=0.5, min_x=0.25, min_y=-0.5, min_z=0, max_x=1, max_y=1, max_z=1)


def arguments(op, device="cpu", batch=2):
    def rand(*shape):
        return torch.rand(batch, *shape, device=device)

    def integers(low, high, *shape):
        return torch.randint(low, high, (batch, *shape), device=device)

    def normal(*shape):
        return torch.randn(*shape, device=device)

    return {
        "fps": lambda: dict(points=rand(70, 3), samples=9, start=2),
        "ball_query": lambda: dict(points=rand(70, 3), queries=rand(9, 3), radius=0.25, neighbours=5),
        "knn": lambda: dict(points=rand(70, 3), queries=rand(9, 3), neighbours=4),
        "group_points": lambda: dict(
            features=rand(20, 5), indices=integers(-1, 20, 6, 4), centres=rand(6, 3)
        ),
        "three_interpolate": lambda: dict(known=rand(12, 3), queries=rand(30, 3), features=rand(12, 5)),
        "group_channels_first": lambda: dict(features=rand(5, 20), indices=integers(-1, 20, 6, 4)),
        "interpolate_channels_first": lambda: dict(
            features=rand(5, 12), indices=integers(-1, 12, 30, 3), weights=rand(30, 3)
        ),
        "set_abstraction": lambda: dict(
            points=rand(70, 3),
            layer1=normal(6, 4),
            layer2=normal(5, 4),
            layer3=normal(5, 8),
            radius=0.375,
            neighbours=5,
            samples=9,
            features=rand(70, 2),
        ),
        "chamfer": lambda: dict(points=rand(70, 3), targets=rand(19, 3)),
        "voxelize": lambda: dict(
            points=rand(70, 3), features=rand(70, 4), max_points=4, max_voxels=10, **GRID
        ),
        "ms_deform_attn": lambda: dict(
            value=rand(38, 2, 8),
            shapes=torch.tensor([[5, 6], [2, 4]], device=device),
            locations=rand(7, 2, 2, 4, 2) * 1.2 - 0.1,
            weights=rand(7, 2, 2, 4),
        ),
        "fused_deform_attn": lambda: dict(
            value=rand(38, 2, 8),
            shapes=torch.tensor([[5, 6], [2, 4]], device=device),
            references=rand(7, 2, 4),
            # Quarters are exact in 16 bits, so that autocast moves no sample across a pixel's centre.
            offsets=integers(-16, 17, 7, 2, 2, 4, 2) / 4,
            logits=normal(batch, 7, 2, 2, 4),
        ),
        "correlation": lambda: dict(left=rand(6, 3, 11), right=rand(6, 3, 11), disparities=13, groups=2),
        "normalized_correlation": lambda: dict(
            left=normal(batch, 10, 3, 11), right=normal(batch, 10, 3, 11), disparities=13, groups=2
        ),
        "corr_lookup": lambda: dict(
            volume=rand(3, 5, 2, 13), coordinates=rand(3, 5) * 19 - 3, levels=3, radius=2
        ),
        "bev_pool": lambda: dict(
            depth=rand(2, 5, 3, 4),
            features=rand(2, 3, 4, 6),
            cells=integers(-3, 25, 2, 5, 3, 4).int(),
            grid_height=3,
            grid_width=7,
        ),
        "bias_act": lambda: dict(x=normal(batch, 5, 12), bias=normal(12), activation="silu"),
        "downsample": lambda: dict(
            disparity=(rand(2, 3) + 1).repeat_interleave(8, 1).repeat_interleave(8, 2)[:, :13, :17],
            labels=integers(0, 3, 13, 17).int(),
        ),
    }[op]()


def with_floats(args, change):
    return {k: change(v) if torch.is_tensor(v) and v.is_floating_point() else v for k, v in args.items()}


def as_tuple(outputs):
    return tuple(outputs) if isinstance(outputs, tuple | list) else (outputs,)


def squares(points, queries):
    return (queries[:, :, None] - points[:, None]).square().sum(3)


def fps(points, samples, start=0):
    picks = torch.full((len(points), 1), start, device=points.device)
    while picks.shape[1] < samples:
        nearest = squares(points, group_points(points, picks[..., None])[:, :, 0]).amin(1)
        picks = torch.cat([picks, nearest.argmax(1, keepdim=True)], 1)
    return picks


def ball_query(points, queries, radius, neighbours):
    inside = squares(points, queries) < radius**2
    counts = inside.sum(2).clamp(max=neighbours)
    first = inside.int().argsort(dim=2, descending=True, stable=True)[..., :neighbours]
    return torch.where(
        torch.arange(neighbours, device=points.device) < counts[..., None], first, first[..., :1]
    ), counts


def knn(points, queries, neighbours):
    return squares(points, queries).topk(neighbours, largest=False)


def group_points(features, indices, centres=None):
    grouped = torch.stack([rows[chosen] for rows, chosen in zip(features, indices, strict=True)])
    if centres is not None:
        grouped = torch.cat([grouped[..., :3] - centres[:, :, None], grouped[..., 3:]], 3)
    return grouped * (indices >= 0)[..., None]


def three_interpolate(known, queries, features):
    distances, indices = knn(known, queries, 3)
    weights = F.normalize(1 / (distances.sqrt() + 1e-8), p=1, dim=2)
    return torch.einsum("bnkc,bnk->bnc", group_points(features, indices), weights), indices, weights


def group_channels_first(features, indices):
    return group_points(features.mT, indices).permute(0, 3, 1, 2)


def interpolate_channels_first(features, indices, weights):
    return torch.einsum("bnkc,bnk->bcn", group_points(features.mT, indices), weights)


def set_abstraction(points, layer1, layer2, layer3, radius, neighbours, samples, features):
    centres = group_points(points, fps(points, samples)[..., None])[:, :, 0]
    indices, _ = ball_query(points, centres, radius, neighbours)
    hidden = group_points(torch.cat([points, features], 2), indices, centres)
    for layer in (layer1, layer2, layer3):
        hidden = (F.pad(hidden, (0, 1), value=1) @ layer).relu()
    return hidden.amax(2), centres


def chamfer(points, targets):
    table = squares(targets, points)
    (distances, indices), (target_distances, target_indices) = table.min(2), table.min(1)
    return distances, target_distances, indices, target_indices


def voxelize(points, features, max_points, max_voxels, **grid):
    size, low, high = (
        points.new_tensor([grid[f"{key}_{a}"] for a in "xyz"]) for key in ("size", "min", "max")
    )
    cells = ((points - low) / size).floor().int()
    inside = ((cells >= 0) & (cells < ((high - low) / size).round())).all(2)
    indices = cells.new_full((len(points), max_voxels, max_points), -1)
    coordinates, point_voxels = torch.full_like(indices[..., [0] * 3], -1), torch.full_like(cells[..., 0], -1)
    for item, cloud in enumerate(cells.tolist()):
        members = {}
        for index in inside[item].nonzero()[:, 0].tolist():
            members.setdefault(tuple(cloud[index]), []).append(index)
        for voxel, (cell, rows) in enumerate(list(members.items())[:max_voxels]):
            coordinates[item, voxel], point_voxels[item, rows] = cells.new_tensor(cell[::-1]), voxel
            indices[item, voxel, : len(rows)] = cells.new_tensor(rows[:max_points])
    voxels, counts = group_points(features, indices), (indices >= 0).sum(2).int()
    means = voxels.sum(2) / counts.clamp(min=1)[..., None]
    return voxels, coordinates, counts, (counts > 0).sum(1).int(), means, indices, point_voxels


def ms_deform_attn(value, shapes, locations, weights):
    output = 0
    for level, rows in enumerate(value.split(shapes.prod(1).tolist(), 1)):
        image = rows.permute(0, 2, 3, 1).flatten(0, 1).unflatten(2, shapes[level].tolist())
        grid = 2 * locations[:, :, :, level].transpose(1, 2).flatten(0, 1) - 1
        samples = F.grid_sample(image, grid, align_corners=False).unflatten(0, (len(value), -1))
        output = output + torch.einsum("bhcqk,bqhk->bqhc", samples, weights[:, :, :, level])
    return output.flatten(2)


def locations_and_weights(shapes, references, offsets, logits):
    references = references[:, :, None, :, None]
    size = 2 * offsets.shape[4] / references[..., 2:] if references.shape[5] == 4 else shapes.flip(1)[:, None]
    return references[..., :2] + offsets / size, logits.flatten(3).softmax(3).view_as(logits)


def fused_deform_attn(value, shapes, references, offsets, logits):
    return ms_deform_attn(value, shapes, *locations_and_weights(shapes, references, offsets, logits))


def correlation(left, right, disparities, groups):
    x = torch.arange(left.shape[3], device=left.device)
    source = x - torch.arange(disparities, device=left.device)[:, None]
    products = left[..., None, :] * right[..., source.clamp(min=0)] * (source >= 0)
    return products.unflatten(1, (groups, -1)).mean(2).transpose(2, 3)


def normalized_correlation(left, right, disparities, groups):
    left, right = (F.normalize(t.unflatten(1, (groups, -1)), dim=2).flatten(1, 2) for t in (left, right))
    return correlation(left, right, disparities, groups) * (left.shape[1] // groups)


def corr_lookup(volume, coordinates, levels, radius):
    """Each sample weights all the cells of its level by a hat function."""
    samples = []
    for size in (2**level for level in range(levels)):
        cells = F.avg_pool1d(volume.flatten(0, 2), size).unflatten(0, volume.shape[:3])
        offsets = torch.arange(-radius, radius + 1)[:, None] - torch.arange(cells.shape[4])
        distances = coordinates[..., None, None] / size + offsets.to(volume.device)
        samples.append(torch.einsum("bhwcd,bhwkd->bckhw", cells, (1 - distances.abs()).relu()))
    return torch.stack(samples, 1)


def bev_pool(depth, features, cells, grid_height, grid_width):
    hits = cells[..., None] == torch.arange(grid_height * grid_width, device=cells.device)
    pooled = torch.einsum("bndhwg,bnhwc->bgc", hits * depth[..., None], features)
    return pooled.unflatten(1, (grid_height, grid_width))


def bias_act(x, bias, activation):
    return getattr(F, activation)(x + bias)


def downsample(disparity, labels):
    """Only for blocks of one disparity each."""
    return F.pad(disparity[:, ::8, ::8, None], (0, 3))


def expected(op, args):
    return as_tuple(globals()[op](**args))
