package dev.tilework.conformance;

import static dev.tilework.Resize.Filter.OPENCV_LINEAR;
import static dev.tilework.Resize.Filter.PILLOW_BICUBIC;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.Batch;
import dev.tilework.Collation;
import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Resize;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import dev.tilework.Yuv;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Resized views in whole jobs, and the calls that go with them. */
class ImageViewsTest extends OnDevice {
    private Tensor noise(long... shape) {
        return new Cases(device, shape[0]).sample(DType.UINT8, shape, false).view();
    }

    @Test
    void aCentreCropRoundsHalfToEven() {
        assertArrayEquals(new int[] {2, 3}, ints(0, 1, 2, 3, 4).centreCrop(2).toIntArray());
        assertArrayEquals(new int[] {0, 1}, ints(0, 1, 2).centreCrop(2).toIntArray());
        Tensor matrix = ints(0, 1, 2, 3, 4, 5, 6, 7).reshape(2, 4);
        assertArrayEquals(new int[] {1, 2, 5, 6}, matrix.centreCrop(-1, 2).toIntArray());
        refused("cannot take 5 from axis 1 of shape [2, 4]", () -> matrix.centreCrop(2, 5));
        refused("cannot take 0", () -> matrix.centreCrop(0, 2));
        refused("an entry for each axis", () -> matrix.centreCrop(2));
    }

    @Test
    void stridedReadsPaddedRowsAndStaysInside() {
        Tensor seven = ints(1, 2, 3, 0, 4, 5, 6);
        long[] shape = {2, 3};
        Tensor rows = seven.strided(0, shape, new long[] {4, 1});
        assertArrayEquals(new int[][] {{1, 2, 3}, {4, 5, 6}}, rows.toIntMatrix());
        assertArrayEquals(
                new int[] {3, 2, 1, 6, 5, 4},
                seven.flip(0).strided(4, shape, new long[] {-4, 1}).toIntArray());
        rows.select(1, 0).copyFrom(ints(8, 9));
        assertArrayEquals(new int[] {8, 2, 3, 0, 9, 5, 6}, seven.toIntArray());
        assertEquals(0, seven.strided(7, new long[] {0, 3}, new long[] {4, 1}).size());
        refused("reaches indices 1 to 7, but the vector has 7", () -> seven.strided(1, shape, new long[] {4, 1}));
        refused("reaches indices -4", () -> seven.strided(0, shape, new long[] {-4, 1}));
        refused("reaches indices", () -> seven.strided(0, shape, new long[] {1, Long.MIN_VALUE}));
        refused("a stride for each axis", () -> seven.strided(0, shape, new long[] {1}));
        refused("not a vector", () -> rows.strided(0, shape, new long[] {1, 1}));
        Tensor line = noise(9, 9).resized(Resize.to(1, 7), PILLOW_BICUBIC).select(0, 0);
        DrawnViews.assertSameValues(
                line.copy().strided(0, shape, new long[] {4, 1}), line.strided(0, shape, new long[] {4, 1}));
    }

    @Test
    void eachIndexOfAnAxisHasItsOwnFill() {
        Scalar[] fills = {Scalar.of(7), Scalar.of(8), Scalar.of(9)};
        List<Tensor> items = List.of(ints(1, 2, 3).reshape(1, 3), ints(4, 5).reshape(2, 1));
        assertArrayEquals(
                new int[] {1, 2, 3, 7, 8, 9, 4, 8, 9, 5, 8, 9},
                Ops.padAndStack(items, Collation.toShape(2, 3).withValues(-1, fills))
                        .toIntArray());
        assertArrayEquals(
                new int[] {7, 7, 7, 1, 2, 3, 9, 9, 9, 7, 4, 7, 8, 5, 8, 9, 9, 9},
                Ops.padAndStack(items, Collation.toShape(3, 3).centred().withValues(0, fills))
                        .toIntArray());
        assertArrayEquals(
                new int[] {1, 8, 9},
                Ops.collate(new int[][] {{1}}, Collation.toLength(3).withValues(0, fills))
                        .values()
                        .toIntArray());
        assertArrayEquals(
                new int[] {1, 2, 3, 6, 6, 6},
                Ops.padAndStack(
                                items.subList(0, 1),
                                Collation.toShape(2, 3).withValues(1, fills).withValue(Scalar.of(6)))
                        .toIntArray());
        refused(
                "withValues has 3 values, but axis 0",
                () -> Ops.padAndStack(items, Collation.toShape(2, 3).withValues(0, fills)));
    }

