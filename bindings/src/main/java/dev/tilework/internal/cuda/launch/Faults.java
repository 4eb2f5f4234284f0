package dev.tilework.internal.cuda.launch;

import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.move.Lookup;
import dev.tilework.internal.move.Source;
import java.util.List;

/** Reads the fault of a launch, as choice.cuh writes it. The sources are those that have indices, by their numbers there. */
record Faults(List<Source.Indexed> sources) {
    String describe(Operands operands, long value, long where) {
        long flags = where >>> Kernel.FAULT_ADDRESS_BITS;
        Source.Indexed source = sources.get((int) flags & ((1 << Kernel.FAULT_NUMBER_BITS) - 1));
        // Only the address's low bits are there, which is enough for its distance from the first index.
        int dropped = Long.SIZE - Kernel.FAULT_ADDRESS_BITS;
        long bytes = (where - operands.address(source.indices().operand())) << dropped >> dropped;
        long position = bytes / source.lookup().indices().type().wholeBytes();
        return source.lookup() instanceof Lookup.Spans spans && ((flags >> Kernel.FAULT_NUMBER_BITS) & 1) == 1
                ? spans.tooLong(position, value)
                : source.lookup().refusal(position, value);
    }
}
