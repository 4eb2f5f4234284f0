package dev.tilework;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.op.Conversions;
import dev.tilework.internal.op.Reduction;
import dev.tilework.internal.runtime.Handle;
import dev.tilework.internal.runtime.OutputRules;

/** Runs a {@link Reduction}, after storing any input that it cannot read directly. A null {@code out} asks for a new result. */
final class Reducing {
    private Reducing() {}

    /** The mask may be null. */
    static Tensor run(Reduction reduction, Tensor input, Tensor mask, Tensor out) {
        String op = reduction.name();
        Handle[] given = mask == null ? Ops.handles(input) : Ops.handles(input, mask);
        if (out != null) {
            OutputRules.check(op, reduction.results(), given, Ops.handles(out), reduction.worksInPlace());
        }
        Handle[] read = given.clone();
        try {
            for (int i = 0; i < read.length; i++) {
                if (!Reduction.reads(i, given[i].view())) {
                    ElementType type = i == 0 ? given[i].spec().type() : ElementType.BOOL;
                    try (Handle cast = given[i].converted(op, Conversions.cast(op, given[i].spec(), type))) {
                        read[i] = cast.dense(op);
                    }
                }
            }
            if (out == null) {
                return new Tensor(input.device(), input.handle.engine().run(reduction, read)[0]);
            }
            input.handle.engine().runInto(reduction, read, out.handle);
            return out;
        } finally {
            for (int i = 0; i < read.length; i++) {
                if (read[i] != given[i]) {
                    read[i].close();
                }
            }
        }
    }
}
