package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Spec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The start of a .npy file.
 *
 * @param length bytes before the data
 */
record NpyHeader(String descr, long[] shape, boolean fortranOrder, int length) {
    private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
    private static final int MAX_TEXT_BYTES = 1 << 16;
    private static final int ALIGNMENT = 64;

    /** One entry of the dict. No value that a tensor needs is nested, so none is parsed. */
    private static final Pattern ENTRY = Pattern.compile(
            "\\G\\s*+['\"](\\w++)['\"]\\s*+:\\s*+(?:u?['\"]([^'\"]*+)['\"]|(True|False)|\\(([^()]*+)\\)|(\\[))\\s*+,?");

    static boolean startsWithMagic(byte[] start) {
        return start.length >= MAGIC.length && Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
    }

    static NpyHeader read(Inflow flow) throws IOException {
        String source = flow.source();
        InputStream in = flow.in();
        byte[] start = in.readNBytes(MAGIC.length + 2);
        if (!startsWithMagic(start)) {
            throw flow.bad("not a .npy file" + Impostors.describe(start, in));
        }
        if (start.length < MAGIC.length + 2) {
            throw flow.bad("it is truncated in its header");
        }
        int version = start[MAGIC.length] & 0xFF;
        if (version < 1 || version > 3) {
            throw new TensorFileException(source, ".npy version " + version + " is not supported; versions 1 to 3 are");
        }
        int lengthBytes = version == 1 ? 2 : 4;
        long textBytes = ByteBuffer.wrap(Arrays.copyOf(flow.next(lengthBytes).readAllBytes(), 8))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
        if (textBytes > MAX_TEXT_BYTES) {
            throw new TensorFileException(
                    source, "its header claims " + textBytes + " bytes, and the limit is " + MAX_TEXT_BYTES);
        }
        String text = new String(flow.next(textBytes).readAllBytes(), UTF_8);
        return parse(source, text.strip(), start.length + lengthBytes + (int) textBytes);
    }

    boolean bigEndian() {
        return descr.startsWith(">");
    }

    /** The data as it lies in the file, where Fortran order reverses the dims. Checks that the file has room for it. */
    Spec stored(Inflow flow, DType given) throws TensorFileException {
        long[] dims = new long[shape.length];
        Arrays.setAll(dims, axis -> shape[fortranOrder ? shape.length - 1 - axis : axis]);
        DType dtype = NpyTypes.resolve(flow.source(), descr, given);
        Spec stored = TensorFiles.spec(flow.source(), Internals.access().type(dtype), dims);
        if (stored.bytes() > flow.size() - length) {
            throw flow.bad("it is truncated: " + stored + " needs " + stored.bytes() + " bytes, and "
                    + (flow.size() - length) + " follow the header");
        }
        return stored;
    }

    private static NpyHeader parse(String source, String text, int length) throws TensorFileException {
        String descr = null;
        String order = null;
        String dims = null;
        String body = text.startsWith("{") && text.endsWith("}") ? text.substring(1, text.length() - 1) : "";
        Matcher entry = ENTRY.matcher(body);
        int entries = 0;
        int end = 0;
        for (; entry.find(); entries++, end = entry.end()) {
            switch (entry.group(1)) {
                case "descr" -> {
                    if (entry.group(5) != null) {
                        throw new TensorFileException(
                                source,
                                "it has a structured dtype, which cannot be read as a tensor; save each field on its own");
                    }
                    descr = entry.group(2);
                }
                case "fortran_order" -> order = entry.group(3);
                case "shape" -> dims = entry.group(4);
                default -> {}
            }
        }
        if (entries != 3
                || descr == null
                || order == null
                || dims == null
                || !body.substring(end).isBlank()) {
            throw new TensorFileException(
                    source,
                    "its header is not a dict of descr, fortran_order and shape: " + TensorFileException.quoted(text));
        }
        return new NpyHeader(descr, sizes(source, dims), order.equals("True"), length);
    }

    private static long[] sizes(String source, String dims) throws TensorFileException {
        List<String> items = new ArrayList<>(List.of(dims.split(",", -1)));
        if (items.getLast().isBlank()) {
            items.removeLast();
        }
        try {
            // Python 2 wrote an L after a long.
            return items.stream()
                    .mapToLong(item -> Long.parseLong(item.strip().replaceFirst("L$", "")))
                    .toArray();
        } catch (NumberFormatException e) {
            throw new TensorFileException(
                    source, "its shape " + TensorFileException.quoted(dims) + " is not a tuple of 64-bit sizes");
        }
    }

    /** A version 1 header, which every shape of up to 32 dims fits. */
    static byte[] of(Tensor tensor, boolean raw) {
        long[] shape = TensorFiles.writable(tensor).shape();
        String dims = Arrays.stream(shape).mapToObj(Long::toString).collect(Collectors.joining(", "))
                + (shape.length == 1 ? "," : "");
        String text = "{'descr': '" + NpyTypes.describe(tensor.dtype(), raw) + "', 'fortran_order': False, 'shape': ("
                + dims + "), }";
        int prefix = MAGIC.length + 4;
        text += " ".repeat(Math.floorMod(-(prefix + text.length() + 1), ALIGNMENT)) + "\n";
        return ByteBuffer.allocate(prefix + text.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .putShort((short) 1)
                .putShort((short) text.length())
                .put(text.getBytes(UTF_8))
                .array();
    }
}
