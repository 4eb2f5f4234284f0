package dev.tilework.internal.gpu.common;

import dev.tilework.internal.backend.Tiling;
import dev.tilework.internal.gpu.concat.Rectangles;
import dev.tilework.internal.gpu.convert.ConvertTiling;
import dev.tilework.internal.gpu.convert.DenseConvert;
import dev.tilework.internal.gpu.copy.CopyTiling;
import dev.tilework.internal.gpu.copy.Runs;
import dev.tilework.internal.gpu.lookup.RowBands;
import dev.tilework.internal.gpu.ndtri.DenseNdtri;
import dev.tilework.internal.gpu.reduce.LineParts;
import dev.tilework.internal.gpu.resample.Resamplings;
import dev.tilework.internal.gpu.sheet.Sheets;

/** CUDA's ways of moving. Each names its kernel, and the bindings write that kernel's parameters from it. */
public sealed interface GpuTiling extends Tiling
        permits GpuTiling.Nothing,
                CopyTiling,
                Runs,
                Rectangles,
                Sheets,
                DenseNdtri,
                DenseConvert,
                ConvertTiling,
                Resamplings,
                RowBands,
                LineParts {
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
}
