package dev.tilework.internal.move;

import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.Fill;
import java.util.List;

/** What happens to the elements of a region. Each device switches over these and over the steps, with no default. */
public sealed interface Convert {

    /** Keeps every bit. */
    record Bits() implements Convert {
        public static final Bits INSTANCE = new Bits();
    }

    /** Reads nothing, and writes a constant. */
    record Filled(Fill fill) implements Convert {}

    /** One step or more, each of which takes the type that the one before it gives. */
    record Steps(List<Step> steps) implements Convert {
        public ElementType from() {
            return steps.getFirst().from();
        }

        public ElementType to() {
            return steps.getLast().to();
        }

        public boolean isOnlyNdtri() {
            return steps.size() == 1 && steps.getFirst() instanceof Step.Ndtri;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Steps chain && steps.equals(chain.steps);
        }

        @Override
        public int hashCode() {
            return steps.hashCode();
        }
    }

    /** The steps of this conversion, which must not be a fill, and then some more. */
    default Convert then(List<Step> more) {
        return more.isEmpty() ? this : new Steps(Step.chained(steps(), more));
    }

    default List<Step> steps() {
        return List.of();
    }
}
