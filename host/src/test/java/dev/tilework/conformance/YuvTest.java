package dev.tilework.conformance;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Resize.Filter;
import dev.tilework.Tensor;
import dev.tilework.Yuv;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class YuvTest extends OnDevice {
    private Tensor bytes(int... values) {
        return Ops.cast(ints(values), DType.UINT8);
    }

    private int[] pixel(Yuv standard, int y, int u, int v) {
        return standard.nv12ToRgb(bytes(y, u, v), 1, 1).as(DType.INT32).toIntArray();
    }

    @Test
    void knownPixels() {
        assertArrayEquals(new int[] {204, 94, 44}, pixel(Yuv.BT601, 120, 90, 180));
        assertArrayEquals(new int[] {192, 95, 52}, pixel(Yuv.BT601_FULL, 120, 90, 180));
        assertArrayEquals(new int[] {214, 101, 41}, pixel(Yuv.BT709, 120, 90, 180));
        assertArrayEquals(new int[] {202, 103, 49}, pixel(Yuv.BT709_FULL, 120, 90, 180));
        assertArrayEquals(new int[] {115, 0, 0}, pixel(Yuv.BT601, 5, 128, 200));
    }

    private static double[] rgb(Yuv standard, double y, double u, double v) {
        boolean full = standard.name().endsWith("FULL");
        double ofRed = standard.name().contains("601") ? 0.299 : 0.2126;
        double ofBlue = standard.name().contains("601") ? 0.114 : 0.0722;
        double luma = full ? y : Math.max(y - 16, 0) * 255 / 219;
        double red = luma + 2 * (1 - ofRed) * (v - 128) * (full ? 1 : 255 / 224.0);
        double blue = luma + 2 * (1 - ofBlue) * (u - 128) * (full ? 1 : 255 / 224.0);
        double green = (luma - ofRed * red - ofBlue * blue) / (1 - ofRed - ofBlue);
        return new double[] {Math.clamp(red, 0, 255), Math.clamp(green, 0, 255), Math.clamp(blue, 0, 255)};
    }

    private static Tensor[] planes(Cases cases, long height, long width) {
        long[] chroma = {cases.oneIn(4) ? height : (height + 1) / 2, cases.oneIn(4) ? width : (width + 1) / 2};
        Tensor y = cases.sample(DType.UINT8, new long[] {height, width}, cases.oneIn(2))
                .view();
        if (cases.oneIn(2)) {
            Tensor pairs = cases.sample(DType.UINT8, new long[] {chroma[0], chroma[1], 2}, false)
                    .view();
            int first = cases.pick(0, 0, 1);
            return new Tensor[] {y, pairs.select(2, first), pairs.select(2, 1 - first)};
        }
        return new Tensor[] {
            y,
            cases.sample(DType.UINT8, chroma, true).view(),
            cases.sample(DType.UINT8, chroma, true).view()
        };
    }

    @Test
    void planesOfAnyLayoutGiveTheStandardsColours() {
        Cases.forSeeds(device, 60, cases -> {
            Yuv standard = Yuv.values()[cases.random.nextInt(4)];
            Tensor[] yuv = planes(cases, 1 + cases.random.nextInt(20), 1 + cases.random.nextInt(70));
            double[][][] planes = Stream.of(yuv)
                    .map(plane -> plane.as(DType.FLOAT64).toDoubleMatrix())
                    .toArray(double[][][]::new);
            double[][][] actual =
                    standard.toRgb(yuv[0], yuv[1], yuv[2]).as(DType.FLOAT64).toNested(double[][][].class);
            for (int y = 0; y < planes[0].length; y++) {
                for (int x = 0; x < planes[0][0].length; x++) {
                    int row = planes[1].length == planes[0].length ? y : y / 2;
                    int column = planes[1][0].length == planes[0][0].length ? x : x / 2;
                    assertArrayEquals(
                            rgb(standard, planes[0][y][x], planes[1][row][column], planes[2][row][column]),
                            actual[y][x],
                            standard.name().contains("601") ? 1 : 0.501);
                }
            }
        });
    }

    @Test
    void aBoxOfAFrameIsResizedInOnePass() {
        Cases.forSeeds(device, 120, cases -> {
            Tensor[] yuv = planes(cases, 4 + cases.random.nextInt(90), 4 + cases.random.nextInt(90));
            Tensor frame = Yuv.BT709.toRgb(yuv[0], yuv[1], yuv[2]);
            DrawnViews.Drawn box = new DrawnViews.Drawn(frame, frame.copy());
            for (int i = 0; i < 3; i++) {
                int axis = i;
                int from = cases.pick(0, 0, 1, 2);
                int step = cases.pick(1, 1, 1, 2, 3);
                box = box.both(view -> view.slice(axis, from, view.shape()[axis], step));
                box = cases.oneIn(3) ? box.both(view -> view.flip(axis)) : box;
            }
            Resize size = Resize.to(1 + cases.random.nextInt(50), 1 + cases.random.nextInt(50));
            Resize turned = cases.oneIn(3) ? size.onAxes(1, 0) : size;
            Filter filter = Filter.values()[cases.random.nextInt(Filter.values().length)];
            box = box.both(view -> view.resized(turned, filter));
            int before = ran.size();
            Tensor fused = box.view().copy();
            assertEquals(1, ran.size() - before, "passes");
            DrawnViews.assertSameValues(box.stepwise(), fused);
        });
    }

    @Test
    void packedFramesOfOddSizesHaveRoundedUpChroma() {
        Tensor y = bytes(20, 40, 60, 80, 100, 120, 140, 160, 180);
        Tensor u = bytes(90, 110, 130, 150).reshape(2, 2);
        Tensor v = bytes(200, 170, 140, 110).reshape(2, 2);
        byte[] expected = Yuv.BT601.toRgb(y.reshape(3, 3), u, v).toByteArray();
        Tensor nv12 = Ops.concat(List.of(y, Ops.stack(List.of(u, v), 2).reshape(-1)), 0);
        assertEquals(17, nv12.size());
        assertArrayEquals(expected, Yuv.BT601.nv12ToRgb(nv12, 3, 3).toByteArray());
        assertArrayEquals(
                expected,
                Yuv.BT601
                        .i420ToRgb(Ops.concat(List.of(y, u.reshape(-1), v.reshape(-1)), 0), 3, 3)
                        .toByteArray());
        assertArrayEquals(
                new long[] {4, 6, 3},
                Yuv.BT601.nv12ToRgb(zeros(DType.UINT8, 6, 6), 4, 6).shape());
    }

    @Test
    void badPlanesNameTheirCause() {
        Tensor y = zeros(DType.UINT8, 5, 6);
        Tensor half = zeros(DType.UINT8, 3, 3);
        refused("3 x 3 has 17 bytes, but shape [13] has 13", () -> Yuv.BT601.nv12ToRgb(zeros(DType.UINT8, 13), 3, 3));
        refused("the size is 0 x 3", () -> Yuv.BT601.i420ToRgb(zeros(DType.UINT8, 0), 0, 3));
        refused("the frame has dtype int8", () -> Yuv.BT601.nv12ToRgb(zeros(DType.INT8, 17), 3, 3));
        refused("5 or 3 rows and 6 or 3 columns", () -> Yuv.BT601.toRgb(y, half.slice(0, 0, 2), half.slice(0, 0, 2)));
        refused("U has shape [3, 3] and V [5, 6]", () -> Yuv.BT601.toRgb(y, half, y));
        refused("V has shape [9]", () -> Yuv.BT601.toRgb(y, half, half.reshape(-1)));
        refused(
                "overlaps input 0",
                () -> half.copyFrom(
                        Yuv.BT601.toRgb(y, half.copy(), half).select(2, 0).centreCrop(3, 3)));
    }
}
