package dev.tilework.internal.cpu.fused;

import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Writes the class for a pattern. Each long of the target is one expression: parts of the sources' longs, shifted into place.
 * There is no loop and no segment, so the code is fast in every tier of the JIT, which merges its bounds checks into a few.
 */
final class RowCode {
    /** The JIT's time grows faster than a method's length. */
    private static final int TERMS_PER_METHOD = 96;

    private static final ClassDesc SELF = ClassDesc.of(RowCode.class.getPackageName(), "GeneratedRows");
    private static final MethodTypeDesc WRITE = MethodTypeDesc.of(CD_void, CD_long.arrayType(), CD_int, CD_int);

    // The arguments of a static method.
    private static final int STAGE = 0;
    private static final int GROUP = 1;
    private static final int AT = 2;

    /** Bytes that lie in one long of a source's group of rows, and go to one long of the target's. Both count from the group's start. */
    private record Term(RowPattern.Part part, int from, int to, int bytes) {}

    private final RowPattern pattern;
    private final RowStage stage;
    private final List<List<Term>> terms = new ArrayList<>();

    /** For each long, the bits that each staged long of a fill gives it. */
    private final List<Map<Integer, Long>> fills = new ArrayList<>();

    private RowCode(RowPattern pattern) {
        this.pattern = pattern;
        stage = RowStage.of(pattern);
        for (int word = 0; word < pattern.groupWords(pattern.rowBytes()); word++) {
            terms.add(new ArrayList<>());
            fills.add(new TreeMap<>());
        }
        for (int row = 0; row < pattern.groupRows(); row++) {
            for (RowPattern.Part part : pattern.parts()) {
                cutIntoTerms(part, row);
            }
        }
    }

    static byte[] generate(RowPattern pattern) {
        return new RowCode(pattern).build();
    }

    private void cutIntoTerms(RowPattern.Part part, int row) {
        int to = row * pattern.rowBytes() + part.to();
        if (part.source() < 0) {
            for (int i = 0; i < part.bytes(); i++, to++) {
                // Elements lie at multiples of their size, so each byte of a fill has the same place in a long on both
                // sides.
                fills.get(to / Long.BYTES).merge(part.constant() + i / Long.BYTES % 2, 0xFFL << shift(to), Long::sum);
            }
            return;
        }
        int from = row * pattern.sourceBytes().get(part.source()) + part.from();
        for (int left = part.bytes(); left > 0; ) {
            int bytes = !part.steps().isEmpty()
                    ? left
                    : Math.min(left, Long.BYTES - Math.max(from % Long.BYTES, to % Long.BYTES));
            terms.get(to / Long.BYTES).add(new Term(part, from, to, bytes));
            from += bytes;
            to += bytes;
            left -= bytes;
        }
    }

    /** The bits below a byte in its long. */
    private static int shift(int position) {
        return position % Long.BYTES * Byte.SIZE;
    }

    private byte[] build() {
        List<Integer> cuts = new ArrayList<>(List.of(0));
        for (int word = 0, count = 0; word < terms.size(); word++) {
            count += Math.max(terms.get(word).size(), 1);
            if (count >= TERMS_PER_METHOD || word == terms.size() - 1) {
                cuts.add(word + 1);
                count = 0;
            }
        }
        return ClassFile.of().build(SELF, type -> {
            type.withInterfaceSymbols(ClassDesc.of(RowProgram.Code.class.getName()));
            type.withMethodBody(
                    INIT_NAME,
                    MTD_void,
                    ClassFile.ACC_PUBLIC,
                    code -> code.aload(0)
                            .invokespecial(CD_Object, INIT_NAME, MTD_void)
                            .return_());
            type.withMethodBody("write", WRITE, ClassFile.ACC_PUBLIC, code -> {
                for (int i = 1; i < cuts.size(); i++) {
                    code.aload(1).iload(2).iload(3).invokestatic(SELF, partName(i), WRITE);
                }
                code.return_();
            });
            for (int i = 1; i < cuts.size(); i++) {
                int first = cuts.get(i - 1);
                int end = cuts.get(i);
                type.withMethodBody(partName(i), WRITE, ClassFile.ACC_STATIC, code -> {
                    for (int word = first; word < end; word++) {
                        store(code, word);
                    }
                    code.return_();
                });
            }
        });
    }

    private static String partName(int index) {
        return "part".concat(Integer.toString(index));
    }

    private void store(CodeBuilder code, int word) {
        code.aload(STAGE).iload(AT).loadConstant(word).iadd().lconst_0();
        fills.get(word).forEach((constant, mask) -> {
            pushConstant(code, constant);
            code.loadConstant((long) mask).land().lor();
        });
        for (Term term : terms.get(word)) {
            push(code, term);
            code.lor();
        }
        code.lastore();
    }

    private void pushConstant(CodeBuilder code, int index) {
        code.aload(STAGE).loadConstant(stage.constants() + index).laload();
    }

    /** Pushes a term's bytes in their place, with zeros around them. */
    private void push(CodeBuilder code, Term term) {
        int source = term.part.source();
        code.aload(STAGE)
                .iload(GROUP)
                .loadConstant(pattern.groupWords(pattern.sourceBytes().get(source)))
                .imul()
                .loadConstant(stage.starts()[source] + term.from / Long.BYTES)
                .iadd()
                .laload();
        int left = shift(term.to) - shift(term.from);
        if (!term.part.steps().isEmpty()) {
            code.loadConstant(shift(term.from)).lushr();
            ElementCode.convert(code, term.part.steps(), index -> pushConstant(code, term.part.constant() + index));
            left = shift(term.to);
        }
        code.loadConstant(Math.abs(left));
        if (left < 0) {
            code.lushr();
        } else {
            code.lshl();
        }
        long mask = (-1L >>> (Long.SIZE - Byte.SIZE * term.bytes)) << shift(term.to);
        if (mask != (left < 0 ? -1L >>> -left : -1L << left)) {
            code.loadConstant(mask).land();
        }
    }
}
