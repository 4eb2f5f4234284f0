// Turns a batch of indices or offsets into rows of a table, and reports those that are out of range.
#pragma once
#include "common/table.cuh"

// A thread has this many rows in flight.
EXPORTED constexpr u32 LOOKUP_BATCH = 8;
#define EACH_ROW(k) UNROLLED for (i32 k = 0; k < i32(LOOKUP_BATCH); k++)

EXPORTED enum Choosing : u8 { BY_STRIDE, BY_NOTHING, BY_INDEX, BY_ONE_HOT, BY_SPAN };

// As Lookup.java. Strides count what those of lookup.cuh do, and `next` is the bytes from one offset to the next.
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

// A fault is one vector: the bad value, and then a word that is never 0. That word holds the low bits of the index's
// address, the lookup's number, and flags.
EXPORTED constexpr u32 FAULT_ADDRESS_BITS = 40;
EXPORTED constexpr u32 FAULT_NUMBER_BITS = 22;

DEVICE u32 unsignedOf(i32 value) { return value; }
DEVICE u64 unsignedOf(i64 value) { return value; }

// Where a batch's indices lie.
struct IndexList {
  u64 address;
  i32 step;
  u32 bytes;
  bool isSigned;

  // An index that does not fit a Row becomes one that is out of range.
  template <typename Row>
  DEVICE void read(Row (&rows)[LOOKUP_BATCH], i64 shift = 0) const {
    u64 first = opaque(address + shift);
    if (bytes == 8) {
      i64 wide[LOOKUP_BATCH];
      EACH_ROW(k) wide[k] = load<i64>(addProduct(first, k, step));
      EACH_ROW(k) rows[k] = Row(wide[k]) == wide[k] ? Row(wide[k]) : Row(1u << 31);
    } else if (bytes == 4) {
      EACH_ROW(k) rows[k] = load<i32>(addProduct(first, k, step));
    } else if (bytes == 2) {
      EACH_ROW(k) rows[k] = load<short>(addProduct(first, k, step));
    } else {
      EACH_ROW(k) rows[k] = load<signed char>(addProduct(first, k, step));
    }
    if (!isSigned && bytes < sizeof(Row)) EACH_ROW(k) rows[k] &= (u64(1) << 8 * bytes) - 1;
  }
};

DEVICE u64 indexAt(u64 address, u32 bytes, bool isSigned) {
  u64 bits = bytes == 8   ? load<u64>(address)
             : bytes == 4 ? load<u32>(address)
             : bytes == 2 ? load<u16>(address)
                          : load<u8>(address);
  u32 unused = 64 - 8 * bytes;
  return isSigned ? i64(bits << unused) >> unused : bits;
}

// Threads may race here. Each stores its whole report at once, so any that wins is true.
DEVICE void reportFault(u64 fault, u64 value, u64 address, u32 number, bool tooLong) {
  u64 flags = (2 + tooLong) << FAULT_NUMBER_BITS | number;
  u64 where = flags << FAULT_ADDRESS_BITS | address << (64 - FAULT_ADDRESS_BITS) >> (64 - FAULT_ADDRESS_BITS);
  store(fault, Vector{{u32(value), u32(value >> 32), u32(where), u32(where >> 32)}});
}

// This and chooseSpans give rows that are safe to read, whatever the indices are. `ignored` has a bit for each row
// whose index may be bad without a fault.
template <typename Row>
DEVICE void chooseRows(const IndexList& list, const Choice& choice, bool wraps, u32 ignored, u64 fault,
                       Row (&rows)[LOOKUP_BATCH]) {
  list.read(rows);
  Row lift = wraps && list.isSigned ? choice.length : 0, length = choice.length;
  bool anyBad = false;
  EACH_ROW(k) {
    Row row = rows[k] < 0 ? rows[k] + lift : rows[k];
    bool bad = unsignedOf(row) >= unsignedOf(length);
    anyBad |= bad, rows[k] = bad ? 0 : row;
  }
  ROLLED for (u32 k = 0; anyBad && k < LOOKUP_BATCH; k++) {
    u64 address = addProduct(list.address, k, list.step), index = indexAt(address, list.bytes, list.isSigned);
    if (!(ignored >> k & 1) && index + lift >= choice.length + lift)
      reportFault(fault, index, address, choice.number, false);
  }
}

// `position` is the first row's position in its padded sequence. The result has a bit for each row that is padding.
template <typename Row>
DEVICE u32 chooseSpans(const IndexList& list, const Choice& choice, const SpanFit& fit, Row position, i32 positionStep,
                       bool hasTable, u64 fault, Row (&rows)[LOOKUP_BATCH]) {
  Row ends[LOOKUP_BATCH], length = choice.length, room = fit.length, head = fit.head, longest = fit.longest;
  list.read(rows);
  list.read(ends, fit.next);
  auto farthest = unsignedOf(Row(0)), widest = farthest;
  EACH_ROW(k) {
    farthest = most(farthest, most(unsignedOf(rows[k]), unsignedOf(ends[k])));
    widest = most(widest, unsignedOf(Row(ends[k] - rows[k])));
  }
  if (farthest > unsignedOf(length) || widest > unsignedOf(longest)) {
    ROLLED for (u32 k = 0; k < LOOKUP_BATCH; k++) {
      u64 address = addProduct(list.address, k, list.step), start = indexAt(address, list.bytes, list.isSigned);
      u64 end = indexAt(address + fit.next, list.bytes, list.isSigned);
      bool early = start > choice.length, late = end < start || end > choice.length, tooLong = !early && !late;
      if (tooLong && end - start <= fit.longest) continue;
      reportFault(fault,
                  early  ? start
                  : late ? end
                         : end - start,
                  address + (late && !early ? fit.next : 0), choice.number, tooLong);
    }
    EACH_ROW(k) rows[k] = ends[k] = 0;
  }
  Row kept[LOOKUP_BATCH], at[LOOKUP_BATCH];
  EACH_ROW(k) kept[k] = least<Row>(ends[k] - rows[k], room), at[k] = position + k * positionStep;
  if (fit.halvesBefore) EACH_ROW(k) at[k] -= unsignedOf(Row(room - kept[k])) * fit.halvesBefore >> 1;
  u32 padding = 0;
  EACH_ROW(k) padding |= u32(unsignedOf(at[k]) >= unsignedOf(kept[k])) << k;
  if (hasTable) {
    EACH_ROW(k)
    rows[k] = unsignedOf(at[k]) >= unsignedOf(kept[k]) ? 0 : (at[k] >= head ? ends[k] - kept[k] : rows[k]) + at[k];
  }
  return padding;
}
