package dev.tilework.internal.ascend;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.move.ConcatMatrix;
import dev.tilework.internal.move.Region;
import java.util.ArrayList;
import java.util.List;

/** Each core owns a rectangle of a matrix, in row-major order, and moves it one tile at a time. */
public record Grid(ConcatMatrix matrix, long coreRows, long coreBytes, long tileRows, long tileBytes) {
    public long coresAcross() {
        return ceilDiv(matrix.rowBytes(), coreBytes);
    }

    public long cores() {
        return ceilDiv(matrix.rows(), coreRows) * coresAcross();
    }

    /** The same cores with a tile of half the size. Its width stays a multiple of CANN's alignment. */
    public Grid withHalfTile() {
        return tileRows > 1
                ? new Grid(matrix, coreRows, coreBytes, ceilDiv(tileRows, 2), tileBytes)
                : new Grid(
                        matrix,
                        coreRows,
                        coreBytes,
                        1,
                        ceilDiv(tileBytes, 2 * ConcatRules.ALIGNMENT) * ConcatRules.ALIGNMENT);
    }

    /** The part of each input that lies in a core's rectangle. */
    public List<Region> regionsOf(long core) {
        long top = core / coresAcross() * coreRows;
        long rows = Math.min(coreRows, matrix.rows() - top);
        long left = core % coresAcross() * coreBytes;
        long right = Math.min(left + coreBytes, matrix.rowBytes());
        List<Region> regions = new ArrayList<>();
        for (long column = left; column < right; column += regions.getLast().run()) {
            int input = matrix.inputAt(column);
            long skipped = column - matrix.columns()[input];
            regions.add(matrix.rowsOf(input)
                    .narrow(0, top, rows)
                    .narrow(1, skipped, Math.min(matrix.width(input) - skipped, right - column)));
        }
        return regions;
    }

    @Override
    public String toString() {
        return coreRows + " rows by " + coreBytes + " bytes a core, in tiles of " + tileRows + " by " + tileBytes;
    }
}
