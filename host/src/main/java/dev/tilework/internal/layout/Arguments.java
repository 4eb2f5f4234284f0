package dev.tilework.internal.layout;

import java.util.List;

/** A missing argument is a bad argument like any other. */
public final class Arguments {
    private Arguments() {}

    public static <T> T given(String op, String name, T value) {
        if (value == null) {
            throw new IllegalArgumentException(op + ": " + name + " is null");
        }
        return value;
    }

    /** One snapshot of a list, which another thread might be changing. */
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
