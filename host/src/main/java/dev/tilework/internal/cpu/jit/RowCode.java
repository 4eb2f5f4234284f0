package dev.tilework.internal.cpu.jit;

import static java.lang.classfile.TypeKind.LONG;

import dev.tilework.internal.move.Step;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.IntStream;

/** Writes a row's {@link RowLoop}: one counted loop with constant strides, whose bounds the JIT checks before it starts. */
final class RowCode {

    private final CodeBuilder code;
    private final Row row;
    private final WordShuffle words;

    // The local slots of each cursor, of each piece's constants or table, of each loaded word, and of the loop counter.
    private final int[] segments;
    private final int[] positions;
    private final List<List<Integer>> arguments = new ArrayList<>();
    private final List<Integer> loaded = new ArrayList<>();
    private int iteration;

    /** {@code kinds} has a digit for each cursor's kind of memory, the first cursor's lowest. */
    static RowLoop define(Row row, WordShuffle words, long kinds) {
        return LoopCode.define(RowLoop.class, code -> {
            RowCode writer = new RowCode(code, row, words, kinds);
            int iterations = code.parameterSlot(4);
            if (row.count() > 0) {
                IntStream.range(0, row.strides().length).forEach(writer::slice);
                code.loadConstant(row.count() / words.rows).istore(iterations);
            }
            LoopCode.repeat(code, iterations, code::iconst_1, writer::writeIteration);
        });
    }

    private RowCode(CodeBuilder code, Row row, WordShuffle words, long kinds) {
        this.code = code;
        this.row = row;
        this.words = words;
        segments = new int[row.strides().length];
        positions = new int[segments.length];
        for (int cursor = 0; cursor < segments.length; cursor++, kinds /= LoopCode.KINDS) {
            segments[cursor] = LoopCode.keepSegment(element(0, cursor).aaload(), (int) (kinds % LoopCode.KINDS));
            positions[cursor] = LoopCode.keep(element(1, cursor).laload(), LONG);
        }
        int constants = 0;
        int tables = 0;
        for (RowPiece piece : row.pieces()) {
            arguments.add(new ArrayList<>());
            if (piece.looksUp()) {
                arguments.getLast().add(LoopCode.keep(element(3, tables++).aaload(), TypeKind.REFERENCE));
                continue;
            }
            for (Step step : piece.steps()) {
                for (int i = 0; step instanceof Step.Parametric && i < 3; i++) {
                    TypeKind kind = ElementCode.computed(step.from());
                    element(2, constants++).daload().conversion(TypeKind.DOUBLE, kind);
                    arguments.getLast().add(LoopCode.keep(code, kind));
                }
            }
        }
    }

    /** In a slice of a constant length, a loop of a constant length needs no bounds check at all. */
    private void slice(int cursor) {
        LongSummaryStatistics touched = new LongSummaryStatistics();
        for (RowPiece piece : row.pieces()) {
            int read = piece.steps().isEmpty()
                    ? piece.bytes()
                    : piece.steps().getFirst().from().wholeBytes();
            if (piece.source() == cursor || piece.target() == cursor) {
                touched.accept(piece.source() == cursor ? piece.from() : piece.to());
                touched.accept(piece.source() == cursor ? piece.from() + read : piece.to() + piece.bytes());
            }
        }
        long reach = (row.count() - 1) * row.strides()[cursor];
        long low = touched.getMin() + Math.min(reach, 0);
        Runnable start = () -> code.lload(positions[cursor]).loadConstant(low).ladd();
        LoopCode.slice(code, segments[cursor], start, touched.getMax() + Math.max(reach, 0) - low);
        code.loadConstant(-low).lstore(positions[cursor]);
    }

    private CodeBuilder element(int parameter, int index) {
        return code.aload(code.parameterSlot(parameter)).loadConstant(index);
    }

    private void writeIteration(int index) {
        iteration = index;
        for (int i = 0; i < row.pieces().size(); i++) {
            RowPiece piece = row.pieces().get(i);
            List<Integer> own = arguments.get(i);
            if (!piece.steps().isEmpty()) {
                TypeKind kind = piece.looksUp()
                        ? LoopCode.word(piece.bytes())
                        : ElementCode.stored(piece.steps().getLast().to());
                LoopCode.store(
                        code,
                        segments[piece.target()],
                        kind,
                        at(piece.target(), piece.to()),
                        () -> convert(piece, own, kind));
            } else if (!WordShuffle.isShort(piece)) {
                copy(piece);
            }
        }
        for (WordShuffle.Word word : words.loads) {
            TypeKind kind = LoopCode.word(word.bytes());
            LoopCode.load(code, segments[word.cursor()], kind, at(word.cursor(), word.at()));
            loaded.add(LoopCode.keep(code.conversion(kind, LONG), LONG));
        }
        words.trades.forEach(this::trade);
        for (WordShuffle.Store store : words.stores) {
            WordShuffle.Word word = store.word();
            TypeKind kind = LoopCode.word(word.bytes());
            LoopCode.store(code, segments[word.cursor()], kind, at(word.cursor(), word.at()), () -> {
                code.lconst_0();
                words.terms(store).forEach(term -> push(term, word.bytes()).lor());
                code.conversion(LONG, kind);
            });
        }
    }

