package dev.tilework.internal.cpu.jit;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A loop class with one set of numbers. Each pair of memory kinds gets a hidden copy of the class, which the JIT compiles by
 * itself: widths and strides are constants there, and no other work in the program can spoil its profile.
 *
 * @param <T> the interface that the loop implements
 */
public final class Specialised<T> {
    /** When there are more, the table starts afresh, and the JVM unloads the copies that no plan holds. */
    private static final int MAX_KEPT = 1024;

    private static final Map<Key, Specialised<?>> KEPT = new ConcurrentHashMap<>();
    private static final Map<Class<?>, byte[]> CODE = new ConcurrentHashMap<>();

    private final Key key;

    /** Threads may race to add a copy, and the loser's is dropped. */
    private Copy<T> copies;

    /** Only an estimate, so threads may lose each other's updates. */
    private long work;

    private record Copy<T>(Class<?> source, Class<?> target, T loop, Copy<T> next) {}

    private record Key(Class<?> loop, long[] numbers) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && loop == key.loop && Arrays.equals(numbers, key.numbers);
        }

        @Override
        public int hashCode() {
            return 31 * loop.hashCode() + Arrays.hashCode(numbers);
        }
    }

    private Specialised(Key key) {
        this.key = key;
    }

    /**
     * The class is never run as it is. It has no lambda or nested class, and its loop is one method: the JIT would compile a helper
     * that takes a segment by itself, and then find it too large to inline. It hoists a bounds check only where what changes from
     * turn to turn is added last.
     */
    @SuppressWarnings("unchecked")
    public static <T> Specialised<T> of(Class<? extends T> loop, long... numbers) {
        Key key = new Key(loop, numbers);
        Specialised<?> known = KEPT.get(key);
        if (known == null) {
            if (KEPT.size() >= MAX_KEPT) {
                KEPT.clear();
            }
            known = new Specialised<>(key);
            KEPT.put(key, known);
        }
        return (Specialised<T>) known;
    }

    /** Counts work, and says whether there has been enough to pay for defining a class. */
    public boolean hasEarned(long more, long enough) {
        if (work < enough) {
            work += more;
        }
        return work >= enough;
    }

    public T on(MemorySegment source, MemorySegment target) {
        return on(source.getClass(), target.getClass());
    }

    public T on(Class<? extends MemorySegment> source, Class<? extends MemorySegment> target) {
        for (Copy<T> copy = copies; copy != null; copy = copy.next) {
            if (copy.source == source && copy.target == target) {
                return copy.loop;
            }
        }
        T loop = define(new Constants(source, target, key.numbers));
        copies = new Copy<>(source, target, loop, copies);
        return loop;
    }

    @SuppressWarnings("unchecked")
    private T define(Constants constants) {
        try {
            MethodHandles.Lookup copy = MethodHandles.privateLookupIn(key.loop, MethodHandles.lookup())
                    .defineHiddenClassWithClassData(CODE.computeIfAbsent(key.loop, Specialised::read), constants, true);
            return (T) copy.lookupClass().getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("could not define a copy of " + key.loop.getName(), e);
        }
    }

    private static byte[] read(Class<?> loop) {
        try (InputStream code = loop.getResourceAsStream(loop.getSimpleName().concat(".class"))) {
            return code.readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
