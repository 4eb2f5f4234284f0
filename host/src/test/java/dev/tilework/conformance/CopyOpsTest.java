package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.TensorLayout;
import dev.tilework.internal.layout.Shapes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The copying ops against the oracle. Each test also proves which kernels or loops ran. */
@Tag("loops")
class CopyOpsTest extends OnDevice {
    @Test
    void aBlockedConcatZeroesThePaddingOfPartsThatDoNotLineUp() {
        TensorLayout nz = TensorLayout.fractalNz(16);
        for (int axis = 0; axis < 2; axis++) {
            int along = axis;
            List<Tensor> parts = Stream.of(16L, 5L, 11L, 16L)
                    .map(length -> Tensor.full(
                            device, DType.INT8, Scalar.of(1), Shapes.with(new long[] {3, 3}, along, length)))
                    .toList();
            Tensor expected = Ops.concat(parts, axis).toLayout(nz);
            Tensor out = expected.copy();
            byte[] rubbish = out.toByteArray();
            Arrays.fill(rubbish, (byte) 9);
            out.copyFrom(rubbish);
            Ops.concat(parts.stream().map(part -> part.toLayout(nz)).toList(), axis, out);
            assertArrayEquals(expected.toByteArray(), out.toByteArray());
        }
    }

    /** Mostly enough for several tiles. */
    private static long elements(Cases cases, DType dtype) {
        return (cases.oneIn(3) ? 2000 : 120_000) / (dtype.bits() / 8);
    }

