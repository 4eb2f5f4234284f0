package dev.tilework.internal.cpu;

import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.jvm.Arenas;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.SequencedSet;

/**
 * Allocates small blocks from slabs, each with one arena and one block size. A slab is freed when its last block is.
 */
final class Slabs {
    /** Past this, filling a block costs about as much as closing its own arena. */
    static final int MAX_BLOCK_BYTES = 32 << 10;

    private static final int ALIGNMENT = 64;
    private static final int MIN_SLAB_BYTES = 64 << 10;
    private static final int MIN_BLOCKS = 16;

    private final IdentityHashMap<Arena, Slab> slabs = new IdentityHashMap<>();
    private final Map<Integer, SequencedSet<Slab>> withRoom = new HashMap<>();

    private static final class Slab {
        final Arena arena;
        final MemorySegment memory;
        final int blockBytes;
        final int[] vacant;
        int vacancies;
        int taken;

        Slab(int blockBytes) {
            this.blockBytes = blockBytes;
            vacant = new int[Math.max(MIN_SLAB_BYTES / blockBytes, MIN_BLOCKS)];
            while (vacancies < vacant.length) {
                vacant[vacancies] = (vacant.length - ++vacancies) * blockBytes;
            }
            arena = Arenas.open();
            try {
                memory = arena.allocate((long) vacant.length * blockBytes, ALIGNMENT);
            } catch (OutOfMemoryError noRoom) {
                Arenas.close(arena);
                throw noRoom;
            }
        }
    }

    synchronized HostBuffer take(int bytes) {
        int blockBytes = (bytes + ALIGNMENT - 1) & -ALIGNMENT;
        SequencedSet<Slab> open = withRoom(blockBytes);
        if (open.isEmpty()) {
            open.add(new Slab(blockBytes));
            slabs.put(open.getFirst().arena, open.getFirst());
        }
        Slab slab = open.getFirst();
        slab.taken++;
        MemorySegment block = slab.memory.asSlice(slab.vacant[--slab.vacancies], bytes);
        if (slab.vacancies == 0) {
            open.removeFirst();
        }
        return HostBuffer.sharing(block, slab.arena);
    }

    void give(HostBuffer block, boolean reusable) {
        synchronized (this) {
            Slab slab = slabs.get(block.arena());
            if (--slab.taken > 0) {
                if (reusable) {
                    slab.vacant[slab.vacancies++] = (int) (block.address() - slab.memory.address());
                    withRoom(slab.blockBytes).add(slab);
                }
                return;
            }
            withRoom(slab.blockBytes).remove(slab);
            slabs.remove(slab.arena);
        }
        Arenas.close(block.arena());
    }

    private SequencedSet<Slab> withRoom(int blockBytes) {
        if (!withRoom.containsKey(blockBytes)) {
            withRoom.put(blockBytes, new LinkedHashSet<>());
        }
        return withRoom.get(blockBytes);
    }
}
