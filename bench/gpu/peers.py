#!/usr/bin/env python3
"""Times PyTorch and CuPy on the cases of `tilework bench --json`, and writes one table with Tilework's times."""

import argparse
import importlib
import importlib.util
import itertools
import json
import math
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jobs
from table import PEERS, Case, Timing, table

Call = Callable[[], Any]
SAMPLES = 15
LATENCY_CALLS = 50
SAMPLE_MILLIS = 10
WARM_UP_SECONDS = 0.06
BLOCKER_BYTES = 256 << 20
BLOCKER_MILLIS = 0.1
MAX_BLOCKERS = 500
MAX_COMPILERS = 12

# Each peer's share of the time. What one leaves goes to those after it.
SHARES = {"eager": 3, "from the host": 1, "compiled": 8, "CuPy": 1}


# Each process compiles alone, or it would start as many helpers as there are cores.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")


def optional(name: str) -> Any:  # noqa: ANN401
    return importlib.import_module(name) if importlib.util.find_spec(name) else None


torch = optional("torch")
cupy = optional("cupy")


def make_inputs(case: Case, device: str) -> list[Any]:
    dtype = getattr(torch, case["dtype"])
    inputs = []
    for part in case["inputs"]:
        stored = torch.empty(part["stored"], dtype=dtype, device=device)
        stored.uniform_() if dtype.is_floating_point else stored.random_(0, 255)
        inputs.append(stored[tuple(slice(0, dim) for dim in part["shape"])])
    return inputs


def torch_op(case: Case) -> Callable[..., Any]:
    argument = case["argument"]
    if case["op"] == "ndtri" and case["dtype"] in ("float16", "bfloat16"):
        return lambda x: torch.special.ndtri(x.float()).to(x.dtype)
    ops: dict[str, Callable[..., Any]] = {
        "concat": lambda *parts: torch.cat(parts, argument[0]),
        "stack": lambda *parts: torch.stack(parts, argument[0]),
        "pad": lambda x: torch.nn.functional.pad(x, argument),
        "edge": lambda x: torch.nn.functional.pad(x, argument, "replicate"),
        "reflect": lambda x: torch.nn.functional.pad(x, argument, "reflect"),
        "wrap": lambda x: torch.nn.functional.pad(x, argument, "circular"),
        "ndtri": lambda x: torch.special.ndtri(x),
        "cast": lambda x: x.to(getattr(torch, argument)),
        "permute": lambda x: x.permute(argument).contiguous(),
        "collate": lambda *items: torch.nn.utils.rnn.pad_sequence(list(items), batch_first=True),
    }
    return ops[case["op"]]


def cupy_call(case: Case, inputs: list[Any], xp: Any, special: Any) -> Call:  # noqa: ANN401
    """The same op on the same memory. CuPy has no bfloat16, so that travels as 16-bit integers."""
    half = case["dtype"] == "bfloat16"
    arrays = [xp.from_dlpack(x.view(torch.int16) if half else x) for x in inputs]
    argument = case["argument"]
    if case["op"] not in ("concat", "stack", "pad", "ndtri"):
        raise NotImplementedError("only PyTorch is timed on this op")
    if case["op"] == "ndtri":
        if half:
            raise NotImplementedError("no bfloat16")
        return lambda: special.ndtri(arrays[0]).astype(arrays[0].dtype, copy=False)
    if case["op"] == "pad":
        pairs = [(0, 0)] * arrays[0].ndim + list(zip(argument[::2], argument[1::2], strict=True))[::-1]
        pairs = pairs[-arrays[0].ndim :]
        crop = tuple(slice(max(-a, 0), n - max(-b, 0)) for (a, b), n in zip(pairs, arrays[0].shape, strict=True))
        return lambda: xp.pad(arrays[0][crop], [(max(a, 0), max(b, 0)) for a, b in pairs])
    join = xp.concatenate if case["op"] == "concat" else xp.stack
    return lambda: join(arrays, argument[0])


def host_millis(call: Call, wait: Call) -> float:
    """How long the calling thread is busy with a call."""
    times = []
    wait()
    for _ in range(SAMPLES):
        start = time.perf_counter()
        call()
        times.append((time.perf_counter() - start) * 1e3)
    wait()
    return statistics.median(times)


def event_millis(call: Call, host: float) -> float:
    """As Tilework is timed: the device is kept busy while the calls are queued, so it never waits for the host."""
    events = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    source, target = (torch.empty(BLOCKER_BYTES, dtype=torch.uint8, device="cuda") for _ in range(2))
    for _ in range(min(math.ceil(2 * len(events) * (host + 0.01) / BLOCKER_MILLIS), MAX_BLOCKERS)):
        target.copy_(source)
    call()
    for event in events:
        event.record()
        call()
    torch.cuda.synchronize()
    return statistics.median(float(a.elapsed_time(b)) for a, b in zip(events, events[1:], strict=False))


def measure(call: Call, case: Case, device: str) -> Timing:
    """By events or, for the latency cases, jobs and transfers, by the wall clock over many calls."""
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    call()
    warm = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm:
        call()
        wait()
    host = host_millis(call, wait)
    if device == "cuda" and case.get("class", "latency") != "latency":
        return Timing(event_millis(call, host), host)
    calls = max(min(int(SAMPLE_MILLIS / host), LATENCY_CALLS), 1)
    times = []
    for _ in range(5):
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait()
        times.append((time.perf_counter() - start) * 1e3 / calls)
    return Timing(statistics.median(times), host)


