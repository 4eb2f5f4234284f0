// The SIMT template for inputs that are each one run of memory, of any lengths. A short run has a warp to itself, and a
// long one is cut into shares, each for one block.
#include "vectors.cuh"

struct Run {
  u64 source, target;  // A fill has its pattern for a source.
  u32 bytes, fills;
};

// The table has each long run's first block, as 32-bit numbers, then the short runs, and then the long ones.
struct RunsLaunch {
  u32 shortRuns, longRuns;
  u32 shortBlocks, warpBytes;
  Table table;
};

// The target's whole vectors, each from the source's two aligned ones that hold it. A lane takes the second from its
// neighbour, so `vectors + 1` must be readable.
DEVICE void shiftVectors(u64 source, u64 target, u32 vectors) {
  u32 lane = laneIndex(), shift = phaseOf(source);
  source = alignedDown(source) + lane * VECTOR, target += lane * VECTOR;
  ROLLED for (i32 left = vectors; left > 0; left -= WARP * SLOTS, source += WARP_BYTES, target += WARP_BYTES) {
    Vector loaded[SLOTS + 1] = {};
    UNROLLED for (u32 k = 0; k <= SLOTS; k++) {
      if (i32(k * WARP + lane) <= least<i32>(left, WARP * SLOTS)) loaded[k] = load<Vector>(source + k * WARP * VECTOR);
    }
    EACH_SLOT (k) {
      if (i32(k * WARP) >= left) break;
      Vector next;
      EACH_WORD(j) next.word[j] = shuffle(lane == 0 ? loaded[k + 1].word[j] : loaded[k].word[j], (lane + 1) % WARP);
      Vector value = realigned(loaded[k], next, shift);
      if (i32(k * WARP + lane) < left) store(target + k * WARP * VECTOR, value);
    }
  }
}

DEVICE void copyVectors(u64 source, u64 target, u32 vectors) {
  source += laneIndex() * VECTOR, target += laneIndex() * VECTOR;
  ROLLED for (i32 left = vectors - laneIndex(); left > 0; left -= WARP * SLOTS, source += WARP_BYTES, target += WARP_BYTES) {
    Vector values[SLOTS];
    EACH_SLOT (k) {
      if (i32(k * WARP) < left) values[k] = load<Vector>(source + k * WARP * VECTOR);
    }
    EACH_SLOT (k) {
      if (i32(k * WARP) < left) store(target + k * WARP * VECTOR, values[k]);
    }
  }
}

// Moves the bytes [from, to) of a run. The ends go a byte to a lane, up to where the vectors of both sides lie in the run.
DEVICE void moveRun(const Run& run, u32 from, u32 to) {
  u32 shift = run.fills ? 0 : phaseOf(run.source - run.target), lane = laneIndex();
  u32 head = from + phaseOf(0 - run.target - from);
  head = least(head < shift ? head + VECTOR : head, to);
  u32 vectors = (most(least(to, run.bytes - least(phaseOf(0 - shift), run.bytes)), head) - head) / VECTOR;
  u32 ends[] = {from + lane, head + vectors * VECTOR + lane};
  bool wanted[] = {ends[0] < head, ends[1] < to};
  u8 bytes[2];
  UNROLLED for (u32 i = 0; i < 2; i++) {
    if (wanted[i]) bytes[i] = run.fills ? u8(run.source >> 8 * (ends[i] % 8)) : load<u8>(run.source + ends[i]);
  }
  if (run.fills) {
    Vector pattern = vectorOf(run.source, run.source);
    ROLLED for (u32 i = lane; i < vectors; i += WARP) store(run.target + head + i * VECTOR, pattern);
  } else if (shift == 0) {
    copyVectors(run.source + head, run.target + head, vectors);
  } else {
    shiftVectors(run.source + head, run.target + head, vectors);
  }
  UNROLLED for (u32 i = 0; i < 2; i++) {
    if (wanted[i]) store(run.target + ends[i], bytes[i]);
  }
}

KERNEL(simt_runs, RunsLaunch, THREADS, 4) {
  const u32* firstBlocks = reinterpret_cast<const u32*>(launch.table.words());
  const Run* runs = reinterpret_cast<const Run*>(launch.table.words() + (launch.longRuns + 1) / 2);
  u32 warp = threadIndex() / WARP, index = blockIndex() * (THREADS / WARP) + warp, from = 0;
  bool isLong = blockIndex() >= launch.shortBlocks;
  if (isLong) {
    // One warp searches, since a table in device memory costs each reader its sectors.
    if (warp == 0) index = lastAtMost(firstBlocks, launch.longRuns, blockIndex());
    if (threadIndex() == 0) shared<u32>(0) = index;
    barrier();
    index = shared<u32>(0);
    from = ((blockIndex() - firstBlocks[index]) * (THREADS / WARP) + warp) * launch.warpBytes;
    index += launch.shortRuns;
  } else if (index >= launch.shortRuns) {
    return;
  }
  Run run = runs[index];
  // Shares meet at the target's sectors.
  u32 lead = isLong ? u32(run.target) % SECTOR : 0, to = isLong ? least(from + launch.warpBytes - lead, run.bytes) : run.bytes;
  from = most(from, lead) - lead;
  if (from < to) moveRun(run, from, to);
}
