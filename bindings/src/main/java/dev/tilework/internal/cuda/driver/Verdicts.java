package dev.tilework.internal.cuda.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Verdict;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;

/**
 * Where kernels report bad indices: a ring of slots in host memory that the GPU writes directly, so that a launch which finds none
 * costs no copy. The lock of the streams guards it. The memory is made on first use.
 */
public final class Verdicts {
    /** After this many lookups with no wait between them, the next launch waits for the oldest. */
    private static final int SLOTS = 4096;

    private static final int SLOT_BYTES = 16;

    /** Failures that nobody has asked about are kept for {@link #confirmAll}, up to this many. */
    private static final int MAX_UNREPORTED = 64;

    private final Context context;
    private final Streams streams;

    /** In the order of their launches. */
    private final Deque<LaunchVerdict> pending = new ArrayDeque<>();

    private final List<LaunchVerdict> failed = new ArrayList<>();
    private MemorySegment memory;
    private long address;
    private int next;

    /** Puts the two words of a slot into a message. */
    public interface Describer {
        String describe(long first, long second);
    }

    /** One launch's slot, which that launch takes as an operand. */
    public final class LaunchVerdict implements Verdict {
        private final int index;
        private final DeviceBuffer buffer;
        private final Describer describer;
        private volatile State state = State.PENDING;
        private String error;

        private LaunchVerdict(int index, Describer describer) {
            this.index = index;
            this.describer = describer;
            buffer = new DeviceBuffer(address + (long) index * SLOT_BYTES, SLOT_BYTES);
        }

        public DeviceBuffer buffer() {
            return buffer;
        }

        @Override
        public State state() {
            if (state == State.PENDING && streams.isKnownComputed(buffer.uses)) {
                settle();
            }
            return state;
        }

        @Override
        public String report() {
            if (state == State.PENDING) {
                streams.await(buffer.uses);
                settle();
            }
            if (state == State.FAILED) {
                state = State.REPORTED;
            }
            return error;
        }
    }

    public Verdicts(Context context, Streams streams) {
        this.context = context;
        this.streams = streams;
    }

    /** The caller has the lock of the streams until it has queued the launch. */
    public LaunchVerdict take(Describer describer) {
        if (memory == null) {
            allocate();
        }
        if (pending.size() == SLOTS) {
            streams.await(pending.getFirst().buffer.uses);
            settle();
        }
        pending.add(new LaunchVerdict(next, describer));
        next = (next + 1) % SLOTS;
        return pending.getLast();
    }

    private void allocate() {
        Pointer host = new Pointer();
        CUdeviceptr mapped = new CUdeviceptr();
        context.call(
                "cuMemHostAlloc",
                () -> JCudaDriver.cuMemHostAlloc(host, SLOTS * SLOT_BYTES, JCudaDriver.CU_MEMHOSTALLOC_DEVICEMAP));
        try {
            context.call("cuMemHostGetDevicePointer", () -> JCudaDriver.cuMemHostGetDevicePointer(mapped, host, 0));
        } catch (DeviceException e) {
            context.release("cuMemFreeHost", () -> JCudaDriver.cuMemFreeHost(host));
            throw e;
        }
        address = Pointers.address(mapped);
        memory = MemorySegment.ofBuffer(host.getByteBuffer(0, SLOTS * SLOT_BYTES))
                .fill((byte) 0);
    }

    /** Reads and clears the slots of all launches that are known to have finished. */
    private void settle() {
        synchronized (streams) {
            while (!pending.isEmpty() && streams.isKnownComputed(pending.getFirst().buffer.uses)) {
                LaunchVerdict slot = pending.removeFirst();
                long where = memory.getAtIndex(JAVA_LONG, 2L * slot.index + 1);
                if (where != 0) {
                    slot.error = slot.describer.describe(memory.getAtIndex(JAVA_LONG, 2L * slot.index), where);
                    memory.setAtIndex(JAVA_LONG, 2L * slot.index + 1, 0);
                    failed.removeIf(known -> known.state == Verdict.State.REPORTED);
                    if (failed.size() < MAX_UNREPORTED) {
                        failed.add(slot);
                    }
                }
                slot.state = where == 0 ? Verdict.State.PASSED : Verdict.State.FAILED;
            }
        }
    }

    /** After a wait for the whole device, throws the first error that no caller has been told. */
    public void confirmAll() {
        String first = null;
        synchronized (streams) {
            settle();
            for (LaunchVerdict slot : failed) {
                String error = slot.state == Verdict.State.FAILED ? slot.report() : null;
                first = first == null ? error : first;
            }
            failed.clear();
        }
        if (first != null) {
            throw new IllegalArgumentException(first);
        }
    }
}
