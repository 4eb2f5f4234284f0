package dev.tilework.internal.cpu;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.plan.MatmulProblem;

/** A plain matrix product. It sums in float64 arrays, in a loop that the JIT vectorises, one panel of the right at a time. */
final class MatmulLoop {
    private static final int PANEL = 256;

    private final MatmulProblem problem;
    private final Task task;
    private final boolean single;

    private MatmulLoop(MatmulProblem problem, Task task) {
        this.problem = problem;
        this.task = task;
        single = problem.format() == FloatFormat.FLOAT32;
    }

    static void run(MatmulProblem problem, Task task) {
        MatmulLoop loop = new MatmulLoop(problem, task);
        int width = Math.min(PANEL, problem.columns());
        double[][] panel = new double[Math.min(PANEL, problem.depth())][width];
        double[][] sums = new double[Math.min(PANEL, problem.rows())][width];
        for (long row = 0; row < problem.rows(); row += PANEL) {
            for (long column = 0; column < problem.columns(); column += PANEL) {
                loop.tile(row, column, panel, sums);
            }
        }
    }

    private void tile(long row, long column, double[][] panel, double[][] sums) {
        int height = (int) Math.min(PANEL, problem.rows() - row);
        int width = (int) Math.min(PANEL, problem.columns() - column);
        for (long inner = 0; inner < problem.depth(); inner += PANEL) {
            int depth = (int) Math.min(PANEL, problem.depth() - inner);
            for (int k = 0; k < depth; k++) {
                for (int j = 0; j < width; j++) {
                    panel[k][j] = read(1, problem.right().offset(inner + k, column + j));
                }
            }
            for (int i = 0; i < height; i++) {
                for (int k = 0; k < depth; k++) {
                    addScaled(sums[i], panel[k], read(0, problem.left().offset(row + i, inner + k)), width);
                }
            }
        }
        for (int i = 0; i < height; i++) {
            for (int j = 0; j < width; j++) {
                write((row + i) * problem.outStride() + column + j, sums[i][j]);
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
