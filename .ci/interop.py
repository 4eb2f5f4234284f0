#!/usr/bin/env python3
"""Checks the command line against NumPy and the safetensors package, and with --public against published test files."""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy

TILEWORK = Path(__file__).resolve().parents[1] / "bench/tilework"
Array = np.ndarray[Any, Any]


def tilework(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([TILEWORK, *map(str, arguments)], capture_output=True, text=True)


def result(*arguments: object, suffix: str = ".npy") -> Any:  # noqa: ANN401
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out" + suffix)
        run = tilework(*arguments, "-o", out)
        assert run.returncode == 0, (arguments, run.stderr)
        if suffix == ".safetensors":
            return safetensors.deserialize(out.read_bytes())[0][1]
        return np.load(out)["arr_0"] if suffix == ".npz" else np.load(out)


def assert_same(got: Array, want: Array, what: object) -> None:
    want = want.astype(want.dtype.newbyteorder("="))
    assert (got.shape, got.dtype, got.tobytes()) == (want.shape, want.dtype, want.tobytes()), what


def check_own_files(folder: Path) -> None:
    x: Array = np.arange(24, dtype=">i4").reshape(2, 3, 4).T
    np.save(folder / "x.npy", x)
    np.savez_compressed(folder / "x.npz", x=x)
    safetensors.numpy.save_file({"x": np.ascontiguousarray(x, "<i4")}, folder / "x.safetensors")
    inputs = [folder / name for name in ("x.npy", "x.npz", "x.safetensors")]
    want = np.concatenate([x] * 3, 1)
    assert_same(result("concat", *inputs, "--axis=1"), want, ".npy")
    assert_same(result("concat", *inputs, "--axis=1", suffix=".npz"), want, ".npz")
    written = result("concat", *inputs, "--axis=1", suffix=".safetensors")
    assert (written["dtype"], written["shape"], bytes(written["data"])) == (
        "I32",
        [4, 9, 2],
        want.astype("<i4").tobytes(),
    )
    for mode in ("edge", "reflect", "wrap", "symmetric"):
        want = np.pad(x, [(0, 0), (1, 2), (7, 5)], mode)
        assert_same(result("pad", inputs[0], "--pads=7,5,1,2", "--mode", mode), want, mode)
    for name in ("bfloat16", "float8_e5m2", "float8_e4m3fn"):
        small = np.array([0.25, -3], getattr(ml_dtypes, name))
        np.save(folder / "raw.npy", small)
        got = result("pad", folder / "raw.npy", "--dtype", name, "--pads=1,0", "--value=1.3").view(small.dtype)
        assert got.tobytes() == np.array([1.3, 0.25, -3], small.dtype).tobytes(), name


def check_onnx(data: Path, case: dict[str, Any], device: str) -> None:
    flags = [f"--{key}={case[key]}" for key in ("axis", "mode", "value") if case.get(key) is not None]
    flags += [f"--pads={','.join(map(str, case['pads']))}"] if "pads" in case else []
    got = result(case["op"], *(data / "onnx" / name for name in case["inputs"]), *flags, "--device", device)
    assert_same(got, np.load(data / "onnx" / case["output"]), (case["name"], device))


def check_quantiles(data: Path, folder: Path, device: str) -> None:
    rows = list(csv.DictReader((data / "ndtri.csv").open()))
    np.save(folder / "p.npy", np.array([float.fromhex(row["p_hex"]) for row in rows]))
    want = np.array([row["ndtri"] for row in rows], np.longdouble)
    ulps = np.abs(result("ndtri", folder / "p.npy", "--device", device) - want) / np.spacing(np.abs(want.astype(float)))
    assert ulps.max() <= 3, ulps.max()
    print(f"{len(rows)} quantiles on {device}: at most {ulps.max():.2f} ulp")


def public_tensors(data: Path) -> Iterator[tuple[str, Any]]:
    """Each tensor's argument, and what the format's own reader gives: None where it refuses."""
    for file in sorted((data / "files").glob("*/*.*")):
        if file.suffix == ".safetensors":
            yield from ((f"{file}:{name}", entry) for name, entry in safetensors.deserialize(file.read_bytes()))
        elif file.suffix in (".npy", ".npz"):
            for name in np.load(file).files if file.suffix == ".npz" else [None]:
                try:
                    yield (f"{file}:{name}", np.load(file)[name]) if name else (str(file), np.load(file))
                except ValueError:
                    yield (f"{file}:{name}" if name else str(file)), None


def check_public_tensor(argument: str, want: Any) -> None:  # noqa: ANN401
    if isinstance(want, dict):
        got = result("stack", argument, "--device=cpu", suffix=".safetensors")
        assert (got["dtype"], got["shape"][1:], got["data"]) == (want["dtype"], want["shape"], want["data"]), argument
    elif want is not None and want.dtype.kind in "biufc":
        assert_same(result("stack", argument, "--device=cpu"), want[None], argument)
    else:
        run = tilework("stack", argument, "--device=cpu", "-o", "unused.npy")
        assert run.returncode == 2 and any(kind in run.stderr for kind in ("object", "text", "structured")), run.stderr


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--public", type=Path, help="the folder of public test files; this needs a CUDA device")
    data = parser.parse_args().public
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        if not data:
            check_own_files(Path(folder))
            print("NumPy and safetensors agree with the command line")
            return
        cases = [json.loads(line) for line in (data / "onnx/cases.jsonl").open()]
        for device in ("cpu", "cuda"):
            check_quantiles(data, Path(folder), device)
        checks = [pool.submit(check_onnx, data, case, device) for case in cases for device in ("cpu", "cuda")]
        checks += [pool.submit(check_public_tensor, *tensor) for tensor in public_tensors(data)]
        for check in checks:
            check.result()
        print(f"{len(cases)} ONNX cases on both devices, and {len(checks) - 2 * len(cases)} public tensors, are right")


if __name__ == "__main__":
    main()
