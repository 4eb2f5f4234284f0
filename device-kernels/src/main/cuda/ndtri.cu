// Ndtri's kernels: aligned, unaligned and strided, for float32, float64 and the table that serves both 16-bit types.
#include "ndtri.cuh"
#include "piece.cuh"

struct NdtriLaunch {
  u64 source, target, count;
  u64 table;
  u64 unused[3];
  Table piece;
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

// The codes from 0 to 1 come first in both 16-bit formats, and the table's last entry is NaN.
struct Tabled {
  using Bits = u16;
  static constexpr u32 BLOCK = 512, ENTRIES = 1 << 14, NEGATIVE_ZERO = 0x8000;

  DEVICE static void prepare(const NdtriLaunch& launch) {
    Vector values[SLOTS];
    EACH_SLOT (k) values[k] = load<Vector>(launch.table + (k * BLOCK + threadIndex()) * VECTOR);
    EACH_SLOT (k) shared<Vector>((k * BLOCK + threadIndex()) * VECTOR) = values[k];
    barrier();
  }
  DEVICE static Bits map(u32 p) { return shared<u16>(2 * least(p == NEGATIVE_ZERO ? 0 : p, ENTRIES - 1)); }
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
  UNROLLED for (u32 i = 0; i < VECTOR / sizeof(Bits); i++) setElement<Bits>(out, i, Format::map(elementOf<Bits>(in, i)));
  return out;
}

// A vector's worth of elements from any address, of which only `count` exist; the rest repeat the last.
template <typename Bits>
DEVICE Vector loadElements(u64 address, u32 count) {
  if (phaseOf(address) == 0 && count >= VECTOR / sizeof(Bits)) return load<Vector>(address);
  Vector v = {};
  UNROLLED for (u32 i = 0; i < VECTOR / sizeof(Bits); i++) setElement(v, i, load<Bits>(address + least(i, count - 1) * sizeof(Bits)));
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
  ROLLED for (u64 first = u64(blockIndex()) * BLOCK * SLOTS + threadIndex(); first < vectors; first += u64(gridBlocks()) * BLOCK * SLOTS) {
    u64 offset = head * sizeof(Bits) + first * VECTOR;
u64 source = opaque(launch.source + offset), target = opaque(launch.target + offset);
    u32 left = least<u64>(vectors - first, BLOCK * SLOTS);
    Vector values[SLOTS];
    if (inStep) {
      EACH_SLOT(k) {
        if (k * BLOCK < left) values[k] = load<Vector>(source + k * BLOCK * VECTOR);
      }
    } else {
      EACH_SLOT(k) {
        if (k * BLOCK < left) values[k] = loadElements<Bits>(source + k * BLOCK * VECTOR, LANES);
      }
    }
    EACH_SLOT(k) {
      if (k * BLOCK < left) store(target + k * BLOCK * VECTOR, mapVector<Format>(values[k]));
    }
  }
  if (ALIGNED || blockIndex() != 0) return;
  u64 index = threadIndex() < head ? threadIndex() : threadIndex() + vectors * LANES;
  if (index < launch.count) store<Bits>(launch.target + index * sizeof(Bits), Format::map(load<Bits>(launch.source + index * sizeof(Bits))));
}

// The piece's run counts elements, and its strides bytes.
template <typename Format, typename Bits = typename Format::Bits>
DEVICE void mapStrided(const NdtriLaunch& launch) {
  constexpr u32 LANES = VECTOR / sizeof(Bits);
  Format::prepare(launch);
  const Piece& piece = *reinterpret_cast<const Piece*>(launch.piece.internal);
  constexpr u32 BLOCK = Format::BLOCK;
  ROLLED for (u32 first = blockIndex() * BLOCK * 2 + threadIndex(); first < piece.slots; first += gridBlocks() * BLOCK * 2) {
    Place places[2];
    Vector values[2];
    locate(piece, first, BLOCK, places);
    UNROLLED for (u32 k = 0; k < 2; k++) {
      u64 source = places[k].source + u64(places[k].slot) * VECTOR;
      if (first + k * BLOCK < piece.slots) values[k] = loadElements<Bits>(source, piece.run - places[k].slot * LANES);
    }
    UNROLLED for (u32 k = 0; k < 2; k++) {
      if (first + k * BLOCK >= piece.slots) break;
      Vector out = mapVector<Format>(values[k]);
      u64 target = places[k].target + u64(places[k].slot) * VECTOR;
      u32 count = piece.run - places[k].slot * LANES;
      if (phaseOf(target) == 0 && count >= LANES) {
        store(target, out);
        continue;
      }
      UNROLLED for (u32 i = 0; i < LANES; i++) {
        if (i < count) store(target + i * sizeof(Bits), elementOf<Bits>(out, i));
      }
    }
  }
}

#define NDTRI_KERNELS(bits, Format, blocks)                                                         \
  KERNEL(ndtri_aligned_##bits, NdtriLaunch, Format::BLOCK, blocks) { mapDense<Format, true>(launch); }    \
  KERNEL(ndtri_unaligned_##bits, NdtriLaunch, Format::BLOCK, blocks) { mapDense<Format, false>(launch); } \
  KERNEL(ndtri_strided_##bits, NdtriLaunch, Format::BLOCK, blocks) { mapStrided<Format>(launch); }

NDTRI_KERNELS(16, Tabled, 2)
NDTRI_KERNELS(32, Float32, 4)
NDTRI_KERNELS(64, Float64, 3)
