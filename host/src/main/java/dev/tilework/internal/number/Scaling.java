package dev.tilework.internal.number;

import java.util.Arrays;

/** The three constants of each entry of a step, such as a scale's mean, factor and shift. Equal constants make equal scalings. */
public final class Scaling {
    private final double[] constants;
    private final int hash;
    private final int varying;

    // Computed on first use. Threads that race to do so get equal arrays.
    private volatile float[][] floatParts;
    private volatile double[][] doubleParts;

    /** Takes over an array with the mean, the factor and the shift of each entry in turn. */
    public Scaling(double... constants) {
        this.constants = constants;
        hash = Arrays.hashCode(constants);
        int differing = 0;
        for (int i = 3; i < constants.length; i++) {
            boolean same = Double.doubleToRawLongBits(constants[i]) == Double.doubleToRawLongBits(constants[i - 3]);
            differing |= same ? 0 : 1 << (i % 3);
        }
        varying = differing;
    }

    public int entries() {
        return constants.length / 3;
    }

    /** A bit for each of the three constants that is not the same in all entries. */
    public int varying() {
        return varying;
    }

    /** One constant, in the constructor's order. */
    public double get(int index) {
        return constants[index];
    }

    /** The bits of one constant, in the constructor's order: those of a double if {@code wide}, else of a float. */
    public long bits(int index, boolean wide) {
        return wide
                ? Double.doubleToRawLongBits(constants[index])
                : Integer.toUnsignedLong(Float.floatToRawIntBits((float) constants[index]));
    }

    /** The means, the factors and the shifts, as three arrays. */
    public float[][] floatParts() {
        float[][] parts = floatParts;
        if (parts == null) {
            parts = new float[3][entries()];
            for (int i = 0; i < constants.length; i++) {
                parts[i % 3][i / 3] = (float) constants[i];
            }
            floatParts = parts;
        }
        return parts;
    }

    public double[][] doubleParts() {
        double[][] parts = doubleParts;
        if (parts == null) {
            parts = new double[3][entries()];
            for (int i = 0; i < constants.length; i++) {
                parts[i % 3][i / 3] = constants[i];
            }
            doubleParts = parts;
        }
        return parts;
    }

    @Override
    public boolean equals(Object other) {
        return other == this
                || (other instanceof Scaling scaling
                        && hash == scaling.hash
                        && Arrays.equals(constants, scaling.constants));
    }

    @Override
    public int hashCode() {
        return hash;
    }
}
