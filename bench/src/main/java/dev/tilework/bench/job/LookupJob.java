package dev.tilework.bench.job;

import static java.lang.Math.ceilDiv;

import dev.tilework.DType;
import dev.tilework.Ops;
import dev.tilework.Scalar;
import dev.tilework.Tensor;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Columns as Arrow holds them to one float32 matrix: numbers with nulls, which are scaled, one-hot categories and embedded ids. */
public final class LookupJob extends ViewJob {
    public static final int NUMBERS = 12;
    public static final List<Integer> DEPTHS = List.of(7, 12, 24);
    private static final List<Integer> TABLE_ROWS = List.of(100, 300, 1000, 3000, 10_000, 10_000, 30_000, 100_000);
    public static final int EMBEDDING = 16;

    /** What a null reads as, and how each number is then scaled. */
    public static final float IF_NULL = 0.5f;

    public static final float SCALE = 1.5f;
    public static final float SHIFT = -0.25f;

    private static final int WIDTH =
            NUMBERS + DEPTHS.stream().mapToInt(Integer::intValue).sum() + TABLE_ROWS.size() * EMBEDDING;

    private final int rows;
    private final List<Integer> tableRows;
    private final int[] depths = DEPTHS.stream().mapToInt(Integer::intValue).toArray();
    private final double[][] numbers = new double[NUMBERS][];
    private final byte[][] bitmaps = new byte[NUMBERS][];
    private final int[][] categories = new int[depths.length][];
    private final int[][] ids = new int[TABLE_ROWS.size()][];
    private final float[][] tables = new float[ids.length][];
    private final ByteBuffer matrix;

    LookupJob(int rows) {
        this.rows = rows;
        tableRows = TABLE_ROWS.stream().map(most -> Math.min(most, 10 * rows)).toList();
        Random random = new Random(5);
        for (int column = 0; column < NUMBERS; column++) {
            numbers[column] = random.doubles(rows).toArray();
            bitmaps[column] = new byte[ceilDiv(rows, Byte.SIZE)];
            for (int row = 0; row < rows; row++) {
                bitmaps[column][row >> 3] |= (byte) (random.nextInt(10) == 0 ? 0 : 1 << (row & 7));
            }
        }
        Arrays.setAll(categories, i -> random.ints(rows, 0, depths[i]).toArray());
        Arrays.setAll(ids, i -> random.ints(rows, 0, tableRows.get(i)).toArray());
        Arrays.setAll(tables, i -> floats(random, tableRows.get(i) * EMBEDDING));
        matrix = Job.direct(rows * WIDTH * Float.BYTES);
    }

    /** Each number and its bitmap, then the categories, and then each table and its ids. */
    @Override
    public List<Tensor> inputs() {
        List<Tensor> inputs = new ArrayList<>();
        for (int i = 0; i < NUMBERS; i++) {
            inputs.addAll(List.of(Tensor.viewOf(numbers[i], rows, 1), Tensor.viewOf(bitmaps[i], DType.UINT8)));
        }
        Stream.of(categories).map(Tensor::viewOf).forEach(inputs::add);
        for (int i = 0; i < ids.length; i++) {
            inputs.addAll(List.of(Tensor.viewOf(tables[i], tableRows.get(i), EMBEDDING), Tensor.viewOf(ids[i])));
        }
        return inputs;
    }

    @Override
    public List<Tensor> apply(List<Tensor> inputs, List<Tensor> out) {
        Iterator<Tensor> next = inputs.iterator();
        List<Tensor> columns = new ArrayList<>();
        for (int i = 0; i < NUMBERS; i++) {
            columns.add(next.next()
                    .withNulls(next.next(), 0, Scalar.of(IF_NULL))
                    .as(DType.FLOAT32)
                    .scaled(SCALE, SHIFT));
        }
        for (int depth : depths) {
            columns.add(next.next().oneHot(depth, DType.FLOAT32));
        }
        while (next.hasNext()) {
            columns.add(next.next().gather(0, next.next()));
        }
        return List.of(out == null ? Ops.concat(columns, 1) : Ops.concat(columns, 1, out.getFirst()));
    }

    @Override
    public List<ByteBuffer> byHand() {
        FloatBuffer out = matrix.asFloatBuffer();
        float[] line = new float[WIDTH];
        for (int row = 0; row < rows; row++) {
            int at = 0;
            for (; at < NUMBERS; at++) {
                boolean present = ((bitmaps[at][row >> 3] >> (row & 7)) & 1) != 0;
                line[at] = Math.fma(present ? (float) numbers[at][row] : IF_NULL, SCALE, SHIFT);
            }
            Arrays.fill(line, at, WIDTH - ids.length * EMBEDDING, 0);
            for (int i = 0; i < depths.length; at += depths[i++]) {
                line[at + Objects.checkIndex(categories[i][row], depths[i])] = 1;
            }
            for (int i = 0; i < ids.length; i++, at += EMBEDDING) {
                System.arraycopy(tables[i], ids[i][row] * EMBEDDING, line, at, EMBEDDING);
            }
            out.put(line);
        }
        return List.of(matrix);
    }

    @Override
    public long bytesTouched() {
        long row = NUMBERS * Double.BYTES + (long) (depths.length + ids.length + WIDTH) * Float.BYTES;
        long looked = Stream.of(ids)
                .mapToLong(column -> IntStream.of(column).distinct().count())
                .sum();
        return rows * row + (long) NUMBERS * bitmaps[0].length + looked * EMBEDDING * Float.BYTES;
    }

    @Override
    public Map<String, Object> facts() {
        return Map.of("rows", rows, "numbers", NUMBERS, "depths", DEPTHS, "tables", tableRows, "embedding", EMBEDDING);
    }
}
