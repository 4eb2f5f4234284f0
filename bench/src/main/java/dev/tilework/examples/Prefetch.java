package dev.tilework.examples;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Feeds a device with batches of token lists. While it works on one batch, the host makes the next and the bus brings it over. */
public final class Prefetch {
    private Prefetch() {}

    /** Calls the model with each batch as int64 ids of shape [lists, length]. It should queue its work and not wait for it. */
    public static void feed(Iterator<int[][]> batches, int length, Device device, Consumer<Tensor> model) {
        Tensor next = batches.hasNext() ? send(batches.next(), length, device) : null;
        while (next != null) {
            try (Tensor current = next) {
                model.accept(current);
                next = batches.hasNext() ? send(batches.next(), length, device) : null;
            }
        }
    }

    /** The pinned tensor can be closed at once: its memory is not written again until the upload is done. */
    private static Tensor send(int[][] lists, int length, Device device) {
        List<Tensor> rows = Stream.of(lists).map(Tensor::viewOf).toList();
        try (Tensor ids = Tensor.pinned(device, DType.INT64, lists.length, length)) {
            Collation collation =
                    Collation.toLength(length).truncateOn(Collation.Side.RIGHT).as(DType.INT64);
            return Ops.padAndStack(rows, collation, ids).to(device);
        }
    }
}
