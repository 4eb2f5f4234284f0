package dev.tilework.internal.move;

import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.PictureAxis;
import dev.tilework.internal.image.TapFilter;
import dev.tilework.internal.layout.Layout;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Maps each element of a view to a pixel of a resized picture. {@code rows} and {@code columns} give indices, not addresses,
 * and are sliced and permuted with the view's own layout. That layout gives the element's place within its pixel: an offset
 * from the picture's first element or, for YUV, a colour. Each of the picture's axes lies along one axis of the view at most.
 */
public record Sampling(Picture picture, Layout rows, Layout columns) {
    /** The whole picture, along two axes of a shape. */
    static Sampling of(Picture picture, long[] shape, int y, int x) {
        return picture.goesDownFirst()
                ? new Sampling(picture.transposed(), Layout.counting(shape, x), Layout.counting(shape, y))
                : new Sampling(picture, Layout.counting(shape, y), Layout.counting(shape, x));
    }

    Sampling arranged(UnaryOperator<Layout> change) {
        return new Sampling(picture, change.apply(rows), change.apply(columns));
    }

    /** Empty if the shape would split one of the picture's axes, or merge it with another. */
    Optional<Sampling> reshaped(long[] shape) {
        return alongOneAxis(rows, shape)
                .flatMap(down -> alongOneAxis(columns, shape).map(across -> new Sampling(picture, down, across)));
    }

    private static Optional<Layout> alongOneAxis(Layout indices, long[] shape) {
        return indices.reshape(shape).filter(changed -> changed.axesInMemoryOrder().length <= 1);
    }

    /** This part of a YUV picture at another size, if it has not been resized, and its rows and columns lie along the two axes. */
    Optional<Picture> resized(TapFilter filter, int y, int x, int height, int width) {
        if (picture.colours() == null || picture.isResized()) {
            return Optional.empty();
        }
        if (liesAlong(rows, y) && liesAlong(columns, x)) {
            return Optional.of(new Picture(
                    picture.type(),
                    filter,
                    part(picture.down(), rows, y, height),
                    part(picture.across(), columns, x, width),
                    picture.planes(),
                    picture.colours()));
        }
        return liesAlong(rows, x) && liesAlong(columns, y)
                ? new Sampling(picture.transposed(), /* rows= */ columns, /* columns= */ rows)
                        .resized(filter, y, x, height, width)
                : Optional.empty();
    }

    private static boolean liesAlong(Layout indices, int axis) {
        int[] walked = indices.axesInMemoryOrder();
        return walked.length == 0 ? indices.shape()[axis] == 1 : walked[0] == axis;
    }

    private static PictureAxis part(PictureAxis whole, Layout indices, int axis, int to) {
        int from = (int) indices.shape()[axis];
        return new PictureAxis(
                whole.pixel((int) indices.offset()),
                from == 1 ? 1 : whole.step() * (int) indices.strides()[axis],
                from,
                to);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Sampling sampling
                && picture.equals(sampling.picture)
                && rows.liesLike(sampling.rows)
                && columns.liesLike(sampling.columns);
    }

    @Override
    public int hashCode() {
        return 31 * picture.hashCode() + Long.hashCode(31 * rows.offset() + columns.offset());
    }
}
