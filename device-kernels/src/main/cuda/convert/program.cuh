// Runs a region's steps on a batch of elements. A whole warp takes the same branch, once for all the elements of a
// thread.
#pragma once
#include "common/table.cuh"
#include "convert/formats.cuh"
#include "ndtri/ndtri.cuh"

// A thread holds this many bytes of elements at a time.
EXPORTED constexpr u32 BATCH_BYTES = 64;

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
EXPORTED enum Opcode : u8 {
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
  CLAMP_INTEGER,
  CLAMP_FLOAT,
  ROUND_FLOAT,
  NDTRI_FLOAT,
  NDTRI_TABLE,
  FLOAT_TO_DOUBLE,
  DOUBLE_TO_FLOAT,
  LONG_TO_FLOAT,
  LONG_TO_DOUBLE,
  SCALE_DOUBLE,
  CLAMP_DOUBLE,
  ROUND_DOUBLE,
  NDTRI_DOUBLE,
  ANY_CAST
};

// A copy has no instructions, and neither has a cast that only widens an unsigned integer.
EXPORTED constexpr u32 NO_PROGRAM = ~0u;

EXPORTED struct alignas(8) Instruction {
  Opcode opcode;
  bool last;
  u8 bits;
  bool flag;      // Whether an integer result is signed, or a scale has several entries.
  u32 constants;  // A word of the launch's table.
};

template <typename Word, u32 COUNT, typename Function>
DEVICE void map(Word (&values)[COUNT], Function function) {
  UNROLLED for (u32 i = 0; i < COUNT; i++)
    values[i] = function(values[i]);
}

template <typename Real>
struct alignas(8) Scale {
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
DEVICE void scale(const Reader& table, const Instruction& instruction, Word (&values)[COUNT], bool alike,
                  EntryOf entryOf) {
  constexpr u32 WORDS = sizeof(Scale<Real>) / 8;
  if (!instruction.flag || alike)
    return map(values, table.read<Scale<Real>>(instruction.constants + (instruction.flag ? entryOf(0) * WORDS : 0)));
  const Scale<Real>* entries = reinterpret_cast<const Scale<Real>*>(table.table.words() + instruction.constants);
  UNROLLED for (u32 i = 0; i < COUNT; i++)
    values[i] = entries[entryOf(i)](values[i]);
}

// A clamp's bounds, as bits. `other` is what a NaN becomes or, for a signed integer, its sign bit.
struct Range {
  u64 low, high, other;
};

// Maps a float's bits to a signed integer of the same order, and back.
DEVICE i32 ordered(i32 bits) {
  return bits ^ (bits >> 31 & 0x7FFFFFFF);
}
DEVICE i64 ordered(i64 bits) { return bits ^ (bits >> 63 & ~SIGN_BIT); }

template <typename Signed>
DEVICE Signed clamped(Signed bits, const Range& range) {
  return ordered(least(most(ordered(bits), ordered(Signed(range.low))), ordered(Signed(range.high))));
}

// Rounds a float32 to a format of 8 bits or fewer that has a sign, subnormals and ties to even. Adding a float whose
// last bit is worth one step of the format does the rounding, and leaves the code in the sum's low bits.
struct SmallFloat {
  u32 dropped, leastNormal, largest, rounder, sign, nanCode;

  DEVICE explicit SmallFloat(const Type& type)
      : dropped(23 - type.mantissaBits),
        leastNormal((type.minExponent + 127) << 23),
        largest((most(type.maxCode, type.infinityCode) << dropped) + leastNormal - (1 << 23)),
        rounder((dropped << 23) + ((0 - (leastNormal >> dropped)) & 0xFF)),
        sign(1 << (type.bits - 1)),
        nanCode(type.nanCode) {}

