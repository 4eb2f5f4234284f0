// Any move that resizes an image or reads YUV, with its other regions moved as in convert.cuh. A block takes one tile.
#pragma once
#include "convert/convert.cuh"
#include "resample/resample_sums.cuh"

// Marks a region whose dims are its channels, its rows and then its images, and are followed by a Picture. Its items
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
DEVICE Item locateImage(const ConvertRegion& region, u32 image) {
  Item start{0, region.target, region.entry, 0};
  ROLLED for (u32 d = 2; d < region.rank; d++) {
    const ConvertDim& dim = region.dim(d);
    u32 outer = dim.extent.quotient(image), index = image - outer * dim.extent.value;
    start.source += index * dim.sourceStride, start.target += index * dim.targetStride,
        start.entry += index * dim.entryStride;
    image = outer;
  }
  return start;
}

template <typename Word, typename Stride>
DEVICE void storeTile(const Reader& table, const ConvertRegion& region, const Picture& picture, const PictureTile& tile,
                      Item start, const u32 (&words)[PIXELS]) {
  if (tile.firstColumn + tile.lane > tile.lastColumn) return;
  ConvertDim channels = region.dim(0), rows = region.dim(1);
  u64 top = stepped<Stride>(start.target, tile.column(), region.targetStep);
  i32 entry = start.entry + tile.column() * region.entryStep;
  u32 order = picture.channelOrder, otherBytes = picture.format == FLOAT_PIXEL ? 0x3210 : 0x4440;
  u32 program = region.program, bytes = region.toBits / 8;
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
    bySize<Word>(bytes, [&](auto element) {
      EACH_PIXEL(k)
      if (tile.unclampedRow(k) <= tile.lastRow)
        store<decltype(element)>(stepped<Stride>(top, tile.unclampedRow(k), rows.targetStride), values[k]);
    });
    top += channels.targetStride, entry += channels.entryStride;
  }
}

// The tiles of an image go row by row.
DEVICE PictureTile tileOf(const ConvertRegion& region, const Picture& picture, u32 tileIndex) {
  u32 tileRow = region.itemsPerRow.quotient(tileIndex), image = picture.tilesDown.quotient(tileRow),
      thread = opaque(threadIndex());
  u32 column = (tileIndex - tileRow * region.itemsPerRow.value) * WARP,
      row = (tileRow - image * picture.tilesDown.value) * picture.tileRows;
  return {image,
          column,
          least(column + WARP, picture.across.count) - 1,
          row,
          least(row + picture.tileRows, picture.down.count) - 1,
          thread / WARP,
          thread % WARP};
}

template <typename Word, typename Stride>
DEVICE void resampleTile(const Table& all, const ConvertRegion& region, u32 tileIndex) {
  const u64* table = all.words();
  const Picture& picture = *reinterpret_cast<const Picture*>(&region.dim(region.rank));
  PictureTile tile = tileOf(region, picture, tileIndex);
  u64 source = locateImage(region, tile.image).source;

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
  tile = tileOf(region, picture, opaque(tileIndex));
  storeTile<Word, Stride>(Reader(all, true), region, picture, tile, locateImage(region, tile.image), words);
}

// All tiles of a block belong to one record, and regions with no picture move half a tile at a time. Both save
// registers, so that more blocks fit.
template <typename Word, typename Stride>
DEVICE void resampleRegions(const TileRangesLaunch& launch) {
  u32 word;
  Reader(launch.table).find<TileRange>(launch.records, blockIndex() * launch.tilesPerBlock, word);
  shareRecord(launch, word);
  const ConvertRegion& region = shared<ConvertRegion>(0);
  u32 tileIndex = blockIndex() * launch.tilesPerBlock - region.first;
  if (region.fromBits == FROM_PICTURE) {
    ROLLED do {
      resampleTile<Word, Stride>(launch.table, region, tileIndex);
    } while (++tileIndex < least((blockIndex() + 1) * launch.tilesPerBlock - region.first, region.items));
  } else {
    ROLLED for (u32 half = 0; half < 2 * launch.tilesPerBlock; half++)
      convertTile<Word, ITEMS_PER_THREAD / 2>(Reader(launch.table, true), region, 2 * tileIndex + half);
  }
}
