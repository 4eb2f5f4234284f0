package dev.tilework.internal.runtime;

import dev.tilework.internal.backend.Backend;
import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.move.View;
import dev.tilework.internal.move.Work;
import dev.tilework.internal.op.Operation;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What a backend has prepared, by all that decides it, so that a call which comes again neither folds nor plans. It holds no
 * tensor's memory. When it is full it starts afresh, which costs each call in use one more plan and needs no lock.
 */
final class PlanCache {
    /** Each operand or region takes a few hundred bytes, so this is under 10 MB. */
    static final int MAX_WEIGHT = 1 << 15;

    /** A plan's fixed parts weigh as much as this many regions. */
    private static final int PLAN_WEIGHT = 8;

    private final Backend backend;
    private final Map<Key, Executable> prepared = new ConcurrentHashMap<>();
    private final AtomicLong weight = new AtomicLong();

    private record Key(
            Object policy, String op, Record options, View[] operands, byte[] phases, int[] slots, int operandsHash) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Key key
                    && policy == key.policy
                    && op.equals(key.op)
                    && options.equals(key.options)
                    && Arrays.equals(phases, key.phases)
                    && Arrays.equals(slots, key.slots)
                    && Arrays.equals(operands, key.operands);
        }

        @Override
        public int hashCode() {
            return (operandsHash * 31 + options.hashCode()) * 31 + op.hashCode();
        }
    }

    PlanCache(Backend backend) {
        this.backend = backend;
    }

    Executable get(Operation operation, Held held, Operands run) {
        View[] operands = held.views();

        Record options = operation.key();
        if (options == null || operands.length > MAX_WEIGHT) {
            return backend.prepare(operation.work(operands, run.phases(), run.arguments()));
        }
        Key key = new Key(
                backend.policy(),
                operation.name(),
                options,
                operands,
                held.phases(),
                run.arguments().slots(),
                held.hash());
        Executable executable = prepared.get(key);
        if (executable == null) {
            Work work = operation.work(operands, run.phases(), run.arguments());
            executable = backend.prepare(work);
            keep(key, executable, weightOf(operands, work) + executable.weight());
        }
        return executable;
    }

    private static long weightOf(View[] operands, Work work) {
        long sum = PLAN_WEIGHT + work.weight();
        for (View operand : operands) {
            sum += 1 + operand.scaleEntries() / 4;
        }
        return sum;
    }

    private void keep(Key key, Executable executable, long own) {
        if (own > MAX_WEIGHT) {
            return;
        }
        if (weight.addAndGet(own) > MAX_WEIGHT) {
            weight.set(own);
            prepared.clear();
        }
        prepared.put(key, executable);
    }
}
