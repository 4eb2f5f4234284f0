package dev.tilework.internal.cpu.transpose;

import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.rows.RowMover;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.cpu.walk.Walk;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Splits pixels of two to four channels, of one or two bytes each, into planes, all in one loop. */
public final class UnweaveMover implements Mover {
    interface Loop {
        void unweave(MemorySegment source, long from, MemorySegment target, long to, long planeStride, int groups);
    }

    private final int piece;
    private final Dim pixel;
    private final Dim channel;
    private final Specialised<Loop> loops;
    private final RowMover rest;

    private UnweaveMover(int piece, Dim pixel, Dim channel) {
        this.piece = piece;
        this.pixel = pixel;
        this.channel = channel;
        loops = Specialised.of(UnweaveLoop.class, piece, channel.extent(), pixel.source());
        rest = new RowMover(piece, pixel.source(), piece, Long.BYTES);
    }

    public static Optional<Walk> walk(Nest nest) {
        int closer = nest.closerInSource();
        Dim channel = nest.dim(closer);
        Dim pixel = nest.dim(nest.last());
        boolean fits = nest.piece() <= 2
                && Math.abs(channel.source()) == nest.piece()
                && channel.extent() <= WeaveMover.MAX_PLANES
                && pixel.extent() >= Walk.MIN_PIXELS
                && pixel.target() == nest.piece()
                && pixel.source() >= 2 * nest.piece()
                && pixel.source() <= 4 * nest.piece();
        return fits
                ? Optional.of(Walk.ofPixels(
                        nest.moved(closer, nest.last()), new UnweaveMover((int) nest.piece(), pixel, channel)))
                : Optional.empty();
    }

    @Override
    public void move(
            Task task,
            MemorySegment source,
            long from,
            MemorySegment target,
            long to,
            long entry,
            long pixels,
            long channels) {
        // A load takes four channels, and so may reach into the next pixel.
        int groups = (int) ((pixels - 1) * piece / Long.BYTES);
        long lowest = channel.source() < 0 ? channels - 1 : 0;
        loops.on(source, target)
                .unweave(
                        source,
                        from + lowest * channel.source(),
                        target,
                        to + lowest * channel.target(),
                        Long.signum(channel.source()) * channel.target(),
                        groups);
        long done = (long) groups * Long.BYTES / piece;
        for (int i = 0; i < channels; i++) {
            rest.copy(
                    source,
                    from + done * pixel.source() + i * channel.source(),
                    target,
                    to + done * piece + i * channel.target(),
                    (int) (pixels - done));
        }
    }
}
