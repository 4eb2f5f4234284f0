// Any move that resizes an image or reads YUV, with its other regions as convert.cuh's strips. A block takes a tile of
// one image that is a warp wide, and a thread keeps the sums of up to four of its pixels in registers.
#pragma once
#include "convert.cuh"
#include "picture.cuh"

// Marks a strip whose dims are its channels, its rows and then its images, and are followed by a Picture.
constexpr u32 FROM_PICTURE = 1;

constexpr u32 WARPS = THREADS / WARP;

// Shared memory has the record, then a band of source pixels, then that band resampled across.
constexpr u32 PICTURE_RECORD_BYTES = 2048;

template <u32 CHANNELS, bool FLOATS>
struct Sums {
  u32 of[CHANNELS][PIXELS];

  DEVICE Sums() {
    UNROLLED for (u32 c = 0; c < CHANNELS; c++) EACH_PIXEL(k) of[c][k] = FLOATS ? bitsOf(-0.0f) : 0;
  }
  // A weight of 0 is no tap, whatever lies under it.
  DEVICE void add(u32 c, u32 k, u32 value, i32 weight, i32 drop) {
    if constexpr (FLOATS) {
      if (weight != 0) of[c][k] = bitsOf(fused(floatOf(value), floatOf(weight), floatOf(of[c][k])));
    } else {
      of[c][k] += i32(value * u32(weight)) >> drop;
    }
  }
  DEVICE void addPixel(u32 k, u32 word, i32 weight) {
    UNROLLED for (u32 c = 0; c < CHANNELS; c++) add(c, k, FLOATS ? word : permuteBytes(word, 0, 0x4440 + c), weight, 0);
  }
  DEVICE void round(const PictureAxis& axis) {
    if constexpr (!FLOATS) {
      UNROLLED for (u32 c = 0; c < CHANNELS; c++) EACH_PIXEL(k) of[c][k] = axis.rounded(of[c][k]);
    }
  }
};

// The outputs of a block. A thread's pixels that lie outside it repeat the nearest inside, and are not stored.
struct PictureTile {
  u32 firstColumn, lastColumn, firstRow, lastRow;

  DEVICE u32 column() const { return least(firstColumn + laneIndex(), lastColumn); }
  DEVICE u32 unclampedRow(u32 k) const { return firstRow + threadIndex() / WARP + k * WARPS; }
  DEVICE u32 row(u32 k) const { return least(unclampedRow(k), lastRow); }
};

// Each output loads its own taps, which is best when few outputs share them.
template <u32 CHANNELS, bool FLOATS>
DEVICE void sumDirectly(const u64* table, const PictureTile& tile, const PixelLoader<CHANNELS, FLOATS>& loader, Sums<CHANNELS, FLOATS>& sums) {
  const Picture& picture = loader.picture;
  Taps across(table, picture.across), down(table, picture.down);
  i32 first = across.first(tile.column());
  ROLLED for (u32 y = 0; y < picture.down.width; y++) {
    i32 rows[PIXELS];
    EACH_PIXEL(k) rows[k] = picture.down.pixel(down.first(tile.row(k)) + y);
    Sums<CHANNELS, FLOATS> line;
    ROLLED for (u32 x = 0; x < picture.across.width; x++) {
      i32 weight = across.weight(tile.column(), x);
      u32 words[PIXELS];
      loader(rows, first + x, words);
      EACH_PIXEL(k) line.addPixel(k, words[k], weight);
    }
    line.round(picture.across);
    EACH_PIXEL(k) {
      i32 weight = down.weight(tile.row(k), y);
      UNROLLED for (u32 c = 0; c < CHANNELS; c++) sums.add(c, k, line.of[c][k], weight, picture.down.drop);
    }
  }
}

// A spare word after every 32 keeps lanes that read at a power-of-two stride in different banks.
DEVICE u32 stagedAt(u32 column) { return 4 * (column + column / WARP); }

// The tile's source rows pass through shared memory in bands, so that each pixel is loaded once and each row is resampled
// across once.
template <u32 CHANNELS, bool FLOATS>
DEVICE void sumInBands(const u64* table, const PictureTile& tile, const PixelLoader<CHANNELS, FLOATS>& loader, Sums<CHANNELS, FLOATS>& sums) {
  const Picture& picture = loader.picture;
  Taps across(table, picture.across), down(table, picture.down);
  u32 slots = picture.bandSlots, warp = threadIndex() / WARP;
  u32 slotBytes = 4 * WARPS * picture.pitch, staged = PICTURE_RECORD_BYTES + 4 * warp * picture.pitch;
  u32 lines = PICTURE_RECORD_BYTES + slots * slotBytes + 4 * laneIndex();
  i32 left = across.first(tile.firstColumn), span = across.end(tile.lastColumn) - left;
  i32 first = across.first(tile.column()) - left, end = across.end(tile.column()) - left;
  i32 bottom = down.end(tile.lastRow);
  ROLLED for (i32 top = down.first(tile.firstRow); top < bottom; top += slots * WARPS) {
    i32 rows[PIXELS];
    EACH_PIXEL(k) rows[k] = picture.down.pixel(least(top + i32(warp + least(k, slots - 1) * WARPS), bottom - 1));
    ROLLED for (i32 x = laneIndex(); x < span; x += WARP) {
      u32 words[PIXELS];
      loader(rows, left + x, words);
      EACH_PIXEL(k) if (k < slots) shared<u32>(staged + k * slotBytes + stagedAt(x)) = words[k];
    }
    barrier();
    Sums<CHANNELS, FLOATS> line;
    ROLLED for (i32 x = first; x < end; x++) {
      i32 weight = across.weight(tile.column(), x - first);
      EACH_PIXEL(k) if (k < slots) line.addPixel(k, shared<u32>(staged + k * slotBytes + stagedAt(x)), weight);
    }
    line.round(picture.across);
    EACH_PIXEL(k) {
      UNROLLED for (u32 c = 0; c < CHANNELS; c++) if (k < slots) shared<u32>(lines + 4 * WARP * ((warp + k * WARPS) * CHANNELS + c)) = line.of[c][k];
    }
    barrier();
    EACH_PIXEL(k) {
      u32 row = tile.unclampedRow(k);
      if (row > tile.lastRow) continue;
      i32 from = down.first(row), to = least(down.end(row), top + i32(slots * WARPS));
      ROLLED for (i32 y = most(from, top); y < to; y++) {
        i32 weight = down.weight(row, y - from);
        UNROLLED for (u32 c = 0; c < CHANNELS; c++) sums.add(c, k, shared<u32>(lines + 4 * WARP * ((y - top) * CHANNELS + c)), weight, picture.down.drop);
      }
    }
  }
}

