package dev.tilework.internal.cuda.launch;

/**
 * What a kernel is given.
 *
 * @param module the source file that has the kernel, without its ending
 * @param fields the launch struct, or its fields before the {@code Table} that ends it
 * @param table null for a struct that has none
 */
record Parameters(String module, Words fields, Words table) {
    boolean needsDeviceTable() {
        return table != null && table.size() > Struct.INTERNAL_TABLE_WORDS;
    }
}
