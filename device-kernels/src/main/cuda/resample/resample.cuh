// Any move that resizes an image or reads YUV, with its other regions as convert.cuh's strips. A block takes one tile.
#pragma once
#include "convert/convert.cuh"
#include "resample/resample_sums.cuh"

// Marks a strip whose dims are its channels, its rows and then its images, and are followed by a Picture. Its slots
// are tiles.
EXPORTED constexpr u32 FROM_PICTURE = 1;

template <PixelFormat FORMAT, typename Stride>
DEVICE void sumTile(const u64* table, const Picture& picture, const PictureTile& tile, u64 image,
                    u32 (&words)[PIXELS]) {
  PixelLoader<FORMAT, Stride> loader{picture, image};
  if (picture.method == PICKED) {
    pick(table, tile, loader, words);
  } else if (picture.method == BLENDED) {
    blend(table, tile, loader, words);
  } else {
    sumInBands(table, tile, loader, words);
  }
}

// Where an image starts in the source, in the target and among a scale's entries.
DEVICE Slot locateImage(const Strip& strip, u32 image) {
  Slot start{0, strip.target, strip.entry, 0};
  ROLLED for (u32 d = 2; d < strip.rank; d++) {
    const StripDim& dim = strip.dim(d);
    u32 outer = dim.extent.quotient(image), index = image - outer * dim.extent.value;
    start.source += index * dim.sourceStride, start.target += index * dim.targetStride,
        start.entry += index * dim.entryStride;
    image = outer;
  }
  return start;
}

template <typename Word, typename Stride>
DEVICE void storeTile(const Reader& table, const Strip& strip, const Picture& picture, const PictureTile& tile,
                      Slot start, const u32 (&words)[PIXELS]) {
  if (tile.firstColumn + tile.lane > tile.lastColumn) return;
  StripDim channels = strip.dim(0), rows = strip.dim(1);
  u64 top = stepped<Stride>(start.target, tile.column(), strip.targetStep);
  i32 entry = start.entry + tile.column() * strip.entryStep;
  u32 order = picture.channelOrder, otherBytes = picture.format == FLOAT_PIXEL ? 0x3210 : 0x4440;
  u32 program = strip.program, bytes = strip.toBits / 8;
  // Most programs start with this cast, which costs less than looking it up for each channel.
  Instruction first = program == NO_PROGRAM ? Instruction{} : table.read<Instruction>(program);
  bool toFloat = first.opcode == UNSIGNED_TO_FLOAT;
  if (toFloat) program = first.last ? NO_PROGRAM : program + 1;
  ROLLED for (u32 c = 0; c < channels.extent.value; c++, order >>= 4) {
    Word values[PIXELS];
    EACH_PIXEL(k) values[k] = permuteBytes(words[k], 0, otherBytes | (order & 3));
    if (toFloat) map(values, [](u32 x) { return bitsOf(float(x)); });
    runProgram<true>(table, program, values, rows.entryStride == 0,
                     [&](u32 k) { return entry + i32(tile.row(k)) * rows.entryStride; });
    bySize<Word>(bytes, [&](auto unit) {
      EACH_PIXEL(k)
      if (tile.unclampedRow(k) <= tile.lastRow)
        store<decltype(unit)>(stepped<Stride>(top, tile.unclampedRow(k), rows.targetStride), values[k]);
    });
    top += channels.targetStride, entry += channels.entryStride;
  }
}

// The tiles of an image go row by row.
DEVICE PictureTile tileOf(const Strip& strip, const Picture& picture, u32 chunk) {
  u32 line = strip.slotsPerRow.quotient(chunk), image = picture.tilesDown.quotient(line),
      thread = opaque(threadIndex());
  u32 column = (chunk - line * strip.slotsPerRow.value) * WARP,
      row = (line - image * picture.tilesDown.value) * picture.tileRows;
  return {image,
          column,
          least(column + WARP, picture.across.count) - 1,
          row,
          least(row + picture.tileRows, picture.down.count) - 1,
          thread / WARP,
          thread % WARP};
}

template <typename Word, typename Stride>
DEVICE void resampleTile(const Table& all, const Strip& strip, u32 chunk) {
  const u64* table = all.words();
  const Picture& picture = *reinterpret_cast<const Picture*>(&strip.dim(strip.rank));
  PictureTile tile = tileOf(strip, picture, chunk);
  u64 source = locateImage(strip, tile.image).source;

  u32 words[PIXELS];
  switch (picture.format) {
    case FLOAT_PIXEL:
      sumTile<FLOAT_PIXEL, Stride>(table, picture, tile, source, words);
      break;
    case ONE_BYTE:
      sumTile<ONE_BYTE, Stride>(table, picture, tile, source, words);
      break;
    case TWO_BYTES:
      sumTile<TWO_BYTES, Stride>(table, picture, tile, source, words);
      break;
    case THREE_BYTES:
      sumTile<THREE_BYTES, Stride>(table, picture, tile, source, words);
      break;
    case FOUR_BYTES:
      sumTile<FOUR_BYTES, Stride>(table, picture, tile, source, words);
      break;
    default:
      sumTile<YUV_PIXEL, Stride>(table, picture, tile, source, words);
  }
  // Working the tile out again is cheaper than keeping it in registers.
  tile = tileOf(strip, picture, opaque(chunk));
  storeTile<Word, Stride>(Reader(all, true), strip, picture, tile, locateImage(strip, tile.image), words);
}

// A block's chunks are all of one record, and other strips take their slots in halves. Both leave registers for more
// blocks.
template <typename Word, typename Stride>
DEVICE void resampleStrips(const ChunksLaunch& launch) {
  u32 word;
  Reader(launch.table).find<ChunkRange>(launch.records, blockIndex() * launch.chunksPerBlock, word);
  shareRecord(launch, word);
  const Strip& strip = shared<Strip>(0);
  u32 chunk = blockIndex() * launch.chunksPerBlock - strip.first;
  if (strip.fromBits == FROM_PICTURE) {
    ROLLED do {
      resampleTile<Word, Stride>(launch.table, strip, chunk);
    } while (++chunk < least((blockIndex() + 1) * launch.chunksPerBlock - strip.first, strip.slots));
  } else {
    ROLLED for (u32 half = 0; half < 2 * launch.chunksPerBlock; half++)
      convertChunk<Word, SLOTS / 2>(Reader(launch.table, true), strip, 2 * chunk + half);
  }
}
