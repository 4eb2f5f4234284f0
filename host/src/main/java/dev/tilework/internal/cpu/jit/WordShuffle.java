package dev.tilework.internal.cpu.jit;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Lowers the short pieces of some rows to loads and stores of whole words, and to the shifts and masks between them. That one
 * rule interleaves planes, splits pixels, swaps channels and mirrors. No store touches a byte that the rows do not write.
 */
final class WordShuffle {
    record Word(int cursor, long at, int bytes) {}

    /**
     * One level of a transpose in registers: the odd fields of one loaded word swap with the even fields of another. A
     * field is {@code bytes} wide.
     */
    record Trade(int first, int second, int bytes) {
        int apply(int place) {
            boolean odd = (place & bytes) != 0;
            return place >> 3 == first && odd
                    ? 8 * second + place % 8 - bytes
                    : place >> 3 == second && !odd ? 8 * first + place % 8 + bytes : place;
        }
    }

    /**
     * Bytes of one loaded word that go to a stored one together. The masks have eight bits for each byte.
     *
     * @param rotation the bytes by which they all move up, or -1 if they only keep their order
     */
    record Term(int load, boolean reversed, int rotation, long from, long to) {}

    /**
     * {@code places} says where each stored byte comes from: 8 times the index of its load, plus its byte in that load.
     */
    record Store(Word word, int[] places) {}

    private record SourceByte(int cursor, long at) {}

    /** The rows in an iteration of the loop. */
    final int rows;

    final List<Word> loads = new ArrayList<>();
    final List<Trade> trades = new ArrayList<>();
    final List<Store> stores = new ArrayList<>();

    /** The loads and stores of one iteration. A call of the JVM's copy counts as the number that would take as long. */
    int accesses;

    /**
     * Tries 1, 2, 4 and 8 rows per iteration, with and without trades, and picks the cheapest that the JIT can inline.
     */
    static WordShuffle of(Row row) {
        WordShuffle best = new WordShuffle(row, 1, false);
        boolean unrolls = row.pieces().stream().allMatch(WordShuffle::isShort);
        for (int rows = 2; unrolls && rows <= Long.BYTES; rows *= 2) {
            for (boolean trading : new boolean[] {false, true}) {
                WordShuffle words = new WordShuffle(row, rows, trading);
                if (words.accesses <= Row.MAX_ACCESSES && words.cost() * best.rows < best.cost() * rows) {
                    best = words;
                }
            }
        }
        return best;
    }

    /** Whether a piece is shuffled here. {@link RowCode} moves longer and converted pieces one by one. */
    static boolean isShort(RowPiece piece) {
        return piece.steps().isEmpty() && piece.bytes() < Long.BYTES;
    }

    private WordShuffle(Row row, int rows, boolean trading) {
        this.rows = rows;
        List<TreeMap<Long, SourceByte>> written = Stream.generate(TreeMap<Long, SourceByte>::new)
                .limit(row.strides().length)
                .toList();
        List<TreeSet<Long>> read =
                Stream.generate(TreeSet<Long>::new).limit(row.strides().length).toList();
        for (int i = 0; i < rows * row.pieces().size(); i++) {
            RowPiece piece = row.pieces().get(i / rows);
            accesses += isShort(piece)
                    ? 0
                    : piece.bytes() > row.wordBytes()
                            ? 4 + piece.bytes() / 32
                            : 2 * Math.ceilDiv(piece.bytes(), Long.BYTES);
            long from = piece.from() + i % rows * row.strides()[piece.source()];
            long to = piece.to() + i % rows * row.strides()[piece.target()];
            for (int at = 0; isShort(piece) && at < piece.bytes(); at++) {
                written.get(piece.target()).put(to + at, new SourceByte(piece.source(), from + at));
                read.get(piece.source()).add(from + at);
            }
        }
        for (int cursor = 0; cursor < read.size(); cursor++) {
            loads.addAll(cover(cursor, read.get(cursor), true));
        }
        for (int cursor = 0; cursor < read.size(); cursor++) {
            for (Word word : cover(cursor, written.get(cursor).navigableKeySet(), false)) {
                stores.add(store(word, written.get(cursor)));
            }
        }
        accesses += loads.size() + stores.size();
        for (int pair = 0; trading && pair < 2 * loads.size() * loads.size(); pair++) {
            tryTrade(new Trade(
                    pair / loads.size() % loads.size(), pair % loads.size(), 1 + pair / (loads.size() * loads.size())));
        }
    }

