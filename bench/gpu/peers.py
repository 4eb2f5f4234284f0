#!/usr/bin/env python3
"""Times PyTorch and CuPy on the cases of `tilework bench --json`, and writes one table with Tilework's times."""

import argparse
import importlib
import importlib.util
import json
import math
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jobs

Case = dict[str, Any]
Call = Callable[[], Any]
SAMPLES = 15
LATENCY_CALLS = 50
WARM_UP_SECONDS = 0.03
BASELINES = ("kernel copy", "driver copy", "2-D copy", "geam")
PEERS = ("eager", "compiled", "CuPy")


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


def median_millis(call: Call, case: Case, device: str) -> float:
    """Events around each call, as Tilework is timed; wall time over many calls for the latency cases and jobs."""
    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    call()
    warm = time.monotonic() + WARM_UP_SECONDS
    while time.monotonic() < warm:
        call()
        wait()
    latency = case.get("class", "latency") == "latency"
    if latency or device != "cuda":
        calls = LATENCY_CALLS if latency else 1
        times = []
        for _ in range(5):
            start = time.perf_counter()
            for _ in range(calls):
                call()
            wait()
            times.append((time.perf_counter() - start) * 1e3 / calls)
        return statistics.median(times)
    events = [torch.cuda.Event(enable_timing=True) for _ in range(SAMPLES + 1)]
    call()
    for event in events:
        event.record()
        call()
    wait()
    return statistics.median(float(a.elapsed_time(b)) for a, b in zip(events, events[1:], strict=False))


def time_peer(peer: str, case: Case, device: str) -> float:
    if case["op"] == "job":
        return median_millis(jobs.torch_job(torch, case, device, peer), case, device)
    inputs, op = make_inputs(case, device), torch_op(case)
    call: Call = lambda: op(*inputs)  # noqa: E731
    if peer == "compiled":
        torch.compiler.reset()
        compiled = torch.compile(op, dynamic=False)
        call = lambda: compiled(*inputs)  # noqa: E731
    elif peer == "CuPy":
        # On the CPU, NumPy and SciPy stand in for CuPy, whose interface copies theirs.
        names = ("cupy", "cupyx.scipy.special") if device == "cuda" else ("numpy", "scipy.special")
        call = cupy_call(case, inputs, *map(importlib.import_module, names))
    got, want = torch.from_dlpack(call()), op(*inputs)
    torch.testing.assert_close(got.view(want.dtype), want)
    del got, want
    return median_millis(call, case, device)


def table(report: dict[str, Any], peers: dict[tuple[str, str], float]) -> str:
    def cell(value: float | None, form: str = ".4g") -> str:
        return "-" if value is None else format(value, form)

    head = ["case", "template", "ms", "spread", "share of copy", *BASELINES, *PEERS, "eager / ours", "best tuning"]
    lines = [report["device"], f"PyTorch {torch.__version__ if torch else 'is not installed'}. Times are in ms.", ""]
    lines += ["| " + " | ".join(head) + " |", "|" + "---|" * len(head)]
    speedups: dict[str, list[float]] = {}
    for case in (case for case in report["cases"] if case["op"] != "job"):
        ours, eager = case.get("millis"), peers.get((case["name"], "eager"))
        speedup = eager / ours if eager and ours else None
        if speedup:
            speedups.setdefault(f"{case['op']}, {case['class']}", []).append(speedup)
        tunings = case.get("tunings", {})
        best = min(tunings, key=tunings.get, default=None)
        row = [case["name"], case["template"], cell(ours), cell(case.get("spread"), ".0%")]
        row += [cell(case.get("shareOfCopy"), ".0%"), *(cell(case.get("baselines", {}).get(b)) for b in BASELINES)]
        row += [*(cell(peers.get((case["name"], peer))) for peer in PEERS), cell(speedup, ".2f")]
        lines.append("| " + " | ".join([*row, f"{best}: {cell(tunings[best])}" if best else "-"]) + " |")
    lines += [
        "",
        *(f"- {k}: {math.prod(v) ** (1 / len(v)):.2f} times eager (geometric mean)" for k, v in speedups.items()),
    ]
    head = ["job", "from the host", "eager", "on the device", "eager", "compiled", "hand loop on the CPU"]
    lines += ["", "| " + " | ".join(head) + " |", "|" + "---|" * len(head)]
    for case in (case for case in report["cases"] if case["op"] == "job"):
        host, eager, compiled = (peers.get((case["name"], peer)) for peer in jobs.PEERS)
        times = [case.get("millis"), host, case.get("residentMillis"), eager, compiled, case.get("handMillis")]
        lines.append("| " + " | ".join([case["name"], *map(cell, times)]) + " |")
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path)
    parser.add_argument("table", type=Path)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--seconds", type=float, default=130, help="start no new measurement after this long")
    args = parser.parse_args()
    deadline = time.monotonic() + args.seconds
    report = json.loads(args.report.read_text())
    usable = torch and (args.device == "cpu" or torch.cuda.is_available())
    wanted = (
        ["eager", "from the host", *(["CuPy"] if cupy or args.device == "cpu" else []), "compiled"] if usable else []
    )
    cases = [case for case in report["cases"] if case["op"] != "graph"]
    peers: dict[tuple[str, str], float] = {}
    args.table.write_text(table(report, peers))
    # Compiling is slow, so it comes last, the fewest inputs first. The table is rewritten as results come in.
    for peer in wanted:
        for case in sorted(cases, key=lambda case: len(case.get("inputs", []))):
            if peer not in (jobs.PEERS if case["op"] == "job" else PEERS):
                continue
            if time.monotonic() > deadline or len(case.get("inputs", [])) > (100 if peer == "compiled" else 1000):
                print(f"{case['name']}: skipped {peer}: it has too many inputs, or time is up", flush=True)
                continue
            try:
                peers[case["name"], peer] = time_peer(peer, case, args.device)
            except Exception as error:
                print(f"{case['name']}: no time for {peer}: {str(error).strip().partition(chr(10))[0]}", flush=True)
            args.table.write_text(table(report, peers))
    print(args.table.read_text())


if __name__ == "__main__":
    main()
