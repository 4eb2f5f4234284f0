package dev.tilework.cli;

import static java.lang.Math.ceilDiv;

import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Draws a plan's output as a matrix of bytes, with a colour for each block. Of a large plan it draws the first tiles. */
final class PlanPicture {
    private static final int MAX_TILES = 4000;
    private static final int MAX_BLOCK_CHANGES = 256;
    private static final int WIDTH = 900;
    private static final int HEIGHT = 560;
    private static final int TOP = 76;

    private record Rectangle(long block, long row, long column, long rows, long width) {}

    private PlanPicture() {}

    static String svg(Inspector.Report report) {
        Inspector.PlanSummary plan = report.choice();
        long rowBytes = report.rowBytes() > 0 ? report.rowBytes() : Math.clamp(report.outputBytes(), 1, 64 << 10);
        List<Rectangle> shapes = new ArrayList<>();
        int[] changes = {0};
        PlanTiles.of(report.plan(), report.outputBytes())
                .limit(MAX_TILES)
                .takeWhile(_ -> changes[0] < MAX_BLOCK_CHANGES)
                .forEach(tile -> {
                    changes[0] += shapes.isEmpty() || shapes.getLast().block() == tile.block() ? 0 : 1;
                    add(shapes, tile, rowBytes);
                });
        long rows = shapes.stream()
                .mapToLong(shape -> shape.row() + shape.rows())
                .max()
                .orElse(1);
        StringBuilder svg = new StringBuilder(String.format(
                Locale.ROOT,
                """
                <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="20" font-weight="bold">%s, %d blocks: %s</text>
                <text x="10" y="40">Chosen because %s.</text>
                <text x="10" y="60">The output as rows of %d bytes; the first tiles, in %d of %d rows. Each block has a colour.</text>
                """,
                WIDTH + 20,
                HEIGHT + TOP + 10,
                plan.template(),
                plan.blocks(),
                plan.tiling(),
                plan.reason(),
                rowBytes,
                rows,
                ceilDiv(report.outputBytes(), Math.max(rowBytes, 1))));
        double across = (double) WIDTH / rowBytes;
        double down = (double) HEIGHT / rows;
        for (Rectangle shape : shapes) {
            svg.append(String.format(
                    Locale.ROOT,
                    "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"hsl(%d,60%%,70%%)\" stroke=\"#333\" stroke-width=\"0.2\"><title>block %d</title></rect>\n",
                    10 + shape.column() * across,
                    TOP + shape.row() * down,
                    shape.width() * across,
                    shape.rows() * down,
                    shape.block() * 137 % 360,
                    shape.block()));
        }
        return svg.append("</svg>\n").toString();
    }

    /** A run that is longer than a row wraps: the rest of its first row, whole rows, then the start of its last. */
    private static void add(List<Rectangle> shapes, PlanTiles.BlockArea tile, long rowBytes) {
        if (tile.rows() > 1 && tile.stride() == rowBytes) {
            shapes.add(new Rectangle(
                    tile.block(), tile.offset() / rowBytes, tile.offset() % rowBytes, tile.rows(), tile.width()));
            return;
        }
        long end = tile.offset() + tile.width();
        for (long at = tile.offset(); at < end; ) {
            long width = Math.min(rowBytes - at % rowBytes, end - at);
            long rows = width == rowBytes ? (end - at) / rowBytes : 1;
            shapes.add(new Rectangle(tile.block(), at / rowBytes, at % rowBytes, rows, width));
            at += rows * width;
        }
    }
}
