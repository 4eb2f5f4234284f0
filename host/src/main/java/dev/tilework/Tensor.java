package dev.tilework;

import dev.tilework.internal.layout.Arguments;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.number.Fill;
import dev.tilework.internal.op.Conversions;
import dev.tilework.internal.op.FillAll;
import dev.tilework.internal.op.Relayout;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.HostAccess;
import dev.tilework.internal.runtime.Loan;
import dev.tilework.internal.runtime.Lookups;
import dev.tilework.internal.runtime.Transfers;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A handle on an array of up to 32 dims on one device. Any thread may use it. Close it, or make it inside a {@link
 * TensorScope}; the collector frees and counts what is forgotten.
 *
 * <p>Views share their tensor's memory and keep it alive. Every method that returns a tensor returns a new handle, so
 * closing a result never closes an input. Shape, dtype and device stay readable after close.
 */
public final class Tensor implements AutoCloseable {
    final Handle handle;
    private final Device device;
    private final DType dtype;

    /** This tensor's index in its scope's list. Only that scope's thread sets it. */
    int scopeSlot;

    Tensor(Device device, DType dtype, Handle handle) {
        this.device = device;
        this.dtype = dtype;
        this.handle = handle;
        TensorScope.track(this);
    }

    Tensor(Device device, Handle handle) {
        this(device, DType.of(handle.spec().type()), handle);
    }

    /** A host copy of the values, as bool. With no shape it is a vector. */
    public static Tensor of(boolean[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.BOOL, shape);
    }

    /** A host copy of the values, as int8. With no shape it is a vector. */
    public static Tensor of(byte[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.INT8, shape);
    }

    /** A host copy of the values, taken as the raw bytes of any dtype. */
    public static Tensor of(byte[] values, DType dtype, long... shape) {
        return ArrayCopies.tensorOf(values, dtype, shape);
    }

    /** A host copy of the values, as int16. With no shape it is a vector. */
    public static Tensor of(short[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.INT16, shape);
    }

    /** A host copy of the values, taken as the bits of a 16-bit dtype, or the parts of complex32. */
    public static Tensor of(short[] values, DType dtype, long... shape) {
        return ArrayCopies.tensorOf(values, dtype, shape);
    }

    /** A host copy of the values, as int32. With no shape it is a vector. */
    public static Tensor of(int[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.INT32, shape);
    }

    /** A host copy of the values, taken as int32 or uint32. */
    public static Tensor of(int[] values, DType dtype, long... shape) {
        return ArrayCopies.tensorOf(values, dtype, shape);
    }

    /** A host copy of the values, as int64. With no shape it is a vector. */
    public static Tensor of(long[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.INT64, shape);
    }

    /** A host copy of the values, taken as int64 or uint64. */
    public static Tensor of(long[] values, DType dtype, long... shape) {
        return ArrayCopies.tensorOf(values, dtype, shape);
    }

    /** A host copy of the values, as float32. With no shape it is a vector. */
    public static Tensor of(float[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.FLOAT32, shape);
    }

    /** A host copy of the values, taken as float32, or the parts of complex64. */
    public static Tensor of(float[] values, DType dtype, long... shape) {
        return ArrayCopies.tensorOf(values, dtype, shape);
    }

    /** A host copy of the values, as float64. With no shape it is a vector. */
    public static Tensor of(double[] values, long... shape) {
        return ArrayCopies.tensorOf(values, DType.FLOAT64, shape);
    }

    /** A host copy of the values, taken as float64, or the parts of complex128. */
    public static Tensor of(double[] values, DType dtype, long... shape) {
        return ArrayCopies.tensorOf(values, dtype, shape);
    }

