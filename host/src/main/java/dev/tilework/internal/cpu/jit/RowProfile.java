package dev.tilework.internal.cpu.jit;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Counts the work of one {@link Row} on some kinds of memory, and generates its code once it is hot. New code is a
 * hundred times slower than the loops that it replaces until the JIT has compiled it, so it gets only small timed
 * samples of the work until one of them is quick. Threads may lose each other's counts, or define a class twice.
 */
public final class RowProfile {
    /** Each call counts as this many extra pieces, for its fixed cost. */
    private static final long CALL_PIECES = 512;

    /** A row is hot after this many pieces, which is enough to show that it keeps coming. */
    private static final long HOT_PIECES = 1 << 19;

    /**
     * The threshold grows by {@link #HOT_PIECES} with every so many generated classes, so that ever-changing shapes do
     * not keep the JIT busy.
     */
    private static final int CLASSES_PER_RISE = 64;

    /** When there are more, the table starts afresh, and the JVM unloads the code that no plan holds. */
    private static final int MAX_KEPT = 512;

    /** The JIT compiles a loop after some hundreds of calls of this many iterations. */
    public static final int SAMPLE_ITERATIONS = 32;

    /** Enough samples for the JIT to compile the code, unless it is very busy. */
    private static final int HURRIED_SAMPLES = 1 << 14;

    /** Fully compiled code takes under 1 ns for a load or a store, and the tier before it over 20. */
    private static final int QUICK_NANOS = 4;

    /** Starting a loop and reading the clock cost about as much as this many iterations. */
    private static final int START_ITERATIONS = 16;

    private static final Map<List<Object>, RowProfile> KEPT = new ConcurrentHashMap<>();
    private static int classes;

    /** One iteration of the loop moves {@code rows} rows, and takes as long as {@code accesses} loads and stores. */
    public record CompiledRow(RowLoop loop, int rows, int accesses) {}

    private final Row row;
    private final long kinds;
    private long work;
    private CompiledRow code;
    private boolean quick;
    private int samples;
    private long nextSample;

    private RowProfile(Row row, long kinds) {
        this.row = row;
        this.kinds = kinds;
    }

    public static RowProfile of(Row row, long kinds) {
        if (KEPT.size() >= MAX_KEPT) {
            KEPT.clear();
        }
        return KEPT.computeIfAbsent(List.of(row, kinds), _ -> new RowProfile(row, kinds));
    }

    /**
     * The work that a call counts as. It is capped below the threshold, since the shape of one large call may never
     * come again.
     */
    public static long worth(long pieces) {
        return Math.min(pieces + CALL_PIECES, HOT_PIECES / 2);
    }

    /** A digit for each cursor's kind of memory, the first cursor's lowest. */
    public static long kindsOf(MemorySegment[] memory) {
        long kinds = 0;
        for (int i = memory.length - 1; i >= 0; i--) {
            kinds = kinds * LoopCode.KINDS + LoopCode.kindOf(memory[i]);
        }
        return kinds;
    }

    /**
     * Code with a constant count slices its memory. The JIT removes those slices only if it has a profile of the JDK's
     * methods that make them, so these must get hot before the loop does.
     */
    public static void warmSlices(MemorySegment[] memory) {
        for (MemorySegment segment : memory) {
            for (int i = 0; i < SAMPLE_ITERATIONS; i++) {
                MemorySegment _ = segment.asSlice(0, 0);
            }
        }
    }

    public long kinds() {
        return kinds;
    }

    public boolean isQuick() {
        return quick;
    }

    public CompiledRow code() {
        CompiledRow known = code;
        if (known == null) {
            WordShuffle words = WordShuffle.of(row);
            known = new CompiledRow(RowCode.define(row, words, kinds), words.rows, words.accesses);
            code = known;
            classes++;
        }
        return known;
    }

    /** Whether its code has been generated, and one iteration takes more rows than these. */
    public boolean needsMoreThan(long rows) {
        CompiledRow known = code;
        return known != null && known.rows > rows;
    }

    /**
     * Records a call's work, and returns how many of its rows the generated code should take as a sample, which may be
     * 0.
     */
    public int sample(long worth, long rows) {
        work += worth;
        if ((code == null && work < HOT_PIECES + HOT_PIECES / CLASSES_PER_RISE * classes)
                || (samples > 0 && System.nanoTime() - nextSample < 0)) {
            return 0;
        }
        return (int) Math.min(rows / code().rows, SAMPLE_ITERATIONS) * code().rows;
    }

    /**
     * Ends the pause after an early sample. In the pauses of a small call the general loops would get hot, and the JIT
     * would spend a second on them before it came to this code.
     */
    public void hurry() {
        if (samples > 0 && samples < HURRIED_SAMPLES) {
            nextSample = System.nanoTime();
        }
    }

    /**
     * Records a sample's time. Each is followed by a pause at least as long, and the pauses grow if the JIT never makes
     * the code quick.
     */
    public void sampled(int rows, long start) {
        long end = System.nanoTime();
        nextSample = end + (end - start) * (1 + samples++ / 4096);
        if (end - start < (long) QUICK_NANOS * code().accesses * (rows / code().rows + START_ITERATIONS)) {
            quick = true;
        }
    }
}
