package dev.tilework.internal.cuda;

import dev.tilework.internal.plan.Plan;

/**
 * One launch, with its addresses filled in.
 *
 * @param header the launch struct, or its fields before the table
 * @param table null for a struct that has none
 */
record KernelCall(Plan plan, String module, String kernel, Words header, Words table) {
    /** Every struct with a table has it after this many words, and ends at the 4 KiB that any driver takes. */
    static final int HEADER_WORDS = 7;

    static final int INTERNAL_TABLE_WORDS = 504;

    boolean needsDeviceTable() {
        return table != null && table.size() > INTERNAL_TABLE_WORDS;
    }
}
