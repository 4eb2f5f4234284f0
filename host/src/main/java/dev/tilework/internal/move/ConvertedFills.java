package dev.tilework.internal.move;

import dev.tilework.internal.number.Fill;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.IntSupplier;

/** No planner takes a fill with steps, which fusion can make. This replaces one by regions that write the steps' results. */
public final class ConvertedFills {
    /** A fill that differs by entry becomes a fill for each, if they are this few or this large. Else it is read from a table. */
    private static final int FEW_FILLS = 16;

    private static final int LARGE_FILL_BYTES = 4096;

    private ConvertedFills() {}

    /** The table has the fill after its steps, for each entry of their scale. If it must be read, the supplier gives its operand. */
    public static void add(Region fill, byte[] table, IntSupplier operand, List<Region> regions) {
        int bits = fill.targetBits();
        long entries = 1;
        for (int dim = 0; dim < fill.rank(); dim++) {
            entries *= fill.entryStride(dim) == 0 ? 1 : fill.extent(dim);
        }
        boolean alongRows = fill.targetStride(fill.innermost()) == 1 && fill.entryStride(fill.innermost()) != 0;
        if (!alongRows && (entries <= FEW_FILLS || fill.targetBytes(fill.size() / entries) >= LARGE_FILL_BYTES)) {
            addFills(fill, table, regions);
            return;
        }
        Dims loops = new Dims().from(fill.firstEntry(), fill.targetOffset(), 0);
        fill.dims(bits).forEach(dim -> loops.add(dim.extent(), dim.entry(), dim.target(), 0));
        regions.add(loops.toRegion("run", new Source.Strided(operand.getAsInt()), List.of(), fill.target(), bits));
    }

    private static void addFills(Region fill, byte[] table, List<Region> regions) {
        for (int dim = 0; dim < fill.rank(); dim++) {
            if (fill.entryStride(dim) != 0 && fill.extent(dim) > 1) {
                for (long index = 0; index < fill.extent(dim); index++) {
                    addFills(fill.narrow(dim, index, 1), table, regions);
                }
                return;
            }
        }
        int bits = fill.targetBits();
        ByteBuffer code = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        code.put(0, table, Math.toIntExact(fill.targetBytes(fill.firstEntry())), bits / Byte.SIZE);
        Dims loops = new Dims().from(0, fill.targetOffset(), 0);
        fill.dims(bits).forEach(dim -> loops.add(dim.extent(), dim.target(), dim.target(), 0));
        regions.add(loops.toRegion(
                "run", new Source.Filled(Fill.repeating(code.getLong(), bits)), List.of(), fill.target(), bits));
    }
}
