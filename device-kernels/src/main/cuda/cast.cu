// One kernel for every pair of types. A slot is four adjacent elements, moved in one access where they are aligned.
#include "formats.cuh"
#include "piece.cuh"

constexpr u32 LANES = 4;

struct CastLaunch {
  Type from, to;
  u64 unused[3];
  Table piece;
};

DEVICE bool isWhole(u64 address, u32 bits, u32 count) {
  return count >= LANES && (address & (least(bits / 2, VECTOR) - 1)) == 0;
}

DEVICE u64 loadCode(u64 address, u32 bits, u32 i) {
  address += i * bits / 8;
  if (bits == 4) return load<u8>(address) >> 4 * (i % 2) & 15;
  return bits == 8    ? load<u8>(address)
         : bits == 16 ? load<u16>(address)
         : bits == 32 ? load<u32>(address)
                      : load<u64>(address);
}

DEVICE void loadCodes(u64 address, const Type& type, u32 count, u64 (&codes)[LANES]) {
  u32 bits = type.bits;
  if (!isWhole(address, bits, count)) {
    EACH_WORD (i) codes[i] = loadCode(address, bits, least(i, count - 1));
  } else if (bits == 64) {
    Vector halves[] = {load<Vector>(address), load<Vector>(address + VECTOR)};
    EACH_WORD (i) codes[i] = halves[i / 2].word[i % 2 * 2] | u64(halves[i / 2].word[i % 2 * 2 + 1]) << 32;
  } else if (bits == 32) {
    Vector all = load<Vector>(address);
    EACH_WORD (i) codes[i] = all.word[i];
  } else {
    u64 all = loadCode(address, LANES * bits, 0);
    EACH_WORD (i) codes[i] = all >> i * bits & type.mask();
  }
}

DEVICE void storeCode(u64 address, u32 bits, u64 code) {
  if (bits == 8) return store<u8>(address, code);
  if (bits == 16) return store<u16>(address, code);
  if (bits == 32) return store<u32>(address, code);
  store(address, code);
}

DEVICE void storeCodes(u64 address, u32 bits, u32 count, const u64 (&codes)[LANES]) {
  if (!isWhole(address, bits, count)) {
    EACH_WORD (i) {
      if (i >= count || (bits == 4 && i % 2)) continue;
      storeCode(address + i * bits / 8, most(bits, 8u), bits == 4 ? codes[i] | codes[i | 1] << 4 : codes[i]);
    }
  } else if (bits == 64) {
    store(address, vectorOf(codes[0], codes[1]));
    store(address + VECTOR, vectorOf(codes[2], codes[3]));
  } else if (bits == 32) {
    store(address, Vector{{u32(codes[0]), u32(codes[1]), u32(codes[2]), u32(codes[3])}});
  } else {
    storeCode(address, LANES * bits, codes[0] | codes[1] << bits | codes[2] << 2 * bits | codes[3] << 3 * bits);
  }
}

// The piece's run counts elements, and its strides bytes.
KERNEL(cast, CastLaunch, THREADS, 5) {
  const Piece& piece = *reinterpret_cast<const Piece*>(launch.piece.internal);
  ROLLED for (u32 slot = blockIndex() * THREADS + threadIndex(); slot < piece.slots; slot += gridBlocks() * THREADS) {
    Place place[1];
    locate(piece, slot, 0, place);
    u32 count = piece.run - place[0].slot * LANES;
    u64 codes[LANES];
    loadCodes(place[0].source + u64(place[0].slot) * (launch.from.bits / 2), launch.from, count, codes);
    EACH_WORD(i) codes[i] = convert(launch.from, launch.to, codes[i]) & launch.to.mask();
    storeCodes(place[0].target + u64(place[0].slot) * (launch.to.bits / 2), launch.to.bits, count, codes);
  }
}
