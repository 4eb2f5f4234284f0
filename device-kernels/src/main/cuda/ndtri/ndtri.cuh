// The inverse normal CDF, operation for operation as in NdtriMath.java, so that both give the same bits.
#pragma once
#include "common/geometry.cuh"
#include "ndtri/ndtri_coefficients.cuh"

template <typename Real, u32 COUNT>
DEVICE Real polynomial(const Real (&coefficients)[COUNT], Real x) {
  Real sum = coefficients[COUNT - 1];
  UNROLLED for (u32 i = COUNT - 1; i > 0; i--)
    sum = fused(sum, x, coefficients[i - 1]);
  return sum;
}

DEVICE float minusLog2(float t, float plus) {
  u32 exponent = (bitsOf(t) - 0x3F2AAAAB) & 0xFF800000;
  float f = floatOf(bitsOf(t) - exponent) - 1;
  return fused(f, polynomial(FLOAT_LOG, f), fused(float(i32(exponent)), -0x1p-23f, plus));
}

DEVICE double minusLog2(double t, double plus) {
  i32 exponent = i64(bitsOf(t) - 0x3FE6A09E667F3BCD) >> 52;
  double m = doubleOf(bitsOf(t) - (u64(exponent) << 52));
  double s = (m - 1) / (m + 1);
  return fused(s, polynomial(DOUBLE_LOG, s * s), plus - exponent);
}

template <typename Real>
DEVICE double tailFactor(Real w, const Real* piece, int degree) {
  Real root = squareRoot(w);
  ROLLED while (root > piece[0])
    piece += degree + 3;
  Real x = fused(fused(-root, root, w), Real(0.5) / piece[1], root - piece[1]);
  Real sum = piece[2 + degree];
  UNROLLED for (int i = degree - 1; i > 0; i--)
    sum = fused(sum, x, piece[2 + i]);
  return fused(double(sum), double(x), double(piece[2]));
}

// One input in 500 comes here, or fewer.
RARELY_CALLED float outsideCentre(float p, float t) {
  if (!(t > 0)) return floatOf(p == 0 ? 0xFF800000 : p == 1 ? 0x7F800000 : 0x7FC00000);
  return (p - 0.5) * tailFactor(minusLog2(t * 0x1p24f, 22.0f), FLOAT_TAIL, FLOAT_TAIL_DEGREE);
}

RARELY_CALLED double outsideCentre(double p, double t) {
  if (!(t > 0)) return doubleOf(u64(p == 0 ? 0xFFF0 : p == 1 ? 0x7FF0 : 0x7FF8) << 48);
  double factor = tailFactor(minusLog2(t * 0x1p54, 52.0), DOUBLE_TAIL, DOUBLE_TAIL_DEGREE);
  return fused(p, factor, -0.5 * factor);
}

template <typename Real, u32 COUNT>
DEVICE Real ndtri(Real p, const Real (&centre)[COUNT], Real leastCentral, Real origin) {
  Real t = fused(-p, p, p);
  Real factor = polynomial(centre, minusLog2(t, -2 - origin));
  Real x = fused(p, factor, Real(-0.5) * factor);
  if (!(t >= leastCentral)) x = outsideCentre(p, t);
  return x;
}

DEVICE float ndtri(float p) {
  constexpr float LEAST_CENTRAL = 0.25f / (1 << int(FLOAT_CENTRE_END));
  return ndtri(p, FLOAT_CENTRE, LEAST_CENTRAL, FLOAT_CENTRE_ORIGIN);
}

DEVICE double ndtri(double p) {
  constexpr double LEAST_CENTRAL = 0.25 / (1 << int(DOUBLE_CENTRE_END));
  return ndtri(p, DOUBLE_CENTRE, LEAST_CENTRAL, DOUBLE_CENTRE_ORIGIN);
}

// The codes from 0 to 1 come first in both 16-bit formats, and the table's last entry is NaN.
DEVICE u32 ndtriTableIndex(u32 code) {
  constexpr u32 ENTRIES = 1 << 14, NEGATIVE_ZERO = 0x8000;
  return least(code == NEGATIVE_ZERO ? 0 : code, ENTRIES - 1);
}
