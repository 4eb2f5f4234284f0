package dev.tilework.internal.cuda.launch;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.DeviceBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.LongStream;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.CUstreamCaptureMode;
import jcuda.driver.JCudaDriver;

/**
 * Replays launches as a CUDA graph. A graph holds its addresses and JCuda cannot update one, so there is a capture for each
 * of a few address sets. A set is captured when it comes a second time, and launched directly until then.
 */
final class GraphSequence implements Backend.Sequence {
    private static final int MAX_CAPTURES = 8;
    private static final int MAX_REMEMBERED = 32;
    private static final int STALE_AFTER_RUNS = 1000;

    private final Context context;
    private final Launcher launcher;
    private final CUstream stream;
    private final List<Launch> launches;
    private final SequencedMap<Addresses, Capture> captures = new LinkedHashMap<>(16, 0.75f, true);
    private final Deque<Addresses> seen = new ArrayDeque<>();
    private long runs;

    private record Addresses(long[] values) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Addresses addresses && Arrays.equals(values, addresses.values);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(values);
        }
    }

    private final class Capture {
        private final List<DeviceBuffer> tables = new ArrayList<>();
        private CUgraphExec executable;
        private long lastRun;

        void free() {
            if (executable != null) {
                // The driver lets launches that are queued finish first.
                context.release("cuGraphExecDestroy", () -> JCudaDriver.cuGraphExecDestroy(executable));
            }
            tables.forEach(context::free);
        }
    }

    GraphSequence(Context context, Launcher launcher, CUstream stream, List<Launch> launches) {
        this.context = context;
        this.launcher = launcher;
        this.stream = stream;
        this.launches = launches;
    }

    @Override
    public void run(List<Operands> operands) {
        runs++;
        Addresses addresses = addressesOf(operands);
        Capture capture = captures.get(addresses);
        if (capture == null && seen.contains(addresses) && makeRoom()) {
            capture = capture(operands);
            captures.put(addresses, capture);
        }
        if (capture != null) {
            CUgraphExec executable = capture.executable;
            capture.lastRun = runs;
            launches.forEach(launcher::log);
            context.call("cuGraphLaunch", () -> JCudaDriver.cuGraphLaunch(executable, stream));
            return;
        }
        seen.addLast(addresses);
        if (seen.size() > MAX_REMEMBERED) {
            seen.removeFirst();
        }
        for (int i = 0; i < launches.size(); i++) {
            launches.get(i).run(operands.get(i));
        }
    }

    /** Only a capture that has gone stale makes way, or a long cycle of addresses would capture on every run. */
    private boolean makeRoom() {
        if (captures.size() == MAX_CAPTURES && runs - captures.firstEntry().getValue().lastRun > STALE_AFTER_RUNS) {
            captures.pollFirstEntry().getValue().free();
        }
        return captures.size() < MAX_CAPTURES;
    }

    private static Addresses addressesOf(List<Operands> steps) {
        LongStream.Builder addresses = LongStream.builder();
        for (Operands operands : steps) {
            for (int i = 0; i < operands.buffers().length; i++) {
                addresses.add(operands.address(i));
            }
        }
        return new Addresses(addresses.build().toArray());
    }

    private Capture capture(List<Operands> operands) {
        Capture capture = new Capture();
        try {
            long[] tables = new long[launches.size()];
            for (int i = 0; i < tables.length; i++) {
                if (launches.get(i).parameters().needsDeviceTable()) {
                    capture.tables.add(launcher.keptTable(launches.get(i), operands.get(i)));
                    tables[i] = capture.tables.getLast().address();
                }
            }
            capture.executable = instantiate(operands, tables);
            return capture;
        } catch (DeviceException e) {
            capture.free();
            throw e;
        }
    }

    /** A stream of its own keeps other threads' work out of the graph. */
    private CUgraphExec instantiate(List<Operands> operands, long[] tables) {
        CUstream recorder = context.createStream();
        CUgraph graph = new CUgraph();
        boolean recorded = false;
        try {
            context.call(
                    "cuStreamBeginCapture",
                    () -> JCudaDriver.cuStreamBeginCapture(
                            recorder, CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED));
            try {
                for (int i = 0; i < tables.length; i++) {
                    launcher.launchOn(recorder, launches.get(i), operands.get(i), tables[i]);
                }
            } finally {
                context.call("cuStreamEndCapture", () -> JCudaDriver.cuStreamEndCapture(recorder, graph));
                recorded = true;
            }
            CUgraphExec executable = new CUgraphExec();
            context.call("cuGraphInstantiate", () -> JCudaDriver.cuGraphInstantiate(executable, graph, 0));
            return executable;
        } finally {
            if (recorded) {
                context.release("cuGraphDestroy", () -> JCudaDriver.cuGraphDestroy(graph));
            }
            context.release("cuStreamDestroy", () -> JCudaDriver.cuStreamDestroy(recorder));
        }
    }

    @Override
    public void close() {
        captures.values().forEach(Capture::free);
        captures.clear();
    }
}
