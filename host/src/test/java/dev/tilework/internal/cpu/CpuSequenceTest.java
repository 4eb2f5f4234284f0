package dev.tilework.internal.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tilework.internal.backend.Executable;
import dev.tilework.internal.backend.Operands;
import dev.tilework.internal.backend.Plan;
import dev.tilework.internal.move.RunArguments;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CpuSequenceTest {
    @Test
    void aRecordingThatFailedIsMadeAgainByTheNextRun() {
        List<Operands> ran = new ArrayList<>();
        Executable step = new Executable() {
            @Override
            public Plan<?> plan() {
                throw new UnsupportedOperationException();
            }

            @Override
            public void run(Operands operands) {
                ran.add(operands);
            }
        };
        Operands operands = new Operands(0, RunArguments.NONE);
        List<Operands> failingOnce = new AbstractList<>() {
            private int reads;

            @Override
            public Operands get(int index) {
                if (reads++ == 0) {
                    throw new IllegalStateException("no heap left");
                }
                return operands;
            }

            @Override
            public int size() {
                return 1;
            }
        };
        Runnable bound = new CpuSequence(List.of(step)).bind(failingOnce, _ -> {});

        assertThrows(IllegalStateException.class, bound::run);
        bound.run();
        bound.run();

        assertEquals(List.of(operands, operands), ran);
    }
}
