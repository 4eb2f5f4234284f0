package dev.tilework.internal.ascend;

import dev.tilework.internal.backend.Tiling;

/** How CANN's rules share a move among cores. On CUDA, each core becomes a block. */
public sealed interface AscendTiling extends Tiling {
    @Override
    default String routine() {
        return "none";
    }

    record CoreRectangles(Grid grid) implements AscendTiling {
        @Override
        public boolean splitsColumns() {
            return grid.coresAcross() > 1;
        }

        @Override
        public String toString() {
            return grid.toString();
        }
    }

    record Regions(Batches batches) implements AscendTiling {
        @Override
        public String toString() {
            return batches.toString();
        }
    }
}
