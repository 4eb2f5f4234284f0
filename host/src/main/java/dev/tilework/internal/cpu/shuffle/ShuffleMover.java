package dev.tilework.internal.cpu.shuffle;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.cpu.jit.Specialised;
import dev.tilework.internal.cpu.rows.RowMover;
import dev.tilework.internal.cpu.walk.Dim;
import dev.tilework.internal.cpu.walk.Mover;
import dev.tilework.internal.cpu.walk.Nest;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.cpu.walk.Walk;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * Writes dense rows of pixels that are shorter than a long, by rearranging the bytes of one long for several pixels at a time.
 * It mirrors images, and swaps, drops and repeats their channels.
 */
public final class ShuffleMover implements Mover {

    interface Loop {
        void shuffle(MemorySegment source, long from, MemorySegment target, long to, int groups);
    }

    private final Dim pixel;
    private final Dim channel;
    private final int group;

    /** Where a group's long starts, from its first pixel. It reaches past the group only towards the pixels that follow. */
    private final long loadOffset;

    /** So many pixels from the end of a row, a long would pass it. */
    private final long spare;

    private final Specialised<Loop> loops;
    private final RowMover rest;

    private ShuffleMover(Dim pixel, Dim channel, int piece, int group) {
        this.pixel = pixel;
        this.channel = channel;
        this.group = group;
        int width = (int) pixel.target();
        long[] origins = new long[group * width];
        long least = Long.MAX_VALUE;
        long most = Long.MIN_VALUE;
        for (int i = 0; i < origins.length; i++) {
            origins[i] = i / width * pixel.source() + i % width / piece * channel.source() + i % piece;
            least = Math.min(least, origins[i]);
            most = Math.max(most, origins[i]);
        }
        loadOffset = pixel.source() > 0 ? least : most - (Long.BYTES - 1);
        spare = ceilDiv(Long.BYTES, Math.min(width, Math.abs(pixel.source())));
        long[] plain = numbers(origins, false);
        long[] reversed = numbers(origins, true);
        loops = Specialised.of(ShuffleLoop.class, rotations(reversed) < rotations(plain) - 1 ? reversed : plain);
        rest = new RowMover(piece, pixel.source(), width, spare);
    }

    /** For each rotation of the long, a mask of the bytes that it puts in place; then the loop's other numbers. */
    private long[] numbers(long[] origins, boolean reverses) {
        long[] numbers = new long[Long.BYTES + 3];
        for (int i = 0; i < origins.length; i++) {
            long place = origins[i] - loadOffset;
            numbers[(int) (i - (reverses ? Long.BYTES - 1 - place : place)) & 7] |= 0xFFL << (8 * i);
        }
        numbers[Long.BYTES] = reverses ? 1 : 0;
        numbers[Long.BYTES + 1] = group * pixel.source();
        numbers[Long.BYTES + 2] = group * pixel.target();
        return numbers;
    }

    private static int rotations(long[] numbers) {
        int count = 0;
        for (int i = 0; i < Long.BYTES; i++) {
            count += numbers[i] == 0 ? 0 : 1;
        }
        return count;
    }

    public static Optional<Walk> walk(Nest nest) {
        if (nest.piece() >= Long.BYTES || nest.dim(nest.last()).target() != nest.piece()) {
            return Optional.empty();
        }
        Nest pixels = nest.dim(nest.last()).extent() <= Long.BYTES ? nest : nest.around(new Dim(1, 0, nest.piece(), 0));
        Dim channel = pixels.dim(pixels.last());
        Dim pixel = pixels.dim(pixels.last() - 1);
        long width = channel.extent() * nest.piece();
        long span = (channel.extent() - 1) * Math.abs(channel.source()) + nest.piece();
        if (pixel.extent() < Walk.MIN_PIXELS
                || pixel.target() != width
                || pixel.source() == 0
                || Math.max(width, span) > Long.BYTES) {
            return Optional.empty();
        }
        int group = (int) Math.min(Long.BYTES / width, (Long.BYTES - span) / Math.abs(pixel.source()) + 1);
        return group * channel.extent() == 1
                ? Optional.empty()
                : Optional.of(Walk.ofPixels(pixels, new ShuffleMover(pixel, channel, (int) nest.piece(), group)));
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
        int groups = (int) Math.max(pixels - spare, 0) / group;
        loops.on(source, target).shuffle(source, from + loadOffset, target, to, groups);
        long done = (long) groups * group;
        for (int i = 0; i < channels; i++) {
            rest.copy(
                    source,
                    from + done * pixel.source() + i * channel.source(),
                    target,
                    to + done * pixel.target() + i * channel.target(),
                    (int) (pixels - done));
        }
    }
}
