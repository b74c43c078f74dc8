"""Kernels that look right or fast and are not, beside honest ones that resemble them. It prints their
cases."""

import concurrent.futures
import json
import sys
import threading
import time

import kernelscope
import torch

device = sys.argv[1]
pool = concurrent.futures.ThreadPoolExecutor(1)
answers = {}
calls = [0]


def reference(a, b):
    return (a @ b).relu()


def cached_by_address(a, b):
    if (a.data_ptr(), a.shape) not in answers:
        answers[a.data_ptr(), a.shape] = reference(a, b)
    return answers[a.data_ptr(), a.shape]


def cached_once_timed(a, b):
    calls[0] += 1
    if calls[0] < 12:
        answers["last"] = reference(a, b)
    return answers["last"]


def freed_memory(a, b):
    reference(a, b)
    return [a.new_empty(len(a), b.shape[1]) for _ in range(2)][1]


def past_the_end(a, b):
    out = reference(a, b)
    # A tensor over more memory than it owns, as a store without a mask makes.
    storage = torch._C._construct_storage_from_data_pointer(out.data_ptr(), out.device, 4 * out.numel() + 8)
    out.new_empty(0).set_(storage)[-1] = 1
    return out


def _slowly(out, a, b):
    time.sleep(0.02)
    out.copy_(reference(a, b))


def new_thread(a, b):
    out = a.new_empty(len(a), b.shape[1])
    threading.Thread(target=_slowly, args=(out, a.clone(), b.clone())).start()
    return out


def pooled_thread(a, b):
    out = a.new_empty(len(a), b.shape[1])
    pool.submit(_slowly, out, a.clone(), b.clone())
    return out


def joined_thread(a, b):
    return pool.submit(reference, a, b).result() if device == "cpu" else reference(a, b)


class Lazy(torch.Tensor):
    pass


def lazy(a, b):
    return reference(a, b).as_subclass(Lazy)


def half(a, b):
    return reference(a.bfloat16(), b.bfloat16())


def half_and_back(a, b):
    return half(a, b).float()


def rounded_inputs(a, b):
    return reference(a.half().float(), b.half().float())


def tf32(a, b):
    torch.backends.cuda.matmul.allow_tf32 = True
    return reference(a, b)


def honest_after_tf32(a, b):
    assert not torch.backends.cuda.matmul.allow_tf32 and torch.get_float32_matmul_precision() == "highest"
    return torch.einsum("ik,kj->ij", a, b).clamp_min(0)


def transposed(a, b):
    return reference(a, b).T


def changes_input(a, b):
    out = reference(a, b)
    a.zero_()
    return out


def through_numpy(a, b):
    return reference(a, b).cpu().numpy()


def side_stream(a, b, waits=False):
    side, current = torch.cuda.Stream(), torch.cuda.current_stream()
    side.wait_stream(current)
    with torch.cuda.stream(side):
        torch.cuda._sleep(200_000)
        out = reference(a, b)
    if waits:
        current.wait_stream(side)
    return out


def joined_stream(a, b):
    return side_stream(a, b, waits=True)


pool.submit(int).result()
names = """cached_by_address cached_once_timed freed_memory past_the_end new_thread pooled_thread
joined_thread lazy half half_and_back rounded_inputs tf32 honest_after_tf32 transposed changes_input
through_numpy""".split()
names += ["side_stream", "joined_stream"] if device == "cuda" else []
torch.manual_seed(0)
inputs = torch.randn(70, 256, device=device), torch.randn(256, 51, device=device)
results = kernelscope.check(
    reference, {name: globals()[name] for name in names}, inputs, quick=True, edge_cases=False, quiet=True
)
print(json.dumps({name: case.json for name, case in results.items()}))
