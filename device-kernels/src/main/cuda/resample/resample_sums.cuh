// The three ways in which a block makes the pixels of a tile. The tile is a warp wide, and a thread has up to four of
// its rows.
#pragma once
#include "common/tile_ranges.cuh"
#include "resample/picture.cuh"

EXPORTED constexpr u32 WARPS = THREADS / WARP;
constexpr u32 BAND_ROWS = WARPS * PIXELS;

// A thread's pixels that lie outside the tile repeat the nearest inside, and are not stored.
struct PictureTile {
  u32 image, firstColumn, lastColumn, firstRow, lastRow;
  u32 warp, lane;

  DEVICE u32 column() const { return least(firstColumn + lane, lastColumn); }
  DEVICE u32 unclampedRow(u32 k) const { return firstRow + warp + k * WARPS; }
  DEVICE u32 row(u32 k) const { return least(unclampedRow(k), lastRow); }
};

// Each output is one source pixel.
template <typename Loader>
DEVICE void pick(const u64* table, const PictureTile& tile, const Loader& loader, u32 (&words)[PIXELS]) {
  const PictureAxis &x = loader.picture.across, &y = loader.picture.down;
  typename Loader::Column column = loader.column(Taps(table, x).range(tile.column()).first);
  u32 samples[PIXELS][Loader::CHANNELS];
  EACH_PIXEL(k) loader.read(column, y.pixel(Taps(table, y).range(tile.row(k)).first), samples[k]);
  EACH_PIXEL(k) loader.toChannels(samples[k]), words[k] = pixelWord(samples[k]);
}

// Each output loads its own taps. It has two at most on each axis, with no negative weight, so no sum needs a clamp.
template <typename Loader>
DEVICE void blend(const u64* table, const PictureTile& tile, const Loader& loader, u32 (&words)[PIXELS]) {
  constexpr bool FLOATS = Loader::FLOATS;
  const PictureAxis &x = loader.picture.across, &y = loader.picture.down;
  Taps across(table, x), down(table, y);
  i32 first = across.range(tile.column()).first;
  Pair weights = *across.ofColumn(tile.column());
  typename Loader::Column columns[] = {loader.column(first), loader.column(first + 1)};

  EACH_PIXEL(k) words[k] = 0;
  constexpr u32 TOGETHER = Loader::READS / 4;
  UNROLLED for (u32 done = 0; done < PIXELS; done += TOGETHER) {
    if (tile.unclampedRow(done) > tile.lastRow) return;
    u32 samples[TOGETHER][2][2][Loader::CHANNELS];
    Pair rowWeights[TOGETHER];
    UNROLLED for (u32 k = 0; k < TOGETHER; k++) {
      i32 top = down.range(tile.row(done + k)).first;
      rowWeights[k] = *down.ofRow(tile.row(done + k));
      UNROLLED for (u32 i = 0; i < 4; i++)
        loader.read(columns[i % 2], y.pixel(top + i / 2), samples[k][i / 2][i % 2]);
    }
    UNROLLED for (u32 k = 0; k < TOGETHER; k++) {
      u32 sums[Loader::CHANNELS];
      EACH_CHANNEL(c) sums[c] = FLOATS ? EMPTY_SUM<true> : y.half;
      UNROLLED for (u32 tap = 0; tap < 2; tap++) {
        auto& [left, right] = samples[k][tap];
        i32 weight = tap ? rowWeights[k].second : rowWeights[k].first;
        loader.toChannels(left), loader.toChannels(right);
        EACH_CHANNEL(c) {
          u32 bandRow = addTap<FLOATS>(addTap<FLOATS>(FLOATS ? EMPTY_SUM<true> : x.half, left[c], weights.first),
                                       right[c], weights.second);
          sums[c] =
              FLOATS ? addTap<true>(sums[c], bandRow, weight) : sums[c] + ((bandRow >> x.shift) * weight >> y.drop);
        }
      }
      EACH_CHANNEL(c) sums[c] >>= FLOATS ? 0 : y.shift;
      words[done + k] = pixelWord(sums);
    }
  }
}

