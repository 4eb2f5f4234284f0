// Runs a strip's steps on a thread's slots. A whole block takes the same branch, once for all the elements of a thread.
#pragma once
#include "formats.cuh"
#include "ndtri.cuh"
#include "strip.cuh"

// Elements are held as their zero-extended bits. The opcodes from FLOAT_TO_DOUBLE on need 64-bit words.
enum Opcode : u16 {
  END,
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

struct alignas(8) Instruction {
  Opcode opcode;
  u8 bits;
  bool flag;      // Whether an integer result is signed, or a scale has several entries.
  u32 constants;  // A word of the launch's table.
};

template <typename Word, u32 COUNT, typename Function>
DEVICE void map(Word (&values)[COUNT][LANES], Function function) {
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    EACH_WORD(j) values[k][j] = function(values[k][j]);
  }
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

template <typename Real, typename Word, u32 COUNT>
DEVICE void scale(const Strip& strip, bool several, const u64* constants, const Slot (&slots)[COUNT], Word (&values)[COUNT][LANES]) {
  const Scale<Real>* entries = reinterpret_cast<const Scale<Real>*>(constants);
  if (!several) return map(values, Scale<Real>(entries[0]));
  i32 step = strip.entryStep;
  UNROLLED for (u32 k = 0; k < COUNT; k++) {
    if (step == 0) {
      Scale<Real> entry = entries[slots[k].entry];
      EACH_WORD(j) values[k][j] = entry(values[k][j]);
    } else {
      EACH_WORD(j) values[k][j] = entries[slots[k].entry + i32(slots[k].element(j, strip.length)) * step](values[k][j]);
    }
  }
}

// Rounds a float32 to a format of 8 bits or fewer that has a sign, subnormals and ties to even.
struct SmallFloat {
  u32 dropped, leastNormal, bias, largest, nanCode, signShift;
  float subnormalRounder;

  DEVICE explicit SmallFloat(const Type& type)
      : dropped(23 - type.mantissaBits),
        leastNormal((type.minExponent + 127) << 23),
        bias(leastNormal - (1 << 23) - (1 << (dropped - 1)) + 1),
        largest(most(type.maxCode, type.infinityCode)),
        nanCode(type.nanCode),
        signShift(type.bits - 1),
        subnormalRounder(floatOf(leastNormal + (dropped << 23))) {}

  DEVICE u32 operator()(u32 bits) const {
    u32 magnitude = bits & 0x7FFFFFFF;
    u32 code = magnitude >= leastNormal ? (magnitude - bias + (magnitude >> dropped & 1)) >> dropped
                                        : bitsOf(floatOf(magnitude) + subnormalRounder) - bitsOf(subnormalRounder);
    return magnitude > 0x7F800000 ? nanCode : least(code, largest) | bits >> 31 << signShift;
  }
};

DEVICE u32 bfloatOf(u32 bits) { return (bits & 0x7FFFFFFF) > 0x7F800000 ? 0x7FC0 : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16; }

RARELY_CALLED u64 anyCast(const Type* types, u64 code) { return convert(types[0], types[1], code) & types[1].mask(); }

template <u32 COUNT>
DEVICE void runWide(const Instruction& instruction, const u64* constants, const Strip& strip, const Slot (&slots)[COUNT], u64 (&values)[COUNT][LANES]) {
  switch (instruction.opcode) {
    case FLOAT_TO_DOUBLE: return map(values, [](u32 x) { return bitsOf(double(floatOf(x))); });
    case DOUBLE_TO_FLOAT: return map(values, [](u64 x) { return bitsOf(float(doubleOf(x))); });
    case LONG_TO_FLOAT: return map(values, [](i64 x) { return bitsOf(float(x)); });
    case LONG_TO_DOUBLE: return map(values, [](i64 x) { return bitsOf(double(x)); });
    case SCALE_DOUBLE: return scale<double>(strip, instruction.flag, constants, slots, values);
    case NDTRI_DOUBLE: return map(values, [](u64 x) { return bitsOf(ndtri(doubleOf(x))); });
    default: return map(values, [=](u64 x) { return anyCast(reinterpret_cast<const Type*>(constants), x); });
  }
}

template <typename Word, u32 COUNT>
DEVICE void run(const Instruction& instruction, const u64* constants, const Strip& strip, const Slot (&slots)[COUNT], Word (&values)[COUNT][LANES]) {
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
    case SCALE_FLOAT: return scale<float>(strip, instruction.flag, constants, slots, values);
    case NDTRI_FLOAT: return map(values, [](u32 x) { return bitsOf(ndtri(floatOf(x))); });
    case NDTRI_TABLE: return map(values, [table = *constants](u32 x) { return load<u16>(table + 2 * ndtriTableIndex(x)); });
    default:
      if constexpr (sizeof(Word) == 8) runWide(instruction, constants, strip, slots, values);
  }
}

template <typename Word, u32 COUNT>
DEVICE void runProgram(const u64* table, const Strip& strip, const Slot (&slots)[COUNT], Word (&values)[COUNT][LANES]) {
  ROLLED for (u32 next = strip.program;; next++) {
    Instruction instruction = *reinterpret_cast<const Instruction*>(table + next);
    if (instruction.opcode == END) return;
    run(instruction, table + instruction.constants, strip, slots, values);
  }
}
