// Sums or searches along an axis, by the rules of Reduce.java. A line is the elements along that axis at one index of
// the others. A thread takes one part of one line, in up to three rounds: to find the line's greatest magnitude, to sum
// or search, and to write the result. The rounds share one loop, which keeps the code small.
#pragma once
#include "convert/program.cuh"
#include "reduce/tally.cuh"

// Strides count bytes, and `entry` counts a scale's entries.
EXPORTED struct LineStep {
  i64 source, target, mask;
  i32 entry;
};

EXPORTED struct LineDim {
  LineStep step;
  Divisor extent;
};

// The table starts with the dims, innermost first. With `sharesMask`, a warp's lanes have the same part and the same
// line of the mask.
EXPORTED struct ReduceLaunch {
  u64 source, target, mask, length;
  LineStep axis;
  u32 lines, reading, writing;
  i32 entry;
  ReduceKind reducing;
  KindCode working;
  u8 rank, partShift, fromBytes, toBytes, maskBytes;
  bool floatMask, sharesMask, along, wide;
  Table table;
};

// As Reduce.MEAN_BLOCK: a mean's part adds its positions in the order 0, 8, 16, 24, 1, 9, and so on.
constexpr i32 MEAN_BLOCK = 32;

enum Round { FOR_MAGNITUDE, FOR_TALLY, FOR_RESULT };

template <typename Word, bool CONVERTS>
struct Part {
  static constexpr i32 COUNT = BATCH_BYTES / sizeof(Word);
  const Reader& table;
  const ReduceLaunch& work;
  ReduceKind reducing;

  // The logarithm of the distance between a batch's positions.
  u32 spacing;

  // The addresses and the entry of the line's first position.
  u64 source, target, mask;
  i32 entry;

  Word values[COUNT];
  Tally tally;
  double scale, norm;

  DEVICE bool hasMask() const { return reducing != TO_ARGMAX && reducing < TO_NORMALIZE && work.maskBytes; }
  DEVICE bool isWide() const { return sizeof(Word) == 8 && work.wide; }
  DEVICE static double widened(Word bits) { return floatOf(bits); }

  // How far a batch's slot lies from its first.
  DEVICE i32 offsetOf(i32 k) const {
    return reducing == TO_MEAN ? (k & 3) * (MEAN_BLOCK / 4) + (k >> 2) : k << spacing;
  }

  // The position of the next batch, in a part that starts at `start`.
  DEVICE u64 after(u64 position, u32 start) const {
    if (reducing != TO_MEAN) return position + (COUNT << spacing);
    position += COUNT / 4;
    return (u32(position) - start) % (MEAN_BLOCK / 4) ? position : position + MEAN_BLOCK / 4 * 3;
  }

  DEVICE void findLine(u32 line) {
    source = work.source, target = work.target, mask = work.mask, entry = work.entry;
    ROLLED for (u32 dim = 0; dim < work.rank; dim++) {
      LineDim next = table.read<LineDim>(dim * sizeof(LineDim) / 8);
      u32 above = next.extent.quotient(line), index = line - above * next.extent.value;
      source += index * next.step.source, target += index * next.step.target, mask += index * next.step.mask;
      entry += index * next.step.entry, line = above;
    }
  }

  DEVICE bool counts(u64 position, i32 offset, i32 left) const {
    u64 flag = 0, at = mask + (position + offset) * work.axis.mask;
    bySize<u64>(work.maskBytes, [&](auto element) { loadIfBelow(offset, left, element, at, flag); });
    return flag << (64 - 8 * work.maskBytes + work.floatMask);
  }

  // A bit for each of a batch's slots that does not count. `left` positions lie between the first and the part's end.
  DEVICE u32 maskedAt(u64 position, i32 left) const {
    if (work.sharesMask) return ~lanesWith(counts(position, offsetOf(laneIndex()), laneIndex() < COUNT ? left : 0));
    u64 step = work.axis.mask * offsetOf(1);
    u32 masked = ~0u << COUNT, unused = 64 - 8 * work.maskBytes + work.floatMask;
    ROLLED for (i32 first = 0; first < COUNT; first += 4) {
      u64 flags[4] = {}, at = mask + (position + offsetOf(first)) * work.axis.mask;
      bySize<u64>(work.maskBytes, [&](auto element) {
        EACH_WORD (k) loadIfBelow(offsetOf(k), left - offsetOf(first), element, at, flags[k]), at += step;
      });
      EACH_WORD (k) masked |= u32(flags[k] << unused == 0) << (first + k);
    }
    return masked;
  }

