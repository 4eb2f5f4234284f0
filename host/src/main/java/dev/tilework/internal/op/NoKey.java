package dev.tilework.internal.op;

/** The key of an op whose operands decide all of its work. */
public record NoKey() {
    public static final NoKey INSTANCE = new NoKey();

    @Override
    public boolean equals(Object other) {
        return other instanceof NoKey;
    }

    @Override
    public int hashCode() {
        return 0;
    }
}
