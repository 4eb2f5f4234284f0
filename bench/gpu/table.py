"""Writes Tilework's times and its peers' as Markdown."""

import math
from typing import Any, NamedTuple

import jobs

Case = dict[str, Any]
BASELINES = ("kernel copy", "driver copy", "2-D copy", "geam")
PEERS = ("eager", "compiled", "CuPy")


class Timing(NamedTuple):
    millis: float
    host_millis: float


Peers = dict[tuple[str, str], Timing]


def cell(value: float | None, form: str = ".4g") -> str:
    return "-" if value is None else format(value, form)


def rows(head: list[str], body: list[list[str]]) -> list[str]:
    return ["", *("| " + " | ".join(row) + " |" for row in [head, ["---"] * len(head), *body])]


def millis(peers: Peers, case: Case, peer: str) -> float | None:
    timing = peers.get((case["name"], peer))
    return timing.millis if timing else None


def ops(cases: list[Case], peers: Peers) -> list[str]:
    body = []
    speedups: dict[str, list[float]] = {}
    for case in cases:
        ours, eager = case.get("millis"), peers.get((case["name"], "eager"))
        speedup = eager.millis / ours if eager and ours else None
        if speedup:
            speedups.setdefault(f"{case['op']}, {case.get('class', 'any')}", []).append(speedup)
        tunings = case.get("tunings", {})
        best = min(tunings, key=tunings.get, default=None)
        row = [case["name"], case.get("routine", "-"), cell(ours), cell(case.get("hostMillis"))]
        row += [cell(case.get("spread"), ".0%"), cell(case.get("shareOfCopy"), ".0%")]
        row += [cell(case.get("baselines", {}).get(baseline)) for baseline in BASELINES]
        row += [cell(millis(peers, case, peer)) for peer in PEERS]
        row += [cell(eager.host_millis if eager else None), cell(speedup, ".2f")]
        body.append([*row, f"{best}: {cell(tunings[best])}" if best else "-"])
    head = ["case", "kernel", "ms", "host ms", "spread", "share of copy", *BASELINES, *PEERS]
    means = [f"- {k}: {math.prod(v) ** (1 / len(v)):.2f} times eager (geometric mean)" for k, v in speedups.items()]
    return [*rows([*head, "eager's host ms", "eager / ours", "best tuning"], body), "", *means]


def whole_jobs(cases: list[Case], peers: Peers) -> list[str]:
    body = []
    for case in cases:
        host, eager, compiled = (millis(peers, case, peer) for peer in jobs.PEERS)
        times = [case.get("millis"), case.get("hostMillis"), host, case.get("residentMillis"), eager, compiled]
        body.append([case["name"], *map(cell, times), cell(case.get("handMillis"))])
    head = ["job", "from the host", "host ms", "eager", "on the device", "eager", "compiled", "hand loop on the CPU"]
    return rows(head, body)


def table(report: dict[str, Any], version: str, peers: Peers, skipped: dict[str, list[str]]) -> str:
    """`skipped` has the cases that each reason kept from a peer."""
    cases = report["cases"]
    missing = {why: list(names) for why, names in skipped.items()}
    for case in cases:
        for why in case.get("skipped", []):
            missing.setdefault(why, []).append(case["name"])
    if report.get("notReached"):
        missing["Tilework: its run ended early"] = report["notReached"]
    lines = [report["device"], f"PyTorch {version}. Times are in ms."]
    lines += ops([case for case in cases if case["op"] != "job"], peers)
    lines += whole_jobs([case for case in cases if case["op"] == "job"], peers)
    lines += ["", *(f"- Skipped {why} ({', '.join(names)})" for why, names in missing.items())]
    return "\n".join(lines) + "\n"
