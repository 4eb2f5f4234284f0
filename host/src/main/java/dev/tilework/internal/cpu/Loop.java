package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Tiling;

/** The CPU's ways of moving. Each has the rule that shapes its plan, and the code that runs one task of it. */
public sealed interface Loop extends Tiling
        permits ConcatLoop, PadLoop, RegionLoop, NdtriLoop, ConvertLoop, ConvertRowsLoop {
    void run(int index, Task task);

    @Override
    default String routine() {
        return getClass().getSimpleName();
    }
}
