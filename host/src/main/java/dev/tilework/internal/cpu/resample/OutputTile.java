package dev.tilework.internal.cpu.resample;

/** Some rows of one strip of an image's columns. The offsets count elements, and are those of the strip's row 0. */
record OutputTile(long source, long target, long entry, int firstColumn, int columns, int fromRow, int toRow) {}