    private void copy(RowPiece run) {
        int source = segments[run.source()];
        int target = segments[run.target()];
        if (run.bytes() > row.wordBytes()) {
            Runnable bytes = () -> code.loadConstant((long) run.bytes());
            LoopCode.copy(code, source, at(run.source(), run.from()), target, at(run.target(), run.to()), bytes);
            return;
        }
        for (int next = 0; next < run.bytes(); next += Long.BYTES) {
            long at = Math.min(next, run.bytes() - Long.BYTES);
            Runnable value = () -> LoopCode.load(code, source, LONG, at(run.source(), run.from() + at));
            LoopCode.store(code, target, LONG, at(run.target(), run.to() + at), value);
        }
    }

    /** The JIT hoists a bounds check only where what changes from iteration to iteration is added last. */
    private Runnable at(int cursor, long offset) {
        return () -> {
            code.lload(positions[cursor]).loadConstant(offset).ladd();
            code.iload(iteration)
                    .i2l()
                    .loadConstant(words.rows * row.strides()[cursor])
                    .lmul()
                    .ladd();
        };
    }

    private void trade(WordShuffle.Trade trade) {
        int first = loaded.get(trade.first());
        int second = loaded.get(trade.second());
        long even = trade.bytes() == 1 ? 0x00FF_00FF_00FF_00FFL : 0x0000_FFFF_0000_FFFFL;
        code.lload(first).loadConstant(8 * trade.bytes()).lushr().lload(second).lxor();
        code.loadConstant(even).land().dup2().lload(second).lxor().lstore(second);
        code.loadConstant(8 * trade.bytes()).lshl().lload(first).lxor().lstore(first);
    }

    /** Pushes a term's bytes in their place, with zeros around them in a word of so many bytes. */
    private CodeBuilder push(WordShuffle.Term term, int bytes) {
        code.lload(loaded.get(term.load()));
        if (term.reversed()) {
            ElementCode.call(code, Long.class, "reverseBytes", LONG, LONG);
        }
        if (term.rotation() < 0) {
            if (isSolid(term.from())) {
                code.loadConstant(Long.numberOfTrailingZeros(term.from())).lushr();
            } else {
                ElementCode.call(code.loadConstant(term.from()), Long.class, "compress", LONG, LONG, LONG);
            }
            return isSolid(term.to())
                    ? code.loadConstant(Long.numberOfTrailingZeros(term.to())).lshl()
                    : ElementCode.call(code.loadConstant(term.to()), Long.class, "expand", LONG, LONG, LONG);
        }
        int bits = 8 * term.rotation();
        long kept = -1L << bits;
        if ((term.to() & ~kept) == 0) {
            code.loadConstant(bits).lshl();
        } else if ((term.to() & kept) == 0) {
            code.loadConstant(Long.SIZE - bits).lushr();
            kept = ~kept;
        } else {
            ElementCode.call(code.loadConstant(bits), Long.class, "rotateLeft", LONG, LONG, TypeKind.INT);
            kept = -1;
        }
        return (kept & (-1L >>> (Long.SIZE - 8 * bytes))) == term.to()
                ? code
                : code.loadConstant(term.to()).land();
    }

    private void convert(RowPiece piece, List<Integer> own, TypeKind result) {
        TypeKind kind = ElementCode.stored(piece.steps().getFirst().from());
        LoopCode.load(code, segments[piece.source()], kind, at(piece.source(), piece.from()));
        if (piece.looksUp()) {
            // Masking with the length lets the JIT drop the bounds check.
            code.aload(own.getFirst()).arraylength().iconst_1().isub().iand();
            code.aload(own.getFirst()).swap().iaload().conversion(TypeKind.INT, result);
        } else {
            Iterator<Integer> constants = own.iterator();
            piece.steps().forEach(step -> ElementCode.apply(code, step, constants));
        }
    }

    private static boolean isSolid(long mask) {
        return ((mask + Long.lowestOneBit(mask)) & mask) == 0;
    }
}
