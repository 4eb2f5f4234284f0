package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.PictureTiles;
import dev.tilework.internal.gpu.Strip;
import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.Rounding;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.image.YuvMatrix;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Source;
import dev.tilework.internal.number.FloatFormat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The parameters of resample.cuh. The records in the table are followed by the taps, and then by the programs. */
final class ResampleLaunch {
    private static final Struct PLANE = new Struct("picture.cuh", "PicturePlane");
    private static final Field ORIGIN = PLANE.field("origin", 8);
    private static final Field ROW_STRIDE = PLANE.field("rowStride", 8);
    private static final Field COLUMN_STRIDE = PLANE.field("columnStride", 8);
    private static final Field ROW_SHIFT = PLANE.field("rowShift", 4);
    private static final Field COLUMN_SHIFT = PLANE.field("columnShift", 4);

    private static final Struct AXIS = new Struct("picture.cuh", "PictureAxis");
    private static final List<Field> AXIS_NUMBERS = AXIS.numbers(
            "start", "step", "last", "count", "width", "taps", "drop", "half", "shift", "lowest", "highest");

    private static final Struct PICTURE = new Struct("picture.cuh", "Picture");
    private static final Field PLANES = PICTURE.field("planes", 3 * Long.BYTES * PLANE.words());
    private static final Field DOWN = PICTURE.field("down", AXIS);
    private static final Field ACROSS = PICTURE.field("across", AXIS);
    private static final Field TILES_DOWN = PICTURE.field("tilesDown", Struct.DIVISOR);
    private static final List<Field> TILES = PICTURE.numbers("format", "tileRows", "bandSlots", "pitch");
    private static final List<Field> COLOURS =
            PICTURE.numbers("black", "luma", "half", "redV", "greenU", "greenV", "blueU", "colourOrder");

    /** The order is the numbering in picture.cuh. */
    enum PixelFormat {
        BYTE_PIXELS,
        FLOAT_PIXELS,
        YUV_PIXELS
    }

    private ResampleLaunch() {}

    static Parameters of(GpuTiling.Resampled tiling, ToLongFunction<FloatFormat> ndtriTables) {
        List<Strip> strips = tiling.strips();
        int recordWords = ConvertLaunch.recordWords(strips) + PICTURE.words();
        Words table = ChunksLaunch.table(tiling.chunks());
        int firstTapWord = table.size() + strips.size() * recordWords;
        Words taps = new Words();
        Map<Taps, Integer> places = new HashMap<>();
        for (PictureTiles picture : tiling.pictures()) {
            for (Taps axis : List.of(picture.source().down(), picture.source().across())) {
                if (places.putIfAbsent(axis, firstTapWord + taps.size()) == null) {
                    add(taps, axis);
                }
            }
        }
        ProgramTable programs = new ProgramTable(firstTapWord + taps.size(), ndtriTables);
        int[] starts = tiling.chunks().starts();
        for (int i = 0; i < strips.size(); i++) {
            int end = table.size() + recordWords;
            ConvertLaunch.add(
                    table, strips.get(i), programs.placeOf(strips.get(i).program()), starts[i], starts[i + 1]);
            if (i < tiling.pictures().size()) {
                add(table, strips.get(i).region(), tiling.pictures().get(i), places);
            }
            table.start(end - table.size());
        }
        table.append(taps);
        programs.appendTo(table);
        return new Parameters(tiling.routine(), ChunksLaunch.fields(tiling.chunks(), recordWords), table);
    }

    /** Neighbouring lanes have neighbouring outputs, so each tap's weights lie together. */
    private static void add(Words table, Taps taps) {
        int count = taps.count();
        int[] numbers = new int[(2 + taps.width()) * count];
        for (int output = 0; output < count; output++) {
            numbers[output] = taps.first(output);
            numbers[count + output] = taps.end(output);
            for (int tap = 0; tap < taps.width(); tap++) {
                numbers[(2 + tap) * count + output] = taps.weight(output, tap);
            }
        }
        table.numbers(numbers, numbers.length);
    }

    private static void add(Words table, Region region, PictureTiles tiles, Map<Taps, Integer> places) {
        Source.Resampled source = tiles.source();
        Picture picture = source.picture();
        YuvMatrix colours = picture.colours();
        PixelFormat format = colours != null
                ? PixelFormat.YUV_PIXELS
                : picture.isFloat() ? PixelFormat.FLOAT_PIXELS : PixelFormat.BYTE_PIXELS;
        table.start(PICTURE)
                .divisor(TILES_DOWN, tiles.tilesDown())
                .set(0, TILES, format.ordinal(), tiles.tileRows(), tiles.bandSlots(), tiles.pitch());
        for (int i = 0; i < picture.planes().size(); i++) {
            Picture.Plane plane = picture.planes().get(i);
            table.address(
                            PLANES.element(i, PLANE, ORIGIN),
                            source.operandOf(i),
                            colours == null ? region.sourceBytes(region.sourceOffset()) : 0)
                    .set(PLANES.element(i, PLANE, ROW_STRIDE), plane.rowStride())
                    .set(PLANES.element(i, PLANE, COLUMN_STRIDE), plane.columnStride())
                    .set(PLANES.element(i, PLANE, ROW_SHIFT), plane.rowShift())
                    .set(PLANES.element(i, PLANE, COLUMN_SHIFT), plane.columnShift());
        }
        set(table, DOWN, picture.down(), source.down(), places.get(source.down()));
        set(table, ACROSS, picture.across(), source.across(), places.get(source.across()));
        if (colours != null) {
            table.set(
                    0,
                    COLOURS,
                    colours.black(),
                    colours.luma(),
                    colours.half(),
                    colours.redV(),
                    colours.greenU(),
                    colours.greenV(),
                    colours.blueU(),
                    colourOrder(region));
        }
    }

    private static void set(Words table, Field field, Picture.Axis axis, Taps taps, int place) {
        Rounding rounding = taps.rounding();
        table.set(
                field.offset(),
                AXIS_NUMBERS,
                axis.start(),
                axis.step(),
                axis.from() - 1,
                taps.count(),
                taps.width(),
                place,
                rounding.drop(),
                rounding.half(),
                rounding.shift(),
                rounding.least(),
                rounding.most());
    }

    /** A byte permutation, of red and green in one word and blue in the next. */
    private static int colourOrder(Region region) {
        int channels = region.rank() - 3;
        int order = 0;
        for (int channel = 0; channel < region.extent(channels); channel++) {
            int colour = (int) (region.sourceOffset() + channel * region.sourceStride(channels));
            order |= (colour == 2 ? Integer.BYTES : colour) << (4 * channel);
        }
        return order;
    }
}
