package dev.tilework.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.DType;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Writes a small ONNX model, for the ONNX Runtime peer and example. The field numbers are those of onnx.proto. */
public final class OnnxModel {
    private static final Map<DType, Integer> TYPES = Map.of(
            DType.FLOAT32,
            1,
            DType.UINT8,
            2,
            DType.INT64,
            7,
            DType.BOOL,
            9,
            DType.FLOAT16,
            10,
            DType.FLOAT64,
            11,
            DType.BFLOAT16,
            16);

    private final Message graph = new Message().text(2, "model");

    /** A dim of -1 may differ from run to run. */
    public OnnxModel input(String name, DType dtype, long... shape) {
        graph.message(11, value(name, dtype, shape));
        return this;
    }

    public OnnxModel output(String name, DType dtype, long... shape) {
        graph.message(12, value(name, dtype, shape));
        return this;
    }

    public OnnxModel constant(String name, long... values) {
        Message tensor = new Message()
                .number(1, values.length)
                .number(2, TYPES.get(DType.INT64))
                .text(8, name);
        Arrays.stream(values).forEach(value -> tensor.number(7, value));
        graph.message(5, tensor);
        return this;
    }

    public OnnxModel node(String op, List<String> inputs, String output, Map<String, Integer> attributes) {
        Message node = new Message();
        inputs.forEach(input -> node.text(1, input));
        attributes.forEach((name, value) ->
                node.message(5, new Message().text(1, name).number(3, value).number(20, 2)));
        graph.message(1, node.text(2, output).text(4, op));
        return this;
    }

    public byte[] toBytes() {
        return new Message()
                .number(1, 8)
                .message(7, graph)
                .message(8, new Message().number(2, 18))
                .bytes
                .toByteArray();
    }

    private static Message value(String name, DType dtype, long[] shape) {
        Message dims = new Message();
        Arrays.stream(shape).forEach(dim -> dims.message(1, dim < 0 ? new Message() : new Message().number(1, dim)));
        Message tensor = new Message().number(1, TYPES.get(dtype)).message(2, dims);
        return new Message().text(1, name).message(2, new Message().message(1, tensor));
    }

    private static final class Message {
        private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

        Message number(int field, long value) {
            return varint(8L * field).varint(value);
        }

        Message text(int field, String value) {
            return delimited(field, value.getBytes(UTF_8));
        }

        Message message(int field, Message value) {
            return delimited(field, value.bytes.toByteArray());
        }

        private Message delimited(int field, byte[] value) {
            varint(8L * field + 2).varint(value.length).bytes.writeBytes(value);
            return this;
        }

        private Message varint(long value) {
            long rest = value;
            for (; rest >>> 7 != 0; rest >>>= 7) {
                bytes.write((int) rest | 0x80);
            }
            bytes.write((int) rest);
            return this;
        }
    }
}