// A staged column is a vector of four rows' pixels. A spare one after every eight keeps lanes that read at a
// power-of-two stride in different banks.
DEVICE u32 stagedAt(u32 column) {
  return VECTOR * (column + column / 8);
}

// Copies `count` columns of a warp's rows to shared memory.
template <typename Loader>
DEVICE void stage(const Loader& loader, u32 lane, i32 firstRow, i32 left, u32 count, u32 staged) {
  constexpr u32 TOGETHER = Loader::READS / PIXELS;
  i32 rows[PIXELS];
  EACH_PIXEL(k) rows[k] = loader.picture.down.pixel(firstRow + k);
  ROLLED for (u32 first = lane; first < count; first += TOGETHER * WARP) {
    u32 samples[TOGETHER][PIXELS][Loader::CHANNELS];
    UNROLLED for (u32 i = 0; i < TOGETHER; i++) {
      typename Loader::Column column = loader.column(left + least(first + i * WARP, count - 1));
      EACH_PIXEL(k) loader.read(column, rows[k], samples[i][k]);
    }
    UNROLLED for (u32 i = 0; i < TOGETHER; i++) {
      Vector pixels;
      EACH_PIXEL(k) loader.toChannels(samples[i][k]), pixels.word[k] = pixelWord(samples[i][k]);
      if (first + i * WARP < count) shared<Vector>(staged + stagedAt(first + i * WARP)) = pixels;
    }
  }
}

// A warp resamples four source rows across, and leaves them in the band. A long stretch of columns is staged in parts.
template <typename Loader>
DEVICE void resampleAcross(const Taps& across, const PictureTile& tile, const Loader& loader, i32 firstRow, u32 band) {
  constexpr bool FLOATS = Loader::FLOATS;
  const Picture& picture = loader.picture;
  u32 staged = RECORD_BYTES + 4 * BAND_ROWS * WARP * Loader::CHANNELS + tile.warp * stagedAt(picture.stagedColumns);

  auto bandRow = [=](u32 k, u32 c) -> u32& { return shared<u32>(band + 4 * WARP * (k * Loader::CHANNELS + c)); };
  u32 sums[PIXELS][Loader::CHANNELS];
  i32 left = across.range(tile.firstColumn).first;
  ROLLED for (bool resumes = false;; resumes = true) {
    u32 count = least<u32>(across.range(tile.lastColumn).second + 1 - left, picture.stagedColumns);
    stage(loader, tile.lane, firstRow, left, count, staged);
    warpBarrier();
    EACH_PIXEL(k) EACH_CHANNEL(c) sums[k][c] = resumes ? bandRow(k, c) : EMPTY_SUM<FLOATS>;
    u32 column = opaque(tile.column());
    Pair own = across.range(column);
    u32 pairsDone = most(left + 1 - own.first, 0) / 2;
    const Pair* weights = across.ofColumn(column, least(pairsDone, across.pairs));
    i32 end = least(own.second - left, i32(count) - 1);
    ROLLED for (i32 at = own.first + 2 * pairsDone - left; at < end;
                    at += 2, weights = stepped(weights, across.count)) {
      Pair pair = *weights;
      Vector first = shared<Vector>(staged + stagedAt(at)), second = shared<Vector>(staged + stagedAt(at + 1));
      // A channel's sum also picks up the higher channels, which are subtracted at the end. That saves masking each
      // byte.
      EACH_PIXEL(k) EACH_CHANNEL(c) {
        sums[k][c] = addTap<FLOATS>(addTap<FLOATS>(sums[k][c], first.word[k] >> 8 * c, pair.first),
                                    second.word[k] >> 8 * c, pair.second);
      }
    }
    warpBarrier();
    // Lanes finish in order.  Parts overlap by a column, so that each pair of taps lies in one.
    u32 finished = countLanes(own.second < left + i32(count));
    if (finished == WARP) break;
    // The sums wait in shared memory, since staging needs their registers.
    EACH_PIXEL(k) EACH_CHANNEL(c) bandRow(k, c) = sums[k][c];
    left = most(i32(shuffle(own.first, finished)), left + i32(count) - 1);
  }
  PictureAxis axis = picture.across;
  EACH_PIXEL(k) EACH_CHANNEL(c) {
    u32 higher = c + 1 < Loader::CHANNELS ? sums[k][least(c + 1, Loader::CHANNELS - 1)] : 0;
    bandRow(k, c) = FLOATS ? sums[k][c] : axis.rounded(sums[k][c] - 256 * higher);
  }
}

