package dev.tilework.internal.layout;

import java.util.List;

/** Null checks. They throw {@link IllegalArgumentException}, as for any other bad argument. */
public final class Arguments {
    private Arguments() {}

    public static <T> T given(String op, String name, T value) {
        if (value == null) {
            throw new IllegalArgumentException(op + ": " + name + " is null");
        }
        return value;
    }

    /** Copies a list and then checks it for nulls, since another thread might be changing the original. */
    public static <T> T[] each(String op, String role, List<? extends T> values, T[] empty) {
        T[] snapshot = given(op, "the list", values).toArray(empty);
        for (int i = 0; i < snapshot.length; i++) {
            if (snapshot[i] == null) {
                throw new IllegalArgumentException(op + ": " + role + " " + i + " is null");
            }
        }
        return snapshot;
    }
}
