// What the kernels with a tile in shared memory share. A byte's offset in a tile equals its address modulo 16, so both
// sides of a tile move as aligned vectors.
#pragma once
#include "common/vectors.cuh"

// Stores a vector in shared memory. Storing by words lets a narrow input start in any bank.
DEVICE void stash(u32 place, const Vector& value, bool byWords) {
  if (byWords) {
    EACH_WORD (j) writeShared<4>(sharedAddress(place) + 4 * j, value.word[j]);
  } else {
    shared<Vector>(place) = value;
  }
}

// Copies an aligned vector to shared memory, except for its bytes outside [low, high), which are never read.
DEVICE void stageWithin(u64 address, u64 low, u64 high, u32 place, bool byWords = false) {
  if (address + VECTOR <= low || address >= high) return;
  u32 at = address < low ? phaseOf(low) : 0, end = address + VECTOR > high ? phaseOf(high) : VECTOR;
  if (end - at == VECTOR) return stash(place, load<Vector>(address), byWords);
  ROLLED while (at < end) {
    if (at % 4 == 0 && at + 4 <= end) {
      shared<u32>(place + at) = load<u32>(address + at);
      at += 4;
    } else {
      shared<u8>(place + at) = load<u8>(address + at);
      at++;
    }
  }
}

// An aligned vector on its way to shared memory. A place of 0 means that there is none.
struct Fetch {
  u64 address;
  u32 place;
};

// Stages the items `first`, `first + step` and so on, with a thread's loads ahead of its stores.
template <typename Locate>
DEVICE void stageItems(u32 first, u32 step, u32 items, Locate locate, bool byWords = false) {
  ROLLED for (; first < items; first += ITEMS_PER_THREAD * step) {
    Vector values[ITEMS_PER_THREAD];
    u32 places[ITEMS_PER_THREAD] = {};
    EACH_ITEM (k) {
      if (first + k * step >= items) break;
      Fetch fetch = locate(first + k * step);
      places[k] = fetch.place;
      if (fetch.place) values[k] = load<Vector>(fetch.address);
    }
    if (byWords) {
      EACH_ITEM (k)
        if (places[k]) stash(places[k], values[k], true);
    } else {
      EACH_ITEM (k)
        if (places[k]) stash(places[k], values[k], false);
    }
  }
}

// One thread copies a column within shared memory, at the cost of one addition on each side for each element.
template <u32 BYTES>
DEVICE void moveColumn(u32 from, u32 fromStep, u32 to, u32 toStep, u32 count) {
  from = sharedAddress(from), to = sharedAddress(to);
  auto move = [&](u32 length) {
    u32 elements[8];
    UNROLLED for (u32 i = 0; i < length; i++)
      elements[i] = readShared<BYTES>(from), from = opaque(from + fromStep);
    UNROLLED for (u32 i = 0; i < length; i++)
      writeShared<BYTES>(to, elements[i]), to = opaque(to + toStep);
  };
  ROLLED for (u32 turns = count / 8; turns > 0; turns--)
    move(8);
  if (count & 4) move(4);
  if (count & 2) move(2);
  if (count & 1) move(1);
}

DEVICE void moveColumn(u32 elementBytes, u32 from, u32 fromStep, u32 to, u32 toStep, u32 count) {
  if (elementBytes == 4) {
    moveColumn<4>(from, fromStep, to, toStep, count);
  } else if (elementBytes == 2) {
    moveColumn<2>(from, fromStep, to, toStep, count);
  } else {
    moveColumn<1>(from, fromStep, to, toStep, count);
  }
}

// A team of at least four lanes copies a row of any alignment: aligned words, and a byte each at the row's two ends.
DEVICE void shiftRow(u32 from, u32 to, u32 bytes, u32 lane, u32 lanes) {
  from = sharedAddress(from), to = sharedAddress(to);
  u32 head = least((0 - to) & 3, bytes), tail = bytes - (bytes - head) % 4;
  if (lane < head) writeShared<1>(to + lane, readShared<1>(from + lane));
  if (tail + lane < bytes) writeShared<1>(to + tail + lane, readShared<1>(from + tail + lane));
  u32 end = to + tail, shift = 8 * (from + head);
  from = ((from + head) & ~3u) + 4 * lane;
  ROLLED for (to += head + 4 * lane; to < end; to += 4 * lanes, from += 4 * lanes) {
    writeShared<4>(to, funnelRight(readShared<4>(from), readShared<4>(from + 4), shift));
  }
}

// Rows of the output that lie `pitch` apart in shared memory, the first at `place`. They span under 2 GiB.
struct OutputRows {
  u64 address;
  u32 stride, place, pitch, count, bytes;

  DEVICE u64 at(u32 outputRow, u32 position) const { return address + (outputRow * stride + position); }
};

// Four lanes write each end of a row, so that an end takes one request for its words and one for its bytes.
DEVICE void writeEnds(const OutputRows& output) {
  u32 lane = threadIndex() % 4;
  ROLLED for (u32 outputRow = threadIndex() / 8; outputRow < output.count; outputRow += THREADS / 8) {
    u32 start = output.place + outputRow * output.pitch, stop = start + output.bytes;
    u32 middle = least((start + VECTOR - 1) & ~(VECTOR - 1), stop);
    u32 from = threadIndex() & 4 ? most(stop & ~(VECTOR - 1), middle) : start, to = threadIndex() & 4 ? stop : middle;
    u64 origin = output.at(outputRow, 0) - start;
    u32 firstWord = least((from + 3) & ~3u, to), endWords = most(to & ~3u, firstWord);
    u32 word = firstWord + 4 * lane, head = from + lane, tail = endWords + lane;
    if (word < endWords) store(origin + word, shared<u32>(word));
    u32 byte = head < firstWord ? head : tail;
    if (byte < to) store(origin + byte, shared<u8>(byte));
    if (head < firstWord && tail < to) store(origin + tail, shared<u8>(tail));
  }
}

// `vectors` is the most whole vectors in a row, and is needed only for several rows.
DEVICE void writeRows(const OutputRows& output, const Divisor& vectors) {
  if (output.count == 1) {
    u32 position = phaseOf(0 - output.place) + threadIndex() * VECTOR, end = output.place + output.bytes;
    u64 address = output.address + position;
    ROLLED for (u32 at = output.place + position; at + VECTOR <= end;
                    at += THREADS * VECTOR, address += THREADS * VECTOR) {
      store(address, shared<Vector>(at));
    }
  } else {
    Divisor perRow = vectors;
    ROLLED for (u32 item = threadIndex(); item < output.count * perRow.value; item += THREADS) {
      u32 outputRow = perRow.quotient(item), start = output.place + outputRow * output.pitch;
      u32 position = phaseOf(0 - start) + (item - outputRow * perRow.value) * VECTOR;
      if (position + VECTOR <= output.bytes) store(output.at(outputRow, position), shared<Vector>(start + position));
    }
  }
  if (phaseOf(output.place | output.pitch | output.bytes)) writeEnds(output);
}
