package dev.tilework.internal.cpu.jit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RowProfileTest {
    /** No op has strides like these, so each test has its profiles to itself. */
    private static RowProfile withStride(long stride) {
        return RowProfile.of(
                new Row(0, new long[] {stride, 4}, List.of(new RowPiece(0, 0, 1, 0, 4, List.of(), false))), 0);
    }

    @Test
    void oneCallOfAnySizeGeneratesNoCode() {
        assertEquals(0, withStride(1_000_003).sample(RowProfile.worth(Long.MAX_VALUE / 2), 1000));
    }

    @Test
    void aRowThatKeepsComingGetsSmallSamples() {
        int sample = 0;
        for (int call = 0; call < 1000 && sample == 0; call++) {
            sample = withStride(1_000_033).sample(RowProfile.worth(1 << 20), 100_000);
        }
        RowProfile profile = withStride(1_000_033);
        assertEquals(RowProfile.SAMPLE_ITERATIONS * profile.code().rows(), sample);
        profile.sampled(sample, System.nanoTime() - 1_000_000_000);
        assertFalse(profile.isQuick());
        assertEquals(0, profile.sample(1, 100_000), "a slow sample is followed by as long a rest");
        profile.hurry();
        assertEquals(sample, profile.sample(1, 100_000));
        for (int i = 0; i < 20_000; i++) {
            profile.sampled(sample, System.nanoTime() - 1_000_000_000);
        }
        profile.hurry();
        assertEquals(0, profile.sample(1, 100_000), "code that stays slow gets its rests back");
    }

    @Test
    void theTableOfProfilesIsBounded() {
        RowProfile first = withStride(2_000_000);
        LongStream.range(2_000_001, 2_002_000).forEach(RowProfileTest::withStride);
        assertFalse(first == withStride(2_000_000));
    }
}
