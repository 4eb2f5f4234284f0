package dev.tilework.internal.cpu;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * Chooses between the Vector API loops and their scalar twins. Vector code is a hundred times slower until the JIT has
 * compiled it, so the twins run until a background thread has warmed it up.
 */
public final class Vectors {
    /** {@code auto}, {@code off}, or 128, 256 or 512 to force a width, and with it vector code from the first call. */
    private static final String PROPERTY = "tilework.cpu.vectors";

    private static final String SETTING = setting();
    private static final boolean PRESENT =
            ModuleLayer.boot().findModule("jdk.incubator.vector").isPresent();
    static final boolean ENABLED = PRESENT && !SETTING.equals("off");
    static final int FORCED_BITS = ENABLED && !SETTING.equals("auto") ? Integer.parseInt(SETTING) : 0;

    static final Twin<RowLoops> ROWS = new RowTwin();
    static final Twin<NdtriLoops> NDTRI = new NdtriTwin();

    private Vectors() {}

    private static String setting() {
        String value = System.getProperty(PROPERTY, "auto");
        if (!List.of("auto", "off", "128", "256", "512").contains(value)) {
            throw new IllegalArgumentException(
                    "the property " + PROPERTY + " is '" + value + "'; use auto, off, 128, 256 or 512");
        }
        return value;
    }

    static String description() {
        if (!PRESENT) {
            return "scalar loops (start Java with --add-modules jdk.incubator.vector for the vector ones)";
        }
        return ENABLED ? 8 * VectorRowLoops.BYTES + "-bit vectors" : "scalar loops (" + PROPERTY + " is off)";
    }

    /** Warming starts between ops, so that it does not slow the first one. */
    static void afterOp() {
        ROWS.warmIfWanted();
        NDTRI.warmIfWanted();
    }

    /** Warms every vector loop now. Returns whether they are all in use. */
    public static boolean warm() {
        return ENABLED && ROWS.warmNow() && NDTRI.warmNow();
    }

    private static final class RowTwin extends Twin<RowLoops> {
        RowTwin() {
            super(new RowLoops());
        }

        @Override
        RowLoops vectorised() {
            return VectorRowLoops.create();
        }

        @Override
        int samples() {
            return RowLoops.SAMPLES;
        }

        @Override
        void sample(RowLoops loops, int sample, MemorySegment source, MemorySegment target) {
            loops.sample(sample, source, target);
        }
    }

    private static final class NdtriTwin extends Twin<NdtriLoops> {
        NdtriTwin() {
            super(new NdtriLoops());
        }

        @Override
        NdtriLoops vectorised() {
            return VectorNdtriLoops.create();
        }

        @Override
        int samples() {
            return NdtriLoops.SAMPLES;
        }

        @Override
        void sample(NdtriLoops loops, int sample, MemorySegment source, MemorySegment target) {
            loops.sample(sample, source, target);
        }
    }
}
