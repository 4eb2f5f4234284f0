// What the kernels with a tile in shared memory share. A byte's offset in a tile equals its address modulo 16, so both
// sides of a tile move as aligned vectors.
#pragma once
#include "common/vectors.cuh"

// A place that is only a multiple of 4 can start narrow inputs in any bank.
DEVICE void stash(u32 place, const Vector& value, bool byWords) {
  if (byWords) {
    EACH_WORD (j) writeShared<4>(sharedAddress(place) + 4 * j, value.word[j]);
  } else {
    shared<Vector>(place) = value;
  }
}

// Copies an aligned vector to shared memory, but for its bytes outside [low, high), which are never read.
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

// Stages the slots `first`, `first + step` and so on, with a thread's loads ahead of its stores.
template <typename Locate>
DEVICE void stageSlots(u32 first, u32 step, u32 slots, Locate locate, bool byWords = false) {
  ROLLED for (; first < slots; first += SLOTS * step) {
    Vector values[SLOTS];
    u32 places[SLOTS] = {};
    EACH_SLOT (k) {
      if (first + k * step >= slots) break;
      Fetch fetch = locate(first + k * step);
      places[k] = fetch.place;
      if (fetch.place) values[k] = load<Vector>(fetch.address);
    }
    if (byWords) {
      EACH_SLOT (k)
        if (places[k]) stash(places[k], values[k], true);
    } else {
      EACH_SLOT (k)
        if (places[k]) stash(places[k], values[k], false);
    }
  }
}

// A strand is one thread's walk through a tile, which costs it an addition on each side for each unit.
template <u32 UNIT>
DEVICE void moveStrand(u32 from, u32 fromStep, u32 to, u32 toStep, u32 count) {
  from = sharedAddress(from), to = sharedAddress(to);
  auto move = [&](u32 length) {
    u32 units[8];
    UNROLLED for (u32 i = 0; i < length; i++)
      units[i] = readShared<UNIT>(from), from = opaque(from + fromStep);
    UNROLLED for (u32 i = 0; i < length; i++)
      writeShared<UNIT>(to, units[i]), to = opaque(to + toStep);
  };
  ROLLED for (u32 turns = count / 8; turns > 0; turns--)
    move(8);
  if (count & 4) move(4);
  if (count & 2) move(2);
  if (count & 1) move(1);
}

DEVICE void moveStrand(u32 unit, u32 from, u32 fromStep, u32 to, u32 toStep, u32 count) {
  if (unit == 4) {
    moveStrand<4>(from, fromStep, to, toStep, count);
  } else if (unit == 2) {
    moveStrand<2>(from, fromStep, to, toStep, count);
  } else {
    moveStrand<1>(from, fromStep, to, toStep, count);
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

// Runs of the output that lie `pitch` apart in shared memory, the first at `place`. They span under 2 GiB.
struct Lines {
  u64 address;
  u32 stride, place, pitch, count, bytes;

  DEVICE u64 at(u32 line, u32 position) const { return address + (line * stride + position); }
};

// Four lanes write each end of a line, so that an end takes one request for its words and one for its bytes.
DEVICE void writeEnds(const Lines& lines) {
  u32 lane = threadIndex() % 4;
  ROLLED for (u32 line = threadIndex() / 8; line < lines.count; line += THREADS / 8) {
    u32 start = lines.place + line * lines.pitch, stop = start + lines.bytes;
    u32 middle = least((start + VECTOR - 1) & ~(VECTOR - 1), stop);
    u32 from = threadIndex() & 4 ? most(stop & ~(VECTOR - 1), middle) : start, to = threadIndex() & 4 ? stop : middle;
    u64 origin = lines.at(line, 0) - start;
    u32 firstWord = least((from + 3) & ~3u, to), endWords = most(to & ~3u, firstWord);
    u32 word = firstWord + 4 * lane, head = from + lane, tail = endWords + lane;
    if (word < endWords) store(origin + word, shared<u32>(word));
    u32 byte = head < firstWord ? head : tail;
    if (byte < to) store(origin + byte, shared<u8>(byte));
    if (head < firstWord && tail < to) store(origin + tail, shared<u8>(tail));
  }
}

// `vectors` is the most whole vectors in a line, and is needed only for several lines.
DEVICE void writeLines(const Lines& lines, const Divisor& vectors) {
  if (lines.count == 1) {
    u32 position = phaseOf(0 - lines.place) + threadIndex() * VECTOR, end = lines.place + lines.bytes;
    u64 address = lines.address + position;
    ROLLED for (u32 at = lines.place + position; at + VECTOR <= end;
                    at += THREADS * VECTOR, address += THREADS * VECTOR) {
      store(address, shared<Vector>(at));
    }
  } else {
    Divisor perLine = vectors;
    ROLLED for (u32 slot = threadIndex(); slot < lines.count * perLine.value; slot += THREADS) {
      u32 line = perLine.quotient(slot), start = lines.place + line * lines.pitch;
      u32 position = phaseOf(0 - start) + (slot - line * perLine.value) * VECTOR;
      if (position + VECTOR <= lines.bytes) store(lines.at(line, position), shared<Vector>(start + position));
    }
  }
  if (phaseOf(lines.place | lines.pitch | lines.bytes)) writeEnds(lines);
}
