package dev.tilework;

import dev.tilework.internal.layout.Arguments;

/**
 * How a tensor's elements are arranged in memory: plain strides, or Ascend's FRACTAL_NZ, which stores {@code [..., H,
 * W]} as {@code [..., ceil(W / C0), ceil(H / 16), 16, C0]}, padded with zeros.
 */
public final class TensorLayout {
    /** Ordinary strides. */
    public static final TensorLayout PLAIN = new TensorLayout(0);

    private final int c0;

    TensorLayout(int c0) {
        this.c0 = c0;
    }

    /** FRACTAL_NZ with blocks 2, 4, 8, 16 or 32 elements wide. */
    public static TensorLayout fractalNz(int c0) {
        if (c0 < 2 || c0 > 32 || Integer.bitCount(c0) != 1) {
            throw new IllegalArgumentException("fractalNz: C0 is " + c0 + "; use 2, 4, 8, 16 or 32");
        }
        return new TensorLayout(c0);
    }

    /** FRACTAL_NZ with the usual C0: 32 for 1-byte types, else 16. */
    public static TensorLayout fractalNz(DType dtype) {
        return fractalNz(Arguments.given("fractalNz", "the dtype", dtype).bits() == 8 ? 32 : 16);
    }

    /** The block width, or 0 for the plain layout. */
    public int c0() {
        return c0;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TensorLayout layout && c0 == layout.c0;
    }

    @Override
    public int hashCode() {
        return c0;
    }

    @Override
    public String toString() {
        return c0 == 0 ? "PLAIN" : "FRACTAL_NZ(C0 = " + c0 + ")";
    }
}
