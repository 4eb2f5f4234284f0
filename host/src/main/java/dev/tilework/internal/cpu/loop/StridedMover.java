package dev.tilework.internal.cpu.loop;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * Moves pieces along two or three strided dims, with loops that are not specialised for the shape. A conversion goes a
 * tile at a time: it is loaded into arrays, taken through the passes, and stored.
 *
 * @param passes null for a copy or a fill
 * @param fills whether the source is a fill's pattern
 */
public record StridedMover(
        Task task, Passes passes, long piece, boolean fills, MemorySegment source, MemorySegment target) {
    /** Shorter rows are faster when several share a tile. */
    private static final int LONG_ROW = 256;

    public StridedMover(Task task, LoopNest nest, Passes passes, MemorySegment source, MemorySegment target) {
        this(task, passes, nest.piece(), nest.region().isFill(), source, target);
    }

    /** {@code entry} is the scale's entry for the first piece. */
    public void move(long from, long to, long entry, Dim down, Dim along) {
        if (passes != null) {
            convert(from, to, entry, down, along);
        } else if (fills && piece > Copier.PATTERN_BYTES) {
            for (long i = 0; i < down.extent() * along.extent(); i++) {
                long at = to + i / along.extent() * down.target() + i % along.extent() * along.target();
                Copier.fill(source, target, at, piece);
            }
        } else {
            Copier.copy(source, from, target, to, piece, down, along);
        }
    }

    /** Moves a plane for each index of a third dim. Small planes with the same entries share a tile, since each pass is slow to start. */
    public void move(long from, long to, long entry, Dim planes, Dim down, Dim along) {
        long elements = down.extent() * along.extent();
        long together = passes == null || planes.entry() != 0 ? 0 : passes.elements() / elements;
        if (Math.min(together, planes.extent()) < 2 || !passes.hasWholeBytes()) {
            for (long i = 0; i < planes.extent(); i++) {
                move(from + i * planes.source(), to + i * planes.target(), entry + i * planes.entry(), down, along);
            }
            return;
        }
        for (long first = 0; first < planes.extent(); first += together) {
            Dim some = planes.withExtent(Math.min(together, planes.extent() - first));
            oneTile(from + first * planes.source(), to + first * planes.target(), entry, some, down, along)
                    .run();
        }
    }

    /** The same work, as a call that can be repeated. */
    public Runnable prepared(long from, long to, long entry, Dim planes, Dim down, Dim along) {
        boolean fits = passes != null
                && passes.hasWholeBytes()
                && (planes.entry() == 0 || planes.extent() == 1)
                && planes.extent() * down.extent() * along.extent() <= passes.elements();
        return fits ? oneTile(from, to, entry, planes, down, along) : () -> move(from, to, entry, planes, down, along);
    }

    private Runnable oneTile(long from, long to, long entry, Dim planes, Dim down, Dim along) {
        ElementType in = passes.steps().getFirst().from();
        ElementType out = passes.steps().getLast().to();
        long read = in.wholeBytes();
        long elements = down.extent() * along.extent();
        Dim planesIn = new Dim(planes.extent(), planes.source(), elements * read);
        Dim downIn = new Dim(down.extent(), down.source(), along.extent() * read);
        Dim alongIn = new Dim(along.extent(), along.source(), read);
        Dim planesOut = new Dim(planes.extent(), elements * piece, planes.target());
        Dim downOut = new Dim(down.extent(), along.extent() * piece, down.target());
        Dim alongOut = new Dim(along.extent(), piece, along.target());
        return () -> {
            Tile tile = task.scratch().tile();
            tile.shape((int) planes.extent(), (int) down.extent(), (int) along.extent());
            tile.entries(entry, down.entry(), along.entry());
            Copier.copy(source, from, passes.input(tile, in), 0, read, planesIn, downIn, alongIn);
            Copier.copy(
                    passes.run(tile, task.arguments(), true, out), 0, target, to, piece, planesOut, downOut, alongOut);
        };
    }

    private void convert(long from, long to, long entry, Dim down, Dim along) {
        Tile tile = task.scratch().tile();
        if (isWindowed(down, along)) {
            tile.shape(1, (int) along.extent());
            tile.entries(entry, 0, along.entry());
            passes.onlyScale().runRows(tile, task.arguments(), source, from, target, to, down);
            return;
        }
        int width = Math.clamp(along.extent(), 1, passes.elements());
        int height = passes.elements() / width;
        for (long row = 0; row < down.extent(); row += height) {
            for (long column = 0; column < along.extent(); column += width) {
                tile.shape((int) Math.min(height, down.extent() - row), (int) Math.min(width, along.extent() - column));
                tile.entries(entry + row * down.entry() + column * along.entry(), down.entry(), along.entry());
                load(tile, from + row * down.source() + column * along.source(), down.source(), along.source());
                MemorySegment results = passes.run(
                        tile, task.arguments(), true, passes.steps().getLast().to());
                store(tile, results, to + row * down.target() + column * along.target(), down.target(), along.target());
            }
        }
    }

    /** Whether the work is only to scale long, dense rows by the same constants, as an audio window function does. */
    private boolean isWindowed(Dim down, Dim along) {
        return along.entry() != 0
                && down.entry() == 0
                && along.extent() >= LONG_ROW
                && along.extent() <= passes.elements()
                && passes.onlyScale() != null
                && along.source() == passes.steps().getFirst().from().wholeBytes()
                && along.target() == passes.steps().getLast().to().wholeBytes();
    }

    private void load(Tile tile, long at, long down, long along) {
        ElementType type = passes.steps().getFirst().from();
        long size = type.wholeBytes();
        if (type.bits() >= 8) {
            Dim rows = new Dim(tile.rows, down, tile.columns * size);
            Copier.copy(source, at, passes.input(tile, type), 0, size, rows, new Dim(tile.columns, along, size));
            return;
        }
        for (int row = 0, i = 0; row < tile.rows; row++) {
            int end = i + tile.columns;
            for (long half = at + row * down; i < end; half += along) {
                tile.bytes[i++] = Tile.nibble(source.get(ValueLayout.JAVA_BYTE, half >> 1), half);
            }
        }
    }

    private void store(Tile tile, MemorySegment results, long at, long down, long along) {
        ElementType type = passes.steps().getLast().to();
        long size = type.wholeBytes();
        if (type.bits() >= 8) {
            Dim rows = new Dim(tile.rows, tile.columns * size, down);
            Copier.copy(results, 0, target, at, size, rows, new Dim(tile.columns, size, along));
            return;
        }
        // A target of 4-bit elements has contiguous rows of whole bytes.
        for (int i = 0; i < tile.rows * tile.columns / 2; i++) {
            tile.bytes[i] = (byte) (tile.bytes[2 * i] | (tile.bytes[2 * i + 1] << 4));
        }
        int rowBytes = tile.columns / 2;
        Copier.copy(results, 0, target, at >> 1, rowBytes, new Dim(tile.rows, rowBytes, down >> 1));
    }
}
