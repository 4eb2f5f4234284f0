package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.GpuTiling;
import dev.tilework.internal.gpu.PictureTiles;
import dev.tilework.internal.gpu.Strip;
import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.Rounding;
import dev.tilework.internal.image.Taps;
import dev.tilework.internal.image.YuvMatrix;
import dev.tilework.internal.move.PixelChannels;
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

    private static final Struct COLOURS = new Struct("picture.cuh", "Colours");
    private static final List<Field> COLOUR_NUMBERS =
            COLOURS.numbers("black", "luma", "redBias", "redV", "greenBias", "greenU", "greenV", "blueBias", "blueU");

    private static final Struct PICTURE = new Struct("picture.cuh", "Picture");
    private static final Field PLANES = PICTURE.field("planes", 3 * Long.BYTES * PLANE.words());
    private static final Field DOWN = PICTURE.field("down", AXIS);
    private static final Field ACROSS = PICTURE.field("across", AXIS);
    private static final Field TILES_DOWN = PICTURE.field("tilesDown", Struct.DIVISOR);
    private static final List<Field> TILES =
            PICTURE.numbers("format", "method", "tileRows", "stagedColumns", "channelOrder");
    private static final Field MATRIX = PICTURE.field("colours", COLOURS);

    /** The order is the numbering in picture.cuh. */
    enum PixelFormat {
        FLOAT_PIXEL,
        ONE_BYTE,
        TWO_BYTES,
        THREE_BYTES,
        FOUR_BYTES,
        YUV_PIXEL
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
            if (places.putIfAbsent(picture.source().down(), firstTapWord + taps.size()) == null) {
                add(taps, picture.source().down(), true);
            }
            if (places.putIfAbsent(picture.source().across(), firstTapWord + taps.size()) == null) {
                add(taps, picture.source().across(), false);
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

    private static void add(Words table, Taps taps, boolean isDown) {
        int count = taps.count();
        int pairs = Math.ceilDiv(taps.width(), 2);
        int[] numbers = new int[2 * (1 + pairs) * count];
        for (int output = 0; output < count; output++) {
            numbers[2 * output] = taps.first(output);
            numbers[2 * output + 1] = taps.end(output);
            for (int tap = 0; tap < taps.width(); tap++) {
                int pair = isDown ? output * pairs + tap / 2 : tap / 2 * count + output;
                numbers[2 * (count + pair) + tap % 2] = taps.weight(output, tap);
            }
        }
        table.numbers(numbers, numbers.length);
    }

    private static void add(Words table, Region region, PictureTiles tiles, Map<Taps, Integer> places) {
        Source.Resampled source = tiles.source();
        Picture picture = source.picture();
        YuvMatrix colours = picture.colours();
        int format = colours != null
                ? PixelFormat.YUV_PIXEL.ordinal()
                : picture.isFloat() ? PixelFormat.FLOAT_PIXEL.ordinal() : tiles.channels();
        PixelChannels channels = PixelChannels.of(region, picture, region.sourceOffset());
        int order = 0;
        for (int channel = 0; channel < channels.count(); channel++) {
            order |= channels.byteOf(channel) << (4 * channel);
        }
        table.start(PICTURE)
                .divisor(TILES_DOWN, tiles.tilesDown())
                .set(0, TILES, format, tiles.method().ordinal(), tiles.tileRows(), tiles.stagedColumns(), order);
        for (int i = 0; i < picture.planes().size(); i++) {
            Picture.Plane plane = picture.planes().get(i);
            table.address(PLANES.element(i, PLANE, ORIGIN), source.operandOf(i), channels.wordOffset())
                    .set(PLANES.element(i, PLANE, ROW_STRIDE), plane.rowStride())
                    .set(PLANES.element(i, PLANE, COLUMN_STRIDE), plane.columnStride())
                    .set(PLANES.element(i, PLANE, ROW_SHIFT), plane.rowShift())
                    .set(PLANES.element(i, PLANE, COLUMN_SHIFT), plane.columnShift());
        }
        set(table, DOWN, picture.down(), source.down(), places.get(source.down()));
        set(table, ACROSS, picture.across(), source.across(), places.get(source.across()));
        if (colours != null) {
            table.set(
                    MATRIX.offset(),
                    COLOUR_NUMBERS,
                    colours.black(),
                    colours.luma(),
                    colours.redBias(),
                    colours.redV(),
                    colours.greenBias(),
                    colours.greenU(),
                    colours.greenV(),
                    colours.blueBias(),
                    colours.blueU());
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
}
