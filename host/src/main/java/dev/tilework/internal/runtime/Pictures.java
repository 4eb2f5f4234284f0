package dev.tilework.internal.runtime;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.PictureAxis;
import dev.tilework.internal.image.PicturePlane;
import dev.tilework.internal.image.TapFilter;
import dev.tilework.internal.image.YuvMatrix;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import java.util.List;
import java.util.Optional;

/** Makes the views that resize an image or read YUV. A source that is itself converted is stored by each op that reads the view. */
public final class Pictures {

    private Pictures() {}

    /** The axes and sizes have been checked. */
    public static Handle resized(Handle source, TapFilter filter, int y, int x, int height, int width) {
        String op = "resized";
        long[] from = source.spec().shape();
        long[] shape = Spec.ofResult(op, source.spec().type(), Shapes.with(Shapes.with(from, y, height), x, width), 0)
                .shape();
        if (height == from[y] && width == from[x] && height != Shapes.OPEN && width != Shapes.OPEN) {
            return source.with(op, source.view().then(List.of(), -1));
        }
        Optional<View> fused =
                Shapes.isOpen(from) ? Optional.empty() : source.view().resizedInPlace(filter, y, x, shape);
        if (fused.isPresent()) {
            return source.with(op, fused.get());
        }
        if (source.depth() >= Handle.MAX_DEPTH) {
            try (Handle stored = source.dense(op)) {
                return resized(stored, filter, y, x, height, width);
            }
        }
        long[] strides = stridesOf(source);
        ElementType type = source.spec().type();
        Picture picture = new Picture(
                type,
                filter,
                new PictureAxis(0, 1, (int) from[y], height),
                new PictureAxis(0, 1, (int) from[x], width),
                List.of(new PicturePlane(type.bytes(strides[y]), type.bytes(strides[x]), 0, 0)),
                null);
        Layout inPixel = new Layout(shape, Shapes.with(Shapes.with(strides, y, 0), x, 0), 0);
        return Handle.derived(op, View.of(picture, inPixel, y, x), source);
    }

    /** The shapes of Y, U and V have been checked. */
    public static Handle rgb(String op, YuvMatrix colours, Handle... yuv) {
        long[] size = yuv[0].spec().shape();
        PicturePlane[] planes = new PicturePlane[yuv.length];
        for (int i = 0; i < yuv.length; i++) {
            if (yuv[i].depth() >= Handle.MAX_DEPTH) {
                try (Handle stored = yuv[i].dense(op)) {
                    Handle[] shallower = yuv.clone();
                    shallower[i] = stored;
                    return rgb(op, colours, shallower);
                }
            }
            long[] own = yuv[i].spec().shape();
            long[] strides = stridesOf(yuv[i]);
            planes[i] = new PicturePlane(strides[0], strides[1], own[0] == size[0] ? 0 : 1, own[1] == size[1] ? 0 : 1);
        }
        Picture picture = new Picture(
                ElementType.UINT8, TapFilter.OPENCV_NEAREST, whole(size[0]), whole(size[1]), List.of(planes), colours);
        return Handle.derived(op, View.of(picture, Layout.counting(new long[] {size[0], size[1], 3}, 2), 0, 1), yuv);
    }

    /** An open length counts as 1, since no such picture is ever read. */
    private static PictureAxis whole(long length) {
        return new PictureAxis(0, 1, (int) Math.max(length, 1), (int) Math.max(length, 1));
    }

    /** Whether an op must store a picture's source before it can read it. */
    static boolean needsStoring(Handle source) {
        return source.view().isDerived() || !source.view().steps().isEmpty();
    }

    private static long[] stridesOf(Handle source) {
        return (needsStoring(source) ? source.spec().denseLayout() : source.layout()).strides();
    }
}
