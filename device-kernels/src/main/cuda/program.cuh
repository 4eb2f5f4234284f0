// Runs a region's steps on a batch of elements. A whole warp takes the same branch, once for all the elements of a
// thread.
#pragma once
#include "formats.cuh"
#include "ndtri.cuh"

// A thread holds this many bytes of elements at a time.
constexpr u32 BATCH_BYTES = 64;

// Calls `work` with a value of the unsigned type that has this size.
template <typename Word, typename Work>
DEVICE void bySize(u32 bytes, Work work) {
  if (bytes == 4) {
    work(u32());
  } else if (bytes == 2) {
    work(u16());
  } else if (sizeof(Word) == 4 || bytes == 1) {
    work(u8());
  } else {
    work(Word());
  }
}

// Elements are held as their zero-extended bits. The opcodes from FLOAT_TO_DOUBLE on need 64-bit words.
enum Opcode : u8 {
  NONZERO,
  SIGN_EXTEND,
  KEEP_LOW_BITS,
  SIGNED_TO_FLOAT,
  UNSIGNED_TO_FLOAT,
  HALF_TO_FLOAT,
  BFLOAT_TO_FLOAT,
  LOOK_UP_FLOAT,
  FLOAT_TO_INTEGER,
  FLOAT_TO_HALF,
  FLOAT_TO_BFLOAT,
  FLOAT_TO_SMALL,
  SCALE_FLOAT,
  NDTRI_FLOAT,
  NDTRI_TABLE,
  FLOAT_TO_DOUBLE,
  DOUBLE_TO_FLOAT,
  LONG_TO_FLOAT,
  LONG_TO_DOUBLE,
  SCALE_DOUBLE,
  NDTRI_DOUBLE,
  ANY_CAST
};

// A copy has no instructions, and neither has a cast that only widens an unsigned integer.
constexpr u32 NO_PROGRAM = ~0u;

struct alignas(8) Instruction {
  Opcode opcode;
  bool last;
  u8 bits;
  bool flag;      // Whether an integer result is signed, or a scale has several entries.
  u32 constants;  // A word of the launch's table.
};

template <typename Word, u32 COUNT, typename Function>
DEVICE void map(Word (&values)[COUNT], Function function) {
  UNROLLED for (u32 i = 0; i < COUNT; i++) values[i] = function(values[i]);
}

template <typename Real>
struct Scale {
  Real mean, scale, shift;

  template <typename Word>
  DEVICE Word operator()(Word bits) const {
    if constexpr (sizeof(Real) == 8) {
      return bitsOf(fused(doubleOf(bits) - mean, scale, shift));
    } else {
      return bitsOf(fused(floatOf(bits) - mean, scale, shift));
    }
  }
};

template <typename Real, typename Word, u32 COUNT, typename EntryOf>
DEVICE void scale(bool several, const u64* constants, Word (&values)[COUNT], bool alike, EntryOf entryOf) {
  const Scale<Real>* entries = reinterpret_cast<const Scale<Real>*>(constants);
  if (!several || alike) return map(values, Scale<Real>(entries[several ? entryOf(0) : 0]));
  UNROLLED for (u32 i = 0; i < COUNT; i++) values[i] = entries[entryOf(i)](values[i]);
}

// Rounds a float32 to a format of 8 bits or fewer that has a sign, subnormals and ties to even. Adding a float whose last
// bit is worth one step of the format does the rounding, and leaves the code in the sum's low bits.
struct SmallFloat {
  u32 dropped, leastNormal, largest, rounder, sign, nanCode;

  DEVICE explicit SmallFloat(const Type& type)
      : dropped(23 - type.mantissaBits),
        leastNormal((type.minExponent + 127) << 23),
        largest((most(type.maxCode, type.infinityCode) << dropped) + leastNormal - (1 << 23)),
        rounder((dropped << 23) + ((0 - (leastNormal >> dropped)) & 0xFF)),
        sign(1 << (type.bits - 1)),
        nanCode(type.nanCode) {}

  DEVICE u32 operator()(u32 bits) const {
    u32 magnitude = least(bits & 0x7FFFFFFF, largest), binade = most(magnitude & 0x7F800000, leastNormal);
    u32 code = (bitsOf(floatOf(magnitude) + floatOf(binade + rounder)) + (binade >> dropped)) & 0xFF;
    return unlessNan(floatOf(bits), code + opaque(bits >> 31) * sign, nanCode);
  }
};

DEVICE u32 bfloatOf(u32 bits) { return unlessNan(floatOf(bits), (bits + 0x7FFF + (bits >> 16 & 1)) >> 16, 0x7FC0); }

