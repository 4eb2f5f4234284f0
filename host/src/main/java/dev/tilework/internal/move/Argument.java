package dev.tilework.internal.move;

/** A constant of a plan. Either the plan holds it, or each run brings its own. */
public sealed interface Argument<T> {
    /** Returns the constant. A slot looks it up in {@code brought}, the values that this run supplies. */
    T in(T[] brought);

    record Fixed<T>(T value) implements Argument<T> {
        @Override
        public T in(T[] brought) {
            return value;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Fixed<?> fixed && value.equals(fixed.value);
        }

        @Override
        public int hashCode() {
            return value.hashCode();
        }
    }

    record Slot<T>(int index) implements Argument<T> {
        @Override
        public T in(T[] brought) {
            return brought[index];
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Slot<?> slot && index == slot.index;
        }

        @Override
        public int hashCode() {
            return index;
        }
    }
}
