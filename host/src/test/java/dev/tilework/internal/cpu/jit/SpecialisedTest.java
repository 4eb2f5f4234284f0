package dev.tilework.internal.cpu.jit;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;

import dev.tilework.internal.cpu.convert.TableLoop;
import dev.tilework.internal.cpu.resample.GatherLoop;
import dev.tilework.internal.cpu.rows.RowLoop;
import dev.tilework.internal.cpu.shuffle.ShuffleLoop;
import dev.tilework.internal.cpu.transpose.TransposeLoop;
import dev.tilework.internal.cpu.transpose.UnweaveLoop;
import dev.tilework.internal.cpu.transpose.WeaveLoop;
import dev.tilework.internal.cpu.walk.PrefetchLoop;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpecialisedTest {
    private static final MemorySegment INTS = MemorySegment.ofArray(new int[1]);
    private static final MemorySegment NATIVE = Arena.ofAuto().allocate(4);

    private static Specialised<Object> withStride(long stride) {
        return Specialised.of(RowLoop.class, 4, 4, stride);
    }

    @Test
    void eachKindOfMemoryAndSetOfNumbersHasOneClass() {
        Specialised<Object> loops = withStride(8);
        assertSame(loops.on(INTS, NATIVE), loops.on(MemorySegment.ofArray(new int[9]), NATIVE));
        assertEquals(
                4,
                Stream.of(
                                loops.on(INTS, NATIVE),
                                loops.on(NATIVE, INTS),
                                loops.on(NATIVE, NATIVE),
                                withStride(12).on(INTS, NATIVE))
                        .map(Object::getClass)
                        .distinct()
                        .count());
    }

    @Test
    void theTableOfCopiesIsBounded() {
        Specialised<Object> first = withStride(1000);
        LongStream.range(1001, 3000).forEach(SpecialisedTest::withStride);
        assertFalse(first == withStride(1000));
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                RowLoop.class,
                ShuffleLoop.class,
                WeaveLoop.class,
                UnweaveLoop.class,
                TransposeLoop.class,
                TableLoop.class,
                GatherLoop.class,
                PrefetchLoop.class
            })
    void aLoopIsOneMethod(Class<?> loop) {
        assertEquals(1, loop.getDeclaredMethods().length);
        assertEquals(0, loop.getDeclaredClasses().length);
    }
}
