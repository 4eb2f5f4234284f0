package dev.tilework.internal.gpu;

import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.move.Border;
import dev.tilework.internal.move.Matrix;
import dev.tilework.internal.move.Region;
import java.util.List;

/** CUDA's ways of moving. Each names its kernel, and the bindings write that kernel's parameters from it. */
public sealed interface GpuTiling extends Tiling
        permits GpuTiling.Nothing,
                GpuTiling.Pieces,
                GpuTiling.Runs,
                Rectangles,
                GpuTiling.Planes,
                GpuTiling.PadAligned,
                GpuTiling.Sheets,
                GpuTiling.DenseNdtri,
                GpuTiling.DenseConvert,
                GpuTiling.Converted,
                GpuTiling.Resampled {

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
    record Pieces(List<Piece> pieces, Chunks chunks, Worker worker) implements GpuTiling {
        /** An aligned block only fills and moves whole vectors. */
        public enum Worker {
            WARP,
            ALIGNED_BLOCK,
            BLOCK
        }

        @Override
        public String routine() {
            return switch (worker) {
                case WARP -> "simt";
                case ALIGNED_BLOCK -> "pure_copy_aligned";
                case BLOCK -> "pure_copy";
            };
        }

        @Override
        public String toString() {
            return pieces.size() + " pieces, " + (worker == Worker.WARP ? "each for one warp" : chunks.toString());
        }
    }

    /**
     * Regions that are each one run: a warp for each short one, and blocks for each long one.
     *
     * @param firstBlocks the first block of each long run, and then the count of blocks
     * @param warpBytes a warp's share of a long run
     */
    record Runs(List<Region> shortRuns, List<Region> longRuns, int[] firstBlocks, int warpBytes) implements GpuTiling {

        @Override
        public String routine() {
            return "simt_runs";
        }

        @Override
        public String toString() {
            return shortRuns.size() + " runs for one warp each, and " + longRuns.size() + " in shares of " + warpBytes
                    + " bytes a warp";
        }
    }

    /** Two to four planes that a thread interleaves in its registers. */
    record Planes(Matrix matrix) implements GpuTiling {

        @Override
        public String routine() {
            return "gather_registers";
        }

        @Override
        public String toString() {
            return "one vector of each of " + matrix.inputs() + " planes a thread";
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

    /**
     * Sheets, whose tiles are the chunks that blocks take in order.
     *
     * @param wordBits the width of the registers that hold elements between steps, or 0 if there are no steps
     */
    record Sheets(List<Sheet> sheets, int wordBits, Chunks chunks) implements GpuTiling {

        @Override
        public String routine() {
            return wordBits == 0 ? "sheet_copy" : "sheet_convert_" + wordBits;
        }

        @Override
        public String toString() {
            return sheets.size() + " sheets, " + chunks;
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

    /** Any other steps on one contiguous, aligned run. */
    record DenseConvert(Region region, List<Instruction> program, int wordBits) implements GpuTiling {
        /** The elements that a thread takes. */
        public int batch() {
            return Geometry.BATCH_BYTES * Byte.SIZE / wordBits;
        }

        @Override
        public String routine() {
            return "dense_convert_" + wordBits;
        }

        @Override
        public String toString() {
            return batch() + " elements a thread";
        }
    }

    /** Regions of which some have steps, cut into chunks that blocks take in order. */
    record Converted(List<Strip> strips, int wordBits, Chunks chunks) implements GpuTiling {

        @Override
        public String routine() {
            return "convert_" + wordBits;
        }

        @Override
        public String toString() {
            return strips.size() + " strips, " + chunks;
        }
    }

    /** As {@link Converted}, where the first strips each read a picture, and their chunks are its tiles. */
    record Resampled(List<Strip> strips, List<PictureTiles> pictures, int wordBits, Chunks chunks)
            implements GpuTiling {
        @Override
        public String routine() {
            return "resample_" + wordBits;
        }

        @Override
        public String toString() {
            return pictures.size() + " pictures, "
                    + pictures.stream()
                            .filter(picture -> picture.method() == PictureTiles.Method.IN_BANDS)
                            .count() + " of them in bands, and " + (strips.size() - pictures.size()) + " strips, "
                    + chunks;
        }
    }
}