    /**
     * Covers these bytes with few words. A word that would reach too far starts earlier, and overlaps the one before
     * it.
     */
    private static List<Word> cover(int cursor, NavigableSet<Long> bytes, boolean overGaps) {
        List<Word> words = new ArrayList<>();
        for (Long at = bytes.ceiling(Long.MIN_VALUE);
                at != null;
                at = bytes.ceiling(words.getLast().at + words.getLast().bytes)) {
            long start = overGaps ? bytes.first() : at;
            long end = overGaps ? bytes.last() + 1 : at;
            while (bytes.contains(start - 1)) {
                start--;
            }
            while (bytes.contains(end)) {
                end++;
            }
            long needed = bytes.lower(Math.min(at + Long.BYTES, end)) - at + 1;
            long size = Math.min(Long.highestOneBit(2 * needed - 1), Long.highestOneBit(end - start));
            words.add(new Word(cursor, Math.min(at, end - size), (int) size));
        }
        return words;
    }

    private Store store(Word word, Map<Long, SourceByte> origins) {
        int[] places = new int[word.bytes];
        for (int i = 0; i < places.length; i++) {
            SourceByte origin = origins.get(word.at + i);
            int load = 0;
            while (loads.get(load).cursor != origin.cursor || origin.at >= loads.get(load).at + loads.get(load).bytes) {
                load++;
            }
            places[i] = 8 * load + (int) (origin.at - loads.get(load).at);
        }
        return new Store(word, places);
    }

    /** Keeps a trade if it saves more than its own six instructions. Otherwise it is applied again, which undoes it. */
    private void tryTrade(Trade trade) {
        int before = rotations();
        for (int times = 0; trade.first != trade.second && times < 2; times++) {
            for (Store store : stores) {
                Arrays.setAll(store.places, i -> trade.apply(store.places[i]));
            }
            if (rotations() < before - 2) {
                trades.add(trade);
                return;
            }
        }
    }

    private int rotations() {
        int count = 0;
        for (Store store : stores) {
            BitSet seen = new BitSet();
            for (int i = 0; i < store.places.length; i++) {
                seen.set((store.places[i] & -8) + ((i - store.places[i]) & 7));
            }
            count += seen.cardinality();
        }
        return count;
    }

    /**
     * The terms that are ORed into a stored word. Each loaded word gives rotations of itself or of its reverse,
     * whichever are fewer, or one compress and expand if its bytes keep their order.
     */
    List<Term> terms(Store store) {
        List<Term> all = new ArrayList<>();
        for (int load = 0; load < loads.size(); load++) {
            List<Term> plain = rotated(store, load, false);
            List<Term> reversed = rotated(store, load, true);
            long from = 0;
            long to = 0;
            boolean ordered = true;
            for (int i = 0; i < store.places.length; i++) {
                if (store.places[i] >> 3 == load) {
                    ordered &= from >>> (8 * store.places[i]) == 0;
                    from |= 0xFFL << (8 * store.places[i]);
                    to |= 0xFFL << (8 * i);
                }
            }
            all.addAll(
                    plain.size() > 1 && ordered
                            ? List.of(new Term(load, false, -1, from, to))
                            : reversed.size() < plain.size() ? reversed : plain);
        }
        return all;
    }

    private static List<Term> rotated(Store store, int load, boolean reversed) {
        long[] masks = new long[Long.BYTES];
        for (int i = 0; i < store.places.length; i++) {
            if (store.places[i] >> 3 == load) {
                masks[(i - (reversed ? ~store.places[i] : store.places[i])) & 7] |= 0xFFL << (8 * i);
            }
        }
        return IntStream.range(0, masks.length)
                .filter(by -> masks[by] != 0)
                .mapToObj(by -> new Term(load, reversed, by, Long.rotateRight(masks[by], 8 * by), masks[by]))
                .toList();
    }

    /** An estimate of the instructions in one iteration. */
    private int cost() {
        int cost = 3 * accesses + 4 * stores.size() + 6 * trades.size();
        for (Store store : stores) {
            List<Term> terms = terms(store);
            cost += terms.stream().mapToInt(term -> term.rotation < 0 ? 4 : 3).sum() - 3;
        }
        return cost;
    }
}
