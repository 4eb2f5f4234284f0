package dev.tilework.internal.backend;

/**
 * All of one device's choices for a move. The code that runs a plan only follows them.
 *
 * @param reason why the planner chose the template, in words
 * @param blocks thread blocks on CUDA, cores on Ascend, tasks on the CPU
 * @param sharedBytes what a block needs of shared memory, of the unified buffer, or of cache
 */
public record Plan<T extends Tiling>(
        Template template, String reason, T tiling, long blocks, int threads, int sharedBytes) {
    public Plan(Template template, T tiling, long blocks, int threads, int sharedBytes) {
        this(template, template.reason(), tiling, blocks, threads, sharedBytes);
    }

    /** This plan under another template and reason, for a pattern that is run in the same way. */
    public Plan<T> as(Template other, String why) {
        return new Plan<>(other, why, tiling, blocks, threads, sharedBytes);
    }

    @Override
    public String toString() {
        return template + " by " + tiling.routine() + ": " + blocks + " blocks of " + threads + " threads, "
                + sharedBytes + " shared bytes; " + tiling;
    }
}
