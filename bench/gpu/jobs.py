"""The benchmark's whole jobs, as a PyTorch user would write them."""

from collections.abc import Callable
from typing import Any

Work = tuple[Callable[..., Any], list[Any]]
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


def features(torch: Any, case: dict[str, Any], device: str) -> Work:  # noqa: ANN401
    rows = case["rows"]
    mean = torch.tensor([500.0, 40, 7, 1200], device=device)
    inverse = 1 / torch.tensor([290.0, 25, 3, 700], device=device)

    def matrix(embeddings: Any, counts: Any, prices: Any, ages: Any) -> Any:  # noqa: ANN401
        return torch.cat([embeddings, (counts - mean) * inverse, (prices * 0.01).float(), ages.float()], 1)

    whole = [torch.randint(100, (rows, width), dtype=torch.int32) for width in (4, 1)]
    return matrix, [torch.rand(rows, 16), whole[0], torch.rand(rows, 1, dtype=torch.float64), whole[1]]


def tokens(torch: Any, case: dict[str, Any], device: str) -> Callable[[], Any]:  # noqa: ANN401
    sentences = [torch.randint(2, 50_000, (length,), dtype=torch.int32) for length in case["lengths"]]

    def batch() -> Any:  # noqa: ANN401
        padded = torch.nn.utils.rnn.pad_sequence(sentences, batch_first=True, padding_value=1)
        ids = padded[:, : case["cap"]].to(device, torch.int64, non_blocking=True)
        return ids, (ids != 1).long()

    return batch


def torch_job(torch: Any, case: dict[str, Any], device: str, peer: str) -> Callable[[], Any]:  # noqa: ANN401
    """From ordinary host memory or, for the other peers, on inputs that are on the device already."""
    if "lengths" in case:
        if peer != "from the host":
            raise NotImplementedError("tokens start on the host")
        return tokens(torch, case, device)
    work, on_host = (images if "frames" in case else features)(torch, case, device)
    if peer == "from the host":
        return lambda: work(*(x.to(device, non_blocking=True) for x in on_host))
    resident = [x.to(device) for x in on_host]
    chosen = torch.compile(work, dynamic=False) if peer == "compiled" else work
    return lambda: chosen(*resident)
