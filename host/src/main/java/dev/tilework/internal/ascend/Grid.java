package dev.tilework.internal.ascend;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.Matrix;

/** Each core owns a rectangle of a matrix, in row-major order, and walks it in tiles. */
public record Grid(Matrix matrix, long coreRows, long coreBytes, long tileRows, long tileBytes) {
    public long coresAcross() {
        return ceilDiv(matrix.rowBytes(), coreBytes);
    }

    public long cores() {
        return ceilDiv(matrix.rows(), coreRows) * coresAcross();
    }

    @Override
    public String toString() {
        return coreRows + " rows by " + coreBytes + " bytes a core, in tiles of " + tileRows + " by " + tileBytes;
    }
}
