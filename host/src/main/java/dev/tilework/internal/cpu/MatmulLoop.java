package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.cpu.walk.Task;
import dev.tilework.internal.move.Product;
import dev.tilework.internal.number.FloatFormat;

/** A plain matrix product. It sums in float64 arrays, in a loop that the JIT vectorises, one panel of the right at a time. */
final class MatmulLoop {
    private static final int PANEL = 256;

    private final Product product;
    private final Task task;
    private final boolean single;

    private MatmulLoop(Product product, Task task) {
        this.product = product;
        this.task = task;
        single = product.format() == FloatFormat.FLOAT32;
    }

    static void run(Product product, Operands operands) {
        MatmulLoop loop = new MatmulLoop(product, new Task(operands));
        int width = Math.min(PANEL, product.columns());
        double[][] panel = new double[Math.min(PANEL, product.depth())][width];
        double[][] sums = new double[Math.min(PANEL, product.rows())][width];
        for (long row = 0; row < product.rows(); row += PANEL) {
            for (long column = 0; column < product.columns(); column += PANEL) {
                loop.tile(row, column, panel, sums);
            }
        }
    }

    private void tile(long row, long column, double[][] panel, double[][] sums) {
        int height = (int) Math.min(PANEL, product.rows() - row);
        int width = (int) Math.min(PANEL, product.columns() - column);
        for (long inner = 0; inner < product.depth(); inner += PANEL) {
            int depth = (int) Math.min(PANEL, product.depth() - inner);
            for (int k = 0; k < depth; k++) {
                for (int j = 0; j < width; j++) {
                    panel[k][j] = read(1, product.right().offset(inner + k, column + j));
                }
            }
            for (int i = 0; i < height; i++) {
                for (int k = 0; k < depth; k++) {
                    addScaled(sums[i], panel[k], read(0, product.left().offset(row + i, inner + k)), width);
                }
            }
        }
        for (int i = 0; i < height; i++) {
            for (int j = 0; j < width; j++) {
                write((row + i) * product.outStride() + column + j, sums[i][j]);
                sums[i][j] = 0;
            }
        }
    }

    private static void addScaled(double[] sums, double[] line, double scale, int width) {
        for (int j = 0; j < width; j++) {
            sums[j] += scale * line[j];
        }
    }

    private double read(int operand, long index) {
        return single
                ? task.memory(operand).get(JAVA_FLOAT_UNALIGNED, task.offset(operand) + 4 * index)
                : task.memory(operand).get(JAVA_DOUBLE_UNALIGNED, task.offset(operand) + 8 * index);
    }

    private void write(long index, double value) {
        if (single) {
            task.memory(2).set(JAVA_FLOAT_UNALIGNED, task.offset(2) + 4 * index, (float) value);
        } else {
            task.memory(2).set(JAVA_DOUBLE_UNALIGNED, task.offset(2) + 8 * index, value);
        }
    }
}
