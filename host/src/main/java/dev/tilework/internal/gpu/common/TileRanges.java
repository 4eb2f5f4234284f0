package dev.tilework.internal.gpu.common;

import static java.lang.Math.ceilDiv;

import java.util.Arrays;

/**
 * Shares the tiles of a launch among its blocks. Tiles are numbered through all records of the launch's table, and
 * every block takes the same count of consecutive tiles.
 *
 * @param starts each record's first tile, and then the count of tiles
 */
public record TileRanges(int[] starts, int perBlock) {
    /** For records with these counts of tiles. */
    public static TileRanges of(int[] counts, GpuPolicy policy) {
        int[] starts = new int[counts.length + 1];
        for (int i = 0; i < counts.length; i++) {
            starts[i + 1] = Math.addExact(starts[i], counts[i]);
        }
        return new TileRanges(starts, policy.directTilesPerBlock(starts[counts.length]));
    }

    /** As {@link #of}, with empty tiles after each record, so that no block works on two records. */
    public static TileRanges apart(int[] counts, GpuPolicy policy) {
        int perBlock = of(counts, policy).perBlock;
        int[] whole = Arrays.stream(counts)
                .map(count -> ceilDiv(count, perBlock) * perBlock)
                .toArray();
        return new TileRanges(of(whole, policy).starts, perBlock);
    }

    /**
     * Block {@code b} takes the records from {@code firsts[b]} up to {@code firsts[b + 1]}. Empty tiles after its last
     * record make all blocks equally long.
     */
    public static TileRanges inBatches(int[] counts, int[] firsts) {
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
        return new TileRanges(starts, most);
    }

    public int count() {
        return starts[starts.length - 1];
    }

    public long blocks() {
        return ceilDiv(count(), perBlock);
    }

    @Override
    public String toString() {
        return "in " + count() + " tiles, " + perBlock + " a block";
    }
}
