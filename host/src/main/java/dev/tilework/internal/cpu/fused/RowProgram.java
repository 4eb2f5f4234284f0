package dev.tilework.internal.cpu.fused;

import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The generated code for one pattern of rows. It is made only when the pattern has had enough work to pay for it. */
public final class RowProgram {
    /** When there are more, the table starts afresh, and the JVM unloads the code that no plan holds. */
    private static final int MAX_KEPT = 128;

    private static final Map<RowPattern, RowProgram> KEPT = new ConcurrentHashMap<>();

    interface Code {
        /** Assembles one group of the staged rows, from long {@code at} on. */
        void write(long[] stage, int group, int at);
    }

    private final RowPattern pattern;
    private Code code;

    /** Only an estimate, so threads may lose each other's updates. */
    private long work;

    private RowProgram(RowPattern pattern) {
        this.pattern = pattern;
    }

    static RowProgram of(RowPattern pattern) {
        RowProgram known = KEPT.get(pattern);
        if (known == null) {
            if (KEPT.size() >= MAX_KEPT) {
                KEPT.clear();
            }
            known = new RowProgram(pattern);
            KEPT.put(pattern, known);
        }
        return known;
    }

    /** The bytes that were written without this code. */
    public long work() {
        return work;
    }

    public void addWork(long bytes) {
        work += bytes;
    }

    RowPattern pattern() {
        return pattern;
    }

    synchronized Code code() {
        if (code == null) {
            try {
                Class<?> generated = MethodHandles.lookup()
                        .defineHiddenClass(RowCode.generate(pattern), true)
                        .lookupClass();
                code = (Code) generated.getConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("could not define the code for " + pattern, e);
            }
        }
        return code;
    }
}
