package dev.tilework.conformance;

import static dev.tilework.Resize.Filter.OPENCV_AREA;
import static dev.tilework.Resize.Filter.OPENCV_CUBIC;
import static dev.tilework.Resize.Filter.OPENCV_LINEAR;
import static dev.tilework.Resize.Filter.OPENCV_NEAREST;
import static dev.tilework.Resize.Filter.PILLOW_BICUBIC;
import static dev.tilework.Resize.Filter.PILLOW_BILINEAR;
import static dev.tilework.Resize.Filter.PILLOW_LANCZOS;
import static dev.tilework.Resize.Filter.PILLOW_NEAREST;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Resize.Filter;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.internal.layout.Shapes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The values that a resize gives, and its sizes and errors. */
class ResizeTest extends OnDevice {
    private Tensor row(DType dtype, int... values) {
        return Ops.cast(ints(values), dtype).reshape(1, -1);
    }

    private static int[] to(Tensor row, int width, Filter filter) {
        return row.resized(Resize.to(1, width), filter).as(DType.INT32).toIntArray();
    }

    @Test
    void knownRows() {
        for (Filter linear : List.of(PILLOW_BILINEAR, OPENCV_LINEAR)) {
            assertArrayEquals(new int[] {0, 25, 75, 100}, to(row(DType.UINT8, 0, 100), 4, linear));
        }
        Tensor ten = row(DType.UINT8, IntStream.range(0, 10).toArray());
        assertArrayEquals(new int[] {1, 5, 8}, to(ten, 3, PILLOW_NEAREST));
        assertArrayEquals(new int[] {0, 3, 6}, to(ten, 3, OPENCV_NEAREST));
        Tensor spike = row(DType.FLOAT32, 0, 0, 0, 240, 0, 0, 0, 0);
        assertArrayEquals(
                new float[] {42.857f, 25.714f},
                spike.resized(Resize.to(1, 2), PILLOW_BILINEAR).toFloatArray(),
                1e-3f);
        assertArrayEquals(
                new float[] {0, 0},
                spike.resized(Resize.to(1, 2), OPENCV_LINEAR).toFloatArray());
        Tensor edge = row(DType.UINT8, 0, 0, 255, 255);
        assertArrayEquals(new int[] {0, 0, 0, 52, 203, 255, 255, 255}, to(edge, 8, PILLOW_BICUBIC));
        assertArrayEquals(new int[] {0, 0, 0, 58, 197, 255, 255, 255}, to(edge, 8, OPENCV_CUBIC));
        assertArrayEquals(new int[] {30, 190}, to(row(DType.UINT8, 0, 90, 240), 2, OPENCV_AREA));
    }

    private long[] sized(long height, long width, Resize size) {
        return zeros(DType.UINT8, 1, 1)
                .broadcastTo(height, width)
                .resized(size, PILLOW_NEAREST)
                .shape();
    }

    @Test
    void sizes() {
        assertArrayEquals(new long[] {224, 298}, sized(480, 640, Resize.shortestSide(224)));
        assertArrayEquals(new long[] {256, 256}, sized(49, 49, Resize.shortestSide(256)));
        assertArrayEquals(new long[] {1, 640}, sized(1, 2000, Resize.within(640, 640)));
        assertArrayEquals(new long[] {2, 4}, sized(5, 8, Resize.within(4, 4)));
        assertArrayEquals(new long[] {4, 4}, sized(7, 8, Resize.within(4, 4)));
        assertArrayEquals(new long[] {100, 50}, sized(20, 10, Resize.within(100, 640)));
        assertArrayEquals(new long[] {7, 5}, sized(20, 10, Resize.to(5, 7).onAxes(-1, 0)));
        assertEquals(
                "within(3, 4).onAxes(1, 2)", Resize.within(3, 4).onAxes(1, 2).toString());
    }

    private static int side(Cases cases) {
        return 1 + cases.random.nextInt(cases.pick(2, 9, 40, 40, 150));
    }

    @Test
    void everyFilterMatchesItsDefinitionOnAnyView() {
        Cases.forSeeds(device, 320, cases -> {
            Filter filter = Filter.values()[cases.random.nextInt(Filter.values().length)];
            int[] sides = {side(cases), side(cases), side(cases), side(cases)};
            if (cases.oneIn(4)) {
                int axis = cases.random.nextInt(2);
                sides[axis + 2 * cases.random.nextInt(2)] = cases.random.nextInt(300, 1300);
                sides[1 - axis] = cases.pick(1, 3, 20);
                sides[3 - axis] = cases.pick(1, 3, 20);
            }
            int channels = cases.pick(1, 2, 3, 3, 3, 4, 6);
            Tensor image = cases.sample(DType.UINT8, new long[] {sides[0], sides[1], channels}, cases.oneIn(2))
                    .view();
            boolean bytes = !cases.oneIn(4);
            image = bytes
                    ? image
                    : cases.oneIn(2)
                            ? image.as(DType.FLOAT32)
                            : Ops.cast(image.permute(2, 0, 1), DType.FLOAT32).permute(1, 2, 0);
            Tensor resized =
                    image.resized(Resize.to(sides[2], sides[3]), filter).permute(2, 0, 1);
            double[][][] planes = image.permute(2, 0, 1).as(DType.FLOAT64).toNested(double[][][].class);
            double[][][] actual = Ops.cast(cases.oneIn(2) ? resized : resized.copy(), DType.FLOAT64)
                    .toNested(double[][][].class);
            for (int channel = 0; channel < channels; channel++) {
                double[][] expected = ResizeOracle.resize(planes[channel], sides[2], sides[3], filter, bytes);
                for (int y = 0; y < expected.length; y++) {
                    assertArrayEquals(
                            expected[y],
                            actual[channel][y],
                            bytes ? ResizeOracle.tolerance(filter) : 2e-3,
                            () -> filter + " " + Arrays.toString(sides));
                }
            }
        });
        assertRan("Resampler AcrossRows AcrossColumns", "resample_32 resample_64");
    }

