package dev.tilework.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.DType;
import dev.tilework.Tensor;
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
 * @param stored the data as it lies in the file: in Fortran order, with its dims reversed
 * @param length bytes before the data
 */
record NpyHeader(DType dtype, Spec stored, boolean fortranOrder, boolean bigEndian, int length) {
    private static final byte[] MAGIC = {(byte) 0x93, 'N', 'U', 'M', 'P', 'Y'};
    private static final int MAX_TEXT_BYTES = 1 << 16;
    private static final int ALIGNMENT = 64;

    /** One entry of the dict. No value that a tensor needs is nested, so none is parsed. */
    private static final Pattern ENTRY = Pattern.compile(
            "\\G\\s*+['\"](\\w++)['\"]\\s*+:\\s*+(?:u?['\"]([^'\"]*+)['\"]|(True|False)|\\(([^()]*+)\\)|(\\[))\\s*+,?");

    /** Reads the header of a stream of {@code size} bytes, and checks that the data is all there. */
    static NpyHeader read(String source, InputStream in, long size, DType given) throws IOException {
        byte[] start = in.readNBytes(MAGIC.length + 2);
        if (start.length < MAGIC.length + 2 || !Arrays.equals(start, 0, MAGIC.length, MAGIC, 0, MAGIC.length)) {
            boolean zip = start.length > 1 && start[0] == 'P' && start[1] == 'K';
            throw new TensorFileException(
                    source,
                    "not a .npy file" + (size == 0 ? "; it is empty" : zip ? "; it looks like a .npz archive" : ""));
        }
        int version = start[MAGIC.length] & 0xFF;
        if (version < 1 || version > 3) {
            throw new TensorFileException(source, ".npy version " + version + " is not supported; versions 1 to 3 are");
        }
        int lengthBytes = version == 1 ? 2 : 4;
        long textBytes = ByteBuffer.wrap(Arrays.copyOf(in.readNBytes(lengthBytes), 8))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getLong();
        if (textBytes > MAX_TEXT_BYTES) {
            throw new TensorFileException(
                    source, "its header claims " + textBytes + " bytes, and the limit is " + MAX_TEXT_BYTES);
        }
        int length = start.length + lengthBytes + (int) textBytes;
        if (length > size) {
            throw new TensorFileException(source, "it is truncated in its header");
        }
        NpyHeader header = parse(source, new String(in.readNBytes((int) textBytes), UTF_8).strip(), given, length);
        if (header.stored.bytes() > size - length) {
            throw new TensorFileException(
                    source,
                    "it is truncated: " + header.stored + " needs " + header.stored.bytes() + " bytes, and "
                            + (size - length) + " follow the header");
        }
        return header;
    }

    private static NpyHeader parse(String source, String text, DType given, int length) throws TensorFileException {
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
        DType dtype = NpyTypes.resolve(source, descr, given);
        boolean fortran = order.equals("True");
        return new NpyHeader(
                dtype,
                TensorFiles.spec(source, dtype, shape(source, dims, fortran)),
                fortran,
                descr.startsWith(">"),
                length);
    }

    private static long[] shape(String source, String dims, boolean reversed) throws TensorFileException {
        List<String> items = new ArrayList<>(List.of(dims.split(",", -1)));
        if (items.getLast().isBlank()) {
            items.removeLast();
        }
        try {
            // Python 2 wrote an L after a long.
            return (reversed ? items.reversed() : items)
                    .stream()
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
