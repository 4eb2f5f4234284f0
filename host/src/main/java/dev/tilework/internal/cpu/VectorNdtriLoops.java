package dev.tilework.internal.cpu;

import static dev.tilework.internal.number.NdtriCoefficients.*;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import dev.tilework.internal.number.Ndtri;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorShape;
import jdk.incubator.vector.VectorSpecies;

/**
 * {@link Ndtri}'s centre in vectors. Lanes in a tail keep their input and are noted, and the scalar code finishes them
 * afterwards, so the vector loop has no branch and no call.
 */
final class VectorNdtriLoops extends NdtriLoops {
    private static final VectorShape SHAPE = VectorShape.forBitSize(8 * VectorRowLoops.BYTES);
    private static final VectorSpecies<Float> FLOATS = VectorSpecies.of(float.class, SHAPE);
    private static final VectorSpecies<Double> DOUBLES = VectorSpecies.of(double.class, SHAPE);
    private static final ByteOrder ORDER = ByteOrder.nativeOrder();

    /** Vectors between two scalar passes: one bit for each in a long. */
    private static final int GROUP = 64;

    /** An integer under 2^52 in this double's mantissa converts with a subtraction, which AVX2 has for longs. */
    private static final double TWO_TO_52 = 0x1p52;

    /** Returns the twin's type, so that the verifier does not load this class where the Vector API is absent. */
    static NdtriLoops create() {
        return new VectorNdtriLoops();
    }

    @Override
    void floats(MemorySegment source, long from, MemorySegment target, long to, int count) {
        int lanes = FLOATS.length();
        long[] tails = new long[GROUP];
        int done = 0;
        while (count - done >= lanes) {
            int vectors = Math.min((count - done) / lanes, GROUP);
            floatCentres(source, from + 4L * done, target, to + 4L * done, vectors, tails);
            for (int i = 0; i < vectors; i++, done += lanes) {
                for (long left = tails[i]; left != 0; left &= left - 1) {
                    long at = to + 4L * (done + Long.numberOfTrailingZeros(left));
                    target.set(JAVA_FLOAT_UNALIGNED, at, Ndtri.of(target.get(JAVA_FLOAT_UNALIGNED, at)));
                }
            }
        }
        super.floats(source, from + 4L * done, target, to + 4L * done, count - done);
    }

    private static void floatCentres(
            MemorySegment source, long from, MemorySegment target, long to, int vectors, long[] tails) {
        for (int i = 0; i < vectors; i++) {
            long at = (long) i * FLOATS.vectorByteSize();
            FloatVector p = FloatVector.fromMemorySegment(FLOATS, source, from + at, ORDER);
            FloatVector t = p.neg().fma(p, p);
            IntVector bits = t.reinterpretAsInts();
            IntVector exponent = bits.sub(Ndtri.FLOAT_MANTISSA_START).lanewise(VectorOperators.ASHR, 23);
            FloatVector f = bits.sub(exponent.lanewise(VectorOperators.LSHL, 23))
                    .reinterpretAsFloats()
                    .sub(1);
            // Written out, since the JIT does not always unroll a loop here, and then this takes twice as long.
            FloatVector log = FloatVector.broadcast(FLOATS, FLOAT_LOG[8]);
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[7]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[6]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[5]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[4]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[3]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[2]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[1]));
            log = log.fma(f, FloatVector.broadcast(FLOATS, FLOAT_LOG[0]));
            FloatVector whole = (FloatVector) exponent.convert(VectorOperators.I2F, 0);
            FloatVector x = f.fma(
                    log, FloatVector.broadcast(FLOATS, -2 - FLOAT_CENTRE_ORIGIN).sub(whole));
            FloatVector factor = FloatVector.broadcast(FLOATS, FLOAT_CENTRE[9]);
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[8]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[7]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[6]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[5]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[4]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[3]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[2]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[1]));
            factor = factor.fma(x, FloatVector.broadcast(FLOATS, FLOAT_CENTRE[0]));
            VectorMask<Float> central = t.compare(VectorOperators.GE, Ndtri.FLOAT_LEAST_CENTRAL);
            p.blend(p.fma(factor, factor.mul(-0.5f)), central).intoMemorySegment(target, to + at, ORDER);
            tails[i] = central.toLong() ^ (-1L >>> -FLOATS.length());
        }
    }

    @Override
    void doubles(MemorySegment source, long from, MemorySegment target, long to, int count) {
        int lanes = DOUBLES.length();
        long[] tails = new long[GROUP];
        int done = 0;
        while (count - done >= lanes) {
            int vectors = Math.min((count - done) / lanes, GROUP);
            doubleCentres(source, from + 8L * done, target, to + 8L * done, vectors, tails);
            for (int i = 0; i < vectors; i++, done += lanes) {
                for (long left = tails[i]; left != 0; left &= left - 1) {
                    long at = to + 8L * (done + Long.numberOfTrailingZeros(left));
                    target.set(JAVA_DOUBLE_UNALIGNED, at, Ndtri.of(target.get(JAVA_DOUBLE_UNALIGNED, at)));
                }
            }
        }
        super.doubles(source, from + 8L * done, target, to + 8L * done, count - done);
    }

    private static void doubleCentres(
            MemorySegment source, long from, MemorySegment target, long to, int vectors, long[] tails) {
        for (int i = 0; i < vectors; i++) {
            long at = (long) i * DOUBLES.vectorByteSize();
            DoubleVector p = DoubleVector.fromMemorySegment(DOUBLES, source, from + at, ORDER);
            DoubleVector t = p.neg().fma(p, p);
            LongVector shifted = t.reinterpretAsLongs().add((1023L << 52) - Ndtri.DOUBLE_MANTISSA_START);
            DoubleVector m =
                    shifted.and((1L << 52) - 1).add(Ndtri.DOUBLE_MANTISSA_START).reinterpretAsDoubles();
            DoubleVector whole = shifted.lanewise(VectorOperators.LSHR, 52)
                    .or(Double.doubleToRawLongBits(TWO_TO_52))
                    .reinterpretAsDoubles()
                    .sub(TWO_TO_52 + 1023);
            DoubleVector s = m.sub(1).div(m.add(1));
            DoubleVector square = s.mul(s);
            DoubleVector log = DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[7]);
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[6]));
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[5]));
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[4]));
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[3]));
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[2]));
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[1]));
            log = log.fma(square, DoubleVector.broadcast(DOUBLES, DOUBLE_LOG[0]));
            DoubleVector x = s.fma(
                    log,
                    DoubleVector.broadcast(DOUBLES, -2 - DOUBLE_CENTRE_ORIGIN).sub(whole));
            DoubleVector factor = DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[23]);
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[22]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[21]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[20]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[19]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[18]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[17]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[16]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[15]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[14]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[13]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[12]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[11]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[10]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[9]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[8]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[7]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[6]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[5]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[4]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[3]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[2]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[1]));
            factor = factor.fma(x, DoubleVector.broadcast(DOUBLES, DOUBLE_CENTRE[0]));
            VectorMask<Double> central = t.compare(VectorOperators.GE, Ndtri.DOUBLE_LEAST_CENTRAL);
            p.blend(p.fma(factor, factor.mul(-0.5)), central).intoMemorySegment(target, to + at, ORDER);
            tails[i] = central.toLong() ^ (-1L >>> -DOUBLES.length());
        }
    }
}
