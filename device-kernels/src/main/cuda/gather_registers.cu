// The gather template for two to four dense planes. Its index is a constant, so a thread interleaves one vector of each
// in registers, with no set-up. The results pass through shared memory only so that a warp stores adjacent vectors.
#include "tile.cuh"

constexpr u32 MAX_PLANES = 4;

struct GatherRegistersLaunch {
  u64 target, planeBytes;
  u32 planes, width;
  u64 sources[MAX_PLANES];
};

template <u32 PLANES, u32 WIDTH>
DEVICE u32 interleavedWord(const Vector (&in)[MAX_PLANES], u32 index) {
  u32 words[4], bytes[4];
  EACH_WORD (j) {
    u32 element = (4 * index + j) / WIDTH, byte = element / PLANES * WIDTH + (4 * index + j) % WIDTH;
    words[j] = in[element % PLANES].word[byte / 4], bytes[j] = byte % 4;
  }
  if (WIDTH >= 4) return words[0];
  if (WIDTH == 2) return permuteBytes(words[0], words[2], 0x5410 + 0x11 * bytes[0] + 0x1100 * bytes[2]);
  return permuteBytes(permuteBytes(words[0], words[1], 0x40 + bytes[0] + 16 * bytes[1]),
                      permuteBytes(words[2], words[3], 0x40 + bytes[2] + 16 * bytes[3]), 0x5410);
}

template <u32 PLANES, u32 WIDTH>
DEVICE void interleave(const Vector (&in)[MAX_PLANES]) {
  UNROLLED for (u32 k = 0; k < PLANES; k++) {
    Vector out;
    EACH_WORD(j) out.word[j] = interleavedWord<PLANES, WIDTH>(in, 4 * k + j);
    shared<Vector>((threadIndex() * PLANES + k) * VECTOR) = out;
  }
}

template <u32 PLANES>
DEVICE void interleavePlanes(const GatherRegistersLaunch& launch) {
  u64 first = u64(blockIndex()) * THREADS * VECTOR;
  u32 bytes = least<u64>(launch.planeBytes - first, THREADS * VECTOR), at = threadIndex() * VECTOR;
  Vector in[MAX_PLANES] = {};
  if (at + VECTOR <= bytes) {
    UNROLLED for (u32 k = 0; k < PLANES; k++) in[k] = load<Vector>(launch.sources[k] + first + at);
  } else if (at < bytes) {
    UNROLLED for (u32 k = 0; k < PLANES; k++) {
      stageWithin(launch.sources[k] + first + at, 0, launch.sources[k] + launch.planeBytes, at * PLANES);
      in[k] = shared<Vector>(at * PLANES);
    }
  }
  switch (launch.width) {
    case 1: interleave<PLANES, 1>(in); break;
    case 2: interleave<PLANES, 2>(in); break;
    case 4: interleave<PLANES, 4>(in); break;
    default: interleave<PLANES, 8>(in);
  }
  barrier();
  writeLines({launch.target + first * PLANES, 0, 0, 0, 1, bytes * PLANES}, {});
}

KERNEL(gather_registers, GatherRegistersLaunch, THREADS, 6) {
  if (launch.planes == 2) {
    interleavePlanes<2>(launch);
  } else if (launch.planes == 3) {
    interleavePlanes<3>(launch);
  } else {
    interleavePlanes<4>(launch);
  }
}
