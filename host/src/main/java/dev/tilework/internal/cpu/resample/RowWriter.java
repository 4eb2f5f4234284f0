package dev.tilework.internal.cpu.resample;

import static dev.tilework.internal.number.ElementType.INT32;

import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Passes;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.image.Picture;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Takes finished lines from a tile, through a region's steps, to its target. */
final class RowWriter {

    private final Region region;
    private final int channelDim;
    private final int channels;
    private final Passes passes;
    private final ElementType type;
    private final long along;

    /** Whether the target keeps the bytes of a pixel together, so that pixels move whole. */
    private final boolean interleaves;

    RowWriter(Region region, Picture picture) {
        this.region = region;
        channelDim = region.rank() - 3;
        channels = (int) region.extent(channelDim);
        passes = new Passes(picture.isFloat() ? region.steps() : fromInts(region.steps()));
        along = region.targetBytes(region.targetStride(channelDim + 2));

        type = region.steps().isEmpty()
                ? picture.type()
                : region.steps().getLast().to();
        interleaves = region.steps().isEmpty() && channels > 1 && Math.abs(region.targetStride(channelDim)) == 1;
    }

    /** Sums of bytes lie in ints, from which a cast is quicker than from bytes. */
    private static List<Step> fromInts(List<Step> steps) {
        boolean casts = !steps.isEmpty() && steps.getFirst() instanceof Step.Cast;
        ElementType to = casts ? steps.getFirst().to() : ElementType.UINT8;
        List<Step> rest = casts ? steps.subList(1, steps.size()) : steps;
        if (to.kind() == ElementType.NumberKind.FLOAT && to.bits() < Float.SIZE) {
            return Step.chained(
                    List.of(new Step.Cast(INT32, ElementType.FLOAT32), new Step.Cast(ElementType.FLOAT32, to)), rest);
        }
        return to.equals(INT32) ? rest : Step.chained(List.of(new Step.Cast(INT32, to)), rest);
    }

    /** The longest line that it takes. */
    int widest() {
        return Math.min(passes.elements(), Sums.MAX_LINE);
    }

    /**
     * The sink for one tile's lines, which must come channel by channel. {@code words} is scratch space for one line.
     */
    <A> Convolver.LineSink<A> of(Task task, OutputTile part, Sums<A> sums, int[] words) {
        MemorySegment target = task.memory(region.target());
        long origin = task.offset(region.target());
        if (interleaves) {
            MemorySegment packed = MemorySegment.ofArray(words);
            Dim pixels = new Dim(part.columns(), Integer.BYTES, along);
            int lowest = region.targetStride(channelDim) > 0 ? 0 : channels - 1;
            return (row, channel, values) -> {
                sums.pack(values, Byte.SIZE * Math.abs(channel - lowest), channel > 0, words, part.columns());
                if (channel == channels - 1) {
                    Copier.copy(packed, 0, target, origin + targetOf(part, row, lowest, 0), channels, pixels);
                }
            };
        }
        Tile tile = task.scratch().tile();
        tile.shape(1, part.columns());
        Dim elements = new Dim(part.columns(), type.wholeBytes(), along);
        return (row, channel, _) -> {
            tile.entries(
                    part.entry() + channel * region.entryStride(channelDim) + row * region.entryStride(channelDim + 1),
                    0,
                    region.entryStride(channelDim + 2));
            MemorySegment results = passes.run(tile, task.arguments(), false, type);
            Copier.copy(results, 0, target, origin + targetOf(part, row, channel, 0), type.wholeBytes(), elements);
        };
    }

    private long targetOf(OutputTile part, int row, int channel, int column) {
        return region.targetBytes(part.target()
                + channel * region.targetStride(channelDim)
                + row * region.targetStride(channelDim + 1)
                + column * region.targetStride(channelDim + 2));
    }
}
