package dev.tilework.bench;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One input of a case: the leading corner of a stored tensor. */
public record InputShape(long[] shape, long[] stored) {
    private static final Pattern GROUP = Pattern.compile("\\(([^()]*)\\)\\*(\\d{1,7})");
    private static final int MAX_INPUTS = 1_000_000;

    /** Reads text such as {@code Nx31*2;8x33/64}. An empty shape is a scalar. */
    public static List<InputShape> parse(String text, long n) {
        String expanded = GROUP.matcher(text)
                .replaceAll(group -> Matcher.quoteReplacement(
                        String.join(";", Collections.nCopies(Integer.parseInt(group.group(2)), group.group(1)))));
        Random lengths = new Random(1);
        List<InputShape> inputs = new ArrayList<>();
        for (String part : expanded.split(";", -1)) {
            String[] pieces = part.strip().split("\\*", 2);
            try {
                int count = pieces.length == 1 ? 1 : Integer.parseInt(pieces[1].strip());
                if (count < 1 || count > MAX_INPUTS - inputs.size()) {
                    throw new IllegalArgumentException("the shapes must name 1 to " + MAX_INPUTS + " inputs");
                }
                for (int i = 0; i < count; i++) {
                    inputs.add(one(pieces[0].replace("N", n < 0 ? "N" : Long.toString(n)), lengths));
                }
            } catch (NumberFormatException e) {
                throw new IllegalArgumentException("'" + part + "' is not a shape; write them as in 8x31*2;8x33", e);
            }
        }
        return inputs;
    }

    private static InputShape one(String text, Random lengths) {
        String[] dims = text.isEmpty() ? new String[0] : text.split("x", -1);
        long[] shape = new long[dims.length];
        long[] stored = new long[dims.length];
        for (int i = 0; i < dims.length; i++) {
            long[] numbers = Stream.of(dims[i].split("/|\\.\\.", 2))
                    .map(String::strip)
                    .mapToLong(Long::parseLong)
                    .toArray();
            long last = numbers[numbers.length - 1];
            if (last < numbers[0]) {
                throw new NumberFormatException();
            }
            shape[i] = dims[i].contains("..") ? lengths.nextLong(numbers[0], last + 1) : numbers[0];
            stored[i] = dims[i].contains("/") ? last : shape[i];
        }
        return new InputShape(shape, stored);
    }

    /** The same input with its first dim multiplied. */
    InputShape withRowsScaled(double scale) {
        InputShape scaled = new InputShape(shape.clone(), stored.clone());
        scaled.shape[0] = Math.max(Math.round(shape[0] * scale), 1);
        scaled.stored[0] = scaled.shape[0];
        return scaled;
    }

    /** The distance in elements between the indices of each axis. */
    public long[] strides() {
        return IntStream.rangeClosed(1, stored.length)
                .mapToLong(next -> count(Arrays.copyOfRange(stored, next, stored.length)))
                .toArray();
    }

    static long count(long... dims) {
        return LongStream.of(dims).reduce(1, Math::multiplyExact);
    }
}
