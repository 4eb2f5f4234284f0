package dev.tilework;

/**
 * A device's memory at one moment.
 *
 * @param liveBytes held by open tensors and programs, not counting borrowed or mapped memory
 * @param cachedBytes freed and kept for reuse
 * @param peakBytes the most that has been live
 * @param leakedBytes the total that the collector freed because nothing closed it
 */
public record MemoryStats(long liveBytes, long cachedBytes, long peakBytes, long leakedBytes) {}
