package dev.tilework.internal.cuda.launch;

import static dev.tilework.internal.cuda.launch.Structs.COLOURS;
import static dev.tilework.internal.cuda.launch.Structs.PICTURE;
import static dev.tilework.internal.cuda.launch.Structs.PICTURE_AXIS;
import static dev.tilework.internal.cuda.launch.Structs.PICTURE_PLANE;

import dev.tilework.internal.cuda.launch.Struct.Field;
import dev.tilework.internal.gpu.common.Kernel.PixelFormat;
import dev.tilework.internal.gpu.convert.ConvertRegion;
import dev.tilework.internal.gpu.resample.PictureTiles;
import dev.tilework.internal.gpu.resample.Resamplings;
import dev.tilework.internal.image.Picture;
import dev.tilework.internal.image.PictureAxis;
import dev.tilework.internal.image.PicturePlane;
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

/** The parameters of resample.cuh. The table has the taps, the programs and then the records. */
final class ResampleLaunch {

    private ResampleLaunch() {}

    static Parameters of(Resamplings tiling, ToLongFunction<FloatFormat> ndtriTables) {
        List<ConvertRegion> conversions = tiling.conversions();
        int recordWords = ConvertLaunch.recordWords(conversions) + PICTURE.words();
        StructWriter table = new StructWriter();
        Map<Taps, Integer> places = new HashMap<>();
        for (PictureTiles picture : tiling.pictures()) {
            if (places.putIfAbsent(picture.source().down(), table.size()) == null) {
                add(table, picture.source().down(), true);
            }
            if (places.putIfAbsent(picture.source().across(), table.size()) == null) {
                add(table, picture.source().across(), false);
            }
        }
        ProgramTable programs = new ProgramTable(table, ndtriTables);
        conversions.forEach(conversion -> programs.placeOf(conversion.program()));
        int[] starts = tiling.ranges().starts();
        for (int i = 0; i < conversions.size(); i++) {
            int end = table.size() + recordWords;
            ConvertLaunch.add(
                    table,
                    conversions.get(i),
                    programs.placeOf(conversions.get(i).program()),
                    starts[i],
                    starts[i + 1]);
            if (i < tiling.pictures().size()) {
                add(table, conversions.get(i).region(), tiling.pictures().get(i), places);
            }
            table.start(end - table.size());
        }
        return TileRangesLaunch.of(tiling.routine(), table, tiling.ranges(), recordWords);
    }

    private static void add(StructWriter table, Taps taps, boolean isDown) {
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

    private static void add(StructWriter table, Region region, PictureTiles tiles, Map<Taps, Integer> places) {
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
                .divisor(PICTURE.tilesDown, tiles.tilesDown())
                .set(PICTURE.format, format)
                .set(PICTURE.method, tiles.method().ordinal())
                .set(PICTURE.tileRows, tiles.tileRows())
                .set(PICTURE.stagedColumns, tiles.stagedColumns())
                .set(PICTURE.channelOrder, order);
        for (int i = 0; i < picture.planes().size(); i++) {
            PicturePlane plane = picture.planes().get(i);
            table.address(PICTURE.planes.at(i).then(PICTURE_PLANE.origin), source.operandOf(i), channels.wordOffset())
                    .set(PICTURE.planes.at(i).then(PICTURE_PLANE.rowStride), plane.rowStride())
                    .set(PICTURE.planes.at(i).then(PICTURE_PLANE.columnStride), plane.columnStride())
                    .set(PICTURE.planes.at(i).then(PICTURE_PLANE.rowShift), plane.rowShift())
                    .set(PICTURE.planes.at(i).then(PICTURE_PLANE.columnShift), plane.columnShift());
        }
        set(table, PICTURE.down, picture.down(), source.down(), places.get(source.down()));
        set(table, PICTURE.across, picture.across(), source.across(), places.get(source.across()));
        if (colours != null) {
            table.set(PICTURE.colours.then(COLOURS.black), colours.black())
                    .set(PICTURE.colours.then(COLOURS.luma), colours.luma())
                    .set(PICTURE.colours.then(COLOURS.redBias), colours.redBias())
                    .set(PICTURE.colours.then(COLOURS.redV), colours.redV())
                    .set(PICTURE.colours.then(COLOURS.greenBias), colours.greenBias())
                    .set(PICTURE.colours.then(COLOURS.greenU), colours.greenU())
                    .set(PICTURE.colours.then(COLOURS.greenV), colours.greenV())
                    .set(PICTURE.colours.then(COLOURS.blueBias), colours.blueBias())
                    .set(PICTURE.colours.then(COLOURS.blueU), colours.blueU());
        }
    }

    private static void set(StructWriter table, Field field, PictureAxis axis, Taps taps, int place) {
        Rounding rounding = taps.rounding();
        table.set(field.then(PICTURE_AXIS.start), axis.start())
                .set(field.then(PICTURE_AXIS.step), axis.step())
                .set(field.then(PICTURE_AXIS.last), axis.from() - 1)
                .set(field.then(PICTURE_AXIS.count), taps.count())
                .set(field.then(PICTURE_AXIS.width), taps.width())
                .set(field.then(PICTURE_AXIS.taps), place)
                .set(field.then(PICTURE_AXIS.drop), rounding.drop())
                .set(field.then(PICTURE_AXIS.half), rounding.half())
                .set(field.then(PICTURE_AXIS.shift), rounding.shift())
                .set(field.then(PICTURE_AXIS.lowest), rounding.least())
                .set(field.then(PICTURE_AXIS.highest), rounding.most());
    }
}
