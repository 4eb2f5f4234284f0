package dev.tilework.internal.graph;

import dev.tilework.internal.move.Move;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * Jobs that run as one piece of work.
 *
 * @param blocks the numbers of the values whose memory it reads or writes
 */
record Launch(List<Fusion.WriteJob> jobs, Set<Integer> blocks) {
    /** Jobs that write parts of one block share a launch, if all that they read is ready. So do the results of one op. */
    @SuppressWarnings("ReferenceEquality")
    static List<Launch> of(Trace trace, Fusion.Result fused, boolean shares) {
        List<Launch> launches = new ArrayList<>();
        int[] lastWriter = new int[trace.operands().size()];
        Arrays.fill(lastWriter, -1);
        Trace.RecordedOp previous = null;
        int index = -1;
        for (Fusion.WriteJob job : fused.jobs()) {
            List<Integer> read = new ArrayList<>();
            IntConsumer reading =
                    operand -> read.add(fused.location(trace, operand).block().number());
            if (!(job.work() instanceof Move move)) {
                IntStream.of(job.op().numbers()).limit(job.op().firstResult()).forEach(reading);
            } else if (move.regions().isEmpty()) {
                continue;
            } else {
                move.regions().forEach(region -> region.source().forEachOperand(reading));
            }
            int ready = -1;
            for (int block : read) {
                ready = Math.max(ready, lastWriter[block]);
            }
            int written = fused.location(trace, job.value().number()).block().number();
            index = job.op() == previous ? index : shares && job.op().results().size() == 1 ? lastWriter[written] : -1;
            if (index <= ready
                    || job.runsAlone()
                    || launches.get(index).jobs.getFirst().runsAlone()) {
                index = launches.size();
                launches.add(new Launch(new ArrayList<>(1), new LinkedHashSet<>()));
            }
            launches.get(index).jobs.add(job);
            launches.get(index).blocks.addAll(read);
            launches.get(index).blocks.add(written);
            lastWriter[written] = Math.max(lastWriter[written], index);
            previous = job.op();
        }
        return launches;
    }
}