    @Test
    void anyPartOfAResizeHasTheBitsOfTheWholeOnTheCpu() {
        Cases.forSeeds(device, 200, cases -> {
            Filter filter = Filter.values()[cases.random.nextInt(Filter.values().length)];
            Tensor image = cases.sample(
                            cases.oneIn(3) ? DType.FLOAT32 : DType.UINT8,
                            new long[] {cases.pick(1, 2), side(cases), side(cases), cases.pick(1, 3, 5)},
                            true)
                    .view();
            Resize size = Resize.to(side(cases), side(cases)).onAxes(1, 2);
            DrawnViews.Drawn part = new DrawnViews.Drawn(
                    image.resized(size, filter),
                    image.to(Device.cpu()).resized(size, filter).copy());
            for (int changes = cases.random.nextInt(5);
                    changes > 0 && part.view().rank() > 0;
                    changes--) {
                int axis = cases.random.nextInt(part.view().rank());
                long length = part.view().shape()[axis];
                long from = cases.random.nextLong(length);
                int step = cases.pick(1, 1, 2, 9);
                part = part.both(
                        switch (cases.random.nextInt(7)) {
                            case 0 -> view -> view.flip(axis);
                            case 1 -> view -> view.select(axis, from);
                            case 2 ->
                                view -> view.permute(
                                        IntStream.range(-1, view.rank() - 1).toArray());
                            case 3 -> view -> view.unsqueeze(0).broadcastTo(Shapes.inserted(view.shape(), 0, 2));
                            case 4 ->
                                view -> view.reshape(
                                        length % 2 == 0 ? new long[] {2, -1} : Shapes.inserted(view.shape(), axis, 1));
                            default -> view -> view.slice(axis, from, length, step);
                        });
            }
            DrawnViews.assertSameValues(part.stepwise(), part.view());
        });
    }

    @Test
    void aNanReachesOnlyThePixelsThatWeighIt() {
        float[][] image = new float[9][9];
        image[0][0] = Float.NaN;
        image[4][5] = Float.POSITIVE_INFINITY;
        Tensor tensor = Tensor.of(image).to(device);
        assertArrayEquals(
                new float[9], tensor.resized(Resize.to(3, 3), OPENCV_LINEAR).toFloatArray());
        for (Filter filter : Filter.values()) {
            assertArrayEquals(
                    new float[5], tensor.resized(Resize.to(9, 5), filter).toFloatMatrix()[1], 0, filter.name());
        }
    }

    @Test
    void aFlatImageStaysFlatAtTheLimits() {
        Tensor flat = Tensor.full(device, DType.UINT8, Scalar.of(200), 1, 1);
        for (Filter filter : List.of(OPENCV_AREA, OPENCV_LINEAR, OPENCV_CUBIC, PILLOW_LANCZOS)) {
            for (long[] sides : new long[][] {{2, 20_000}, {20_000, 2}, {1, 1}}) {
                assertArrayEquals(
                        new int[] {200, 200},
                        flat.broadcastTo(sides)
                                .resized(Resize.to(2, 1), filter)
                                .as(DType.INT32)
                                .toIntArray());
            }
            Tensor huge = flat.broadcastTo(3, 3).resized(Resize.to(1 << 20, 1 << 20), filter);
            assertArrayEquals(
                    new int[] {200}, huge.centreCrop(1, 1).as(DType.INT32).toIntArray());
        }
    }

    @Test
    void badCallsNameTheirCause() {
        Tensor image = zeros(DType.UINT8, 4, 6, 3);
        Resize size = Resize.to(2, 2);
        refused("is 0 x 5; each side must be 1 to 1048576", () -> Resize.to(0, 5));
        refused("each side must be", () -> Resize.within(5, Long.MAX_VALUE));
        refused("shortest side", () -> Resize.shortestSide(-1));
        refused("the image is 0 x 6", () -> image.slice(0, 0, 0).resized(size, OPENCV_LINEAR));
        refused("the result is 1048576 x 1572864", () -> image.resized(Resize.shortestSide(1 << 20), OPENCV_LINEAR));
        refused(
                "dtype float16 is not supported; use uint8 or float32",
                () -> image.as(DType.FLOAT16).resized(size, OPENCV_LINEAR));
        refused("axis 1 is out of range for shape [72]", () -> image.reshape(-1).resized(size, OPENCV_LINEAR));
        refused("both axis 2", () -> image.resized(size.onAxes(2, -1), OPENCV_LINEAR));
        refused("the filter", () -> image.resized(size, null));
        refused("read-only", () -> image.resized(size, OPENCV_LINEAR).copyFrom(zeros(DType.UINT8, 2, 2, 3)));
        refused(
                "overlaps input 0",
                () -> image.slice(0, 2, 4).slice(1, 0, 2).copyFrom(image.resized(size, OPENCV_LINEAR)));
        Tensor floats = zeros(DType.FLOAT32, 2, 2);
        refused(
                "overlaps input 0",
                () -> Ops.ndtri(floats.resized(Resize.to(2, 3), OPENCV_LINEAR).slice(1, 0, 2), floats));
        refused("resized(Resize.within(", () -> Ops.padAndStack(List.of(image), Collation.toShape(2, 2, 3)));
    }
}
