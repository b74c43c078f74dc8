"""The edge cases of a problem: other sizes, and other values. Only those that the reference can run are
kept."""

import functools
import random
from typing import Any

import torch

from .problem import Params, tensors_in
from .trials import Trials
from .values import varied

#: Its "name", "params" and "values", and perhaps a "tolerance".
Case = dict[str, Any]

_DISTINCT_SIZES = (5, 7, 3, 6, 9, 11, 10, 13)
_SIZES = {"short": (1, 3, 33, 64, 1031), "long": (2, 31, 255, 257, 1025, 4099)}
_MAX_LARGE_ELEMENTS = 2**27
#: Large values make a softmax ill-conditioned. That case looks for overflow, and not for rounding.
_LARGE_VALUES_TOLERANCE = 1e-2


class EdgeCases:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials

    def _works(self, params: Params, values: str = "given") -> bool:
        return self._trials.output_shapes(params, values) is not None

    def _changes(self, values: str) -> bool:
        inputs = tensors_in(self._trials.problem.arguments(self._trials.small))
        return any(not torch.equal(varied(tensor, values), tensor) for tensor in inputs)

    @functools.cached_property
    def _values(self) -> str:
        return "signed" if self._changes("signed") and self._works(self._trials.small, "signed") else "given"

    @functools.cached_property
    def _base(self) -> dict[str, Any]:
        """No two sizes are equal where the reference allows it, so that a kernel that swaps two axes
        fails."""
        params = self._trials.small
        for name, step in zip(self._trials.sizes, _DISTINCT_SIZES, strict=False):
            tried = ({**params, name: value} for value in (step, params[name] + step))
            params = next((each for each in tried if self._works(each, self._values)), params)
        return params

    def _case(self, name: str, params: Params, values: str | None = None) -> Case:
        numbers = {key: int(value) if isinstance(value, bool) else value for key, value in params.items()}
        return {"name": name, "params": numbers, "values": values or self._values}

    def _with_size(self, name: str, value: int) -> dict[str, Any] | None:
        """That size alone, or together with those that it must equal."""
        trials = self._trials
        defaults = trials.problem.defaults
        together = {other: value for other in trials.sizes if defaults[other] == defaults[name]}
        tried = ({**self._base, name: value}, {**trials.small, **together})
        return next((params for params in tried if self._works(params, self._values)), None)

    def _of_values(self) -> list[Case]:
        trials = self._trials
        cases = []
        if self._values == "signed":
            # It is as large as a trial may be, so that the kernel takes the path that is timed.
            tried = (
                trials.problem.defaults,
                *(trials.limited_to(limit) for limit in (1024, 256, 64)),
                trials.small,
            )
            cases.append(
                self._case("negative_values", next(each for each in tried if self._works(each, "signed")))
            )
        if self._changes("large") and self._works(self._base, "large"):
            cases.append(
                self._case("large_values", self._base, "large") | {"tolerance": _LARGE_VALUES_TOLERANCE}
            )
        return cases

    def listed(self, which: str) -> list[Case]:
        """`which` is "short", "long" or "large"."""
        if which == "large":
            return [
                self._case(f"{name}_{value}", params)
                for value in (2**16 + 67, 2**24 + 67)
                for name in self._trials.input_sizes
                if self._works({**self._base, name: 67}, self._values)
                and self._trials.elements(params := {**self._base, name: value}) <= _MAX_LARGE_ELEMENTS
            ]
        sized: list[Case] = []
        for value in _SIZES[which]:
            # A weight whose size is 1 is broadcast, which makes it another op.
            for name in self._trials.input_sizes if value == 1 else self._trials.sizes:
                sizes = self._with_size(name, value)
                if sizes is not None and all(sizes != case["params"] for case in sized):
                    sized.append(self._case(f"{name}_{value}", sizes))
        return (self._of_values() if which == "short" else []) + sized

    def random(self, seed: int) -> Case:
        generator = random.Random(seed)
        params = self._base
        for name in self._trials.sizes:
            tried = {**params, name: generator.randint(2, 20 if len(self._trials.sizes) > 2 else 300)}
            params = tried if self._works(tried, self._values) else params
        return self._case(f"random_{seed}", params)
