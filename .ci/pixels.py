#!/usr/bin/env python3
"""Compares every filter, YUV and image files with the real Pillow and OpenCV, on drawn sizes and on the best device."""

import argparse
import io
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL
from PIL import Image, ImageOps

ROOT = Path(__file__).resolve().parents[1]
Array = np.ndarray[Any, Any]
# A call and its size, the input, the right result, and how far off ours may be.
Case = tuple[str, Array, Array, float]

PILLOW = ("NEAREST", "BILINEAR", "BICUBIC", "LANCZOS")
OPENCV_LEVELS = {"NEAREST": 0, "LINEAR": 0, "CUBIC": 1, "AREA": 1}
FLOAT_ERROR = 0.02


def sides(random: np.random.Generator) -> list[int]:
    """The height and width before and after. Some are a photo's, some whole multiples, and some very thin."""
    drawn = [int(random.integers(1, random.choice([4, 30, 150]))) for _ in range(4)]
    match random.integers(12):
        case 0:
            return [int(random.integers(300, 1100)), int(random.integers(300, 2000)), drawn[2], drawn[3]]
        case 1:
            return [drawn[2] * int(random.integers(1, 5)), drawn[3] * int(random.integers(1, 5)), drawn[2], drawn[3]]
        case 2:
            return [int(random.integers(200, 900)), int(random.integers(1, 6)), drawn[2], drawn[3]]
    return drawn


def resizes(random: np.random.Generator) -> Iterator[Case]:
    high, wide, height, width = sides(random)
    image = random.integers(256, size=(high, wide, random.choice([1, 3, 4])), dtype=np.uint8)
    if random.integers(3) == 0:
        image = (image > 127).astype(np.uint8) * np.uint8(255)
    floats = random.integers(4) == 0
    pixels: Array = image.astype(np.float32) if floats else image
    for name in PILLOW:
        # One channel at a time, since Pillow would multiply RGBA by its alpha.
        planes = [
            Image.fromarray(plane).resize((width, height), Image.Resampling[name])
            for plane in pixels.transpose(2, 0, 1)
        ]
        yield (
            f"PILLOW_{name}-{height}-{width}",
            pixels,
            np.dstack([np.asarray(plane) for plane in planes]),
            FLOAT_ERROR if floats else 0,
        )
    for name, levels in OPENCV_LEVELS.items():
        resized = cv2.resize(pixels, (width, height), interpolation=getattr(cv2, "INTER_" + name))
        yield (
            f"OPENCV_{name}-{height}-{width}",
            pixels,
            resized.reshape(height, width, -1),
            FLOAT_ERROR if floats else levels,
        )


def colours(random: np.random.Generator) -> Iterator[Case]:
    height, width = (2 * int(side) for side in random.integers(1, 60, 2))
    frame = random.integers(256, size=(height * 3 // 2, width), dtype=np.uint8)
    yield f"NV12-{height}-{width}", frame, cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12), 0
    yield f"I420-{height}-{width}", frame, cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_I420), 0
    full = random.integers(256, size=(height, width, 3), dtype=np.uint8)
    yield "YCBCR-0-0", full, np.asarray(Image.frombytes("YCbCr", (width, height), full.tobytes()).convert("RGB")), 1


def files(random: np.random.Generator) -> Iterator[Case]:
    coarse = Image.fromarray(random.integers(256, size=(4, 5, 3), dtype=np.uint8))
    photo = coarse.resize((int(random.integers(8, 90)), int(random.integers(8, 90))), Image.Resampling.BICUBIC)
    exif = Image.Exif()
    exif[0x0112] = int(random.integers(1, 9))
    for kind, modes in {"JPEG": ("RGB", "L", "CMYK"), "PNG": ("RGB", "RGBA", "L", "P", "1")}.items():
        file = io.BytesIO()
        photo.convert(str(random.choice(modes))).save(file, kind, exif=exif)
        upright = ImageOps.exif_transpose(Image.open(file)).convert("RGB")
        yield "READ-0-0", np.frombuffer(file.getvalue(), np.uint8), np.asarray(upright), 2


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    random = np.random.default_rng(arguments.seed)
    drawn = [case for _ in range(arguments.rounds) for draw in (resizes, colours, files) for case in draw(random)]
    cases = {f"{case[0]}-{index}": case for index, case in enumerate(drawn)}
    jdk = subprocess.check_output([ROOT / "bench/tools/find-jdk"], text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        inputs, outputs = Path(folder, "inputs.npz"), Path(folder, "outputs.npz")
        np.savez(inputs, allow_pickle=False, **{name: case[1] for name, case in cases.items()})
        java = [f"{jdk}/bin/java", "--enable-native-access=ALL-UNNAMED", "-cp", f"{ROOT}/bench/target/lib/*"]
        subprocess.run([*java, ROOT / ".ci/Pixels.java", inputs, outputs], check=True)
        results = np.load(outputs)
        wrong = []
        for name, (_, source, expected, allowed) in cases.items():
            got = results[name]
            assert (got.shape, got.dtype) == (expected.shape, expected.dtype), name
            error = np.abs(got.astype(np.float64) - expected).max()
            if not error <= allowed:
                wrong.append(f"{name} of {source.dtype} {source.shape} is off by {error}")
    assert not wrong, "\n".join(wrong)
    print(f"{len(cases)} results agree with Pillow {PIL.__version__} and OpenCV {cv2.__version__}.")


if __name__ == "__main__":
    main()
