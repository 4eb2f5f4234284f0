package dev.tilework.internal.cuda.launch;

import dev.tilework.DeviceException;
import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Verdict;
import dev.tilework.internal.cuda.driver.Context;
import dev.tilework.internal.cuda.driver.DeviceBuffer;
import dev.tilework.internal.cuda.driver.Streams;
import dev.tilework.internal.move.RunArguments;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUgraphNode;
import jcuda.driver.JCudaDriver;

/**
 * Replays launches as a CUDA graph. A graph holds its addresses and constants, and JCuda cannot update one. So a few graphs are
 * kept, each for one set of those. A set gets its graph when it comes a second time, and is launched directly until then.
 */
final class GraphSequence implements Backend.Sequence {
    private static final int MAX_GRAPHS = 8;
    private static final int MAX_REMEMBERED = 32;
    private static final int STALE_AFTER_RUNS = 1000;

    private final Context context;
    private final Launcher launcher;
    private final Streams streams;
    private final List<KernelLaunch> launches;
    private final SequencedMap<Addresses, Built> graphs = new LinkedHashMap<>(16, 0.75f, true);
    private final Deque<Addresses> seen = new ArrayDeque<>();
    private long runs;

    private record Addresses(long[] values, RunArguments arguments) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Addresses addresses
                    && Arrays.equals(values, addresses.values)
                    && arguments.equals(addresses.arguments);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(values);
        }
    }

    private final class Built {
        private final List<DeviceBuffer> tables = new ArrayList<>();
        private CUgraphExec executable;
        private long lastRun;

        void free() {
            if (executable != null) {
                // The driver lets launches that are queued finish first.
                context.release("cuGraphExecDestroy", () -> JCudaDriver.cuGraphExecDestroy(executable));
            }
            tables.forEach(streams::free);
        }
    }

    GraphSequence(Context context, Launcher launcher, Streams streams, List<KernelLaunch> launches) {
        this.context = context;
        this.launcher = launcher;
        this.streams = streams;
        this.launches = launches;
    }

    @Override
    public void run(List<Operands> operands, Consumer<Verdict> checks) {
        runs++;
        Addresses addresses = addressesOf(operands);
        if (!graphs.containsKey(addresses) && seen.contains(addresses) && makeRoom()) {
            context.withRoom(() -> graphs.put(addresses, build(operands)));
        }
        Built built = graphs.get(addresses);
        if (built != null) {
            CUgraphExec executable = built.executable;
            built.lastRun = runs;
            launches.forEach(launcher::log);
            context.withRoom(() -> {
                synchronized (streams) {
                    operands.forEach(step -> streams.beforeKernels(step.buffers()));
                    context.call("cuGraphLaunch", () -> JCudaDriver.cuGraphLaunch(executable, streams.kernels()));
                }
            });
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

    /** Only a graph that has gone stale makes way, or a long cycle of addresses would build one on every run. */
    private boolean makeRoom() {
        if (graphs.size() == MAX_GRAPHS && runs - graphs.firstEntry().getValue().lastRun > STALE_AFTER_RUNS) {
            graphs.pollFirstEntry().getValue().free();
        }
        return graphs.size() < MAX_GRAPHS;
    }

    private static Addresses addressesOf(List<Operands> steps) {
        LongStream.Builder addresses = LongStream.builder();
        for (Operands operands : steps) {
            for (int i = 0; i < operands.buffers().length; i++) {
                addresses.add(operands.address(i));
            }
        }
        return new Addresses(addresses.build().toArray(), steps.getFirst().arguments());
    }

    /** The graph is built from nodes. Capturing a stream would fail if another thread synchronised meanwhile, and so would that thread. */
    private Built build(List<Operands> operands) {
        Built built = new Built();
        CUgraph graph = new CUgraph();
        context.call("cuGraphCreate", () -> JCudaDriver.cuGraphCreate(graph, 0));
        try {
            CUgraphNode last = null;
            for (int i = 0; i < launches.size(); i++) {
                last = launcher.addNode(graph, last, launches.get(i), operands.get(i), built.tables);
            }
            CUgraphExec executable = new CUgraphExec();
            context.call("cuGraphInstantiate", () -> JCudaDriver.cuGraphInstantiate(executable, graph, 0));
            built.executable = executable;
            return built;
        } catch (DeviceException e) {
            built.free();
            throw e;
        } finally {
            context.release("cuGraphDestroy", () -> JCudaDriver.cuGraphDestroy(graph));
        }
    }

    @Override
    public void close() {
        graphs.values().forEach(Built::free);
        graphs.clear();
    }
}
