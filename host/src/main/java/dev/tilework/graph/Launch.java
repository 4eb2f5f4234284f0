package dev.tilework.graph;

import java.util.ArrayList;
import java.util.List;

/** Jobs that run as one move. */
record Launch(List<Job> jobs) {
    /** Siblings that write parts of one block share a launch, if all that they read is ready. So do the results of one call. */
    static List<Launch> of(List<Job> jobs, boolean shares) {
        List<Launch> launches = new ArrayList<>();
        for (Job job : jobs) {
            if (job.first() != null) {
                Block block = job.target.block();
                int index = shares ? block.lastWriter : -1;
                if (!launches.isEmpty() && launches.getLast().jobs.getLast().isTwinOf(job)) {
                    index = launches.size() - 1;
                }
                if (index <= readyAfter(job)
                        || job.runsAlone
                        || launches.get(index).jobs.getFirst().runsAlone) {
                    index = launches.size();
                    launches.add(new Launch(new ArrayList<>(1)));
                }
                launches.get(index).jobs.add(job);
                noteUses(job, index);
            }
            if (job.host != null) {
                job.host.completeAfter = Math.max(job.host.completeAfter, job.completeAfter);
            }
        }
        return launches;
    }

    private static int readyAfter(Job job) {
        int launch = -1;
        for (Request request = job.first(); request != null; request = request.following()) {
            if (request.source != null && request.source.job != null) {
                launch = Math.max(launch, request.source.job.completeAfter);
            }
        }
        return launch;
    }

    private static void noteUses(Job job, int launch) {
        job.completeAfter = Math.max(job.completeAfter, launch);
        job.target.block().lastWriter = Math.max(job.target.block().lastWriter, launch);
        job.target.block().usedBy(launch);
        for (Request request = job.first(); request != null; request = request.following()) {
            if (request.source != null) {
                request.source.location.block().usedBy(launch);
            }
        }
    }
}
