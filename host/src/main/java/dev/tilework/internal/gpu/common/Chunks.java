package dev.tilework.internal.gpu.common;

import static java.lang.Math.ceilDiv;

import java.util.Arrays;

/**
 * How a table of records is dealt to blocks: each record has a range of chunks, and each block as many chunks as the others.
 *
 * @param starts each record's first chunk, and then the count of chunks
 */
public record Chunks(int[] starts, int perBlock) {
    /** For records that have these counts of chunks. */
    public static Chunks of(int[] counts, GpuPolicy policy) {
        int[] starts = new int[counts.length + 1];
        for (int i = 0; i < counts.length; i++) {
            starts[i + 1] = Math.addExact(starts[i], counts[i]);
        }
        return new Chunks(starts, policy.chunksPerBlock(starts[counts.length]));
    }

    /** As {@link #of}, with empty chunks after each record, so that no block has two. */
    public static Chunks apart(int[] counts, GpuPolicy policy) {
        int perBlock = of(counts, policy).perBlock;
        int[] whole = Arrays.stream(counts)
                .map(count -> ceilDiv(count, perBlock) * perBlock)
                .toArray();
        return new Chunks(of(whole, policy).starts, perBlock);
    }

    /** Block {@code b} takes the records from {@code firsts[b]} up to {@code firsts[b + 1]}. Its last gets any spare chunks, which are empty. */
    public static Chunks inBatches(int[] counts, int[] firsts) {
        int most = 0;
        for (int block = 0; block + 1 < firsts.length; block++) {
            most = Math.max(
                    most,
                    Arrays.stream(counts, firsts[block], firsts[block + 1]).sum());
        }
        int[] starts = new int[counts.length + 1];
        for (int block = 0; block + 1 < firsts.length; block++) {
            for (int i = firsts[block]; i < firsts[block + 1]; i++) {
                starts[i + 1] = starts[i] + counts[i];
            }
            starts[firsts[block + 1]] = Math.multiplyExact(block + 1, most);
        }
        return new Chunks(starts, most);
    }

    public int count() {
        return starts[starts.length - 1];
    }

    public long blocks() {
        return ceilDiv(count(), perBlock);
    }

    @Override
    public String toString() {
        return "in " + count() + " chunks, " + perBlock + " a block";
    }
}