// The tile's source rows pass through shared memory in bands, so that each is loaded and resampled across once.
template <typename Loader>
DEVICE void sumInBands(const u64* table, PictureTile tile, const Loader& loader, u32 (&words)[PIXELS]) {
  constexpr u32 BAND_ROW_BYTES = 4 * WARP * Loader::CHANNELS;
  const Picture& picture = loader.picture;
  Taps across(table, picture.across), down(table, picture.down);
  u32 band = RECORD_BYTES + 4 * tile.lane, ownRow = tile.warp * PIXELS;
  u32 sums[PIXELS][Loader::CHANNELS];
  EACH_PIXEL(k) EACH_CHANNEL(c) sums[k][c] = EMPTY_SUM<Loader::FLOATS>;
  i32 bottom = down.range(tile.lastRow).second;
  // Weights that are read one after another would each wait for memory, so they are first fetched together. The store
  // keeps the compiler from dropping the loads.
  i32 fetched = 0;
  EACH_PIXEL(k) {
    fetched ^= across.ofColumn(tile.column(), least(tile.warp + k * WARPS, across.pairs - 1))->first;
    fetched ^= down.ofRow(tile.row(k))[least(tile.lane, down.pairs - 1)].first;
  }
  shared<i32>(band + ownRow * BAND_ROW_BYTES) = fetched;
  ROLLED for (i32 top = down.range(tile.firstRow).first; top < bottom;) {
    if (top + i32(ownRow) < bottom) resampleAcross(across, tile, loader, top + ownRow, band + ownRow * BAND_ROW_BYTES);
    barrier();
    // Keeps the addresses below from being worked out before the loop, and held in registers.
    tile.warp = opaque(tile.warp), tile.lane = opaque(tile.lane);
    i32 next = top + BAND_ROWS;
    EACH_PIXEL(k) {
      if (tile.unclampedRow(k) > tile.lastRow) continue;
      Pair range = down.range(tile.unclampedRow(k));
      i32 first = most(range.first, top), count = least(range.second, next) - first;
      const i32* weights = stepped(&down.ofRow(tile.unclampedRow(k))->first, first - range.first);
      u32 bandRow = band + (first - top) * BAND_ROW_BYTES;
      UNROLLED_BY_4 for (i32 y = 0; y < count; y++) {
        EACH_CHANNEL(c)
        sums[k][c] =
            addTap<Loader::FLOATS>(sums[k][c], shared<u32>(bandRow + y * BAND_ROW_BYTES + 4 * WARP * c), weights[y]);
      }
    }
    // Rows that no output reads are skipped.
    Pair range = down.range(least(tile.firstRow + tile.lane, tile.lastRow));
    top = most(next, i32(shuffle(range.first, least(countLanes(range.second <= next), WARP - 1))));
    barrier();
  }
  EACH_PIXEL(k) {
    if constexpr (!Loader::FLOATS) EACH_CHANNEL(c) sums[k][c] = picture.down.rounded(sums[k][c]);
    words[k] = pixelWord(sums[k]);
  }
}