  // Each stage takes all elements, so that none waits for the one before. Multiplications replace shifts, since the
  // pipeline that shifts is the busy one.
  template <typename Word, u32 COUNT>
  DEVICE void round(Word (&values)[COUNT]) const {
    u32 shifter = opaque(1u << (32 - dropped)), two = opaque(2u);
    UNROLLED for (u32 first = 0; first < COUNT; first += 4) {
      u32 magnitudes[4], binades[4], codes[4];
      EACH_WORD (i) magnitudes[i] = least(u32(values[first + i]) & 0x7FFFFFFF, largest);
      EACH_WORD (i) binades[i] = most(magnitudes[i] & 0x7F800000, leastNormal);
      EACH_WORD (i) codes[i] = bitsOf(floatOf(magnitudes[i]) + floatOf(binades[i] + rounder));
      EACH_WORD (i) codes[i] = multiplyHigh(binades[i], shifter) + codes[i];
      EACH_WORD (i) codes[i] = multiplyHigh(values[first + i], two) * sign + (codes[i] & 0xFF);
      EACH_WORD (i) values[first + i] = unlessNan(floatOf(values[first + i]), codes[i], nanCode);
    }
  }
};

DEVICE u32 bfloatOf(u32 bits) { return unlessNan(floatOf(bits), (bits + 0x7FFF + (bits >> 16 & 1)) >> 16, 0x7FC0); }

// These are not inlined: a copy for each element of a batch takes registers, and takes the driver half a second to
// compile.
RARELY_CALLED float calledNdtri(float p) { return ndtri(p); }
RARELY_CALLED double calledNdtri(double p) { return ndtri(p); }

RARELY_CALLED u64 anyCast(const Type* types, u64 code) { return convert(types[0], types[1], code) & types[1].mask(); }

template <u32 COUNT, typename EntryOf>
DEVICE void runWide(const Reader& table, const Instruction& instruction, u64 (&values)[COUNT], bool alike,
                    EntryOf entryOf) {
  switch (instruction.opcode) {
    case FLOAT_TO_DOUBLE:
      return map(values, [](u32 x) { return bitsOf(double(floatOf(x))); });
    case DOUBLE_TO_FLOAT:
      return map(values, [](u64 x) { return bitsOf(float(doubleOf(x))); });
    case LONG_TO_FLOAT:
      return map(values, [](i64 x) { return bitsOf(float(x)); });
    case LONG_TO_DOUBLE:
      return map(values, [](i64 x) { return bitsOf(double(x)); });
    case SCALE_DOUBLE:
      return scale<double>(table, instruction, values, alike, entryOf);
    case CLAMP_DOUBLE:
      return map(values, [range = table.read<Range>(instruction.constants)](u64 x) {
        return (x & ~SIGN_BIT) > INFINITY_BITS ? range.other : clamped<i64>(x, range);
      });
    case ROUND_DOUBLE:
      return map(values, [](u64 x) { return bitsOf(nearest(doubleOf(x))); });
    case NDTRI_DOUBLE:
      return map(values, [](u64 x) { return bitsOf(calledNdtri(doubleOf(x))); });
    default:
      return map(values, [types = table.table.words() + instruction.constants](u64 x) {
        return anyCast(reinterpret_cast<const Type*>(types), x);
      });
  }
}

template <bool SMALL_CODE, typename Word, u32 COUNT, typename EntryOf>
DEVICE void run(const Reader& table, const Instruction& instruction, Word (&values)[COUNT], bool alike,
                EntryOf entryOf) {
  u32 bits = instruction.bits, mask = ~0u >> (32 - bits) % 32;
  switch (instruction.opcode) {
    case NONZERO:
      return map(values, [](Word x) { return x != 0; });
    case SIGN_EXTEND:
      return map(values, [=](u32 x) { return i64(i32(x << (32 - bits)) >> (32 - bits)); });
    case KEEP_LOW_BITS:
      return map(values, [=](u32 x) { return x & mask; });
    case SIGNED_TO_FLOAT:
      return map(values, [](i32 x) { return bitsOf(float(x)); });
    case UNSIGNED_TO_FLOAT:
      return map(values, [](u32 x) { return bitsOf(float(x)); });
    case HALF_TO_FLOAT:
      return map(values, [](u16 x) { return bitsOf(floatOfHalf(x)); });
    case BFLOAT_TO_FLOAT:
      return map(values, [](u32 x) { return x << 16; });
    case LOOK_UP_FLOAT:
      return map(values, [floats = table.table.words() + instruction.constants](u32 x) {
        return reinterpret_cast<const u32*>(floats)[x];
      });
    case FLOAT_TO_INTEGER: {
      i32 high = mask >> instruction.flag, low = instruction.flag ? ~high : 0;
      return map(values, [=](u32 x) { return least(most(truncated(floatOf(x)), low), high) & mask; });
    }
    case FLOAT_TO_HALF:
      return map(values, [](u32 x) { return halfOf(floatOf(x)); });
    case FLOAT_TO_BFLOAT:
      return map(values, [](u32 x) { return bfloatOf(x); });
    case FLOAT_TO_SMALL:
      return SmallFloat(table.read<Type>(instruction.constants)).round(values);
    case SCALE_FLOAT:
      return scale<float>(table, instruction, values, alike, entryOf);
    case CLAMP_INTEGER:
      return map(values, [range = table.read<Range>(instruction.constants)](Word x) {
        Word sign = range.other;
        return least<Word>(most<Word>(x ^ sign, range.low ^ sign), range.high ^ sign) ^ sign;
      });
    case CLAMP_FLOAT:
      return map(values, [range = table.read<Range>(instruction.constants)](u32 x) {
        return unlessNan(floatOf(x), clamped<i32>(x, range), range.other);
      });
    case ROUND_FLOAT:
      return map(values, [](u32 x) { return bitsOf(nearest(floatOf(x))); });
    case NDTRI_FLOAT:
      return map(values, [](u32 x) { return bitsOf(SMALL_CODE ? calledNdtri(floatOf(x)) : ndtri(floatOf(x))); });
    case NDTRI_TABLE:
      return map(values, [quantiles = table.read<u64>(instruction.constants)](u32 x) {
        return load<u16>(quantiles + 2 * ndtriTableIndex(x));
      });
    default:
      if constexpr (sizeof(Word) == 8) runWide(table, instruction, values, alike, entryOf);
  }
}

// `entryOf` gives the scale's entry for an element of the batch. They are `alike` if all take the first one's.
template <bool SMALL_CODE, typename Word, u32 COUNT, typename EntryOf>
DEVICE void runProgram(const Reader& table, u32 program, Word (&values)[COUNT], bool alike, EntryOf entryOf) {
  if (program == NO_PROGRAM) return;
  ROLLED for (u32 next = program;; next++) {
    Instruction instruction = table.read<Instruction>(next);

    run<SMALL_CODE>(table, instruction, values, alike, entryOf);
    if (instruction.last) return;
  }
}