def transfer(case: Case, device: str) -> Call:
    """PyTorch has no batched upload, so there it joins the tensors in pinned memory."""
    name, size, on_gpu = case["name"], case["bytes"] // case["count"], device == "cuda"
    pinned = on_gpu and name.endswith("pinned")
    on_host = [torch.ones(size, dtype=torch.int8, pin_memory=pinned) for _ in range(case["count"])]
    if name == "upload_batched":

        def batched() -> Any:  # noqa: ANN401
            joined = torch.cat(on_host, out=torch.empty(case["bytes"], dtype=torch.int8, pin_memory=on_gpu))
            return joined.to(device, non_blocking=True).split(size)

        return batched
    pairs = [(tensor, torch.ones(size, dtype=torch.int8, device=device)) for tensor in on_host]
    if name.startswith("download"):
        return lambda: [host.copy_(there, non_blocking=pinned) for host, there in pairs]
    return lambda: [there.copy_(host, non_blocking=True) for host, there in pairs]


def peer_call(peer: str, case: Case, device: str) -> Call:
    if peer == "compiled":
        torch.compiler.reset()
    if case["op"] == "job":
        return jobs.torch_job(torch, case, device, peer)
    if case["op"] == "transfer":
        return transfer(case, device)
    inputs, op = make_inputs(case, device), torch_op(case)
    call: Call = lambda: op(*inputs)  # noqa: E731
    if peer == "compiled":
        compiled = torch.compile(op, dynamic=False)
        call = lambda: compiled(*inputs)  # noqa: E731
    elif peer == "CuPy":
        # On the CPU, NumPy and SciPy stand in for CuPy, whose interface copies theirs.
        names = ("cupy", "cupyx.scipy.special") if device == "cuda" else ("numpy", "scipy.special")
        call = cupy_call(case, inputs, *map(importlib.import_module, names))
    got, want = torch.from_dlpack(call()), op(*inputs)
    torch.testing.assert_close(got.view(want.dtype), want)
    return call


def compile_case(case: Case, device: str) -> None:
    peer_call("compiled", case, device)()


def compile_ahead(cases: list[Case], device: str, deadline: float) -> None:
    """Fills the compiler's disk cache from many processes, since a case takes seconds. They end before any timing."""
    wanted = [case for case in cases if "compiled" in peers_of(case) and not reason_to_skip("compiled", case, deadline)]
    with multiprocessing.get_context("spawn").Pool(min(os.cpu_count() or 1, MAX_COMPILERS)) as pool:
        # A case that fails here fails again when it is timed, and is reported then.
        pool.starmap_async(compile_case, [(case, device) for case in wanted], 1).wait(deadline - time.monotonic())


def peers_of(case: Case) -> tuple[str, ...]:
    return {"job": jobs.PEERS, "transfer": ("eager",), "graph": ()}.get(case["op"], PEERS)


def reason_to_skip(peer: str, case: Case, deadline: float) -> str | None:
    most = 100 if peer == "compiled" else 1000
    if len(case.get("inputs", [])) > most:
        return f"it has over {most} inputs"
    return "time was up" if time.monotonic() > deadline else None


def in_turns(cases: list[Case]) -> list[Case]:
    """One case of each op in turn, from concat on, so that a peer whose time runs out has met every op."""
    by_op: dict[str, list[Case]] = {"concat": []}
    for case in cases:
        by_op.setdefault(case["op"], []).append(case)
    return [case for turn in itertools.zip_longest(*by_op.values()) for case in turn if case]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--seconds", type=float, default=130, help="start no new measurement after this long")
    args = parser.parse_args()
    end = time.monotonic() + args.seconds
    report = json.loads(args.report.read_text())
    wanted = list(SHARES)
    skipped: dict[str, list[str]] = {}
    if not torch or (args.device == "cuda" and not torch.cuda.is_available()):
        wanted, skipped = [], {"every peer: PyTorch is not installed, or sees no GPU": ["all cases"]}
    elif not cupy and args.device == "cuda":
        wanted.remove("CuPy")
        skipped["CuPy: it is not installed"] = ["all cases"]
    peers: dict[tuple[str, str], Timing] = {}
    version = torch.__version__ if torch else "is not installed"
    args.table.write_text(table(report, version, peers, skipped))
    # The table is rewritten as results come in.
    for position, peer in enumerate(wanted):
        now = time.monotonic()
        deadline = now + (end - now) * SHARES[peer] / sum(SHARES[later] for later in wanted[position:])
        if peer == "compiled":
            compile_ahead(in_turns(report["cases"]), args.device, (now + deadline) / 2)
        for case in in_turns(report["cases"]):
            if peer not in peers_of(case):
                continue
            reason = reason_to_skip(peer, case, deadline)
            try:
                if not reason:
                    peers[case["name"], peer] = measure(peer_call(peer, case, args.device), case, args.device)
            except Exception as error:
                reason = str(error).strip().partition("\n")[0] or type(error).__name__
            if reason:
                skipped.setdefault(f"{peer}: {reason}", []).append(case["name"])
            args.table.write_text(table(report, version, peers, skipped))
    print(args.table.read_text())


if __name__ == "__main__":
    main()
