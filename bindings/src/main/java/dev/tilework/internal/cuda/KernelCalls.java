package dev.tilework.internal.cuda;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import dev.tilework.internal.plan.ColumnGroup;
import dev.tilework.internal.plan.ConcatProblem;
import dev.tilework.internal.plan.MapProblem;
import dev.tilework.internal.plan.Plan;
import dev.tilework.internal.plan.Tiling;
import java.util.List;
import java.util.function.Function;

/** Turns a plan and its operands into launches. The plan has made every choice. */
final class KernelCalls {
    private KernelCalls() {}

    /** {@code ndtriTable} gives the device address of a 16-bit format's table. */
    static List<KernelCall> of(Plan plan, Operands operands, Function<FloatFormat, Long> ndtriTable) {
        return switch (plan.tiling()) {
            case Tiling.Nothing _ -> List.of();
            case Tiling.Pieces pieces -> List.of(PieceTable.call(plan, pieces, operands));
            case Tiling.Staged staged -> List.of(staged(plan, staged, operands));
            case Tiling.PadAligned aligned -> List.of(PadCalls.aligned(plan, aligned, operands));
            case Tiling.PadShifted shifted -> List.of(PadCalls.shifted(plan, shifted, operands));
            case Tiling.PadStaged staged -> List.of(PadCalls.staged(plan, staged, operands));
            case Tiling.MapDense dense ->
                List.of(ndtri(
                        plan, dense.problem(), dense.aligned() ? "aligned" : "unaligned", operands, ndtriTable, null));
            case Tiling.MapStrided strided ->
                strided.pieces().stream()
                        .map(piece -> PieceTable.ofMap(strided.problem(), piece, operands))
                        .map(table -> strided.problem().kind() == MapProblem.Kind.CAST
                                ? cast(plan, strided.problem(), table)
                                : ndtri(plan, strided.problem(), "strided", operands, ndtriTable, table))
                        .toList();
            case Tiling.Product _, Tiling.Grid _, Tiling.Batches _, Tiling.MapBatches _, Tiling.PadBands _ ->
                throw new IllegalArgumentException("not a kernel's plan: " + plan);
        };
    }

    private static KernelCall staged(Plan plan, Tiling.Staged tiling, Operands operands) {
        ConcatProblem problem = tiling.problem();
        Words table = new Words(7 * tiling.groups().size() + 4 * problem.inputs());
        int firstSegment = 0;
        for (ColumnGroup group : tiling.groups()) {
            table.add(group.column())
                    .add(group.width(), firstSegment)
                    .add(group.segments().size(), group.loadSlots());
            firstSegment += group.segments().size();
        }
        for (ColumnGroup group : tiling.groups()) {
            for (ColumnGroup.Segment segment : group.segments()) {
                table.add(operands.address(problem.operands()[segment.input()]) + segment.skipped())
                        .add(problem.strides()[segment.input()], segment.column())
                        .add(segment.width(), segment.firstSlot())
                        .add(segment.slotsPerRow(), 0);
            }
        }
        Words header = new Words(KernelCall.HEADER_WORDS)
                .add(operands.address(problem.target()))
                .add(problem.rows())
                .add(tiling.guardRows())
                .add(problem.targetStride(), tiling.tileRows())
                .add(tiling.groups().size(), tiling.blocksPerGroup())
                .add(tiling.bankHash(), 0);
        return new KernelCall(plan, "staged_concat", "staged_concat_" + tiling.unit(), header, table);
    }

    private static KernelCall ndtri(
            Plan plan,
            MapProblem problem,
            String variant,
            Operands operands,
            Function<FloatFormat, Long> tables,
            Words piece) {
        int bits = problem.to().bits();
        Words header = new Words(KernelCall.HEADER_WORDS)
                .add(operands.address(0) + problem.sourceBytes(problem.box().sourceOffset()))
                .add(operands.address(1) + problem.targetBytes(problem.box().targetOffset()))
                .add(problem.box().run())
                .add(bits == 16 ? tables.apply(problem.to().format()) : 0);
        return new KernelCall(plan, "ndtri", "ndtri_" + variant + "_" + bits, header, piece);
    }

    private static KernelCall cast(Plan plan, MapProblem problem, Words piece) {
        Words header = new Words(KernelCall.HEADER_WORDS);
        for (ElementType type : List.of(problem.from(), problem.to())) {
            FloatFormat format = type.format();
            int kindAndBits = type.kind().ordinal() | (type.bits() << 16);
            if (format == null) {
                header.add(kindAndBits | (FloatFormat.values().length << 8), 0).add(0);
            } else {
                // The codes are cut to 16 bits, and the two wider formats do not use them.
                header.add(kindAndBits | (format.ordinal() << 8) | (format.mantissaBits() << 24), format.minExponent())
                        .add((format.maxCode() & 0xFFFF) | (format.infinityCode() << 16), format.nanCode());
            }
        }
        return new KernelCall(plan, "cast", "cast", header, piece);
    }
}
