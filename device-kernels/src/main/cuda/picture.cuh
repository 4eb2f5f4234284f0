// A picture as ResampleLaunch.java writes it, and the loads of its pixels. The arithmetic is that of internal.image.
#pragma once
#include "geometry.cuh"

// A thread works on this many rows of one column at a time.
constexpr u32 PIXELS = 4;
#define EACH_PIXEL(k) UNROLLED for (u32 k = 0; k < PIXELS; k++)

constexpr u32 YUV_BITS = 20;

enum PixelFormat : u32 { BYTE_PIXELS, FLOAT_PIXELS, YUV_PIXELS };

struct PicturePlane {
  u64 origin;
  i64 rowStride, columnStride;
  u32 rowShift, columnShift;

  DEVICE u64 at(i32 row, i32 column) const {
    return origin + u32(column >> columnShift) * columnStride + u32(row >> rowShift) * rowStride;
  }
};

struct alignas(8) PictureAxis {
  i32 start, step, last;
  u32 count, width;
  u32 taps;  // The word of the launch's table that has each output's first index, then their ends, then each tap's
             // weights.
  i32 drop, half, shift, lowest, highest;

  DEVICE i32 pixel(i32 index) const { return start + step * least(most(index, 0), last); }
  DEVICE u32 rounded(u32 sum) const { return least(most((i32(sum) + half) >> shift, lowest), highest); }
};

struct Taps {
  const i32* numbers;
  u32 count;

  DEVICE Taps(const u64* table, const PictureAxis& axis)
      : numbers(reinterpret_cast<const i32*>(table + axis.taps)), count(axis.count) {}
  DEVICE i32 first(u32 output) const { return numbers[output]; }
  DEVICE i32 end(u32 output) const { return numbers[count + output]; }
  DEVICE i32 weight(u32 output, u32 tap) const { return numbers[(2 + tap) * count + output]; }
};

struct Picture {
  PicturePlane planes[3];
  PictureAxis down, across;
  Divisor tilesDown;
  PixelFormat format;
  u32 tileRows;
  u32 bandSlots, pitch;  // The rows that a thread stages, which is 0 for none, and the words in each.
  i32 black, luma, half, redV, greenU, greenV, blueU;
  u32 colourOrder;  // Picks the region's channels from red, green and blue.

  DEVICE u32 rgb(i32 y, i32 u, i32 v) const {
    i32 base = most(y - black, 0) * luma + half;
    auto level = [](i32 sum) { return u32(least(most(sum >> YUV_BITS, 0), 255)); };
    u32 redGreen = level(base + redV * (v - 128)) | level(base + greenU * (u - 128) + greenV * (v - 128)) << 8;
    return permuteBytes(redGreen, level(base + blueU * (u - 128)), colourOrder);
  }
};

// Loads pixels as words: a float, or a byte for each channel.
template <u32 CHANNELS, bool FLOATS>
struct PixelLoader {
  const Picture& picture;
  u64 image;  // From the first plane's origin.
  i32 channelStride, lastChannel;

  // One column of several rows, with all loads issued before any is used.
  DEVICE void operator()(const i32 (&rows)[PIXELS], i32 index, u32 (&words)[PIXELS]) const {
    i32 column = picture.across.pixel(index);
    if constexpr (FLOATS) {
      EACH_PIXEL(k) words[k] = load<u32>(image + picture.planes[0].at(rows[k], column));
    } else if (CHANNELS == 4 || picture.format == BYTE_PIXELS) {
      EACH_PIXEL(k) {
        u64 address = image + picture.planes[0].at(rows[k], column);
        words[k] = 0;
    UNROLLED for (i32 c = 0; c < i32(CHANNELS); c++) words[k] |= u32(load<u8>(address + least(c, lastChannel) * channelStride)) << 8 * c;
      }
    } else {
      u32 samples[3][PIXELS];
      UNROLLED for (u32 p = 0; p < 3; p++) {
        EACH_PIXEL(k) samples[p][k] = load<u8>(picture.planes[p].at(rows[k], column));
      }
      EACH_PIXEL(k) words[k] = picture.rgb(samples[0][k], samples[1][k], samples[2][k]);
    }
  }
};
