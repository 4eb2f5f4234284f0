"""The crop job in Pillow. It reads the frame, and then answers "t" by making the crop, and "r" by sending it too."""

import json
import sys

import numpy as np
from PIL import Image


def main() -> None:
    job, boxed = json.loads(sys.argv[1]), sys.argv[2] == "box"
    (height, width), side, left = job["frame"], job["side"], job["left"]
    frame = Image.frombytes("RGB", (width, height), sys.stdin.buffer.read(height * width * 3))
    mean = np.array(job["mean"], np.float32).reshape(3, 1, 1)
    inverse = (1 / np.array(job["std"])).astype(np.float32).reshape(3, 1, 1)
    planes = np.empty((3, side, side), np.float32)
    scale = width / job["columns"]
    while request := sys.stdin.buffer.read(1):
        if boxed:
            crop = frame.resize(
                (side, side), Image.Resampling.BICUBIC, (left * scale, 0, (left + side) * scale, height)
            )
        else:
            crop = frame.resize((job["columns"], side), Image.Resampling.BICUBIC).crop((left, 0, left + side, side))
        planes[...] = np.asarray(crop).transpose(2, 0, 1)
        planes -= mean
        planes *= inverse
        sys.stdout.buffer.write(planes.tobytes() if request == b"r" else request)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