template <u32 CHANNELS, bool FLOATS>
DEVICE void sumTile(const u64* table, const Picture& picture, const PictureTile& tile, u64 image, const StripDim& channels, u32 (&results)[4][PIXELS]) {
  PixelLoader<CHANNELS, FLOATS> loader{picture, image, i32(channels.sourceStride), i32(channels.extent.value - 1)};
  Sums<CHANNELS, FLOATS> sums;
  if (picture.bandSlots == 0) {
    sumDirectly(table, tile, loader, sums);
  } else {
    sumInBands(table, tile, loader, sums);
  }
  sums.round(picture.down);
  UNROLLED for (u32 c = 0; c < 4; c++) EACH_PIXEL(k) results[c][k] = sums.of[least(c, CHANNELS - 1)][k];
}

// Where an image starts in the source, in the target and among a scale's entries.
DEVICE Slot locateImage(const Strip& strip, u32 image) {
  Slot start{0, strip.target, strip.entry, 0};
  ROLLED for (u32 d = 2; d < strip.rank; d++) {
    const StripDim& dim = strip.dim(d);
    u32 outer = dim.extent.quotient(image), index = image - outer * dim.extent.value;
    start.source += index * dim.sourceStride, start.target += index * dim.targetStride, start.entry += index * dim.entryStride;
    image = outer;
  }
  return start;
}

template <typename Word>
DEVICE void storeTile(const u64* table, const Strip& strip, const PictureTile& tile, Slot start, u32 (&results)[4][PIXELS]) {
  const StripDim &channels = strip.dim(0), &rows = strip.dim(1);
  start.target += tile.column() * strip.targetStep + tile.unclampedRow(0) * rows.targetStride;
  start.entry += tile.column() * strip.entryStep;
  bool inside = tile.firstColumn + laneIndex() <= tile.lastColumn;
  ROLLED for (u32 c = 0; c < channels.extent.value; c++, start.target += channels.targetStride, start.entry += channels.entryStride) {
    // Registers have no index, so each channel in turn moves to the front.
    Word values[PIXELS];
    EACH_PIXEL(k) values[k] = results[0][k], results[0][k] = results[1][k], results[1][k] = results[2][k], results[2][k] = results[3][k];
    runProgram<true>(table, strip.program, values, rows.entryStride == 0, [&](u32 k) { return start.entry + i32(tile.row(k)) * rows.entryStride; });
    bySize<Word>(strip.toBits / 8, [&](auto unit) {
      EACH_PIXEL(k) if (inside && tile.unclampedRow(k) <= tile.lastRow) store<decltype(unit)>(start.target + k * WARPS * rows.targetStride, values[k]);
    });
  }
}

template <typename Word>
DEVICE void resampleTile(const u64* table, const Strip& strip, u32 chunk) {
  const Picture& picture = *reinterpret_cast<const Picture*>(&strip.dim(strip.rank));
  u32 line = strip.slotsPerRow.quotient(chunk), image = picture.tilesDown.quotient(line);
  u32 column = (chunk - line * strip.slotsPerRow.value) * WARP, row = (line - image * picture.tilesDown.value) * picture.tileRows;
  PictureTile tile{column, least(column + WARP, picture.across.count) - 1, row, least(row + picture.tileRows, picture.down.count) - 1};
  u64 source = locateImage(strip, image).source;
  const StripDim& channels = strip.dim(0);
  u32 results[4][PIXELS];
  if (picture.format == FLOAT_PIXELS) {
    sumTile<1, true>(table, picture, tile, source, channels, results);
  } else if (channels.extent.value == 1) {
    sumTile<1, false>(table, picture, tile, source, channels, results);
  } else if (channels.extent.value < 4) {
    sumTile<3, false>(table, picture, tile, source, channels, results);
  } else {
    sumTile<4, false>(table, picture, tile, source, channels, results);
  }
  storeTile<Word>(table, strip, tile, locateImage(strip, image), results);
}

// Other strips take half of their usual slots a thread, which leaves the registers for more blocks.
template <typename Word>
DEVICE void resampleStrips(const ChunksLaunch& launch) {
  forEachChunk<Strip, 2>(launch, [&](const Strip& strip, u32 chunk) {
    if (strip.fromBits == FROM_PICTURE) {
      resampleTile<Word>(launch.table.words(), strip, chunk);
    } else {
      convertChunk<Word, SLOTS / 2>(launch.table.words(), strip, chunk);
    }
  });
}
