// Turns a batch of indices or offsets into rows of a table, and reports those that are out of range.
#pragma once
#include "common/table.cuh"

// A thread has this many rows in flight.
EXPORTED constexpr u32 LOOKUP_BATCH = 8;
#define EACH_ROW(k) UNROLLED for (i32 k = 0; k < i32(LOOKUP_BATCH); k++)

EXPORTED enum Choosing : u8 { BY_STRIDE, BY_NOTHING, BY_INDEX, BY_ONE_HOT, BY_SPAN };

// As Lookup.java. Strides are in the source's units, and `next` is the bytes from one offset to the next.
EXPORTED struct Choice {
  u64 length;
  i64 stride;
  i32 entryStride;
  u32 number;
};

EXPORTED struct SpanFit {
  u64 length, head, longest;
  i64 next;
  u32 halvesBefore;
};

// A fault is one vector: the bad value, and then these fields of a word that is never 0.
EXPORTED constexpr u32 FAULT_ADDRESS_BITS = 40;
EXPORTED constexpr u32 FAULT_NUMBER_BITS = 22;

// Threads may race here. Each stores its whole report at once, so any that wins is true.
RARELY_CALLED void reportFault(u64 slot, u64 value, u64 address, u32 number, bool tooLong) {
  u64 flags = (2 + tooLong) << FAULT_NUMBER_BITS | number;
  u64 where = flags << FAULT_ADDRESS_BITS | address << (64 - FAULT_ADDRESS_BITS) >> (64 - FAULT_ADDRESS_BITS);
  store(slot, Vector{{u32(value), u32(value >> 32), u32(where), u32(where >> 32)}});
}

// Where a batch's indices lie. Those from `count` on read as 0.
struct IndexList {
  u64 address;
  i32 step, count;
  u32 bytes;
  bool isSigned;

  template <typename Unit, typename Signed>
  DEVICE void readAs(i64 (&indices)[LOOKUP_BATCH], i64 shift) const {
    u32 raw[LOOKUP_BATCH] = {};
    EACH_ROW(k) loadIfBelow(k, count, Unit(), addProduct(address + shift, k, step), raw[k]);
    EACH_ROW(k) indices[k] = isSigned ? i64(Signed(raw[k])) : i64(raw[k]);
  }

  DEVICE void read(i64 (&indices)[LOOKUP_BATCH], i64 shift = 0) const {
    if (bytes == 4) return readAs<u32, i32>(indices, shift);
    if (bytes == 2) return readAs<u16, short>(indices, shift);
    if (bytes == 1) return readAs<u8, signed char>(indices, shift);
    u64 raw[LOOKUP_BATCH] = {};
    EACH_ROW(k) loadIfBelow(k, count, u64(), addProduct(address + shift, k, step), raw[k]);
    EACH_ROW(k) indices[k] = raw[k];
  }

  // Selects, since indexing would move the batch to local memory.
  DEVICE static i64 pick(const i64 (&indices)[LOOKUP_BATCH], u32 row) {
    i64 picked = 0;
    EACH_ROW(k) picked = k == i32(row) ? indices[k] : picked;
    return picked;
  }
};

// Each of these gives a bit for every row that must not be read. Those of `ignored` are not reported.
DEVICE u32 chooseRows(const IndexList& list, const Choice& choice, bool wraps, u32 ignored, u64 fault,
                      i64 (&rows)[LOOKUP_BATCH]) {
  list.read(rows);
  u64 lift = wraps && list.isSigned ? choice.length : 0;
  u32 bad = 0;
  EACH_ROW(k) bad |= u32(u64(rows[k]) + lift >= choice.length + lift) << k;
  if (bad & ~ignored) {
    u32 row = 31 - leadingZeros(bad & ~ignored);
    reportFault(fault, IndexList::pick(rows, row), addProduct(list.address, row, list.step), choice.number, false);
  }
  EACH_ROW(k) rows[k] += rows[k] < 0 ? lift : 0;
  return bad;
}

// `position` is the first row's in its padded item.
DEVICE u32 chooseSpans(const IndexList& list, const Choice& choice, const SpanFit& fit, i64 position, i32 positionStep,
                       u32 ignored, u64 fault, i64 (&rows)[LOOKUP_BATCH]) {
  i64 ends[LOOKUP_BATCH];
  list.read(rows);
  list.read(ends, fit.next);
  u32 bad = 0, padding = 0;
  EACH_ROW(k)
  bad |= u32(u64(ends[k]) > choice.length || u64(rows[k]) > u64(ends[k]) || u64(ends[k] - rows[k]) > fit.longest) << k;
  if (bad & ~ignored) {
    u32 row = 31 - leadingZeros(bad & ~ignored);
    u64 start = IndexList::pick(rows, row), end = IndexList::pick(ends, row);
    u64 address = addProduct(list.address, row, list.step);
    bool tooLong = start <= end && end <= choice.length, early = start > choice.length;
    reportFault(fault,
                tooLong ? end - start
                : early ? start
                        : end,
                address + (tooLong || early ? 0 : fit.next), choice.number, tooLong);
  }
  EACH_ROW(k) {
    u64 own = ends[k] - rows[k], kept = least(own, fit.length);
    u64 at = addProduct(position, k, positionStep) - ((fit.length - kept) * fit.halvesBefore >> 1);
    padding |= u32(at >= kept) << k;
    rows[k] += at + (at >= fit.head ? own - kept : 0);
  }
  return bad | padding;
}
