package dev.tilework.internal.cpu.jit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PatternTest {
    /** No op has strides like these, so each test has its patterns to itself. */
    private static Pattern withStride(long stride) {
        return Pattern.of(
                new Row(0, new long[] {stride, 4}, List.of(new Row.Piece(0, 0, 1, 0, 4, List.of(), false))), 0);
    }

    @Test
    void oneCallOfAnySizeEarnsNoCode() {
        assertEquals(0, withStride(1_000_003).sample(Pattern.worth(Long.MAX_VALUE / 2), 1000));
    }

    @Test
    void aPatternThatKeepsComingGetsSmallSamples() {
        int sample = 0;
        for (int call = 0; call < 1000 && sample == 0; call++) {
            sample = withStride(1_000_033).sample(Pattern.worth(1 << 20), 100_000);
        }
        Pattern pattern = withStride(1_000_033);
        assertEquals(Pattern.SAMPLE_TURNS * pattern.code().rows(), sample);
        pattern.sampled(sample, System.nanoTime() - 1_000_000_000);
        assertFalse(pattern.isQuick());
        assertEquals(0, pattern.sample(1, 100_000), "a slow sample is followed by as long a rest");
    }

    @Test
    void theTableOfPatternsIsBounded() {
        Pattern first = withStride(2_000_000);
        LongStream.range(2_000_001, 2_002_000).forEach(PatternTest::withStride);
        assertFalse(first == withStride(2_000_000));
    }
}
