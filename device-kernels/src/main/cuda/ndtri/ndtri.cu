// Ndtri's kernels: aligned and unaligned, for float32, float64 and the table that serves both 16-bit types.
#include "common/vectors.cuh"
#include "ndtri/ndtri.cuh"

EXPORTED struct NdtriLaunch {
  u64 source, target, count;
  u64 table;
};

// Each format maps an element's bits, and a vector of elements.
struct Float32 {
  using Bits = u32;
  static constexpr u32 BLOCK = THREADS;
  DEVICE static void prepare(const NdtriLaunch&) {}
  DEVICE static Bits map(Bits p) { return bitsOf(ndtri(floatOf(p))); }
};

struct Float64 {
  using Bits = u64;
  static constexpr u32 BLOCK = THREADS;
  DEVICE static void prepare(const NdtriLaunch&) {}
  DEVICE static Bits map(Bits p) { return bitsOf(ndtri(doubleOf(p))); }
};

struct Tabled {
  using Bits = u16;
  static constexpr u32 BLOCK = 512;

  DEVICE static void prepare(const NdtriLaunch& launch) {
    Vector values[ITEMS_PER_THREAD];
    EACH_ITEM (k) values[k] = load<Vector>(launch.table + (k * BLOCK + threadIndex()) * VECTOR);
    EACH_ITEM (k) shared<Vector>((k * BLOCK + threadIndex()) * VECTOR) = values[k];
    barrier();
  }
  DEVICE static Bits map(u32 p) { return shared<u16>(2 * ndtriTableIndex(p)); }
};

template <typename Bits>
DEVICE Bits elementOf(const Vector& v, u32 i) {
  Bits bits = v.word[i * sizeof(Bits) / 4] >> 8 * (i * sizeof(Bits) % 4);
  if constexpr (sizeof(Bits) == 8) bits |= u64(v.word[2 * i + 1]) << 32;
  return bits;
}

// The element's bits in the vector must be 0.
template <typename Bits>
DEVICE void setElement(Vector& v, u32 i, Bits bits) {
  v.word[i * sizeof(Bits) / 4] |= u32(bits) << 8 * (i * sizeof(Bits) % 4);
  if constexpr (sizeof(Bits) == 8) v.word[2 * i + 1] = bits >> 32;
}

template <typename Format, typename Bits = typename Format::Bits>
DEVICE Vector mapVector(const Vector& in) {
  Vector out = {};
  UNROLLED for (u32 i = 0; i < VECTOR / sizeof(Bits); i++)
    setElement<Bits>(out, i, Format::map(elementOf<Bits>(in, i)));
  return out;
}

// A vector's worth of elements from an address that is not aligned.
template <typename Bits>
DEVICE Vector loadElements(u64 address) {
  Vector v = {};
  UNROLLED for (u32 i = 0; i < VECTOR / sizeof(Bits); i++)
    setElement(v, i, load<Bits>(address + i * sizeof(Bits)));
  return v;
}

template <typename Format, bool ALIGNED, typename Bits = typename Format::Bits>
DEVICE void mapDense(const NdtriLaunch& launch) {
  constexpr u32 LANES = VECTOR / sizeof(Bits);
  Format::prepare(launch);
  u64 head = ALIGNED ? 0 : least<u64>(phaseOf(0 - launch.target) / sizeof(Bits), launch.count);
  u64 vectors = (launch.count - head) / LANES;
  constexpr u32 BLOCK = Format::BLOCK;
  bool inStep = ALIGNED || phaseOf(launch.source - launch.target) == 0;
  ROLLED for (u64 first = u64(blockIndex()) * BLOCK * ITEMS_PER_THREAD + threadIndex(); first < vectors;
                  first += u64(gridBlocks()) * BLOCK * ITEMS_PER_THREAD) {
    u64 offset = head * sizeof(Bits) + first * VECTOR;
    u64 source = opaque(launch.source + offset), target = opaque(launch.target + offset);
    u32 left = least<u64>(vectors - first, BLOCK * ITEMS_PER_THREAD);
    Vector values[ITEMS_PER_THREAD];
    if (inStep) {
      EACH_ITEM (k) {
        if (k * BLOCK < left) values[k] = load<Vector>(source + k * BLOCK * VECTOR);
      }
    } else {
      EACH_ITEM (k) {
        if (k * BLOCK < left) values[k] = loadElements<Bits>(source + k * BLOCK * VECTOR);
      }
    }
    EACH_ITEM (k) {
      if (k * BLOCK < left) store(target + k * BLOCK * VECTOR, mapVector<Format>(values[k]));
    }
  }
  if (ALIGNED || blockIndex() != 0) return;
  u64 index = threadIndex() < head ? threadIndex() : threadIndex() + vectors * LANES;
  if (index < launch.count)
    store<Bits>(launch.target + index * sizeof(Bits), Format::map(load<Bits>(launch.source + index * sizeof(Bits))));
}

#define NDTRI_KERNELS(bits, Format, blocks)                                                            \
  KERNEL(ndtri_aligned_##bits, NdtriLaunch, Format::BLOCK, blocks) { mapDense<Format, true>(launch); } \
  KERNEL(ndtri_unaligned_##bits, NdtriLaunch, Format::BLOCK, blocks) { mapDense<Format, false>(launch); }

NDTRI_KERNELS(16, Tabled, 2)
NDTRI_KERNELS(32, Float32, 4)
NDTRI_KERNELS(64, Float64, 3)
