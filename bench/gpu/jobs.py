"""The benchmark's whole jobs, as a PyTorch user would write them."""

from collections.abc import Callable
from typing import Any

Work = tuple[Callable[..., Any], list[Any]]
NULL_SHARE = 0.1
PEERS = ("from the host", "eager", "compiled")


def images(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    side = case["side"]
    mean = torch.tensor([123.675, 116.28, 103.53], device=device).view(3, 1, 1)
    inverse = 1 / torch.tensor([58.395, 57.12, 57.375], device=device).view(3, 1, 1)

    def letterbox(*frames: Any) -> Any:  # noqa: ANN401
        batch = torch.zeros(len(frames), 3, side, side, device=device)
        for planes, frame in zip(batch, frames, strict=True):
            height, width, _ = frame.shape
            top, left = (side - height) // 2, (side - width) // 2
            centred = frame.flip(2).permute(2, 0, 1) - mean
            if torch.compiler.is_compiling():
                planes[:, top : top + height, left : left + width] = centred * inverse
            else:
                torch.mul(centred, inverse, out=planes[:, top : top + height, left : left + width])
        return batch

    return letterbox, [torch.randint(256, (*frame, 3), dtype=torch.uint8) for frame in case["frames"]]


def frame_letterbox(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    (height, width), side, rows = case["frame"], case["side"], case["rows"]
    top = (side - rows) // 2
    matrix = torch.tensor([[1.164, 0, 1.596], [1.164, -0.391, -0.813], [1.164, 2.018, 0]], device=device)

    def resized(planes: Any) -> Any:  # noqa: ANN401
        # On a GPU, PyTorch resizes floats only.
        return torch.nn.functional.interpolate(planes[None].float(), (rows, side), mode="bilinear")[0]

    def letterbox(frame: Any) -> Any:  # noqa: ANN401
        if case["format"] == "bgr":
            rgb = resized(frame.view(height, width, 3).permute(2, 0, 1)).flip(0)
        else:
            # Converting after the resize is the cheaper order, though its bits differ.
            luma = resized(frame[: height * width].view(1, height, width)) - 16
            chroma = resized(frame[height * width :].view(height // 2, width // 2, 2).permute(2, 0, 1)) - 128
            rgb = torch.tensordot(matrix, torch.cat([luma, chroma]), 1).clamp(0, 255)
        return torch.nn.functional.pad(rgb * (1 / 255), (0, 0, top, side - rows - top), value=114 / 255)

    size = height * width * 3 // (1 if case["format"] == "bgr" else 2)
    return letterbox, [torch.randint(256, (size,), dtype=torch.uint8)]


def frame_crop(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    side, left = case["side"], case["left"]
    mean = torch.tensor(case["mean"], device=device).view(3, 1, 1)
    inverse = 1 / torch.tensor(case["std"], device=device).view(3, 1, 1)

    def crop(frame: Any) -> Any:  # noqa: ANN401
        planes = frame.permute(2, 0, 1)[None].float()
        resized = torch.nn.functional.interpolate(planes, (side, case["columns"]), mode="bicubic", antialias=True)
        return (resized[..., left : left + side].clamp(0, 255) - mean) * inverse

    return crop, [torch.randint(256, (*case["frame"], 3), dtype=torch.uint8)]


def features(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    rows = case["rows"]
    mean = torch.tensor([500.0, 40, 7, 1200], device=device)
    inverse = 1 / torch.tensor([290.0, 25, 3, 700], device=device)

    def matrix(embeddings: Any, counts: Any, prices: Any, ages: Any) -> Any:  # noqa: ANN401
        return torch.cat([embeddings, (counts - mean) * inverse, (prices * 0.01).float(), ages.float()], 1)

    whole = [torch.randint(100, (rows, width), dtype=torch.int32) for width in (4, 1)]
    return matrix, [torch.rand(rows, 16), whole[0], torch.rand(rows, 1, dtype=torch.float64), whole[1]]


def lookups(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    rows, numbers, depths = case["rows"], case["numbers"], case["depths"]
    identities = [torch.eye(depth, device=device) for depth in depths]

    def matrix(*inputs: Any) -> Any:  # noqa: ANN401
        rest = iter(inputs)
        columns = [next(rest).float().masked_fill(next(rest), 0.5) * 1.5 - 0.25 for _ in range(numbers)]
        columns += [identity.index_select(0, next(rest)) for identity in identities]
        columns += [next(rest).index_select(0, next(rest)) for _ in case["tables"]]
        return torch.cat(columns, 1)

    inputs = []
    for _ in range(numbers):
        inputs += [torch.rand(rows, 1, dtype=torch.float64), torch.rand(rows, 1) < NULL_SHARE]
    inputs += [torch.randint(depth, (rows,), dtype=torch.int32) for depth in depths]
    for length in case["tables"]:
        inputs += [torch.rand(length, case["embedding"]), torch.randint(length, (rows,), dtype=torch.int32)]
    return matrix, inputs


def histories(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    latest = case["latest"]
    positions = torch.arange(latest, device=device)

    def batch(values: Any, offsets: Any) -> Any:  # noqa: ANN401
        ends = offsets[1:, None]
        places = torch.maximum(offsets[:-1, None], ends - latest) + positions
        mask = places < ends
        return values[places * mask] * mask, mask

    offsets = torch.nn.functional.pad(torch.randint(2 * latest + 1, (case["rows"],)).cumsum(0), (1, 0)).int()
    return batch, [torch.randint(1_000_000, (int(offsets[-1]),)), offsets]


def sound(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    taper = torch.hann_window(case["window"], device=device) / 32_768

    def frames(samples: Any) -> Any:  # noqa: ANN401
        return samples.unfold(0, case["window"], case["hop"]) * taper

    return frames, [torch.randint(-32_768, 32_768, (case["samples"],), dtype=torch.int16)]


def pooling(torch: Any, case: dict[str, Any], _device: str) -> Work:  # noqa: ANN401
    items, length, _ = case["hidden"]

    def embeddings(hidden: Any, mask: Any) -> Any:  # noqa: ANN401
        return torch.nn.functional.normalize(torch.bmm(mask.float()[:, None], hidden)[:, 0])

    mask = torch.arange(length) < torch.randint(length // 2, length + 1, (items, 1))
    return embeddings, [torch.randn(case["hidden"]), mask.long()]


def argmax(torch: Any, case: dict[str, Any], _device: str) -> Work:  # noqa: ANN401
    return lambda scores: scores.argmax(case["axis"]), [torch.randn(case["scores"])]


def tokens(torch: Any, case: dict[str, Any], device: str) -> Callable[[], Any]:  # noqa: ANN401
    sentences = [torch.randint(2, 50_000, (length,), dtype=torch.int32) for length in case["lengths"]]

    def batch() -> Any:  # noqa: ANN401
        cap = case["cap"]
        cut = [ids if len(ids) <= cap else torch.cat([ids[: cap - 1], ids[-1:]]) for ids in sentences]
        padded = torch.nn.utils.rnn.pad_sequence(cut, batch_first=True, padding_value=1)
        ids = padded.to(device, torch.int64, non_blocking=True)
        return ids, (ids != 1).long()

    return batch


def torch_job(torch: Any, case: dict[str, Any], device: str, peer: str) -> Callable[[], Any]:  # noqa: ANN401
    """From ordinary host memory or, for the other peers, on inputs that are on the device already."""
    if "lengths" in case:
        if peer != "from the host":
            raise NotImplementedError("tokens start on the host")
        return tokens(torch, case, device)
    by_fact: dict[str, Callable[..., Work]] = {"frames": images, "format": frame_letterbox, "columns": frame_crop}
    by_fact |= {"tables": lookups, "latest": histories, "hop": sound, "hidden": pooling, "scores": argmax}
    work, on_host = next((job for fact, job in by_fact.items() if fact in case), features)(torch, case, device)
    if peer == "from the host":
        return lambda: work(*(x.to(device, non_blocking=True) for x in on_host))
    resident = [x.to(device) for x in on_host]
    chosen = torch.compile(work, dynamic=False) if peer == "compiled" else work
    return lambda: chosen(*resident)
