package dev.tilework.internal.op;

import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Shapes;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.move.MoveBuilder;
import dev.tilework.internal.move.Product;
import dev.tilework.internal.move.RunArguments;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.List;
import java.util.Optional;

/** The product of two float32 or float64 matrices. */
public final class Matmul implements Operation {
    private final Spec result;

    public Matmul(Spec left, Spec right) {
        left.requirePlain("matmul");
        left.requireSameKind("matmul", 1, right);
        if (left.type().kind() != ElementType.NumberKind.FLOAT || left.type().bits() < 32) {
            throw new IllegalArgumentException(
                    "matmul: dtype " + left.type() + " is not supported; use float32 or float64");
        }
        String shapes = "matmul: shapes " + Shapes.text(left.shape()) + " and " + Shapes.text(right.shape());
        if (left.rank() != 2 || right.rank() != 2 || !Shapes.agree(left.shape()[1], right.shape()[0])) {
            throw new IllegalArgumentException(shapes + " do not multiply; they must be [m, k] and [k, n]");
        }
        if (Math.max(left.shape()[0], Math.max(right.shape()[0], right.shape()[1])) > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(shapes + " are too large; the limit is 2^31 - 1 for each dim");
        }
        result = Spec.ofResult("matmul", left.type(), new long[] {left.shape()[0], right.shape()[1]}, 0);
    }

    /** The layout as a BLAS matrix, or empty if BLAS cannot read it without a copy. */
    public static Optional<Product.Factor> matrix(Layout layout) {
        for (int contiguous = 1; contiguous >= 0; contiguous--) {
            long line = Math.max(layout.shape()[contiguous], 1);
            long stride = layout.count() == 0 ? line : layout.strideOver(1 - contiguous, 2 - contiguous, line);
            boolean adjacent = layout.count() == 0 || layout.strideOver(contiguous, contiguous + 1, 1) == 1;
            if (adjacent && stride >= line && stride <= Integer.MAX_VALUE) {
                return Optional.of(new Product.Factor(contiguous == 0, (int) stride));
            }
        }
        return Optional.empty();
    }

    public Spec result() {
        return result;
    }

    @Override
    public String name() {
        return "matmul";
    }

    @Override
    public List<Spec> results() {
        return List.of(result);
    }

    @Override
    public Record key() {
        return NoKey.INSTANCE;
    }

    /** The inputs must each have a {@link #matrix} form, and the result a row-major one. */
    @Override
    public Work work(View[] operands, int[] phases, RunArguments arguments) {
        Layout left = operands[0].layout();
        Layout right = operands[1].layout();
        Layout out = operands[2].layout();
        if (left.count() == 0 || right.count() == 0) {
            MoveBuilder zeros = new MoveBuilder(name(), operands);
            zeros.fill(Fill.ZERO, 2).across(out.shape(), out.strides()).add();
            return zeros.build(phases);
        }
        return new Product(
                result.type().format(),
                (int) result.shape()[0],
                (int) result.shape()[1],
                (int) left.shape()[1],
                matrix(left).orElseThrow(),
                matrix(right).orElseThrow(),
                matrix(out).orElseThrow().stride());
    }
}
