// Conversions between element types, by the rules of ElementType.java and FloatFormat.java.
#pragma once
#include "common/geometry.cuh"

EXPORTED enum KindCode : u8 { BOOL, SIGNED, UNSIGNED, FLOAT };
EXPORTED enum Format : u8 { FLOAT64, FLOAT32, FLOAT16, BFLOAT16, E4M3FN, E5M2, E2M1, E1M2, E8M0, HIFLOAT8, NO_FORMAT };

EXPORTED struct Type {
  KindCode kind;
  Format format;
  u8 bits, mantissaBits;
  i32 minExponent;
  u16 maxCode, infinityCode, nanCode;

  DEVICE u64 mask() const { return ~u64(0) >> (64 - bits); }
};

constexpr u64 INFINITY_BITS = u64(0x7FF0) << 48, NAN_BITS = u64(0x7FF8) << 48, SIGN_BIT = u64(1) << 63;

DEVICE double powerOfTwo(i32 exponent) { return doubleOf(u64(exponent + 1023) << 52); }
DEVICE i32 exponentOf(u64 magnitudeBits) { return i32(magnitudeBits >> 52) - 1023; }

// HiFloat8's fields, by its count of exponent bits.
DEVICE u32 hiPrefix(u32 exponentBits) {
  return exponentBits == 4 ? 0x60 : 8 << exponentBits;
}
DEVICE u32 hiMantissaBits(u32 exponentBits) { return least(5 - exponentBits, 3u); }
DEVICE u32 hiExponentBits(i32 exponent) { return 32 - leadingZeros(u32(most(exponent, -exponent))); }

DEVICE double decodeHi(u32 code) {
  if (code < 8) return code ? powerOfTwo(i32(code) - 23) : 0;
  u32 exponentBits = code >= 0x60 ? 4 : 28 - leadingZeros(code), mantissaBits = hiMantissaBits(exponentBits);
  i32 field = (code - hiPrefix(exponentBits)) >> mantissaBits, impliedOne = (1 << exponentBits) >> 1;
  i32 exponent = field < impliedOne ? impliedOne + field : -field;
  return double(1 << mantissaBits | (code & ((1 << mantissaBits) - 1))) * powerOfTwo(exponent - mantissaBits);
}

DEVICE u32 encodeHi(u64 magnitude) {
  if (doubleOf(magnitude) < 0x1p-23) return 0;
  if (doubleOf(magnitude) >= 0x1.4p15) return 0x6F;
  i32 exponent = exponentOf(magnitude);
  u32 kept = exponent < -15 ? 0 : hiMantissaBits(hiExponentBits(exponent));
  u64 rounded = (magnitude + (u64(1) << (51 - kept))) & ~u64(0) << (52 - kept);
  exponent = exponentOf(rounded);
  if (exponent < -15) return most(exponent + 23, 1);
  u32 exponentBits = hiExponentBits(exponent), mantissaBits = hiMantissaBits(exponentBits);
  u32 field = exponent > 0 ? exponent - (1 << (exponentBits - 1)) : -exponent;
  return hiPrefix(exponentBits) | field << mantissaBits |
         (u32(rounded >> (52 - mantissaBits)) & ((1 << mantissaBits) - 1));
}

DEVICE double decodeFloat(const Type& type, u64 bits) {
  if (type.format == FLOAT64) return doubleOf(bits);
  if (type.format == FLOAT32 || type.format == BFLOAT16) return floatOf(u32(bits) << (32 - type.bits));
  u32 code = bits, sign = code >> (type.bits - 1), magnitude = code - (sign << (type.bits - 1));
  if (type.nanCode && code == type.nanCode) return doubleOf(NAN_BITS);
  if (type.format == E8M0) return powerOfTwo(code + type.minExponent);
  double value;
  if (type.infinityCode && magnitude == type.infinityCode) {
    value = doubleOf(INFINITY_BITS);
  } else if (type.format == HIFLOAT8) {
    value = decodeHi(magnitude);
  } else {
    i32 binade = most(i32(magnitude >> type.mantissaBits) - 1, 0);
    value =
        double(magnitude - (binade << type.mantissaBits)) * powerOfTwo(binade + type.minExponent - type.mantissaBits);
    if (magnitude > type.maxCode) value = doubleOf(NAN_BITS);
  }
  return sign ? -value : value;
}

DEVICE u64 encodeFloat(const Type& type, double value) {
  if (type.format == FLOAT64) return bitsOf(value);
  if (type.format == FLOAT32) return bitsOf(float(value));
  u64 magnitude = bitsOf(value) & ~SIGN_BIT;
  u32 sign = u32(bitsOf(value) >> 63) << (type.bits - 1);
  if (magnitude > INFINITY_BITS) return type.nanCode;
  if (type.format == E8M0) {
    i32 code = exponentOf(magnitude) + i32(magnitude >> 51 & 1) - type.minExponent;
    return value < 0 ? type.nanCode : least<i32>(most(code, 0), type.maxCode);
  }
  if (type.format == HIFLOAT8) {
    u32 code = encodeHi(magnitude);
    return code ? sign | code : 0;
  }
  magnitude = least(magnitude, bitsOf(0x1p200));
  i32 exponent = most(exponentOf(magnitude), type.minExponent);
  u32 steps = nearestInteger(doubleOf(magnitude) * powerOfTwo(type.mantissaBits - exponent));
  u32 code = ((exponent - type.minExponent) << type.mantissaBits) + steps;
  return sign | least<u32>(code, most(type.maxCode, type.infinityCode));
}

DEVICE u64 encodeInteger(const Type& type, double value) {
  if (type.kind == BOOL) return value != 0;
  bool isSigned = type.kind == SIGNED;
  double limit = powerOfTwo(type.bits - isSigned);
  u64 largest = type.mask() >> isSigned;
  if (value >= limit) return largest;
  if (value > 0) return u64(value);
  if (!isSigned || !(value < 0)) return 0;
  return value <= -limit ? largest + 1 : u64(i64(value));
}

// A double that rounds to the target's format as the exact integer would.
DEVICE double standIn(const Type& to, u64 integer, bool isSigned) {
  bool negative = isSigned && i64(integer) < 0;
  u64 magnitude = negative ? 0 - integer : integer;
  u32 excess = to.format == FLOAT64 ? 0 : most(11 - i32(leadingZeros(magnitude)), 0);
  u64 kept = magnitude >> excess << excess;
  double value = double(kept | u64(kept != magnitude) << excess);
  return negative ? -value : value;
}

// Bits above the target's width are unspecified.
DEVICE u64 convert(const Type& from, const Type& to, u64 code) {
  double value;
  if (from.kind == FLOAT) {
    value = decodeFloat(from, code);
  } else {
    if (from.kind == BOOL) code = code != 0;
    if (from.kind == SIGNED) code = i64(code << (64 - from.bits)) >> (64 - from.bits);
    if (to.kind != FLOAT) return to.kind == BOOL ? code != 0 : code;
    value = standIn(to, code, from.kind == SIGNED);
  }
  return to.kind == FLOAT ? encodeFloat(to, value) : encodeInteger(to, value);
}
