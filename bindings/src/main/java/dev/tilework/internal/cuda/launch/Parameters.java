package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.gpu.common.Kernel;

/**
 * What a kernel is given.
 *
 * @param module the source file that has the kernel, without its ending
 * @param fields the launch struct, or its fields before the {@code Table} that ends it
 * @param table null for a struct that has none
 * @param faults null unless the kernel checks indices. It then takes one more operand, where it reports a bad one
 */
record Parameters(String module, StructWriter fields, StructWriter table, Faults faults) {

    /** PTX 8.1 allows 32,764. */
    static final int WIDE_BYTES = 32_760;

    /** The table gets all that is added to the plain 4 KiB. */
    private static final int WIDE_TABLE_WORDS = Kernel.TABLE_WORDS + (WIDE_BYTES - 4096) / Long.BYTES;

    Parameters(String module, StructWriter fields, StructWriter table) {
        this(module, fields, table, null);
    }

    boolean needsWideParameters() {
        return table != null && table.size() > Kernel.TABLE_WORDS && !needsDeviceTable();
    }

    boolean needsDeviceTable() {
        return table != null && table.size() > WIDE_TABLE_WORDS;
    }
}
