package dev.tilework.internal.move;

import dev.tilework.internal.number.Fill;
import dev.tilework.internal.number.Scaling;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The constants that one run brings to a plan: the op's fill values, those of its inputs' gaps, and the constants of its scales
 * and of its inputs' scales. Equal scalings share a slot, so inputs that are normalised the same way need only one table. A
 * plan therefore depends on which scales are equal, which {@link #slots} tells, but not on their values.
 */
public final class RunArguments {
    public static final Fill[] NO_FILLS = {};

    private static final Scaling[] NO_SCALINGS = {};
    private static final int[] NO_SLOTS = {};

    /** Supplies nothing, so a plan that is built with this holds all of its constants itself. */
    public static final RunArguments NONE = new RunArguments(NO_FILLS);

    /** The op's own fill values, and then that of each operand that has gaps. */
    private Fill[] fills;

    private final int ownFills;
    private int fillCount;

    private Scaling[] scalings = NO_SCALINGS;
    private int[] slots = NO_SLOTS;
    private int scales;

    /** The slot of each distinct scaling after the first. Null until there is a second. */
    private Map<Scaling, Integer> later;

    private RunArguments(Fill[] fills) {
        this.fills = fills;
        ownFills = fills.length;
        fillCount = ownFills;
    }

    /** Collects the constants of an op's own fills and steps, and those of its first {@code count} operands. */
    public static RunArguments of(Fill[] fills, List<Step> steps, View[] operands, int count) {
        RunArguments arguments = (fills.length == 0 ? NONE : new RunArguments(fills)).with(steps);
        for (int i = 0; i < count; i++) {
            View operand = operands[i];
            arguments = operand.isConverted() ? arguments.with(operand.steps()) : arguments;
            if (operand.indexing() != null && operand.indexing().gaps() != null) {
                arguments = arguments.with(operand.indexing().gaps().fill());
            }
        }
        return arguments;
    }

    @SuppressWarnings("ReferenceEquality")
    private RunArguments with(List<Step> steps) {
        RunArguments own = this;
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof Step.Parametric scale) {
                own = own == NONE ? new RunArguments(NO_FILLS) : own;
                own.add(scale.scaling(NONE));
            }
        }
        return own;
    }

    @SuppressWarnings("ReferenceEquality")
    private RunArguments with(Fill gap) {
        RunArguments own = this == NONE ? new RunArguments(NO_FILLS) : this;
        if (own.fillCount == own.fills.length) {
            own.fills = Arrays.copyOf(own.fills, 2 * own.fillCount + 1);
        }
        own.fills[own.fillCount++] = gap;
        return own;
    }

    private void add(Scaling scaling) {
        int slot = slotOf(scaling);
        if (slot < 0) {
            slot = scales == 0 ? 0 : later == null ? 1 : later.size() + 1;
            scalings = slot < scalings.length ? scalings : Arrays.copyOf(scalings, 2 * slot + 1);
            scalings[slot] = scaling;
            if (slot > 0) {
                later = later == null ? new HashMap<>() : later;
                later.put(scaling, slot);
            }
        }
        if (later != null) {
            slots = scales < slots.length ? slots : Arrays.copyOf(slots, 2 * scales);
            slots[scales] = slot;
        }
        scales++;
    }

    private int slotOf(Scaling scaling) {
        return scales > 0 && scalings[0].equals(scaling) ? 0 : later == null ? -1 : later.getOrDefault(scaling, -1);
    }

    /** The slot of each scale in turn, and zeros after them. It is empty if all are equal. */
    public int[] slots() {
        return slots;
    }

    public Fill[] fills() {
        return fills;
    }

    Scaling[] scalings() {
        return scalings;
    }

    /** The op's fill at {@code index}: a slot if the run supplies it, and otherwise the fixed value. */
    Argument<Fill> fill(int index, Fill value) {
        return index < ownFills ? new Argument.Slot<>(index) : new Argument.Fixed<>(value);
    }

    /** The same for the fill of an operand's gaps. {@code number} counts only the operands that have gaps. */
    Argument<Fill> gap(int number, Fill value) {
        return ownFills + number < fillCount ? new Argument.Slot<>(ownFills + number) : new Argument.Fixed<>(value);
    }

    /** A view that was given to {@link #of}, with slots in the place of its steps' constants. */
    public View inSlots(View view) {
        return view.isConverted() ? view.withSteps(inSlots(view.steps())) : view;
    }

    /** Steps that were given to {@link #of}, with slots in the place of their constants. */
    List<Step> inSlots(List<Step> steps) {
        return scales == 0 ? steps : withConstants(steps, true);
    }

    /** A plan's steps, with this run's constants in the place of their slots. */
    public List<Step> fixed(List<Step> steps) {
        return withConstants(steps, false);
    }

    private List<Step> withConstants(List<Step> steps, boolean inSlots) {
        List<Step> changed = steps;
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i) instanceof Step.Parametric scale) {
                Scaling scaling = scale.scaling(this);
                changed = new ArrayList<>(changed);
                changed.set(
                        i, scale.with(inSlots ? new Argument.Slot<>(slotOf(scaling)) : new Argument.Fixed<>(scaling)));
            }
        }
        return changed;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof RunArguments arguments
                && Arrays.equals(fills, arguments.fills)
                && Arrays.equals(scalings, arguments.scalings);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(fills) + Arrays.hashCode(scalings);
    }
}
