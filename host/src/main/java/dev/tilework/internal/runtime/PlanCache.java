package dev.tilework.internal.runtime;

import dev.tilework.internal.move.View;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The plans of a device's ops or of one program, by all that decides them. It holds no tensor's memory. When it is full it starts
 * afresh, which costs each call in use one more plan and needs no lock.
 *
 * @param <P> what is planned
 */
public final class PlanCache<P> {
    /** Each operand or region takes a few hundred bytes, so this is under 10 MB. */
    static final int MAX_WEIGHT = 1 << 15;

    /** A plan's fixed parts weigh as much as this many regions. */
    private static final int PLAN_WEIGHT = 8;

    private final Map<Key, P> plans = new ConcurrentHashMap<>();
    private final AtomicLong weight = new AtomicLong();
    private final Consumer<P> dropped;

    /** Only the first {@code count} views and phases matter. Addresses do not, apart from the phases. */
    public record Key(
            Object policy,
            String op,
            Record options,
            View[] views,
            byte[] phases,
            int count,
            int[] slots,
            int viewsHash) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key
                    && policy == key.policy
                    && op.equals(key.op)
                    && options.equals(key.options)
                    && Arrays.equals(phases, 0, count, key.phases, 0, key.count)
                    && Arrays.equals(slots, key.slots)
                    && Arrays.equals(views, 0, count, key.views, 0, key.count);
        }

        @Override
        public int hashCode() {
            return (viewsHash * 31 + options.hashCode()) * 31 + op.hashCode();
        }
    }

    /** The action sees each plan that the cache lets go of. If plans need that, only one thread may use the cache at a time. */
    public PlanCache(Consumer<P> dropped) {
        this.dropped = dropped;
    }

    /** Null if there is none. */
    public P get(Key key) {
        return plans.get(key);
    }

    /** The weight of a plan for these operands, apart from that of its work. */
    public static long weightOf(View[] operands) {
        long sum = PLAN_WEIGHT;
        for (View operand : operands) {
            sum += 1 + operand.scaleEntries() / 4;
        }
        return sum;
    }

    /** Keeps the plan, whatever it weighs. The caller may go on using the key's arrays. */
    public void put(Key key, P plan, long own) {
        if (weight.addAndGet(own) > MAX_WEIGHT) {
            clear();
            weight.addAndGet(own);
        }
        plans.put(
                new Key(
                        key.policy,
                        key.op,
                        key.options,
                        key.views.clone(),
                        key.phases.clone(),
                        key.count,
                        key.slots,
                        key.viewsHash),
                plan);
    }

    public void clear() {
        plans.values().forEach(dropped);
        plans.clear();
        weight.set(0);
    }
}