  // Positions that do not count read as zero.
  DEVICE void read(u64 position, i32 left, u32 masked) {
    u64 at = source + position * work.axis.source, step = work.axis.source * offsetOf(1);
    u64 fourthStep = reducing == TO_MEAN ? work.axis.source - 3 * step : step;
    bool whole = masked << (32 - COUNT) == 0;
    bySize<Word>(CONVERTS ? work.fromBytes : 4, [&](auto element) {
      if (whole) {
        UNROLLED for (i32 k = 0; k < COUNT; at += ++k % 4 ? step : fourthStep)
          values[k] = load<decltype(element)>(at);
      } else {
        UNROLLED for (i32 k = 0; k < COUNT; at += ++k % 4 ? step : fourthStep)
          values[k] = 0, loadIfBelow(masked & 1 << k, 1, element, at, values[k]);
      }
    });
    if (!CONVERTS || work.reading == NO_PROGRAM) return;
    runProgram<true>(table, work.reading, values, work.axis.entry == 0,
                     [&](i32 k) { return entry + (i32(position) + least(offsetOf(k), left - 1)) * work.axis.entry; });
    if (!whole) UNROLLED
      for (i32 k = 0; k < COUNT; k++) values[k] = masked & 1 << k ? 0 : values[k];
  }

  template <typename Key, typename KeyAt>
  DEVICE void search(u64 position, u32 masked, KeyAt keyAt) {
    Key best = 0;
    i32 place = -1;
    UNROLLED for (i32 k = 0; k < COUNT; k++) {
      Key key = keyAt(k);
      bool wins = !(masked & 1 << k) & (place<0 | key> best);
      best = wins ? key : best, place = wins ? k : place;
    }
    if (place >= 0) tally = tally.orBetter({u64(i64(best)), position + (place << spacing) + 1});
  }

  // With no mask, floats are compared as floats, and only the winner is turned into a key.
  DEVICE void searchFloats(u64 position, i32 count) {
    float best = floatOf(values[0]);
    i32 place = 0;
    UNROLLED for (i32 k = 1; k < COUNT; k++) {
      bool wins = !(floatOf(values[k]) <= best) & best == best & k < count;
      best = wins ? floatOf(values[k]) : best, place = wins ? k : place;
    }
    tally = tally.orBetter({u64(i64(keyOf(bitsOf(best), FLOAT))), position + (place << spacing) + 1});
  }

  template <typename RealOf>
  DEVICE void sum(u32 masked, RealOf realOf) {
    double total = doubleOf(tally.value);
    if (reducing == TO_MEAN) {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        total += realOf(values[k]);
    } else {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        total = fused(realOf(values[k]), realOf(values[k]), total);
    }
    tally = {bitsOf(total), tally.count + countBits(~masked)};
  }

  DEVICE void add(u64 position, u32 masked, u32 round) {
    if (round == FOR_MAGNITUDE) {
      search<i64>(position, masked, [&](i32 k) { return values[k] & ~SIGN_BIT; });
    } else if (reducing == TO_MEAN || reducing == TO_NORMALIZE) {
      isWide() ? sum(masked, [&](Word x) { return doubleOf(x) * scale; }) : sum(masked, widened);
    } else if (reducing == TO_NUMBER) {
      UNROLLED for (i32 k = 0; k < COUNT; k++)
        tally.count += values[k] != 0;
    } else if (reducing == TO_FIRST || reducing == TO_LAST) {
      u32 present = ~masked, bit = reducing == TO_LAST ? present : present & -present;
      u64 found = position + (u64(31 - leadingZeros(bit)) << spacing) + 1;
      tally = tally.orBetter({reducing == TO_LAST ? found : 0, found});
    } else if (isWide()) {
      search<i64>(position, masked, [&](i32 k) { return keyOf(u64(values[k]), work.working); });
    } else if (work.working == FLOAT && !hasMask()) {
      searchFloats(position, countBits(~masked));
    } else {
      search<i32>(position, masked, [&](i32 k) { return keyOf(u32(values[k]), work.working); });
    }
  }

