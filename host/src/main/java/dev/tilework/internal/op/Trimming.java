package dev.tilework.internal.op;

import dev.tilework.internal.number.Constant;

/** Finds the data in Java rows that a tokenizer has padded. */
public final class Trimming {
    private Trimming() {}

    /** Shortens the lengths by the fill values on the padded side of each row, and returns where each row's data begins. */
    public static int[] trim(Object[] rows, int[] lengths, CollateOptions options) {
        int[] starts = new int[rows.length];
        Constant fill = options.values().isEmpty()
                ? new Constant(Constant.Form.SIGNED, 0, 0, 0)
                : options.values().getFirst();
        boolean whole = fill.form() == Constant.Form.SIGNED || fill.form() == Constant.Form.UNSIGNED;
        long value = whole ? fill.integer() : (long) fill.real();
        if (!whole && (fill.real() != (double) value || fill.imaginary() != 0)) {
            return starts;
        }
        for (int i = 0; i < rows.length; i++) {
            int end = lengths[i];
            while (options.placement() != CollateOptions.PadSide.BEFORE && end > 0 && at(rows[i], end - 1) == value) {
                end--;
            }
            while (options.placement() != CollateOptions.PadSide.AFTER
                    && starts[i] < end
                    && at(rows[i], starts[i]) == value) {
                starts[i]++;
            }
            lengths[i] = end - starts[i];
        }
        return starts;
    }

    private static long at(Object row, int index) {
        return row instanceof int[] ints ? ints[index] : ((long[]) row)[index];
    }
}
