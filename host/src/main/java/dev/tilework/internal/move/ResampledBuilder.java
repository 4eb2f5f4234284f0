package dev.tilework.internal.move;

import dev.tilework.internal.image.Taps;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The part of a {@link MoveBuilder} that follows a region through a picture's rows and columns. Regions share equal taps. */
final class ResampledBuilder {
    private static final int WORD_BYTES = Integer.BYTES;

    private final Map<Taps.Definition, Taps> taps = new HashMap<>();

    /** For each YUV operand, the operand number of its U plane. */
    private final int[] chroma;

    private final List<Dim> others = new ArrayList<>();
    private final Course rows = new Course();
    private final Course columns = new Course();
    private Sampling sampling;

    /** Where a region starts. */
    record Corner(long source, long target, long entry) {
        Corner moved(Dim dim, long indices) {
            return new Corner(
                    source + indices * dim.source(), target + indices * dim.target(), entry + indices * dim.entry());
        }
    }

    /** The outputs that a region takes along one axis of the picture. */
    private static final class Course {
        long start;
        long step;
        Dim dim;

        void reset(long first) {
            start = first;
            step = 1;
            dim = Dim.ONE;
        }

        /** Taps must run forward through the source, so a flipped axis is read forward and written backward. */
        Corner forward(Corner corner) {
            if (step > 0) {
                return corner;
            }
            Corner last = corner.moved(dim, dim.extent() - 1);
            start += step * (dim.extent() - 1);
            step = -step;
            dim = new Dim(dim.extent(), 0, -dim.target(), -dim.entry());
            return last;
        }
    }

    ResampledBuilder(int[] chroma) {
        this.chroma = chroma;
    }

    void start(Sampling of) {
        sampling = of;
        others.clear();
        rows.reset(of.rows().offset());
        columns.reset(of.columns().offset());
    }

    void skip(int axis, long indices) {
        rows.start += indices * sampling.rows().strides()[axis];
        columns.start += indices * sampling.columns().strides()[axis];
    }

    /** Adds a dim of several indices, which takes {@code step} at a time along an axis of the view. */
    void along(int axis, long step, Dim dim) {
        long down = step == 0 ? 0 : step * sampling.rows().strides()[axis];
        long across = step == 0 ? 0 : step * sampling.columns().strides()[axis];
        if (down == 0 && across == 0) {
            others.add(dim);
        } else {
            Course course = down == 0 ? columns : rows;
            course.step = down + across;
            course.dim = dim;
        }
    }

    void addTo(List<Region> regions, int operand, List<Step> steps, int target, Corner start) {
        Corner corner = columns.forward(rows.forward(start));
        Source source = new Source.Resampled(
                operand, chroma[operand], sampling.picture(), tapsOf(rows, true), tapsOf(columns, false));
        Dim channels = takeChannels();
        long together = channels.extent() == 1
                ? 1
                : Math.min(channels.extent(), (WORD_BYTES - 1) / Math.abs(channels.source()) + 1);
        long words = channels.extent() / together;
        Dim word =
                new Dim(words, together * channels.source(), together * channels.target(), together * channels.entry());
        regions.add(region(source, steps, target, corner, word, channels, together));
        if (words * together < channels.extent()) {
            regions.add(region(
                    source, steps, target, corner.moved(word, words), Dim.ONE, channels, channels.extent() % together));
        }
    }

    private Taps tapsOf(Course course, boolean isDown) {
        return taps.computeIfAbsent(
                sampling.picture().taps(isDown, course.start, course.step, course.dim.extent()), Taps::new);
    }

    /** The dim whose neighbours lie closest in a byte image, if a word holds several of them. */
    private Dim takeChannels() {
        Dim closest = Dim.ONE;
        long distance = sampling.picture().isFloat() ? 0 : WORD_BYTES;
        for (Dim dim : others) {
            if (dim.source() != 0 && Math.abs(dim.source()) < distance) {
                closest = dim;
                distance = Math.abs(dim.source());
            }
        }
        others.remove(closest);
        return closest;
    }

    private Region region(
            Source source, List<Step> steps, int target, Corner corner, Dim word, Dim channel, long channels) {
        List<Dim> dims = new ArrayList<>(others);
        if (word.extent() > 1) {
            dims.add(word);
        }
        dims.addAll(
                List.of(new Dim(channels, channel.source(), channel.target(), channel.entry()), rows.dim, columns.dim));
        long[][] fields = new long[4][dims.size()];
        for (int i = 0; i < dims.size(); i++) {
            Dim dim = dims.get(i);
            fields[0][i] = dim.extent();
            fields[1][i] = dim.source();
            fields[2][i] = dim.target();
            fields[3][i] = dim.entry();
        }
        return new Region(
                source,
                steps,
                target,
                corner.source,
                corner.target,
                corner.entry,
                1,
                fields[0],
                fields[1],
                fields[2],
                fields[3]);
    }
}