  // The batch has been read, unless the result is a mean.
  DEVICE void write(u64 position, i32 count) {
    u64 at = target + position * work.axis.target, step = work.axis.target << spacing;
    if (reducing == TO_NUMBER) {
      UNROLLED for (i32 k = 0; k < COUNT; k++, at += step)
        storeIfBelow(k, count, u64(), at, values[k] ? tally.count++ : 0);
      return;
    }
    if (reducing == TO_NORMALIZE && isWide()) {
      map(values, [&](Word x) { return bitsOf(doubleOf(x) * scale / norm); });
    } else if (reducing == TO_NORMALIZE) {
      map(values, [&](Word x) { return bitsOf(float(widened(x) * norm)); });
    } else if (!tally.count) {
      values[0] = 0;
    } else if (reducing == TO_MEAN) {
      double mean = doubleOf(tally.value) / double(tally.count);
      values[0] = isWide() ? bitsOf(mean) : bitsOf(float(mean));
    }
    if (CONVERTS) runProgram<true>(table, work.writing, values, true, [](i32) { return 0; });
    bySize<Word>(CONVERTS ? work.toBytes : 4, [&](auto element) {
      storeIfBelow(0, count, element, at, values[0]);
      if (count > 1) UNROLLED
        for (i32 k = 1; k < COUNT; k++) storeIfBelow(k, count, element, at += step, values[k]);
    });
  }

  DEVICE void finish(const Seat& seat, u32 round) {
    if (reducing == TO_NUMBER) {
      tally.count = seat.countBefore(tally);
      return;
    }
    tally = seat.joined(tally, round == FOR_TALLY && (reducing == TO_MEAN || reducing == TO_NORMALIZE),
                        reducing == TO_NORMALIZE);
    if (round == FOR_MAGNITUDE) {
      scale = powerOfTwo(-least(most(exponentOf(tally.value), -1022), 1022));
      tally = {};
    } else if (reducing == TO_NORMALIZE) {
      norm = tally.value ? squareRoot(doubleOf(tally.value)) : 1;
      norm = isWide() ? norm : 1 / norm;
    }
  }
};

// `reducing` is the launch's own, given apart so that it can be a constant.
template <typename Word, bool CONVERTS>
DEVICE void reduceLines(const ReduceLaunch& work, ReduceKind reducing) {
  constexpr u32 COUNT = Part<Word, CONVERTS>::COUNT;
  // A part's positions are adjacent, or else dealt to the parts in turn.
  bool inStretches = reducing == TO_MEAN || reducing == TO_NUMBER;
  Reader table(work.table);
  Seat seat(work.partShift, work.along);
  u32 line = blockIndex() * (THREADS >> work.partShift) + seat.line, spacing = inStretches ? 0 : work.partShift;
  Part<Word, CONVERTS> part{table, work, reducing, spacing};
  part.scale = 1;
  part.findLine(least(line, work.lines - 1));
  u64 partLength = (work.length + seat.parts - 1) >> work.partShift;
  ROLLED for (u32 round = reducing == TO_NORMALIZE && part.isWide() ? FOR_MAGNITUDE : FOR_TALLY;; round++) {
    u64 position = inStretches ? seat.part * partLength : seat.part;
    u64 end = line >= work.lines ? 0 : inStretches ? least(position + partLength, work.length) : work.length;
    bool reads = round == FOR_RESULT || (reducing != TO_FIRST && reducing != TO_LAST);
    if (round == FOR_RESULT && reducing < TO_NORMALIZE) {
      if (seat.part || line >= work.lines) return;
      position = part.tally.count ? part.tally.count - 1 : 0, end = position + 1;
      // With a plain store here, the compiler of CUDA 12.1 never ends.
      if (reducing == TO_ARGMAX) return storeIfBelow(0, 1, u64(), part.target, position);
      reads = part.tally.count && reducing != TO_MEAN;
    }
    ROLLED for (u32 start = position; position < end; position = part.after(position, start)) {
      i32 left = least<u64>(end - position, reducing == TO_MEAN ? MEAN_BLOCK : COUNT << spacing);
      i32 count = least<u32>(((left - 1) >> spacing) + 1, COUNT);
      u32 masked = round == FOR_RESULT || !part.hasMask() ? ~0u << count : part.maskedAt(position, left);
      if (masked == ~0u) continue;
      if (reads) part.read(position, left, masked);
      round == FOR_RESULT ? part.write(position, count) : part.add(position, masked, round);
    }
    if (round == FOR_RESULT) return;
    part.finish(seat, round);
  }
}
