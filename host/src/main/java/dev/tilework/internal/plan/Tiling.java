package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.List;

/** How a plan cuts its output and deals it to blocks. A backend has one loop or kernel for each form that it gets. */
public sealed interface Tiling {
    /** Whether one output row is shared among blocks. */
    default boolean splitsColumns() {
        return true;
    }

    /** No work. */
    record Nothing() implements Tiling {
        @Override
        public String toString() {
            return "no launch";
        }
    }

    /** A library call that does its own tiling. */
    record Product(MatmulProblem problem) implements Tiling {
        @Override
        public String toString() {
            return "a matrix product";
        }
    }

    /** Each core owns a rectangle of a concat's output, in row-major order, and walks it in tiles. */
    record Grid(ConcatProblem problem, long coreRows, long coreBytes, long tileRows, long tileBytes) implements Tiling {
        public long coresAcross() {
            return ceilDiv(problem.rowBytes(), coreBytes);
        }

        long cores() {
            return ceilDiv(problem.rows(), coreRows) * coresAcross();
        }

        @Override
        public boolean splitsColumns() {
            return coreBytes < problem.rowBytes();
        }

        @Override
        public String toString() {
            return coreRows + " rows by " + coreBytes + " bytes a core, in tiles of " + tileRows + " by " + tileBytes;
        }
    }

    /** Core {@code c} takes the boxes from {@code starts[c]} up to {@code starts[c + 1]}. */
    record Batches(List<Box> boxes, int[] starts) implements Tiling {
        int cores() {
            return starts.length - 1;
        }

        @Override
        public String toString() {
            return boxes.size() + " boxes in " + cores() + " batches";
        }
    }

    /** Batches whose boxes count the elements of a map. */
    record MapBatches(MapProblem problem, Batches batches) implements Tiling {
        @Override
        public String toString() {
            return batches.toString();
        }
    }

    /** Boxes cut into chunks that blocks take in order, or one whole box for each warp. */
    record Pieces(List<Piece> pieces, int chunks, int chunksPerBlock, Worker worker) implements Tiling {
        /** An aligned block only fills and moves whole vectors; only a tiled one has shared memory for transposes. */
        public enum Worker {
            WARP,
            ALIGNED_BLOCK,
            BLOCK,
            TILED_BLOCK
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
            ConcatProblem problem,
            int unit,
            int tileRows,
            List<ColumnGroup> groups,
            int blocksPerGroup,
            long guardRows,
            int bankHash)
            implements Tiling {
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

    /** A pad in tiles of {@code tileRows} indices of {@code axis}, counted across the axes before it. */
    record PadBands(PadProblem problem, int axis, long tileRows, long rowsPerCore) implements Tiling {
        @Override
        public String toString() {
            return "tiles of " + tileRows + " slabs of " + problem.slabBytes(axis) + " bytes";
        }
    }

    /** A pad whose 16-byte output vectors are each all input or all fill; a block takes one chunk. */
    record PadAligned(PadProblem problem) implements Tiling {
        @Override
        public String toString() {
            return "16-byte vectors in output order";
        }
    }

    /** A pad whose blocks shift input rows into a tile of whole output rows, and store that. */
    record PadShifted(PadProblem problem, int tileRows, int slotsPerRow) implements Tiling {
        @Override
        public String toString() {
            return "tiles of " + tileRows + " rows of " + problem.row().extent() + " bytes";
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
            PadProblem problem,
            int unit,
            int axis,
            int tileRows,
            int lineSpan,
            int cutLines,
            int turns,
            int blocksPerBand)
            implements Tiling {
        long cuts() {
            return ceilDiv(problem.axes().get(axis + 1).extent(), cutLines);
        }

        long cutBytes() {
            return cutLines * problem.slabBytes(axis + 1);
        }

        @Override
        public String toString() {
            return "tiles of " + tileRows + " rows of " + cutBytes() + " bytes, moved in units of " + unit;
        }
    }

    /** A map over one contiguous run; blocks take chunks in turn. */
    record MapDense(MapProblem problem, boolean aligned) implements Tiling {
        @Override
        public String toString() {
            return aligned ? "16-byte vectors throughout" : "16-byte vectors between a head and a tail";
        }
    }

    /** A map over strided runs, in slots of {@code slotElements}. Only past 2^30 elements is there a second piece. */
    record MapStrided(MapProblem problem, List<Piece> pieces, int slotElements) implements Tiling {
        @Override
        public String toString() {
            return "runs of " + problem.box().run() + " elements, " + slotElements + " at a time";
        }
    }
}