    @Test
    void framesBoxesAndVideoBecomeABatchInOnePassWithNoTemporary() {
        Tensor frame = noise(90, 161, 3);
        List<Tensor> images = List.of(
                frame,
                noise(130, 47, 3),
                frame.slice(0, 11, 30).slice(1, 5, 28),
                Yuv.BT601.nv12ToRgb(noise(105, 120), 70, 120),
                Yuv.BT709.i420ToRgb(noise(45, 50), 30, 50));
        UnaryOperator<Tensor> finish = image -> image.flip(2)
                .permute(2, 0, 1)
                .as(DType.FLOAT32)
                .normalized(0, new double[] {120, 110, 100}, new double[] {58, 57, 56})
                .as(DType.FLOAT16);
        Collation letterbox =
                Collation.toShape(3, 48, 48).centred().withValues(0, Scalar.of(1), Scalar.of(2), Scalar.of(3));
        for (Resize.Filter filter : List.of(OPENCV_LINEAR, PILLOW_BICUBIC)) {
            Resize size = Resize.within(48, 48);
            Batch expected = Ops.collate(
                    images.stream()
                            .map(image -> finish.apply(
                                            image.copy().resized(size, filter).copy())
                                    .copy())
                            .toList(),
                    letterbox);
            int before = ran.size();
            Batch fused = Ops.collate(
                    images.stream()
                            .map(image -> finish.apply(image.resized(size, filter)))
                            .toList(),
                    letterbox);
            assertEquals(1, ran.size() - before, "passes");
            DrawnViews.assertSameValues(expected.values(), fused.values());
            DrawnViews.assertSameValues(expected.mask(), fused.mask());
        }
    }

    @Test
    void whatCannotFuseIsStoredFirst() {
        Tensor view = noise(20, 20);
        Tensor stepwise = view;
        for (int i = 0; i < 30; i++) {
            view = view.resized(Resize.to(20 + i % 3, 22), PILLOW_BICUBIC);
            stepwise =
                    stepwise.resized(Resize.to(20 + i % 3, 22), PILLOW_BICUBIC).copy();
        }
        DrawnViews.assertSameValues(stepwise, view);
        DrawnViews.assertSameValues(
                Ops.cast(stepwise, DType.FLOAT4_E2M1),
                view.as(DType.FLOAT4_E2M1).copy());
        DrawnViews.assertSameValues(
                Yuv.BT601.toRgb(stepwise, stepwise, stepwise.flip(0)),
                Yuv.BT601.toRgb(view, stepwise.as(DType.INT16).as(DType.UINT8), view.flip(0)));
    }

    @Test
    void aViewShowsLaterWritesAndKeepsItsPlanesAlive() {
        Tensor[] planes = {zeros(DType.UINT8, 4, 4), zeros(DType.UINT8, 2, 2), zeros(DType.UINT8, 2, 2)};
        Tensor view = Yuv.BT601_FULL.toRgb(planes[0], planes[1], planes[2]).resized(Resize.to(1, 1), OPENCV_LINEAR);
        for (Tensor plane : planes) {
            plane.copyFrom(Tensor.full(device, DType.UINT8, Scalar.of(128), plane.shape()));
            plane.close();
            zeros(DType.UINT8, plane.shape());
        }
        assertArrayEquals(new int[] {128, 128, 128}, view.as(DType.INT32).toIntArray());
        assertTrue(view.toString().contains("[[[128, 128, 128]]]"), view.toString());
        view.close();
        assertThrows(IllegalStateException.class, view::copy);
        assertThrows(IllegalStateException.class, () -> planes[0].resized(Resize.to(1, 1), OPENCV_LINEAR));
    }

    @Test
    void aViewCrossesToAnotherDevice() {
        Tensor view = noise(30, 40, 3)
                .to(Device.cpu())
                .resized(Resize.to(7, 9), PILLOW_BICUBIC)
                .permute(2, 0, 1)
                .as(DType.FLOAT32)
                .scaled(0, new double[] {1, 2, 3}, new double[3]);
        DrawnViews.assertSameValues(view.copy(), view.to(device));
        for (Tensor uploaded : Ops.upload(List.of(view, view), device)) {
            DrawnViews.assertSameValues(view.copy(), uploaded);
        }
    }
}
