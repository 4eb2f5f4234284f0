package dev.tilework;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.move.View;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Prints a tensor as NumPy does. Of a large one it reads only the corners. */
final class TensorText {
    private static final int EDGE_ITEMS = 3;
    private static final int SUMMARY_ABOVE = 1000;

    /** Caps the rows printed, since at a high rank even the corners are millions of values. */
    private static final int MOST_ROWS = 300;

    private static final String PREFIX = "tensor(";

    private final Tensor tensor;
    private final boolean summary;
    private final StringBuilder text = new StringBuilder(PREFIX);
    private int rows;

    private TensorText(Tensor tensor) {
        this.tensor = tensor;
        summary = tensor.size() > SUMMARY_ABOVE;
    }

    static String of(Tensor tensor) {
        String facts =
                "shape=" + Shapes.text(tensor.shape()) + ", dtype=" + tensor.dtype() + ", device=" + tensor.device();
        if (tensor.isClosed()) {
            return PREFIX + "closed, " + facts + ")";
        }
        if (tensor.layout().c0() != 0) {
            return PREFIX + facts + ", layout=" + tensor.layout() + ")";
        }
        try {
            TensorText printer = new TensorText(tensor);
            printer.append(tensor.handle.view(), 0);
            return printer.text + ", " + facts + ")";
        } catch (IllegalStateException | DeviceException unreadable) {
            return PREFIX + unreadable.getMessage() + ", " + facts + ")";
        }
    }

    private void append(View view, int depth) {
        Layout layout = view.layout();
        if (layout.rank() == 0) {
            text.append(element(view));
            return;
        }
        long length = layout.count() == 0 ? 0 : layout.shape()[0];
        String separator = layout.rank() == 1
                ? ", "
                : "," + "\n".repeat(Math.min(layout.rank() - 1, 2)) + " ".repeat(PREFIX.length() + depth + 1);
        text.append('[');
        rows += layout.rank() == 1 ? 1 : 0;
        for (long i = 0; i < length; i++) {
            text.append(i == 0 ? "" : separator);
            if (summary && rows > MOST_ROWS && i > 0) {
                text.append("...");
                break;
            } else if (summary && i == EDGE_ITEMS && length > 2 * EDGE_ITEMS) {
                text.append("...");
                i = length - EDGE_ITEMS - 1;
            } else {
                long index = i;
                append(view.arranged(whole -> whole.select(0, index)), depth + 1);
            }
        }
        text.append(']');
    }

    private String element(View scalar) {
        // Half a byte cannot be copied, but float32 holds each of its values.
        boolean packed = tensor.dtype().bits() < 8;
        ElementType type = packed ? ElementType.FLOAT32 : tensor.dtype().type;
        View readable = packed ? scalar.then(List.of(new Step.Cast(scalar.spec().type(), type)), -1) : scalar;
        byte[] bytes;
        try (Tensor one = new Tensor(tensor.device(), tensor.handle.with("toString", readable))) {
            bytes = Arrays.copyOf(one.toByteArray(), 16);
        }
        ByteBuffer words = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        long code = words.getLong(0) & type.mask();
        return switch (type.kind()) {
            case BOOL -> Boolean.toString(code != 0);
            case SIGNED -> Long.toString(type.integer(code));
            case UNSIGNED -> Long.toUnsignedString(code);
            case FLOAT -> real(type.format(), code);
            case COMPLEX -> {
                int half = type.bits() / 2;
                String imaginary = real(type.format(), half == 64 ? words.getLong(8) : code >>> half);
                yield real(type.format(), code & (-1L >>> -half)) + (imaginary.startsWith("-") ? "" : "+") + imaginary
                        + "j";
            }
        };
    }

    private static String real(FloatFormat format, long code) {
        double value = format.decode(code);
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }
        return format == FloatFormat.FLOAT64 ? Double.toString(value) : Float.toString((float) value);
    }
}