// A batch of inlined copies takes registers, and the driver half a second to compile.
RARELY_CALLED float calledNdtri(float p) { return ndtri(p); }
RARELY_CALLED double calledNdtri(double p) { return ndtri(p); }

RARELY_CALLED u64 anyCast(const Type* types, u64 code) { return convert(types[0], types[1], code) & types[1].mask(); }

template <u32 COUNT, typename EntryOf>
DEVICE void runWide(const Instruction& instruction, const u64* constants, u64 (&values)[COUNT], bool alike, EntryOf entryOf) {
  switch (instruction.opcode) {
    case FLOAT_TO_DOUBLE: return map(values, [](u32 x) { return bitsOf(double(floatOf(x))); });
    case DOUBLE_TO_FLOAT: return map(values, [](u64 x) { return bitsOf(float(doubleOf(x))); });
    case LONG_TO_FLOAT: return map(values, [](i64 x) { return bitsOf(float(x)); });
    case LONG_TO_DOUBLE: return map(values, [](i64 x) { return bitsOf(double(x)); });
    case SCALE_DOUBLE: return scale<double>(instruction.flag, constants, values, alike, entryOf);
    case NDTRI_DOUBLE: return map(values, [](u64 x) { return bitsOf(calledNdtri(doubleOf(x))); });
    default: return map(values, [=](u64 x) { return anyCast(reinterpret_cast<const Type*>(constants), x); });
  }
}


template <bool SMALL_CODE, typename Word, u32 COUNT, typename EntryOf>
DEVICE void run(const Instruction& instruction, const u64* constants, Word (&values)[COUNT], bool alike, EntryOf entryOf) {
  u32 bits = instruction.bits, mask = ~0u >> (32 - bits) % 32;
  switch (instruction.opcode) {
    case NONZERO: return map(values, [](Word x) { return x != 0; });
    case SIGN_EXTEND: return map(values, [=](u32 x) { return i64(i32(x << (32 - bits)) >> (32 - bits)); });
    case KEEP_LOW_BITS: return map(values, [=](u32 x) { return x & mask; });
    case SIGNED_TO_FLOAT: return map(values, [](i32 x) { return bitsOf(float(x)); });
    case UNSIGNED_TO_FLOAT: return map(values, [](u32 x) { return bitsOf(float(x)); });
    case HALF_TO_FLOAT: return map(values, [](u16 x) { return bitsOf(floatOfHalf(x)); });
    case BFLOAT_TO_FLOAT: return map(values, [](u32 x) { return x << 16; });
    case LOOK_UP_FLOAT: return map(values, [=](u32 x) { return reinterpret_cast<const u32*>(constants)[x]; });
    case FLOAT_TO_INTEGER: {
      i32 high = mask >> instruction.flag, low = instruction.flag ? ~high : 0;
      return map(values, [=](u32 x) { return least(most(truncated(floatOf(x)), low), high) & mask; });
    }
    case FLOAT_TO_HALF: return map(values, [](u32 x) { return halfOf(floatOf(x)); });
    case FLOAT_TO_BFLOAT: return map(values, [](u32 x) { return bfloatOf(x); });
    case FLOAT_TO_SMALL: return map(values, SmallFloat(*reinterpret_cast<const Type*>(constants)));
    case SCALE_FLOAT: return scale<float>(instruction.flag, constants, values, alike, entryOf);
    case NDTRI_FLOAT: return map(values, [](u32 x) { return bitsOf(SMALL_CODE ? calledNdtri(floatOf(x)) : ndtri(floatOf(x))); });
    case NDTRI_TABLE: return map(values, [table = *constants](u32 x) { return load<u16>(table + 2 * ndtriTableIndex(x)); });
    default:
      if constexpr (sizeof(Word) == 8) runWide(instruction, constants, values, alike, entryOf);
  }
}

// `entryOf` gives the scale's entry for an element of the batch. They are `alike` if all take the first one's.
template <bool SMALL_CODE, typename Word, u32 COUNT, typename EntryOf>
DEVICE void runProgram(const u64* table, u32 program, Word (&values)[COUNT], bool alike, EntryOf entryOf) {
  if (program == NO_PROGRAM) return;
  ROLLED for (u32 next = program;; next++) {
    Instruction instruction = *reinterpret_cast<const Instruction*>(table + next);
    
    run<SMALL_CODE>(instruction, table + instruction.constants, values, alike, entryOf);
    if (instruction.last) return;
  }
}