    /** A host copy of rows of equal length, as a matrix of bool. */
    public static Tensor of(boolean[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of rows of equal length, as a matrix of int8. */
    public static Tensor of(byte[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of rows of equal length, as a matrix of int16. */
    public static Tensor of(short[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of rows of equal length, as a matrix of int32. */
    public static Tensor of(int[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of rows of equal length, as a matrix of int64. */
    public static Tensor of(long[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of rows of equal length, as a matrix of float32. */
    public static Tensor of(float[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of rows of equal length, as a matrix of float64. */
    public static Tensor of(double[][] rows) {
        return NestedArrays.tensorOf(rows);
    }

    /** A host copy of a deeper nest of primitive arrays, such as a {@code float[][][]}, which must not be ragged. */
    public static Tensor of(Object[][] nested) {
        return NestedArrays.tensorOf(nested);
    }

    /**
     * Borrows an array as a row-major host tensor of any dtype, with no copy: writes to either show in both. The sizes must
     * match exactly, and with no shape it is a vector. Such a view holds no memory of its own, so it need not be closed.
     */
    public static Tensor viewOf(byte[] values, DType dtype, long... shape) {
        return ArrayCopies.viewOf(values, dtype, shape);
    }

    /** A view of an array, as int8. With no shape it is a vector. See {@link #viewOf(byte[], DType, long...)}. */
    public static Tensor viewOf(byte[] values, long... shape) {
        return ArrayCopies.viewOf(values, DType.INT8, shape);
    }

    /** A view of an array, as int16. With no shape it is a vector. See {@link #viewOf(byte[], DType, long...)}. */
    public static Tensor viewOf(short[] values, long... shape) {
        return ArrayCopies.viewOf(values, DType.INT16, shape);
    }

    /** A view of an array, as int32. With no shape it is a vector. See {@link #viewOf(byte[], DType, long...)}. */
    public static Tensor viewOf(int[] values, long... shape) {
        return ArrayCopies.viewOf(values, DType.INT32, shape);
    }

    /** A view of an array, as int64. With no shape it is a vector. See {@link #viewOf(byte[], DType, long...)}. */
    public static Tensor viewOf(long[] values, long... shape) {
        return ArrayCopies.viewOf(values, DType.INT64, shape);
    }

    /** A view of an array, as float32. With no shape it is a vector. See {@link #viewOf(byte[], DType, long...)}. */
    public static Tensor viewOf(float[] values, long... shape) {
        return ArrayCopies.viewOf(values, DType.FLOAT32, shape);
    }

    /** A view of an array, as float64. With no shape it is a vector. See {@link #viewOf(byte[], DType, long...)}. */
    public static Tensor viewOf(double[] values, long... shape) {
        return ArrayCopies.viewOf(values, DType.FLOAT64, shape);
    }

    /**
     * Borrows a buffer from its position to its limit, as {@link #viewOf(byte[], DType, long...)} borrows an array. The buffer's
     * position does not move, and the view is read-only if the buffer is. Elements of more than a byte must be in {@link
     * java.nio.ByteOrder#nativeOrder()}, which a new {@code ByteBuffer} usually is not.
     */
    public static Tensor viewOf(ByteBuffer buffer, DType dtype, long... shape) {
        return Borrowing.viewOf(buffer, ByteBuffer::order, dtype, shape);
    }

    /** A view of a buffer, as int8. See {@link #viewOf(ByteBuffer, DType, long...)}. */
    public static Tensor viewOf(ByteBuffer buffer, long... shape) {
        return Borrowing.viewOf(buffer, ByteBuffer::order, DType.INT8, shape);
    }

    /** A view of a buffer, as int16. See {@link #viewOf(ByteBuffer, DType, long...)}. */
    public static Tensor viewOf(ShortBuffer buffer, long... shape) {
        return Borrowing.viewOf(buffer, ShortBuffer::order, DType.INT16, shape);
    }

    /** A view of a buffer, as int32. See {@link #viewOf(ByteBuffer, DType, long...)}. */
    public static Tensor viewOf(IntBuffer buffer, long... shape) {
        return Borrowing.viewOf(buffer, IntBuffer::order, DType.INT32, shape);
    }

    /** A view of a buffer, as int64. See {@link #viewOf(ByteBuffer, DType, long...)}. */
    public static Tensor viewOf(LongBuffer buffer, long... shape) {
        return Borrowing.viewOf(buffer, LongBuffer::order, DType.INT64, shape);
    }

    /** A view of a buffer, as float32. See {@link #viewOf(ByteBuffer, DType, long...)}. */
    public static Tensor viewOf(FloatBuffer buffer, long... shape) {
        return Borrowing.viewOf(buffer, FloatBuffer::order, DType.FLOAT32, shape);
    }

    /** A view of a buffer, as float64. See {@link #viewOf(ByteBuffer, DType, long...)}. */
    public static Tensor viewOf(DoubleBuffer buffer, long... shape) {
        return Borrowing.viewOf(buffer, DoubleBuffer::order, DType.FLOAT64, shape);
    }

    /** A tensor with unspecified contents. With no shape it is a scalar. */
    public static Tensor empty(Device device, DType dtype, long... shape) {
        Spec spec = specOf("empty", dtype, shape);
        return new Tensor(
                device,
                dtype,
                Arguments.given("empty", "the device", device).engine.allocate(spec));
    }

    /**
     * A host tensor with unspecified contents, in pooled memory that a GPU reaches with no staging copy. Transfers between the two
     * return at once. Ops on the tensor, and calls that read or lend its memory, wait for them. For the CPU this is {@link #empty}.
     */
    public static Tensor pinned(Device device, DType dtype, long... shape) {
        Spec spec = specOf("pinned", dtype, shape);
        return new Tensor(
                Device.cpu(),
                dtype,
                Arguments.given("pinned", "the device", device).engine.allocatePinned(spec, Device.cpu().engine));
    }

    /** A tensor with all bits zero. */
    public static Tensor zeros(Device device, DType dtype, long... shape) {
        return filled("zeros", device, dtype, specOf("zeros", dtype, shape), Fill.ZERO);
    }

    /** A tensor with one value everywhere. */
    public static Tensor full(Device device, DType dtype, Scalar value, long... shape) {
        Spec spec = specOf("full", dtype, shape);
        return filled(
                "full",
                device,
                dtype,
                spec,
                Arguments.given("full", "the value", value).constant.fill("full", dtype.type));
    }

    private static Tensor filled(String op, Device device, DType dtype, Spec spec, Fill fill) {
        return new Tensor(
                device, dtype, Arguments.given(op, "the device", device).engine.run(new FillAll(spec, fill))[0]);
    }

    /**
     * Borrows a segment of exactly the shape's size as a row-major host tensor. Ops throw once its arena is closed. Memory that is
     * confined to a thread is used on that thread only. With no shape it is a scalar.
     */
    public static Tensor wrap(MemorySegment memory, DType dtype, long... shape) {
        return Borrowing.wrap(memory, dtype, specOf("wrap", dtype, shape));
    }

    private static Spec specOf(String op, DType dtype, long[] shape) {
        return Spec.checked(
                op,
                Arguments.given(op, "the dtype", dtype).type,
                Arguments.given(op, "the shape", shape).clone(),
                0);
    }

    /** The length of each axis. */
    public long[] shape() {
        return handle.spec().shape().clone();
    }

    /** The number of axes. */
    public int rank() {
        return handle.spec().rank();
    }

    /** The number of elements. */
    public long size() {
        return Shapes.product(handle.spec().shape(), 0, rank());
    }

    /** The type of the elements. */
    public DType dtype() {
        return dtype;
    }

    /** Where the memory is. */
    public Device device() {
        return device;
    }

    /** Plain, unless {@link #toLayout} made this tensor. */
    public TensorLayout layout() {
        return new TensorLayout(handle.spec().c0());
    }

    /** For each axis, the distance in elements from one index to the next. */
    public long[] strides() {
        handle.spec().requirePlain("strides");
        handle.requireStored("strides");
        return handle.layout().strides().clone();
    }

    /** Whether the elements lie in memory in row-major order, with no gaps. Those of a converted view do not. */
    public boolean isContiguous() {
        return handle.view().isContiguous();
    }

    /** Whether this is host memory that {@link #pinned} made for a GPU. */
    public boolean isPinned() {
        return handle.storage().isPinned();
    }

    /** Whether this handle has been closed. */
    public boolean isClosed() {
        return handle.isClosed();
    }

    /**
     * A contiguous copy on another device, or a view if the tensor is there already. Of a converted view the narrower side
     * is copied: if that is what it reads, the result is a converted view of the copy.
     */
    public Tensor to(Device target) {
        if (Arguments.given("to", "the device", target) == device) {
            return own(handle.with("to", handle.view()));
        }
        handle.requireOpen("to");
        return new Tensor(target, dtype, Transfers.to("to", handle, target.engine, Device.cpu().engine));
    }

    /** A view if the tensor is contiguous, else a contiguous copy. */
    public Tensor contiguous() {
        return own(handle.dense("contiguous"));
    }

    /** A copy in new memory, which is contiguous and writable. */
    public Tensor copy() {
        return own(handle.copy("copy"));
    }

    /**
     * A converted view that casts by the rules of {@link Ops#cast}. No work is done until an op reads it, and that op converts
     * in the same pass. A converted view is read-only and not contiguous, and shows later writes to this tensor.
     */
    public Tensor as(DType target) {
        return new Tensor(device, target, handle.as("as", Arguments.given("as", "the dtype", target).type));
    }

    /** A converted view of {@code fma(x, scale, shift)}, for a float dtype. It works in float32, or in float64 for float64. */
    public Tensor scaled(double scale, double shift) {
        return own(handle.scaled("scaled", Conversions.scaled("scaled", handle.spec(), scale, shift), -1));
    }

    /** As {@link #scaled(double, double)}, with constants for each index of an axis. The arrays are copied. */
    public Tensor scaled(int axis, double[] scale, double[] shift) {
        return own(handle.scaled("scaled", Conversions.scaled(handle.spec(), axis, scale, shift), axis));
    }

    /** A converted view of {@code (x - mean) * (1 / std)}, with constants for each index of an axis. Each mean, each std and its reciprocal must be finite. */
    public Tensor normalized(int axis, double[] mean, double[] std) {
        return own(handle.scaled("normalized", Conversions.normalized(handle.spec(), axis, mean, std), axis));
    }

    /** A converted view in which NaN reads as a value, which the dtype must hold. Infinities stay. */
    public Tensor nanAs(double value) {
        return own(handle.converted("nanAs", Conversions.nanAs(handle.spec(), value)));
    }

    /** A converted view of floats or integers, brought into a range. NaN stays NaN. A bound may be infinite. */
    public Tensor clamped(double min, double max) {
        return own(handle.converted("clamped", Conversions.clamped(handle.spec(), min, max)));
    }

    /** A converted view of the nearest integers, half to even, in the same dtype. */
    public Tensor rounded() {
        return own(handle.converted("rounded", Conversions.rounded(handle.spec())));
    }

    /** A converted view with the values of {@link Ops#ndtri(Tensor)}. */
    public Tensor ndtri() {
        return own(handle.converted("ndtri", List.of(Conversions.ndtri(handle.spec()))));
    }

    /**
     * A converted view of the indices of an axis that another tensor names, as NumPy's {@code take} gives: the axis is replaced by the dims
     * of {@code indices}. They may have any integer dtype, and negative ones count from the end.
     *
     * <p>An index out of range is an {@link IllegalArgumentException} of the op that reads it. On the CPU it comes before anything is
     * written. On a GPU it comes from the next call that waits for that op's result.
     */
    public Tensor gather(int axis, Tensor indices) {
        return own(Lookups.gather(handle, axis, Arguments.given("gather", "indices", indices).handle));
    }

    /** A converted view of these integers with a new last axis, which is 1 at each one's value and else 0. One outside [0, depth) is an error, as in {@link #gather}. */
    public Tensor oneHot(int depth, DType dtype) {
        return new Tensor(
                device, dtype, Lookups.oneHot(handle, depth, Arguments.given("oneHot", "the dtype", dtype).type));
    }

    /**
     * A converted view in which each index of axis 0 whose bit is 0 reads as a value. The bitmap is a uint8 vector in Arrow's order, with
     * the lowest bit of a byte first, and index 0 has bit {@code firstBit}. A lookup's index under a null is not checked.
     */
    public Tensor withNulls(Tensor bitmap, long firstBit, Scalar value) {
        return own(Lookups.withNulls(
                handle,
                Arguments.given("withNulls", "the bitmap", bitmap).handle,
                firstBit,
                Arguments.given("withNulls", "the value", value).constant));
    }

    /**
     * A converted view of this uint8 or float32 image at another size, with the same dtype. Channels are resampled apart, alpha
     * included. An op that reads the view computes only the pixels that it needs.
     */
    public Tensor resized(Resize size, Resize.Filter filter) {
        return own(Arguments.given("resized", "the size", size)
                .apply(handle, Arguments.given("resized", "the filter", filter)));
    }

    /** The same values in another layout: a view if that is this one, else a copy. */
    public Tensor toLayout(TensorLayout layout) {
        int c0 = Arguments.given("toLayout", "the layout", layout).c0();
        return c0 == handle.spec().c0()
                ? to(device)
                : own(handle.engine().run(new Relayout(handle.spec(), c0), handle)[0]);
    }

    /** A view of indices {@code from} up to {@code to} of an axis. Negative ones count from the end; none is clamped. */
    public Tensor slice(int axis, long from, long to) {
        return slice(axis, from, to, 1);
    }

    /** A view of every {@code step}th index, which goes backward if the step is negative. */
    public Tensor slice(int axis, long from, long to, long step) {
        return arranged("slice", layout -> layout.slice(axis, from, to, step));
    }

    /** A view of the middle, with a length for each axis, or -1 to keep it whole. Half of an odd margin rounds to even, as in torchvision. */
    public Tensor centreCrop(long... shape) {
        long[] lengths = Arguments.given("centreCrop", "the shape", shape).clone();
        return arranged("centreCrop", layout -> layout.centreCrop(lengths));
    }

    /** A view of a vector's elements at an offset and strides, which count elements and must stay inside it. It reads padded rows. */
    public Tensor strided(long offset, long[] shape, long[] strides) {
        long[] lengths = Arguments.given("strided", "the shape", shape).clone();
        long[] steps = Arguments.given("strided", "strides", strides).clone();
        return own(handle.restrided("strided", vector -> vector.strided(offset, lengths, steps)));
    }

    /**
     * A view of windows that start every {@code step} indices of an axis, as PyTorch's {@code unfold} gives. That axis then counts the
     * windows, and a new last axis runs inside each. A last window that would be short is left out.
     */
    public Tensor windows(int axis, long size, long step) {
        return own(handle.restrided("windows", layout -> layout.windows(axis, size, step)));
    }

    /** A view with an axis reversed. */
    public Tensor flip(int axis) {
        return arranged("flip", layout -> layout.flip(axis));
    }

    /** A view of one index of an axis, without that axis. A negative index counts from the end. */
    public Tensor select(int axis, long index) {
        return arranged("select", layout -> layout.selectChecked(axis, index));
    }

    /** A view without an axis of length 1. */
    public Tensor squeeze(int axis) {
        return arranged("squeeze", layout -> layout.squeeze(axis));
    }

    /** A view with a new axis of length 1, from -rank - 1 to rank. */
    public Tensor unsqueeze(int axis) {
        return arranged("unsqueeze", layout -> layout.unsqueeze(axis));
    }

    /** A view whose axis {@code i} is this tensor's axis {@code axes[i]}. */
    public Tensor permute(int... axes) {
        int[] order = Arguments.given("permute", "axes", axes).clone();
        return arranged("permute", layout -> layout.permute(order));
    }

    /** A view that repeats dims of length 1 and adds leading ones, by NumPy's rule. */
    public Tensor broadcastTo(long... shape) {
        long[] target = Arguments.given("broadcastTo", "the shape", shape).clone();
        return arranged("broadcastTo", layout -> layout.broadcastTo(target));
    }

    /** The same elements in another shape, of which one dim may be -1: a view where the strides allow, else a copy. */
    public Tensor reshape(long... shape) {
        long[] resolved = Shapes.reshaped(handle.spec().shape(), Arguments.given("reshape", "the shape", shape));
        return own(handle.reshape("reshape", resolved));
    }

    /**
     * The memory of a contiguous host tensor, with no copy. Once the tensor and all its views are closed, access throws
     * {@link IllegalStateException}. Keep the tensor until you are done with its segment.
     */
    public MemorySegment segment() {
        return HostAccess.segment(handle);
    }

    /** {@link #segment} as a native-order buffer, for tensors under 2 GiB. It is direct unless the tensor wraps an array. */
    public ByteBuffer asByteBuffer() {
        return HostAccess.buffer(handle);
    }

    /**
     * Lends the memory of a contiguous, native host tensor under 2 GiB, for example to an inference engine. This is much cheaper than {@link #asByteBuffer}. Prefer {@link TensorScope#buffer}, which closes the lease for you.
     */
    public Lease lease() {
        return new Lease(HostAccess.lend(handle));
    }

    /**
     * Keeps a tensor's memory from being reused until it is closed, even if the tensor is closed first. The close empties its buffer, so that any access throws. Native code, and other buffers that were made from it, must be done by then.
     */
    public static final class Lease implements AutoCloseable {
        private final Loan loan;

        private Lease(Loan loan) {
            this.loan = loan;
        }

        /** The elements as a direct, native-order buffer, which is read-only if the tensor is. It waits for any transfers. */
        public ByteBuffer buffer() {
            return loan.buffer();
        }

        /** Gives the memory back. A second call does nothing. */
        @Override
        public void close() {
            loan.close();
        }
    }

    /** The elements of a bool tensor, in row-major order. */
    public boolean[] toBooleanArray() {
        return ArrayCopies.toArray("toBooleanArray", this, 1, boolean[]::new);
    }

    /** The raw bytes of any tensor: row-major, or as FRACTAL_NZ stores them. */
    public byte[] toByteArray() {
        return ArrayCopies.toArray("toByteArray", this, 1, byte[]::new);
    }

    /** The bits of a 16-bit or complex32 tensor. */
    public short[] toShortArray() {
        return ArrayCopies.toArray("toShortArray", this, 2, short[]::new);
    }

    /** The elements of an int32 or uint32 tensor. */
    public int[] toIntArray() {
        return ArrayCopies.toArray("toIntArray", this, 4, int[]::new);
    }

    /** The elements of an int64 or uint64 tensor. */
    public long[] toLongArray() {
        return ArrayCopies.toArray("toLongArray", this, 8, long[]::new);
    }

    /** The values of a float32 or narrower float tensor, or the parts of a complex64 one. */
    public float[] toFloatArray() {
        return ArrayCopies.toWideArray("toFloatArray", this, DType.FLOAT32, float[]::new);
    }

    /** The values of any float tensor, or the parts of a complex128 one. */
    public double[] toDoubleArray() {
        return ArrayCopies.toWideArray("toDoubleArray", this, DType.FLOAT64, double[]::new);
    }

    /** The rows of a bool matrix. */
    public boolean[][] toBooleanMatrix() {
        return NestedArrays.toNested("toBooleanMatrix", this, boolean[][].class);
    }

    /** The rows of a matrix of 8-bit elements. */
    public byte[][] toByteMatrix() {
        return NestedArrays.toNested("toByteMatrix", this, byte[][].class);
    }

    /** The rows of a matrix of 16-bit elements, as bits. */
    public short[][] toShortMatrix() {
        return NestedArrays.toNested("toShortMatrix", this, short[][].class);
    }

    /** The rows of an int32 or uint32 matrix. */
    public int[][] toIntMatrix() {
        return NestedArrays.toNested("toIntMatrix", this, int[][].class);
    }

    /** The rows of an int64 or uint64 matrix. */
    public long[][] toLongMatrix() {
        return NestedArrays.toNested("toLongMatrix", this, long[][].class);
    }

    /** The rows of a float32 or narrower float matrix. */
    public float[][] toFloatMatrix() {
        return NestedArrays.toNested("toFloatMatrix", this, float[][].class);
    }

    /** The rows of any float matrix. */
    public double[][] toDoubleMatrix() {
        return NestedArrays.toNested("toDoubleMatrix", this, double[][].class);
    }

    /** The elements as a nest of arrays that is as deep as the rank, as in {@code toNested(float[][][].class)}. */
    public <A> A toNested(Class<A> type) {
        return NestedArrays.toNested("toNested", this, type);
    }

    /** Overwrites the elements from a tensor of the same shape and dtype, on any device, that does not overlap this one. */
    public void copyFrom(Tensor source) {
        Transfers.copy(
                "copyFrom", Arguments.given("copyFrom", "the source", source).handle, handle, Device.cpu().engine);
    }

    /** Overwrites the elements, in row-major order, from an array of the same size. */
    public void copyFrom(boolean[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Overwrites the raw bytes, in row-major order, from an array of the same size. */
    public void copyFrom(byte[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Overwrites the elements, in row-major order, from an array of the same size. */
    public void copyFrom(short[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Overwrites the elements, in row-major order, from an array of the same size. */
    public void copyFrom(int[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Overwrites the elements, in row-major order, from an array of the same size. */
    public void copyFrom(long[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Overwrites the elements, in row-major order, from an array of the same size. */
    public void copyFrom(float[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Overwrites the elements, in row-major order, from an array of the same size. */
    public void copyFrom(double[] source) {
        ArrayCopies.copy("copyFrom", this, source, false);
    }

    /** Copies the elements into a tensor of the same shape and dtype, on any device, that does not overlap this one. */
    public void copyTo(Tensor target) {
        Transfers.copy("copyTo", handle, Arguments.given("copyTo", "the target", target).handle, Device.cpu().engine);
    }

    /** Copies the elements, in row-major order, into an array of the same size. */
    public void copyTo(boolean[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Copies the raw bytes, in row-major order, into an array of the same size. */
    public void copyTo(byte[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Copies the elements, in row-major order, into an array of the same size. */
    public void copyTo(short[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Copies the elements, in row-major order, into an array of the same size. */
    public void copyTo(int[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Copies the elements, in row-major order, into an array of the same size. */
    public void copyTo(long[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Copies the elements, in row-major order, into an array of the same size. */
    public void copyTo(float[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Copies the elements, in row-major order, into an array of the same size. */
    public void copyTo(double[] target) {
        ArrayCopies.copy("copyTo", this, target, true);
    }

    /** Gives up this handle. The memory is freed with the last one. A second call does nothing. */
    @Override
    public void close() {
        handle.close();
    }

    /** The values, or the corners of a large tensor, with shape, dtype and device. */
    @Override
    public String toString() {
        return TensorText.of(this);
    }

    Tensor own(Handle result) {
        return new Tensor(device, dtype, result);
    }

    Tensor arranged(String op, UnaryOperator<Layout> change) {
        handle.spec().requirePlain(op);
        return own(handle.with(op, handle.view().arranged(change)));
    }
}
