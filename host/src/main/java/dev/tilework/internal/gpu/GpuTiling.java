package dev.tilework.internal.gpu;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Region;
import java.util.List;

/** CUDA's ways of moving. Each names its kernel, and the bindings write that kernel's parameters from it. */
public sealed interface GpuTiling extends Tiling {
    /** No work. */
    record Nothing() implements GpuTiling {
        @Override
        public String routine() {
            return "none";
        }

        @Override
        public String toString() {
            return "no launch";
        }
    }

    /** Regions cut into chunks that blocks take in order, or one whole region for each warp. */
    record Pieces(List<Piece> pieces, int chunks, int chunksPerBlock, Worker worker) implements GpuTiling {
        /** An aligned block only fills and moves whole vectors; only a tiled one has shared memory for transposes. */
        public enum Worker {
            WARP,
            ALIGNED_BLOCK,
            BLOCK,
            TILED_BLOCK
        }

        @Override
        public String routine() {
            return switch (worker) {
                case WARP -> "simt";
                case ALIGNED_BLOCK -> "pure_copy_aligned";
                case BLOCK -> "pure_copy";
                case TILED_BLOCK -> "strided_copy";
            };
        }

        @Override
        public String toString() {
            return pieces.size() + " pieces, "
                    + (worker == Worker.WARP
                            ? "one a warp"
                            : "in " + chunks + " chunks, " + chunksPerBlock + " a block");
        }
    }

    /**
     * The staged gather: each block keeps to one group of columns and walks down it in tiles that all look alike.
     *
     * @param guardRows tiles within this many rows of either end check each load against the input's bounds
     * @param bankHash the multiplier that spreads the tile's lines over shared memory's banks
     */
    record Staged(
            Matrix matrix,
            int unit,
            int tileRows,
            List<ColumnGroup> groups,
            int blocksPerGroup,
            long guardRows,
            int bankHash)
            implements GpuTiling {
        @Override
        public String routine() {
            return "staged_concat_" + unit;
        }

        @Override
        public boolean splitsColumns() {
            return groups.size() > 1;
        }

        @Override
        public String toString() {
            return "tiles of " + tileRows + " rows in " + groups.size() + " column groups, moved in units of " + unit
                    + " bytes";
        }
    }

    /** A pad whose 16-byte output vectors are each all input or all fill; a block takes one chunk. */
    record PadAligned(Border border) implements GpuTiling {
        @Override
        public String routine() {
            return "pad_aligned";
        }

        @Override
        public String toString() {
            return "16-byte vectors in output order";
        }
    }

    /** A pad whose blocks shift input rows into a tile of whole output rows, and store that. */
    record PadShifted(Border border, int tileRows, int slotsPerRow) implements GpuTiling {
        @Override
        public String routine() {
            return "pad_shifted";
        }

        @Override
        public String toString() {
            return "tiles of " + tileRows + " rows of " + border.row().extent() + " bytes";
        }
    }

    /**
     * The staged gather for a pad. Its rows are the slabs under {@code axis}, whose indices of the next axis are lines, and
     * each index of the axes before it is a plane. A band has blocks of its own, and is one cut of every
     * {@code turns}-th slab of one plane.
     *
     * @param lineSpan source bytes from a line's first to its last
     * @param cutLines lines in each cut of a slab
     */
    record PadStaged(
            Border border, int unit, int axis, int tileRows, int lineSpan, int cutLines, int turns, int blocksPerBand)
            implements GpuTiling {
        public long cuts() {
            return ceilDiv(border.axes().get(axis + 1).extent(), cutLines);
        }

        public long cutBytes() {
            return cutLines * border.slabBytes(axis + 1);
        }

        @Override
        public String routine() {
            return "pad_staged_" + unit;
        }

        @Override
        public String toString() {
            return "tiles of " + tileRows + " rows of " + cutBytes() + " bytes, moved in units of " + unit;
        }
    }

    /** Ndtri of one contiguous run; blocks take chunks in turn. */
    record DenseNdtri(Region region, boolean aligned) implements GpuTiling {
        @Override
        public String routine() {
            return (aligned ? "ndtri_aligned_" : "ndtri_unaligned_") + region.targetBits();
        }

        @Override
        public String toString() {
            return aligned ? "16-byte vectors throughout" : "16-byte vectors between a head and a tail";
        }
    }

    /**
     * Regions of which some have steps, cut into chunks that blocks take in order.
     *
     * @param wordBits the width of the registers that hold elements between steps
     */
    record Converted(List<Strip> strips, int wordBits, int chunks, int chunksPerBlock) implements GpuTiling {
        public int chunkSlots() {
            return ConvertPlanner.chunkSlots(wordBits);
        }

        @Override
        public String routine() {
            return "convert_" + wordBits;
        }

        @Override
        public String toString() {
            return strips.size() + " strips, in " + chunks + " chunks, " + chunksPerBlock + " a block";
        }
    }
}
