// A picture as ResampleLaunch.java writes it, and the loads of its pixels. The arithmetic is that of internal.image.
#pragma once
#include "common/geometry.cuh"

// A thread works on this many rows of one column at a time.
EXPORTED constexpr u32 PIXELS = 4;
#define EACH_PIXEL(k) UNROLLED for (u32 k = 0; k < PIXELS; k++)
#define EACH_CHANNEL(c) UNROLLED for (u32 c = 0; c < Loader::CHANNELS; c++)

EXPORTED constexpr u32 YUV_BITS = 20;

// A pixel of bytes reaches from its lowest channel to its highest.
EXPORTED enum PixelFormat : u32 { FLOAT_PIXEL, ONE_BYTE, TWO_BYTES, THREE_BYTES, FOUR_BYTES, YUV_PIXEL };

// `Stride` is i32 in a launch whose strides all fit one.
template <typename Stride>
DEVICE u64 stepped(u64 address, i32 steps, const i64& stride) {
  if constexpr (sizeof(Stride) == 4) return addProduct(address, steps, i32(stride));
  return address + steps * stride;
}

template <typename T>
DEVICE const T* stepped(const T* pointer, u32 steps) {
  return reinterpret_cast<const T*>(addProduct(reinterpret_cast<u64>(pointer), steps, sizeof(T)));
}

// Each output is one source pixel, or lies between two on each axis, or its source rows pass through shared memory.
EXPORTED enum Method : u32 { PICKED, BLENDED, IN_BANDS };

EXPORTED struct PicturePlane {
  u64 origin;
  i64 rowStride, columnStride;
  u32 rowShift, columnShift;
};

EXPORTED struct alignas(8) PictureAxis {
  i32 start, step, last;
  u32 count, width;
  u32 taps;  // A word of the launch's table.
  i32 drop, half, shift, lowest, highest;

  DEVICE i32 pixel(i32 index) const { return start + step * least(most(index, 0), last); }
  DEVICE u32 rounded(u32 sum) const { return least(most((i32(sum) + half) >> shift, lowest), highest); }
};

// An output's source indices, or the weights of two of them.
struct alignas(8) Pair {
  i32 first, second;
};

// The ranges of all outputs, and then their weights in pairs. A warp's lanes have neighbouring columns of one row, so
// going across, the same pair of each output lies together, and going down, the pairs of one output.
struct Taps {
  const Pair* table;
  u32 count, pairs;

  DEVICE Taps(const u64* words, const PictureAxis& axis)
      : table(stepped(reinterpret_cast<const Pair*>(words), axis.taps)),
        count(axis.count),
        pairs((axis.width + 1) / 2) {}
  DEVICE Pair range(u32 output) const { return *stepped(table, output); }
  DEVICE const Pair* ofColumn(u32 output, u32 pair = 0) const { return stepped(table, count + pair * count + output); }
  DEVICE const Pair* ofRow(u32 output) const { return stepped(table, count + output * pairs); }
};

// The offsets of Y, U and V are folded into the biases.
EXPORTED struct alignas(8) Colours {
  i32 black, luma, redBias, redV, greenBias, greenU, greenV, blueBias, blueU;
};

EXPORTED struct Picture {
  PicturePlane planes[3];
  PictureAxis down, across;
  Divisor tilesDown;
  PixelFormat format;
  Method method;
  u32 tileRows, stagedColumns;
  u32 channelOrder;  // Four bits for each of the region's channels, which say where it lies in a pixel.
  Colours colours;
};

// Loads the channels of pixels.
template <PixelFormat FORMAT, typename Stride>
struct PixelLoader {
  static constexpr bool FLOATS = FORMAT == FLOAT_PIXEL;
  static constexpr u32 PLANES = FORMAT == YUV_PIXEL ? 3 : 1;
  static constexpr u32 CHANNELS = FLOATS ? 1 : FORMAT == YUV_PIXEL ? 3 : FORMAT;

  // With more reads in flight than this, a thread would need over 64 registers.
  static constexpr u32 READS = CHANNELS == 4 || PLANES > 1 ? 4 : 8;

  struct Column {
    u64 top[PLANES];
  };

  const Picture& picture;
  u64 image;  // From the first plane's origin.

  DEVICE Column column(i32 index) const {
    i32 pixel = picture.across.pixel(index);
    Column column;
    UNROLLED for (u32 p = 0; p < PLANES; p++) {
      const PicturePlane& plane = picture.planes[p];
      column.top[p] = stepped<Stride>(plane.origin + (PLANES == 1 ? image : 0), p ? pixel >> plane.columnShift : pixel,
                                      plane.columnStride);
    }
    return column;
  }

  DEVICE void read(const Column& column, i32 row, u32 (&samples)[CHANNELS]) const {
    UNROLLED for (u32 c = 0; c < CHANNELS; c++) {
      u32 p = PLANES == 1 ? 0 : c;
      u64 address =
          stepped<Stride>(column.top[p], p ? row >> picture.planes[1].rowShift : row, picture.planes[p].rowStride);
      samples[c] = FLOATS ? load<u32>(address) : load<u8>(address + (c - p));
    }
  }

  // Separate from `read`, so that all loads are issued before any is used.
  DEVICE void toChannels(u32 (&samples)[CHANNELS]) const {
    if constexpr (FORMAT == YUV_PIXEL) {
      const Colours& by = picture.colours;
      i32 base = most(i32(samples[0]), by.black) * by.luma, u = samples[1], v = samples[2];
      i32 sums[] = {base + by.redBias + by.redV * v, base + by.greenBias + by.greenU * u + by.greenV * v,
                    base + by.blueBias + by.blueU * u};
      UNROLLED for (u32 c = 0; c < 3; c++)
        samples[c] = least(most(sums[c] >> YUV_BITS, 0), 255);
    }
  }
};

// A float, or a byte for each channel.
template <u32 CHANNELS>
DEVICE u32 pixelWord(const u32 (&channels)[CHANNELS]) {
  u32 word = channels[CHANNELS - 1];
  UNROLLED for (u32 c = CHANNELS - 1; c > 0; c--)
    word = permuteBytes(channels[c - 1], word, 0x6540);
  return word;
}

// A float sum starts at -0, since adding any float to that gives the same float.
template <bool FLOATS>
constexpr u32 EMPTY_SUM = FLOATS ? 0x80000000 : 0;

// A weight of 0 is no tap, whatever lies under it.
template <bool FLOATS>
DEVICE u32 addTap(u32 sum, u32 value, i32 weight) {
  if constexpr (FLOATS) return weight == 0 ? sum : bitsOf(fused(floatOf(value), floatOf(weight), floatOf(sum)));
  return sum + value * u32(weight);
}
