package dev.tilework.internal.cpu.resample;

/**
 * A range of rows in one strip of an output image's columns. The offsets count elements, and are those of the strip's
 * row 0.
 */
record OutputTile(long source, long target, long entry, int firstColumn, int columns, int fromRow, int toRow) {}
