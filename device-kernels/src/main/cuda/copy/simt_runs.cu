// The SIMT template for inputs that are each one run of memory, of any lengths. A warp moves one share of a run.
#include "common/table.cuh"
#include "common/vectors.cuh"

EXPORTED constexpr u32 FILL_FLAG = 1u << 31;

EXPORTED struct Run {
  u64 source, target;  // A fill has its pattern for a source.
  u32 size;            // The bytes, plus FILL_FLAG for a fill.
  u32 end;  // Of its warps.

  DEVICE u32 bytes() const { return size & ~FILL_FLAG; }
  DEVICE bool fills() const { return size & FILL_FLAG; }
};

EXPORTED struct RunsLaunch {
  Directory runs;
  u32 warps, shareShift;
  Table table;
};

// Writes whole target vectors, each shifted out of two aligned source vectors. A lane takes the second from its
// neighbour, so the source must have `vectors + 1` that may be read.
DEVICE void shiftVectors(u64 source, u64 target, u32 vectors) {
  u32 lane = laneIndex(), shift = phaseOf(source);
  source = alignedDown(source) + lane * VECTOR, target += lane * VECTOR;
  ROLLED for (i32 left = vectors; left > 0;
                  left -= WARP * ITEMS_PER_THREAD, source += WARP_BYTES, target += WARP_BYTES) {
    Vector loaded[ITEMS_PER_THREAD + 1] = {};
    UNROLLED for (u32 k = 0; k <= ITEMS_PER_THREAD; k++) {
      if (i32(k * WARP + lane) <= least<i32>(left, WARP * ITEMS_PER_THREAD))
        loaded[k] = load<Vector>(source + k * WARP * VECTOR);
    }
    EACH_ITEM (k) {
      if (i32(k * WARP) >= left) break;
      Vector next;
      EACH_WORD (j) next.word[j] = shuffle(lane == 0 ? loaded[k + 1].word[j] : loaded[k].word[j], (lane + 1) % WARP);
      Vector value = realigned(loaded[k], next, shift);
      if (i32(k * WARP + lane) < left) store(target + k * WARP * VECTOR, value);
    }
  }
}

DEVICE void copyVectors(u64 source, u64 target, u32 vectors) {
  source += laneIndex() * VECTOR, target += laneIndex() * VECTOR;
  ROLLED for (i32 left = vectors - laneIndex(); left > 0;
                  left -= WARP * ITEMS_PER_THREAD, source += WARP_BYTES, target += WARP_BYTES) {
    Vector values[ITEMS_PER_THREAD];
    EACH_ITEM (k) {
      if (i32(k * WARP) < left) values[k] = load<Vector>(source + k * WARP * VECTOR);
    }
    EACH_ITEM (k) {
      if (i32(k * WARP) < left) store(target + k * WARP * VECTOR, values[k]);
    }
  }
}

// Moves the bytes [from, to) of a run. The middle moves in vectors. At each end, where a vector of either side would
// reach outside the run, each lane moves one byte.
DEVICE void moveRun(const Run& run, u32 from, u32 to) {
  u32 shift = run.fills() ? 0 : phaseOf(run.source - run.target), lane = laneIndex();
  u32 head = from + phaseOf(0 - run.target - from);
  head = least(head < shift ? head + VECTOR : head, to);
  u32 vectors = (most(least(to, run.bytes() - least(phaseOf(0 - shift), run.bytes())), head) - head) / VECTOR;
  u32 ends[] = {from + lane, head + vectors * VECTOR + lane};
  bool wanted[] = {ends[0] < head, ends[1] < to};
  u8 bytes[2];
  UNROLLED for (u32 i = 0; i < 2; i++) {
    if (wanted[i]) bytes[i] = run.fills() ? u8(run.source >> 8 * (ends[i] % 8)) : load<u8>(run.source + ends[i]);
  }
  if (run.fills()) {
    Vector pattern = vectorOf(run.source, run.source);
    ROLLED for (u32 i = lane; i < vectors; i += WARP)
      store(run.target + head + i * VECTOR, pattern);
  } else if (shift == 0) {
    copyVectors(run.source + head, run.target + head, vectors);
  } else {
    shiftVectors(run.source + head, run.target + head, vectors);
  }
  UNROLLED for (u32 i = 0; i < 2; i++) {
    if (wanted[i]) store(run.target + ends[i], bytes[i]);
  }
}

KERNEL(simt_runs, RunsLaunch, FEW_THREADS, 8) {
  u32 warp = blockIndex() * (FEW_THREADS / WARP) + threadIndex() / WARP, word;
  if (warp >= launch.warps) return;
  Run run = Reader(launch.table).find<Run>(launch.runs, warp, word);
  // Shares meet at the target's sectors, so the first may be short by almost one.
  u32 share = ((run.bytes() + SECTOR - 2) >> launch.shareShift) - (run.end - 1 - warp), lead = u32(run.target) % SECTOR;
  u32 from = most(share << launch.shareShift, lead) - lead,
      to = least(((share + 1) << launch.shareShift) - lead, run.bytes());
  if (from < to) moveRun(run, from, to);
}
