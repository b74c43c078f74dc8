"""Trains a small PointNet++ to tell spheres, cubes and cylinders apart, with KernelScope's ops and in plain
PyTorch, from the same weights on the same clouds. Prints each one's losses and median step time.
"""

import argparse
import statistics
import time
from typing import Any

import kernelscope
import torch
from torch import Tensor, nn


class Plain:
    """The three ops as most PointNet++ code has them."""

    @staticmethod
    def fps(points: Tensor, samples: int) -> Tensor:
        rows = torch.arange(len(points), device=points.device)
        nearest = torch.full_like(points[..., 0], torch.inf)
        picks = [torch.zeros_like(rows)]
        for _ in range(samples - 1):
            nearest = nearest.minimum((points - points[rows, picks[-1]].unsqueeze(1)).square().sum(dim=2))
            picks.append(nearest.argmax(dim=1))
        return torch.stack(picks, dim=1)

    @staticmethod
    def ball_query(points: Tensor, queries: Tensor, radius: float, neighbours: int) -> tuple[Tensor, Tensor]:
        count = points.shape[1]
        inside = (queries.unsqueeze(2) - points.unsqueeze(1)).square().sum(dim=3) < radius * radius
        numbers = torch.where(inside, torch.arange(count, device=points.device), count)
        first = numbers.topk(neighbours, dim=2, largest=False).values
        return torch.where(first == count, first[..., :1], first), (first < count).sum(dim=2)

    @staticmethod
    def group_points(features: Tensor, indices: Tensor, centres: Tensor | None = None) -> Tensor:
        grouped = features[torch.arange(len(features), device=features.device).view(-1, 1, 1), indices]
        return grouped if centres is None else grouped - centres.unsqueeze(2)


class Abstraction(nn.Module):
    def __init__(self, ops: Any, samples: int, radius: float, channels: int, width: int) -> None:
        super().__init__()
        self.ops, self.samples, self.radius = ops, samples, radius
        self.mlp = nn.Sequential(
            nn.Linear(3 + channels, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()
        )

    def forward(self, points: Tensor, features: Tensor) -> tuple[Tensor, Tensor]:
        picks = self.ops.fps(points, self.samples)
        centres = self.ops.group_points(points, picks.unsqueeze(2)).squeeze(2)
        indices, _ = self.ops.ball_query(points, centres, self.radius, 16)
        offsets = self.ops.group_points(points, indices, centres) / self.radius
        grouped = torch.cat([offsets, self.ops.group_points(features, indices)], dim=3)
        return centres, self.mlp(grouped).amax(dim=2)


class Classifier(nn.Module):
    def __init__(self, ops: Any, points: int) -> None:
        super().__init__()
        self.first = Abstraction(ops, points // 4, 0.25, 3, 32)
        self.second = Abstraction(ops, points // 16, 0.5, 32, 64)
        self.head = nn.Sequential(nn.LayerNorm(64), nn.Linear(64, 3))

    def forward(self, points: Tensor) -> Tensor:
        _, features = self.second(*self.first(points, points))
        scores: Tensor = self.head(features.amax(dim=1))
        return scores


def shapes(batch: int, points: int) -> tuple[Tensor, Tensor]:
    """Each is the unit ball of another norm."""
    rays = torch.randn(batch, points, 3)
    cylinder = rays[..., :2].norm(dim=2).maximum(rays[..., 2].abs())
    norms = torch.stack([rays.norm(dim=2), rays.abs().amax(dim=2), cylinder])
    labels = torch.arange(batch) % 3
    return rays / norms[labels, torch.arange(batch)].unsqueeze(2), labels


def train(ops: Any, options: argparse.Namespace) -> tuple[list[float], float]:
    torch.manual_seed(0)
    model = Classifier(ops, options.points).to(options.device)
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    losses, seconds = [], []
    for _ in range(options.steps):
        clouds, labels = (tensor.to(options.device) for tensor in shapes(options.batch, options.points))
        start = time.perf_counter()
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(model(clouds), labels)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())  # waits for the whole step
        seconds.append(time.perf_counter() - start)
    return losses, 1000 * statistics.median(seconds[len(seconds) // 4 :])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--batch", type=int, default=12)
    parser.add_argument("--points", type=int, default=2048)
    options = parser.parse_args()
    if options.points < 64 or min(options.steps, options.batch) < 1:
        parser.error("it needs at least 64 points, one cloud and one step")
    on_gpu = torch.device(options.device).type == "cuda"
    print(torch.cuda.get_device_name(options.device) if on_gpu else f"CPU, {torch.get_num_threads()} threads")
    for name, ops in (("kernelscope", kernelscope), ("plain PyTorch", Plain)):
        losses, milliseconds = train(ops, options)
        print(f"{name:14} loss {losses[0]:.4f} to {losses[-1]:.4f}, {milliseconds:.1f} ms a step")


if __name__ == "__main__":
    main()
