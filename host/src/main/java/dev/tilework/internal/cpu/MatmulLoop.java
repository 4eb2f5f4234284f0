package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.cpu.jit.CastLoops;
import dev.tilework.internal.cpu.jit.Copier;
import dev.tilework.internal.cpu.loop.Task;
import dev.tilework.internal.cpu.tile.Tile;
import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Product;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.util.Arrays;

/**
 * A matrix product that sums in float64, in the order of the inner dim. Its loops run along the longer side of the result, so
 * a tall one is made as its transpose. A pass adds four lines of one factor at once.
 */
final class MatmulLoop {
    private static final int LINE = 512;

    /** Small enough that the sums and the panel fit the second-level cache together. */
    private static final int SUMS = 64;

    private static final int PANEL = 32;

    /** The lines are padded, since lines that were a whole number of pages long would share their cache sets. */
    private static final class Panels {
        final double[][] sums = new double[SUMS][LINE + 6];
        final double[][] panel = new double[PANEL][LINE + 6];
        final double[][] factors = new double[SUMS][PANEL];
    }

    /** An operand as a matrix, with strides in bytes. */
    private record StridedMatrix(int operand, long down, long along) {
        StridedMatrix transposed() {
            return new StridedMatrix(operand, along, down);
        }
    }

    private final ElementType type;
    private final StridedMatrix left;
    private final StridedMatrix right;
    private final StridedMatrix out;
    private final int rows;
    private final int columns;
    private final int depth;
    private final CastLoops.CastLoop widening;
    private final CastLoops.CastLoop narrowing;

    MatmulLoop(Product product) {
        type = product.format() == FloatFormat.FLOAT32 ? ElementType.FLOAT32 : ElementType.FLOAT64;
        StridedMatrix first = matrix(0, product.left());
        StridedMatrix second = matrix(1, product.right());
        StridedMatrix result = matrix(2, new Product.Factor(false, product.outStride()));
        boolean tall = product.rows() > product.columns() && product.columns() < 2 * SUMS;
        left = tall ? second.transposed() : first;
        right = tall ? first.transposed() : second;
        out = tall ? result.transposed() : result;
        rows = tall ? product.columns() : product.rows();
        columns = tall ? product.rows() : product.columns();
        depth = product.depth();
        widening = CastLoops.of(new Step.Cast(type, ElementType.FLOAT64), ElementType.FLOAT64);
        narrowing = CastLoops.of(new Step.Cast(ElementType.FLOAT64, type), type);
    }

    private StridedMatrix matrix(int operand, Product.Factor factor) {
        return new StridedMatrix(operand, type.bytes(factor.offset(1, 0)), type.bytes(factor.offset(0, 1)));
    }

    void run(Operands operands) {
        try (Task task = new Task(operands)) {
            Panels panels = task.scratch().kept(Panels.class, Panels::new);
            int longest = Math.ceilDiv(columns, Math.ceilDiv(columns, LINE));
            for (long column = 0; column < columns; column += longest) {
                for (long row = 0; row < rows; row += SUMS) {
                    block(task, panels, row, column, (int) Math.min(SUMS, rows - row), (int)
                            Math.min(longest, columns - column));
                }
            }
        }
    }

    private void block(Task task, Panels panels, long row, long column, int height, int width) {
        for (int i = 0; i < height; i++) {
            Arrays.fill(panels.sums[i], 0, width, 0);
        }
        for (long inner = 0; inner < depth; inner += PANEL) {
            int count = (int) Math.min(PANEL, depth - inner);
            for (int k = 0; k < count; k++) {
                read(task, right, inner + k, column, panels.panel[k], width);
            }
            for (int i = 0; i < height; i++) {
                read(task, left, row + i, inner, panels.factors[i], count);
            }
            for (int i = 0; i < height; i++) {
                int k = 0;
                for (; k + 4 <= count; k += 4) {
                    addFour(panels.sums[i], panels.panel, panels.factors[i], k, width);
                }
                for (; k < count; k++) {
                    addOne(panels.sums[i], panels.panel[k], panels.factors[i][k], width);
                }
            }
        }
        for (int i = 0; i < height; i++) {
            write(task, row + i, column, panels.sums[i], width);
        }
    }

    private static void addFour(double[] sums, double[][] panel, double[] factors, int k, int width) {
        double[] a = panel[k];
        double[] b = panel[k + 1];
        double[] c = panel[k + 2];
        double[] d = panel[k + 3];
        double ofA = factors[k];
        double ofB = factors[k + 1];
        double ofC = factors[k + 2];
        double ofD = factors[k + 3];
        for (int j = 0; j < width; j++) {
            sums[j] = sums[j] + ofA * a[j] + ofB * b[j] + ofC * c[j] + ofD * d[j];
        }
    }

    private static void addOne(double[] sums, double[] line, double factor, int width) {
        for (int j = 0; j < width; j++) {
            sums[j] += factor * line[j];
        }
    }

    private void read(Task task, StridedMatrix matrix, long row, long column, double[] line, int count) {
        Tile tile = task.scratch().tile();
        long at = task.offset(matrix.operand) + row * matrix.down + column * matrix.along;
        int size = type.wholeBytes();
        Copier.copy(task.memory(matrix.operand), at, tile.memory(type), 0, size, new Dim(count, matrix.along, size));
        widening.run(tile.array(type), line, count);
    }

    private void write(Task task, long row, long column, double[] line, int count) {
        Tile tile = task.scratch().tile();
        narrowing.run(line, tile.array(type), count);
        long at = task.offset(out.operand) + row * out.down + column * out.along;
        int size = type.wholeBytes();
        Copier.copy(tile.memory(type), 0, task.memory(out.operand), at, size, new Dim(count, size, out.along));
    }
}
