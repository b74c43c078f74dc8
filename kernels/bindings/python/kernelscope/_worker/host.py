"""What the worker asks of Python. Each public method is a question in profiling/worker/python."""

import gc
import itertools
import sys
from typing import Any

import torch

from . import choice, in_pytorch, settings, spec_ops, toolchain
from .backward_op import BackwardOp
from .edge_cases import Case, EdgeCases
from .errors import is_users
from .problem import Factory, FileProblem, Params, Problem
from .problem_op import ProblemOp
from .source import Source, is_run_by_source
from .tensors import compact, from_worker, to_worker
from .trials import Trials
from .variant import Variant

Json = dict[str, Any]

#: From this tolerance on, a kernel may use TF32 or 16 bits. user_op.cpp has the same figure.
_LOWER_PRECISION_TOLERANCE = 1e-3
_MAX_RECOMPILATIONS = 256


class Host:
    def __init__(self, owns_process: bool) -> None:
        self.owns_process = owns_process
        #: The ops that the worker starts with, in the place of the built-in ones.
        self.first_ops: list[Json] = []
        self.is_in_call = False
        self._variants: dict[int, Variant] = {}
        self._numbers = itertools.count()
        self._results: dict[int, tuple[Variant, list[torch.Tensor], list[torch.Tensor]]] = {}
        self._references: dict[str, spec_ops.SpecReference] = {}
        self._problems: dict[str, ProblemOp] = {}
        self._inputs: list[torch.Tensor] = []
        self._shapes_seen: set[str] = set()
        self._usual = settings.current()

    def _register(self, variant: Variant) -> Json:
        self._variants[number := next(self._numbers)] = variant
        return {
            "number": number,
            "unused_params": variant.unused_params,
            "may_omit_outputs": variant.may_omit_outputs,
        }

    def start(self, **tools: Any) -> Json:
        if self.owns_process:
            toolchain.prepare(**tools)
        return {"owns_process": self.owns_process, "ops": self.first_ops}

    # Loading.

    def load_reference(self, source: Json, op: Json) -> Json:
        self._references[op["name"]] = spec_ops.SpecReference(Source(**source), op)
        return self._register(self._references[op["name"]].variant(compiled=False))

    def compile_reference(self, op: str) -> Json:
        return self._register(self._references[op].variant(compiled=True))

    def load_pytorch_variants(self, op: Json) -> Json:
        return {name: self._register(variant) for name, variant in in_pytorch.variants(op).items()}

    def load_problem(
        self, source: Json, name: str, device: str, tolerance: float, backward: bool
    ) -> list[Json]:
        problem = FileProblem(Source(**source), name, torch.device(device))
        return self.add_problem(problem, torch.device(device), tolerance, backward, {})

    def add_problem(
        self,
        problem: Problem,
        device: torch.device,
        tolerance: float,
        backward: bool,
        kernels: dict[str, tuple[Factory, str]],
    ) -> list[Json]:
        """`kernels` have their files beside them."""
        with settings.own(problem.settings):
            trials = Trials(problem)
            cases = EdgeCases(trials)
            ops = [kind(trials, cases, device, tolerance) for kind in (ProblemOp, BackwardOp)[: 1 + backward]]
        self._shapes_seen.add("trials")
        descriptions = []
        for op in ops:
            self._problems[op.name] = op
            variants = {
                "reference": op.variant(problem.reference, problem.settings, is_reference=True),
                "torch.compile": op.variant(problem.reference, problem.settings, torch.compile),
            }
            specs = [{"name": "reference", "device": "any", "help": "your reference"}]
            for name, (factory, file) in kernels.items():
                variants[name] = op.variant(factory, {}, may_lower_precision=self._may_lower_precision(op))
                specs.append({"name": name, "device": "any", "help": "your kernel", "file": file})
            descriptions.append(
                {
                    "spec": op.spec(specs),
                    "functions": {name: self._register(variant) for name, variant in variants.items()},
                    "device": str(device),
                    "tolerance": tolerance,
                    "default_tolerance": op.default_tolerance(),
                }
            )
        return descriptions

    def _may_lower_precision(self, op: ProblemOp) -> bool:
        return op.tolerance >= _LOWER_PRECISION_TOLERANCE or settings.lowers_precision(
            self._usual | op.problem.settings
        )

    def _settings_of(self, op: str) -> settings.Settings:
        if op in self._problems:
            return dict(self._problems[op].problem.settings)
        return dict(self._references[op].settings) if op in self._references else {}

    def load_kernel(self, source: Json, ops: list[Json]) -> Json:
        """Its function for each op that it has one for."""
        file = Source(**source)
        own = self._settings_of(ops[0]["name"])
        module, import_ms = spec_ops.run_timed(file, own)
        changes = dict(own.items() - self._settings_of(ops[0]["name"]).items())
        found = {}
        for spec in ops:
            name = spec["name"]
            own = self._settings_of(name) | changes
            may_lower = spec["allows_lower_precision"] or settings.lowers_precision(self._settings_of(name))
            facts: Json = {
                "may_lower_precision": may_lower,
                "needs_gpu": file.mentions_gpu(),
                "import_ms": import_ms,
                "modules": [module],
            }
            if (op := self._problems.get(name)) and isinstance(op.problem, FileProblem):
                found[name] = op.variant(op.problem.solution(file, module, facts["modules"]), own, **facts)
            elif (function := choice.kernel_for(file, module, name, len(ops) == 1)) is not None:
                kernel = spec_ops.SpecFunction(function, spec, file)
                found[name] = Variant(
                    kernel.make_call,
                    own,
                    unused_params=kernel.unused_params(),
                    may_omit_outputs=True,
                    drop_models=kernel.drop_models,
                    integer_outputs=[" int" in port["shape"] for port in spec["outputs"]],
                    output_keys=[port["name"] for port in spec["outputs"]],
                    **facts,
                )
        spec_ops.require_some(found, file, [spec["name"] for spec in ops])
        return {name: self._register(variant) for name, variant in found.items()}

    def drop_function(self, function: int) -> None:
        if not self.owns_process:
            return  # the worker that follows a failed one has the same functions
        modules = self._variants.pop(function).modules
        for module in set(modules).difference(*(other.modules for other in self._variants.values())):
            sys.modules.pop(module.__name__, None)

    def list_imported_files(self) -> list[str]:
        """Those of the user's that a kernel's file or a reference has imported."""
        files = (
            getattr(module, "__dict__", {}).get("__file__")
            for name, module in list(sys.modules.items())
            if not is_run_by_source(name)
        )
        return [file for file in files if isinstance(file, str) and is_users(file)]

    def release_memory(self) -> None:
        for variant in self._variants.values():
            variant.release_memory()
        # A module and its functions refer to each other.
        gc.collect()

    # Calling.

    def bind(
        self, function: int, inputs: list[Json | None], params: dict[str, Any], in_float64: bool
    ) -> None:
        self._shapes_seen.add(str(([view and view["shape"] for view in inputs], params)))
        if "torch._dynamo" in sys.modules and self.owns_process:
            # Past its limit, torch.compile would silently run the edge cases in eager mode.
            torch._dynamo.config.recompile_limit = _MAX_RECOMPILATIONS
        self._variants[function].bind([from_worker(view) for view in inputs], params, in_float64)

    def call(self, function: int, stream: int | None, results: int) -> None:
        variant = self._variants[function]
        self.is_in_call = True
        try:
            self._results[results] = (variant, variant(stream), [])
        finally:
            self.is_in_call = False

    def collect(self, results: int) -> list[Json]:
        variant, tensors, kept = self._results[results]
        # A kernel may change the settings only after its first call.
        if changed := {
            name: value for name, value in settings.current().items() if value != self._usual[name]
        }:
            variant.settings.update(changed)
            settings.apply({name: self._usual[name] for name in changed})
            variant.require_full_precision()
        variant.require_whole_numbers(tensors)
        kept[:] = map(compact, tensors)
        return [to_worker(tensor) for tensor in kept]

    def release(self, results: int) -> None:
        self._results.pop(results, None)

    def take_preparation(self, function: int) -> Json:
        variant = self._variants[function]
        return {"import_ms": variant.import_ms, "autotuning_ms": variant.take_autotuning_ms()}

    def forget_other_shapes(self) -> None:
        if len(self._shapes_seen) > 1:
            self._shapes_seen.clear()
            if "torch._dynamo" in sys.modules:
                torch.compiler.reset()

    # The inputs of problems.

    def count_elements(self, op: str, params: Params) -> Json:
        with settings.own(self._problems[op].problem.settings):
            return self._problems[op].count_elements(params)

    def make_inputs(self, op: str, case: Case) -> list[Json]:
        with settings.own(self._problems[op].problem.settings):
            self._inputs = self._problems[op].make_inputs(case)
        return [to_worker(tensor) for tensor in self._inputs]

    def drop_inputs(self) -> None:
        self._inputs = []

    def list_cases(self, op: str, which: str) -> list[Case]:
        with settings.own(self._problems[op].problem.settings):
            return self._problems[op].cases.listed(which)

    def random_case(self, op: str, seed: int) -> Case:
        with settings.own(self._problems[op].problem.settings):
            return self._problems[op].cases.random(seed)
