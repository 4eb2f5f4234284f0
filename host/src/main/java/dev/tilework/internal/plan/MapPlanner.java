package dev.tilework.internal.plan;

import static java.lang.Math.ceilDiv;

import java.util.ArrayList;
import java.util.List;

/** Plans ndtri and cast. */
final class MapPlanner {
    /** The 16-bit ndtri table: the codes from 0 to 1, and a last entry for all others. */
    private static final int TABLE_BYTES = 32 << 10;

    private static final int TABLE_THREADS = 512;
    private static final int CAST_SLOT_ELEMENTS = 4;

    /** An element of a map costs a CPU about as much as copying this many bytes. */
    private static final int BYTES_PER_ELEMENT = 8;

    private MapPlanner() {}

    static Plan plan(MapProblem problem, DeviceProfile profile) {
        Template template = template(problem, profile);
        String reason =
                switch (template) {
                    case NDTRI_ALIGNED -> "both tensors are dense, and their addresses and length are aligned";
                    case NDTRI_UNALIGNED -> "both tensors are dense, but an address or the length is not aligned";
                    case NDTRI_STRIDED -> "a tensor is strided, so it is walked run by run";
                    default -> "each element is converted on its own";
                };
        if (profile.family() != DeviceProfile.Family.CUDA) {
            long shares = profile.shares(problem.box().size() * BYTES_PER_ELEMENT);
            Tiling.Batches batches = CopyPlanner.batches(List.of(problem.box()), shares);
            return new Plan(problem, template, reason, new Tiling.MapBatches(problem, batches), batches.cores(), 1, 0);
        }
        Tiling tiling;
        long slots;
        if (template == Template.CAST || template == Template.NDTRI_STRIDED) {
            Tiling.MapStrided strided = strided(problem);
            tiling = strided;
            slots = strided.pieces().getFirst().slots();
        } else {
            tiling = new Tiling.MapDense(problem, template == Template.NDTRI_ALIGNED);
            slots = ceilDiv(problem.outputBytes(), Cuda.VECTOR);
        }
        if (problem.kind() == MapProblem.Kind.NDTRI && problem.to().bits() == 16) {
            // Each block copies the table once, so there are no more blocks than run at a time.
            long chunks = ceilDiv(slots, TABLE_THREADS * Cuda.SLOTS_PER_THREAD);
            long blocks = Math.min(chunks, profile.persistentBlocks(TABLE_THREADS, 64, TABLE_BYTES));
            return new Plan(problem, template, reason, tiling, blocks, TABLE_THREADS, TABLE_BYTES);
        }
        long blocks = Math.min(ceilDiv(slots, Cuda.CHUNK_SLOTS), Integer.MAX_VALUE);
        return new Plan(problem, template, reason, tiling, blocks, Cuda.THREADS, 0);
    }

    private static Template template(MapProblem problem, DeviceProfile profile) {
        Box box = problem.box();
        if (problem.kind() == MapProblem.Kind.CAST) {
            return Template.CAST;
        }
        if (box.rank() > 0) {
            return Template.NDTRI_STRIDED;
        }
        long bits = problem.outputBytes()
                | (problem.phases()[0] + problem.sourceBytes(box.sourceOffset()))
                | (problem.phases()[1] + problem.targetBytes(box.targetOffset()));
        return bits % profile.alignment() == 0 ? Template.NDTRI_ALIGNED : Template.NDTRI_UNALIGNED;
    }

    private static Tiling.MapStrided strided(MapProblem problem) {
        int each = problem.kind() == MapProblem.Kind.CAST
                ? CAST_SLOT_ELEMENTS
                : Cuda.VECTOR / problem.to().wholeBytes();
        List<Box> boxes = new ArrayList<>();
        problem.box().splitInto(boxes, Cuda.MAX_SLOTS);
        List<Piece> pieces = new ArrayList<>();
        for (Box box : boxes) {
            pieces.add(PiecePlanner.slotted(box, Piece.Mode.UNITS, each, ceilDiv(box.run(), each), 0));
        }
        return new Tiling.MapStrided(problem, pieces, each);
    }
}
