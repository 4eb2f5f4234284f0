package dev.tilework.bench;

import dev.tilework.DType;
import java.util.Arrays;

/** A matrix product as a user would write it, over an array for each row so that the JIT vectorises it. */
final class TripleLoop {
    private TripleLoop() {}

    static Runnable of(DType dtype, int rows, int depth, int columns) {
        if (dtype == DType.FLOAT32) {
            float[][][] matrices = {new float[rows][depth], new float[depth][columns], new float[rows][columns]};
            return () -> multiply(matrices[0], matrices[1], matrices[2]);
        }
        double[][][] matrices = {new double[rows][depth], new double[depth][columns], new double[rows][columns]};
        return () -> multiply(matrices[0], matrices[1], matrices[2]);
    }

    private static void multiply(float[][] left, float[][] right, float[][] out) {
        for (int i = 0; i < out.length; i++) {
            float[] sums = out[i];
            Arrays.fill(sums, 0);
            for (int k = 0; k < right.length; k++) {
                float factor = left[i][k];
                float[] line = right[k];
                for (int j = 0; j < sums.length; j++) {
                    sums[j] += factor * line[j];
                }
            }
        }
    }

    private static void multiply(double[][] left, double[][] right, double[][] out) {
        for (int i = 0; i < out.length; i++) {
            double[] sums = out[i];
            Arrays.fill(sums, 0);
            for (int k = 0; k < right.length; k++) {
                double factor = left[i][k];
                double[] line = right[k];
                for (int j = 0; j < sums.length; j++) {
                    sums[j] += factor * line[j];
                }
            }
        }
    }
}
