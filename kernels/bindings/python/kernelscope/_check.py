"""`kernelscope.check`: the workbench's checks and timers, on functions of the running program."""

import contextlib
import inspect
import json
import os
import random
import re
import select
import signal
import socket
import subprocess
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy
import torch

from ._arguments import checked
from ._library import ROOT
from ._results import CheckResults
from ._worker import bridge, float64
from ._worker.errors import WorkerError
from ._worker.host import Host
from ._worker.problem import Factory, Params, Problem, tensors_in
from ._worker.source import seed

Inputs: TypeAlias = torch.Tensor | Sequence[Any] | Mapping[Any, Any] | Callable[..., Any]


class _GivenProblem(Problem):
    def __init__(self, reference: Callable[..., Any], inputs: Inputs) -> None:
        name = getattr(reference, "__name__", type(reference).__name__)
        self.name, self.settings = re.sub(r"\W", "", name) or "op", {}
        self._reference, self._inputs = reference, inputs
        keywords = inspect.signature(inputs).parameters.values() if callable(inputs) else ()
        self.defaults = {
            each.name: each.default for each in keywords if isinstance(each.default, int | float)
        }
        devices = [tensor.device for tensor in tensors_in(self.arguments(self.defaults))]
        self.trial_devices = [
            next((device for device in devices if device.type == "cuda"), torch.device("cpu"))
        ]

    def arguments(self, params: Params) -> list[Any]:
        arguments = self._inputs
        if callable(arguments):
            seed(3)
            arguments = arguments(
                **{name: type(self.defaults[name])(value) for name, value in params.items()}
            )
        return list(arguments) if isinstance(arguments, list | tuple) else [arguments]

    def reference(self, params: Params, device: torch.device, in_float64: bool) -> Any:
        return float64.placed(self._reference, device, in_float64)


def _as_it_is(function: Callable[..., Any]) -> tuple[Factory, str]:
    code = getattr(inspect.unwrap(getattr(function, "forward", function)), "__code__", None)
    return lambda params, device, in_float64: function, code.co_filename if code else "(built in)"


@contextlib.contextmanager
def _state_kept() -> Iterator[None]:
    """The program goes on afterwards with its own random numbers, stream and gradient mode."""
    states = random.getstate(), numpy.random.get_state()
    with contextlib.ExitStack() as stack:
        on_gpu = torch.cuda.is_initialized()
        stack.enter_context(torch.random.fork_rng(devices=range(torch.cuda.device_count() if on_gpu else 0)))
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.no_grad())
        if on_gpu:
            torch.cuda.synchronize()
            stack.callback(torch.cuda.set_stream, torch.cuda.current_stream())
            torch.cuda.set_stream(torch.cuda.default_stream())
        stack.callback(random.setstate, states[0])
        stack.callback(numpy.random.set_state, states[1])
        yield


@contextlib.contextmanager
def _interruptible(host: Host, supervisor: subprocess.Popen[bytes]) -> Iterator[None]:
    """An exception must not unwind the worker's C++, so Ctrl-C stops the run first, and is raised
    afterwards."""
    interrupted = False

    def stop(*_: Any) -> None:
        nonlocal interrupted
        interrupted = True
        supervisor.terminate()
        if host.is_in_call:
            raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if interrupted:
        raise KeyboardInterrupt


def _run(host: Host, arguments: list[str], scratch: Path) -> tuple[str, list[dict[str, Any]], Path]:
    """Starts `kernelscope run` with this process as its worker. Returns its table, its cases and its
    folder."""
    program = str((ROOT / "bin" / "kernelscope").resolve())
    with (
        socket.socket(socket.AF_UNIX) as listener,
        open(scratch / "out", "wb") as out,
        open(scratch / "err", "wb") as err,
    ):
        listener.bind(str(scratch / "worker"))
        listener.listen()
        command = [program, "run", *arguments, "--worker-socket", str(scratch / "worker")]
        with (
            subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err) as supervisor,
            _interruptible(host, supervisor),
        ):
            # It connects anew after each kernel that fails.
            while supervisor.poll() is None:
                if select.select([listener], [], [], 0.02)[0]:
                    with listener.accept()[0] as connection:
                        bridge.serve(host, f"--fd={connection.fileno()}")
    table = (scratch / "out").read_text(errors="replace")
    folder = re.search(r"^folder  (.*)\Z", table.rstrip("\n"), re.MULTILINE)
    if folder is None:
        message = (scratch / "err").read_text(errors="replace").rpartition("kernelscope: ")[2].strip()
        raise (ValueError if supervisor.returncode == 2 else RuntimeError)(message)
    subprocess.run(
        [program, "report", folder[1], "--out", scratch / "report.json"], check=True, capture_output=True
    )
    return table, json.loads((scratch / "report.json").read_text())["cases"], Path(folder[1])


@checked
def check(
    reference: Callable[..., Any],
    kernels: Mapping[str, Callable[..., Any]],
    inputs: Inputs,
    *,
    backward: bool = False,
    torch_compile: bool = False,
    tolerance: float | None = None,
    quick: bool = False,
    stress: bool = False,
    edge_cases: bool = True,
    out: str | os.PathLike[str] | None = None,
    raise_on_failure: bool = False,
    quiet: bool = False,
) -> CheckResults:
    """Checks and times each kernel beside the reference, prints the table, and writes a run folder.

    `inputs` are the arguments of every function, on the device to run on. It may also be a function that
    returns them; its keyword arguments that have numbers as defaults are then sizes, which the edge cases
    vary. The options are those of `kernelscope run`. The kernels run in this process, so one that crashes
    ends it.
    """
    if not all(isinstance(name, str) and name and callable(each) for name, each in kernels.items()):
        raise TypeError('kernels must map names to functions, as in {"mine": function}')
    if reserved := kernels.keys() & {"reference", "reference-cpu", "torch.compile", "torch.eager"}:
        raise ValueError(f"a kernel cannot be named '{reserved.pop()}', which is the name of another row")
    bridge.load_library()
    flags = {
        "--backward": backward,
        "--variant=torch.compile": torch_compile,
        "--quick": quick,
        "--stress": stress,
        "--no-stress": not edge_cases,
    }
    arguments = [flag for flag, given in flags.items() if given]
    arguments += [
        f"{flag}={value}"
        for flag, value in (("--tolerance", tolerance), ("--out", out and os.fspath(out)))
        if value is not None
    ]
    with _state_kept(), tempfile.TemporaryDirectory(prefix="kernelscope-") as scratch:
        host = Host(owns_process=False)
        problem = _GivenProblem(reference, inputs)
        device = problem.trial_devices[0]
        factories = {name: _as_it_is(function) for name, function in kernels.items()}
        try:
            host.first_ops = host.add_problem(problem, device, tolerance or 0, backward, factories)
        except WorkerError as error:
            raise ValueError(str(error)) from None
        ops = [op["spec"]["name"] for op in host.first_ops]
        table, cases, folder = _run(host, [*ops, f"--device={device}", *arguments], Path(scratch))
    if not quiet:
        print(table, end="")
    results = CheckResults(cases, folder, forward_op=ops[0])
    if raise_on_failure:
        results.raise_on_failure()
    return results
