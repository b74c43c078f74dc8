"""What `kernelscope.check` returns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


class CheckError(AssertionError):
    """A kernel is not right. The message is the first error."""

    def __init__(self, message: str, results: "CheckResults") -> None:
        super().__init__(message)
        self.results = results


@dataclass(frozen=True)
class Case:
    """One row of the table."""

    verdict: str
    reason: str
    fault: str | None
    #: None unless it is right. On a GPU it is the time with a cold L2 cache.
    median_ms: float | None
    #: Over the reference.
    speedup: float | None
    #: The case as `kernelscope run --json` gives it.
    json: dict[str, Any] = field(repr=False)

    @property
    def ok(self) -> bool:
        return self.verdict in ("identical", "equivalent")


class CheckResults(Mapping[str, Case]):
    """The cases of the forward pass, by name."""

    def __init__(self, cases: list[dict[str, Any]], folder: Path, forward_op: str) -> None:
        self.folder = folder
        self._forward: dict[str, Case] = {}
        #: The cases of the gradients, by name.
        self.backward: dict[str, Case] = {}
        for case in cases:
            (self._forward if case["op"] == forward_op else self.backward)[case["variant"]] = Case(
                case["verdict"],
                case["reason"],
                case["fault"] or None,
                case["median_ms"],
                case["speedup"] and case["speedup"]["factor"],
                case,
            )

    def __getitem__(self, name: str) -> Case:
        return self._forward[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._forward)

    def __len__(self) -> int:
        return len(self._forward)

    def __repr__(self) -> str:
        verdicts = ", ".join(f"{name}: {case.verdict}" for name, case in self.items())
        return f"<CheckResults {verdicts}; in {self.folder}>"

    def _failures(self) -> list[str]:
        return [
            f"{name}{which}: {case.verdict}: {case.reason}"
            for which, cases in (("", self._forward), (", backward", self.backward))
            for name, case in cases.items()
            if not case.ok
        ]

    @property
    def ok(self) -> bool:
        """Whether every row is right. One that was skipped is not."""
        return not self._failures()

    def __bool__(self) -> bool:
        return self.ok

    def raise_on_failure(self) -> None:
        if failures := self._failures():
            raise CheckError(f"{failures[0]}\nThe run is in {self.folder}", self)