    @Test
    void concatAndStack() {
        Cases.forSeeds(device, 400, cases -> {
            DType dtype = cases.dtype();
            boolean stack = cases.oneIn(3);
            boolean equal = stack || cases.oneIn(4);
            int count = cases.pick(1, 2, 2, 3, 3, 4, 5, 9, 16, 40, 300);
            int rank = cases.pick(1, 2, 2, 2, 3, 3, 4, 6) - (stack ? 1 : 0);
            int axis = cases.oneIn(2) ? rank - (stack ? 0 : 1) : cases.random.nextInt(rank + (stack ? 1 : 0));
            long[] shape = cases.shape(rank, elements(cases, dtype) / count);
            boolean strided = cases.oneIn(2);
            List<Cases.Sample> parts = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                long[] own = shape.clone();
                if (!equal) {
                    own[axis] = cases.oneIn(5) ? cases.pick(0, 1) : 1 + cases.random.nextLong(2 * shape[axis] + 1);
                }
                parts.add(cases.sample(dtype, own, strided && cases.oneIn(2)));
            }
            List<Oracle> values = parts.stream().map(Cases.Sample::values).toList();
            List<Tensor> inputs = parts.stream().map(Cases.Sample::view).toList();
            int given = cases.oneIn(2) ? axis : axis - rank - (stack ? 1 : 0);
            if (stack) {
                cases.check(
                        Oracle.stack(values, axis),
                        dtype,
                        out -> out == null ? Ops.stack(inputs, given) : Ops.stack(inputs, given, out));
            } else {
                cases.check(
                        Oracle.concat(values, axis),
                        dtype,
                        out -> out == null ? Ops.concat(inputs, given) : Ops.concat(inputs, given, out));
            }
        });
        assertRan(
                "none Run Interleaver Copier RowLoop Transposer",
                "none simt_runs pure_copy pure_copy_aligned gather scatter sheet_copy");
    }

    @Test
    void constantPad() {
        Cases.forSeeds(device, 400, cases -> pad(cases, Padding.Mode.CONSTANT));
        assertRan("Run Interleaver Copier RowLoop", "none sheet_copy pure_copy pure_copy_aligned");
    }

    /** Short rows and small planes, which the random shapes above seldom give in numbers. */
    @Test
    void narrowPad() {
        Cases.forSeeds(device, 100, cases -> {
            DType dtype = cases.dtype();
            long[] shape = {cases.pick(1, 1, 3), 0, cases.pick(1, 1, 2, 7), cases.pick(1, 2, 3, 5, 12)};
            shape[1] = 60_000 / (shape[0] * shape[2] * shape[3] * dtype.bits() / 8) - cases.random.nextInt(9);
            long[] amounts = cases.random.longs(8, 0, 3).toArray();
            for (int pair = 1; pair < 4; pair++) {
                if (cases.oneIn(2)) {
                    amounts[2 * pair] = pair == 2 ? -cases.random.nextInt(3) : 0;
                    amounts[2 * pair + 1] = 0;
                }
            }
            Cases.Sample input = cases.sample(dtype, shape, cases.oneIn(4));
            Scalar value = Scalar.of(1);
            Oracle expected = input.values()
                    .pad(
                            amounts,
                            Padding.Mode.CONSTANT,
                            Tensor.full(Device.cpu(), dtype, value).toByteArray());
            Padding padding = Padding.lastAxisFirst(amounts);
            cases.check(
                    expected,
                    dtype,
                    out -> out == null
                            ? Ops.pad(input.view(), padding, value)
                            : Ops.pad(input.view(), padding, value, out));
        });
        assertRan("Interleaver Copier RowLoop", "sheet_copy");
    }

    /** Planes that are too large for one tile, or not a multiple of 16 bytes apart, and enough of them to share offsets. */
    @ParameterizedTest
    @CsvSource({"FLOAT32, 24, 70, 61, 1", "UINT8, 200, 73, 75, 0", "INT16, 70, 100, 83, 2"})
    void padOfManyPlanes(DType dtype, long planes, long height, long width, long outer) {
        Cases.Sample input = new Cases(device, planes).sample(dtype, new long[] {planes, height, width}, false);
        long[] amounts = {1, 2, 3, -1, outer, outer};
        Oracle expected = input.values()
                .pad(
                        amounts,
                        Padding.Mode.CONSTANT,
                        Tensor.full(Device.cpu(), dtype, Scalar.of(7)).toByteArray());
        Cases.onTinyDevice(
                device,
                () -> assertArrayEquals(
                        expected.bytes(),
                        Ops.pad(input.view(), Padding.lastAxisFirst(amounts), Scalar.of(7))
                                .toByteArray()));
    }

    @ParameterizedTest
    @EnumSource(names = {"EDGE", "REFLECT", "WRAP", "SYMMETRIC"})
    void repeatingPad(Padding.Mode mode) {
        Cases.forSeeds(device, 50, cases -> pad(cases, mode));
    }

    private void pad(Cases cases, Padding.Mode mode) {
        DType dtype = cases.dtype();
        int rank = cases.pick(1, 2, 2, 2, 3, 3, 4, 5);
        long most = elements(cases, dtype);
        long[] shape = cases.shape(rank, most / 2);
        long[] amounts = new long[2 * rank];
        long count = Math.max(Oracle.count(shape), 1);
        for (int pair = 0; pair < rank; pair++) {
            long dim = shape[rank - 1 - pair];
            long left = dim;
            for (int side = 2 * pair; side < 2 * pair + 2 && (pair == 0 || !cases.oneIn(3)); side++) {
                long amount = cases.oneIn(6) ? -cases.random.nextLong(left + 1) : cases.pick(0, 1, 1, 2, 4, 7, 16, 50);
                long grown = count * (Math.max(dim, 1) + Math.max(amount, 0)) / Math.max(dim, 1);
                amounts[side] = grown > 2 * most ? 0 : amount;
                count = grown > 2 * most ? count : grown;
                left += Math.min(amounts[side], 0);
            }
            if (mode != Padding.Mode.CONSTANT && left == 0) {
                amounts[2 * pair] = 0;
                amounts[2 * pair + 1] = 0;
            }
        }
        Cases.Sample input = cases.sample(dtype, shape, cases.oneIn(3));
        Padding padding = Padding.lastAxisFirst(amounts).withMode(mode);
        if (mode != Padding.Mode.CONSTANT || cases.oneIn(4)) {
            Oracle expected = input.values().pad(amounts, mode, new byte[dtype.bits() / 8]);
            cases.check(
                    expected,
                    dtype,
                    out -> out == null ? Ops.pad(input.view(), padding) : Ops.pad(input.view(), padding, out));
            return;
        }
        Scalar value = dtype.name().startsWith("COMPLEX")
                ? Scalar.ofComplex(0.1, -7.3)
                : dtype.name().contains("FLOAT") ? Scalar.of(0.3) : Scalar.of(77);
        Oracle expected = input.values()
                .pad(amounts, mode, Tensor.full(Device.cpu(), dtype, value).toByteArray());
        cases.check(
                expected,
                dtype,
                out -> out == null
                        ? Ops.pad(input.view(), padding, value)
                        : Ops.pad(input.view(), padding, value, out));
    }

    @Test
    void flattenAndCopies() {
        Cases.forSeeds(device, 250, cases -> {
            DType dtype = cases.dtype();
            int rank = cases.pick(0, 1, 2, 2, 3, 3, 4, 7);
            long[] shape = cases.shape(rank, elements(cases, dtype));
            Cases.Sample input = cases.sample(dtype, shape, true);
            int axis = cases.random.nextInt(rank + 1);
            long[] matrix = {
                Oracle.count(Arrays.copyOf(shape, axis)), Oracle.count(Arrays.copyOfRange(shape, axis, rank))
            };
            Oracle flat = new Oracle(matrix, dtype.bits() / 8, input.values().bytes());
            cases.check(
                    flat,
                    dtype,
                    out -> out == null ? Ops.flatten(input.view(), axis) : Ops.flatten(input.view(), axis, out));
            Tensor source = cases.oneIn(2) ? input.view() : input.view().to(Device.cpu());
            cases.check(input.values(), dtype, out -> {
                if (out == null) {
                    return source.contiguous();
                }
                out.copyFrom(source);
                return out;
            });
        });
    }

    @Test
    void transposes() {
        Cases.forSeeds(device, 100, cases -> {
            DType dtype = cases.dtype();
            long rows = cases.pick(2, 3, 16, 33, 64, 130, 300);
            long[] shape = {cases.pick(1, 1, 3), rows, Math.max(cases.pick(5000, 60_000) / rows / (dtype.bits() / 8), 2)
            };
            if (cases.oneIn(2)) {
                shape = new long[] {shape[0], shape[2], shape[1]};
            }
            Cases.Sample input = cases.sample(dtype, shape, cases.oneIn(4));
            Oracle expected = Oracle.generate(
                    new long[] {shape[0], shape[2], shape[1]},
                    dtype.bits() / 8,
                    i -> input.values().at(i[0], i[2], i[1]));
            List<Tensor> turned = List.of(input.view().permute(0, 2, 1));
            cases.check(expected, dtype, out -> out == null ? Ops.concat(turned, 0) : Ops.concat(turned, 0, out));
        });
    }

    @Test
    void fractalNzConvertsAndJoins() {
        Cases.forSeeds(device, 100, cases -> {
            DType dtype = cases.dtype();
            int c0 = cases.pick(2, 4, 8, 16, 32);
            TensorLayout nz = TensorLayout.fractalNz(c0);
            boolean stack = cases.oneIn(3);
            int axis = cases.random.nextInt(stack ? 4 : 3);
            long[] shape = {cases.pick(1, 2), cases.pick(1, 5, 16, 32, 37), cases.pick(0, 1, 7, 32, 45, 64)};
            List<Oracle> values = new ArrayList<>();
            List<Tensor> inputs = new ArrayList<>();
            for (int i = cases.pick(1, 2, 3); i > 0; i--) {
                long[] own = shape.clone();
                if (!stack) {
                    own[axis] = cases.pick(0, 3, 16, 32, 35);
                }
                Cases.Sample part = cases.sample(dtype, own, cases.oneIn(3));
                values.add(part.values());
                inputs.add(part.view()
                        .toLayout(TensorLayout.fractalNz(cases.pick(c0, 2, 32)))
                        .toLayout(nz));
                assertArrayEquals(
                        part.values().fractalNz(c0).bytes(), inputs.getLast().toByteArray());
            }
            Oracle expected = stack ? Oracle.stack(values, axis) : Oracle.concat(values, axis);
            Tensor joined = stack ? Ops.stack(inputs, axis) : Ops.concat(inputs, axis);
            assertArrayEquals(expected.fractalNz(c0).bytes(), joined.toByteArray());
            assertArrayEquals(
                    expected.bytes(), joined.toLayout(TensorLayout.PLAIN).toByteArray());
        });
    }

    @Test
    void collate() {
        Cases.forSeeds(device, 80, cases -> {
            DType dtype = List.of(DType.UINT8, DType.INT16, DType.INT64).get(cases.random.nextInt(3));
            int size = dtype.bits() / 8;
            long[] shape = cases.shape(cases.pick(1, 1, 2, 3), 30);
            int axis = cases.random.nextInt(shape.length);
            List<Cases.Sample> items = new ArrayList<>();
            for (int i = cases.pick(1, 3, 40); i > 0; i--) {
                shape[axis] = cases.random.nextInt(60);
                items.add(cases.sample(dtype, shape.clone(), cases.oneIn(3)));
            }
            long longest = items.stream()
                    .mapToLong(item -> item.values().shape()[axis])
                    .max()
                    .orElseThrow();
            int rule = cases.random.nextInt(3);
            long length = rule == 0 ? longest : rule == 1 ? 31 : (longest + 7) / 8 * 8;
            boolean padLeft = cases.oneIn(2);
            boolean cutLeft = cases.oneIn(2);
            Collation collation = (rule == 0
                            ? Collation.toLongest()
                            : rule == 1 ? Collation.toLength(31) : Collation.toMultipleOf(8))
                    .atMost(1 << 20)
                    .alongAxis(axis)
                    .padOn(padLeft ? Collation.Side.LEFT : Collation.Side.RIGHT)
                    .truncateOn(cutLeft ? Collation.Side.LEFT : Collation.Side.RIGHT)
                    .withValue(Scalar.of(9))
                    .withMask(DType.INT32);
            List<Oracle> rows = new ArrayList<>();
            int[] mask = new int[(int) (items.size() * length)];
            for (Cases.Sample item : items) {
                long missing = length - item.values().shape()[axis];
                long[] amounts = new long[2 * shape.length];
                amounts[2 * (shape.length - 1 - axis) + ((missing < 0 ? cutLeft : padLeft) ? 0 : 1)] = missing;
                int start = (int) (rows.size() * length + (padLeft ? Math.max(missing, 0) : 0));
                Arrays.fill(mask, start, (int) (start + length - Math.max(missing, 0)), 1);
                rows.add(item.values().pad(amounts, Padding.Mode.CONSTANT, Arrays.copyOf(new byte[] {9}, size)));
            }
            List<Tensor> inputs = items.stream().map(Cases.Sample::view).toList();
            cases.check(Oracle.stack(rows, 0), dtype, out -> {
                Batch batch = out == null
                        ? Ops.collate(inputs, collation)
                        : Ops.collate(
                                inputs,
                                collation,
                                new Batch(
                                        out,
                                        cases.target(DType.INT32, new long[] {items.size(), length})
                                                .view()));
                assertArrayEquals(mask, batch.mask().toIntArray());
                return batch.values();
            });
        });
    }

    @Test
    void packedTypesMoveAsTheirBytes() {
        Cases.forSeeds(device, 40, cases -> {
            long rows = cases.pick(1, 3, 50, 3000);
            Cases.Sample left = cases.sample(DType.UINT8, new long[] {rows, cases.pick(1, 4, 19)}, false);
            Cases.Sample right = cases.sample(DType.UINT8, new long[] {rows, cases.pick(2, 16)}, false);
            List<Tensor> packed = Stream.of(left, right)
                    .map(part -> Tensor.of(
                                    part.values().bytes(),
                                    DType.FLOAT4_E2M1,
                                    rows,
                                    2 * part.values().shape()[1])
                            .to(device))
                    .toList();
            Oracle joined = Oracle.concat(List.of(left.values(), right.values()), 1);
            Tensor result = Ops.concat(packed, 1);
            assertArrayEquals(joined.bytes(), result.toByteArray());
            assertArrayEquals(
                    right.values().bytes(),
                    result.slice(1, packed.getFirst().shape()[1], result.shape()[1])
                            .toByteArray());
            assertArrayEquals(
                    joined.pad(new long[] {-1, 2, 1, 0}, Padding.Mode.CONSTANT, new byte[] {(byte) 0xBB})
                            .bytes(),
                    Ops.pad(result, Padding.lastAxisFirst(-2, 4, 1, 0), Scalar.of(-1.5))
                            .toByteArray());
        });
    }
}
