package dev.tilework.internal.cpu.jit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tilework.internal.move.Dim;
import java.lang.classfile.CodeBuilder;
import java.lang.foreign.MemorySegment;

/** Copies pieces of any width at any strides. Both are arguments of its loops, so a few loops serve all shapes. */
public final class Copier {
    /** A fill is copied from this many bytes of its pattern, which is a multiple of every element's size. */
    public static final int PATTERN_BYTES = 4096;

    /** A shorter loop spends its time starting. */
    public static final int LONG_LOOP = 12;

    /**
     * A loop is generated only after this many pieces. Copying fewer the plain way takes less time than defining a
     * class.
     */
    public static final int WORTHWHILE_PIECES = 1024;

    /** With a constant stride the JIT checks the bounds before the loop, which costs as much as checking this many pieces. */
    private static final int DENSE_LOOP = 32;

    // Two more methods beside CopyForm's: words that are contiguous in the source, or in the target.
    private static final int FROM_DENSE = CopyForm.FIRST_FREE;
    private static final int TO_DENSE = FROM_DENSE + 8;

    /** By form and kinds of memory. Threads may race on these two, and lose a count or define a loop twice. */
    private static final CopyLoop[] LOOPS = new CopyLoop[(TO_DENSE + 8) * LoopCode.KINDS * LoopCode.KINDS];

    private static final int[] PIECES = new int[LOOPS.length];

    /** Public for the generated classes. */
    public interface CopyLoop {
        void copy(
                MemorySegment in, long from, long inStep, MemorySegment out, long to, long outStep, long bytes, int n);
    }

    private Copier() {}

    public static void copy(MemorySegment source, long from, MemorySegment target, long to, long bytes) {
        between(source, target, 1).copy(source, from, 0, target, to, 0, bytes, 1);
    }

    /**
     * Finds the loop for runs between two segments, for a caller that copies many and should not look it up for each.
     */
    public static CopyLoop between(MemorySegment source, MemorySegment target, int runs) {
        return loop(CopyForm.LIBRARY, source, target, runs);
    }

    /** A piece for each index of a dim. */
    public static void copy(MemorySegment source, long from, MemorySegment target, long to, long piece, Dim dim) {
        int count = (int) dim.extent();
        if (dim.source() == piece && dim.target() == piece) {
            copy(source, from, target, to, piece * count);
            return;
        }
        int form = CopyForm.of(piece, Row.MAX_WORD_BYTES);
        if (CopyForm.method(form) == CopyForm.WORD && count >= DENSE_LOOP) {
            form += dim.source() == piece ? FROM_DENSE : dim.target() == piece ? TO_DENSE : 0;
        }
        loop(form, source, target, count).copy(source, from, dim.source(), target, to, dim.target(), piece, count);
    }

    /** A piece for each index of two dims. */
    public static void copy(MemorySegment in, long from, MemorySegment out, long to, long piece, Dim down, Dim along) {
        if (down.extent() == 1) {
            copy(in, from, out, to, piece, along);
        } else if (along.extent() == 1 || (along.source() == piece && along.target() == piece)) {
            copy(in, from, out, to, along.extent() * piece, down);
        } else if (along.extent() < Math.min(LONG_LOOP, down.extent()) && piece <= Row.MAX_WORD_BYTES) {
            copy(in, from, out, to, piece, along, down);
        } else {
            for (long i = 0; i < down.extent(); i++) {
                copy(in, from + i * down.source(), out, to + i * down.target(), piece, along);
            }
        }
    }

    /** A piece for each index of three dims. */
    public static void copy(
            MemorySegment in, long from, MemorySegment out, long to, long piece, Dim planes, Dim down, Dim along) {
        if (along.source() == piece && along.target() == piece) {
            copy(in, from, out, to, along.extent() * piece, planes, down);
            return;
        }
        for (long i = 0; i < planes.extent(); i++) {
            copy(in, from + i * planes.source(), out, to + i * planes.target(), piece, down, along);
        }
    }

    /** Repeats a pattern of {@link #PATTERN_BYTES}. */
    public static void fill(MemorySegment pattern, MemorySegment target, long to, long bytes) {
        for (long done = 0; done < bytes; done += PATTERN_BYTES) {
            copy(pattern, 0, target, to + done, Math.min(PATTERN_BYTES, bytes - done));
        }
    }

    private static CopyLoop loop(int form, MemorySegment source, MemorySegment target, int count) {
        int sourceKind = LoopCode.kindOf(source);
        int targetKind = LoopCode.kindOf(target);
        int key = (form * LoopCode.KINDS + sourceKind) * LoopCode.KINDS + targetKind;
        CopyLoop loop = LOOPS[key];
        if (loop == null && (PIECES[key] += count) < WORTHWHILE_PIECES) {
            return (in, from, inStep, out, to, outStep, bytes, n) -> {
                for (int i = 0; i < n; i++) {
                    MemorySegment.copy(in, JAVA_BYTE, from + i * inStep, out, JAVA_BYTE, to + i * outStep, bytes);
                }
            };
        } else if (loop == null) {
            loop = LoopCode.define(CopyLoop.class, code -> write(code, form, sourceKind, targetKind));
            LOOPS[key] = loop;
        }
        return loop;
    }

    private static void write(CodeBuilder code, int form, int sourceKind, int targetKind) {
        int method = CopyForm.method(form);
        int size = CopyForm.size(form);
        SideLocals in = new SideLocals(code, 0, sourceKind, method == FROM_DENSE ? size : 0);
        SideLocals out = new SideLocals(code, 3, targetKind, method == TO_DENSE ? size : 0);
        int bytes = code.parameterSlot(6);
        // The step is always 1, but written as 1 plus the width's sign bit so that the JIT cannot see it, and adds no
        // costly loop set-up.
        Runnable step = in.dense + out.dense > 0
                ? code::iconst_1
                : () -> code.lload(bytes)
                        .loadConstant(63)
                        .lushr()
                        .l2i()
                        .iconst_1()
                        .iadd();
        LoopCode.repeat(code, code.parameterSlot(7), step, iteration -> {
            if (method == CopyForm.LIBRARY) {
                LoopCode.copy(
                        code,
                        in.segment,
                        in.at(iteration, 0),
                        out.segment,
                        out.at(iteration, 0),
                        () -> code.lload(bytes));
            } else {
                CopyForm.writeAccesses(
                        code, form, in.segment, at -> in.at(iteration, at), out.segment, at -> out.at(iteration, at));
            }
            in.advance();
            out.advance();
        });
    }

    /** The locals of one side of a loop. {@code dense} is its constant stride, or 0 if its position advances instead. */
    private record SideLocals(CodeBuilder code, int segment, int position, int stride, long dense) {
        SideLocals(CodeBuilder code, int first, int kind, long dense) {
            this(
                    code,
                    LoopCode.keepSegment(code.aload(code.parameterSlot(first)), kind),
                    code.parameterSlot(first + 1),
                    code.parameterSlot(first + 2),
                    dense);
        }

        /** A negative offset counts from the piece's end. */
        Runnable at(int iteration, long offset) {
            return () -> {
                (offset < 0 ? code.lload(code.parameterSlot(6)) : code.lconst_0())
                        .loadConstant(offset)
                        .ladd();
                code.lload(position)
                        .ladd()
                        .iload(iteration)
                        .i2l()
                        .loadConstant(dense)
                        .lmul()
                        .ladd();
            };
        }

        void advance() {
            (dense == 0 ? code.lload(stride) : code.lconst_0())
                    .lload(position)
                    .ladd()
                    .lstore(position);
        }
    }
}
