package dev.tilework.internal.graph;

import dev.tilework.internal.move.Dim;
import dev.tilework.internal.move.Region;
import dev.tilework.internal.move.Step;
import dev.tilework.internal.number.ElementType;
import java.util.List;
import java.util.stream.Stream;

/** Weighs fusing a value against storing it. The unit is the time that reading or writing one byte takes. */
final class FusionCost {
    /** For each element: of a cast, of a scale, of a 16-bit ndtri that is fused, and of a step in a row too short for vectors. */
    private record Prices(double cast, double scale, double fusedLookUp, double inShortRow) {}

    /** Each step is a pass over a tile. Some are fast only in vectors, which short rows do not fill. */
    private static final Prices CPU = new Prices(4, 8, 0, 10);

    /** Steps hide behind the memory. But only its own kernel has the table of a 16-bit ndtri in shared memory. */
    private static final Prices GPU = new Prices(1, 1, 10, 0);

    private static final double NDTRI_PER_BIT = 1.5;
    private static final double REGION = 256;
    private static final double LAUNCH = 4096;
    private static final int SHORT_ROW = 32;

    /** An element seldom pays for more slow loops than this, so a small value need not be looked at. */
    private static final int MOST_SLOWDOWNS = 4;

    private final Trace trace;
    private final Prices prices;

    /** By value, the mean cost of making an element if everything before it is fused too. Null until a value is read twice. */
    private double[] making;

    FusionCost(Trace trace, boolean onGpu) {
        this.trace = trace;
        prices = onGpu ? GPU : CPU;
    }

    private double ofMaking(Value wanted) {
        int first = making == null ? 0 : making.length;
        making = making == null ? new double[trace.operands().size()] : making;
        for (int number = first; number < making.length; number++) {
            Value value = trace.value(number);
            boolean inlines = value.number() == number && trace.isStrided(value);
            double sum = 0;
            for (Region region : inlines ? trace.regions(value) : List.<Region>of()) {
                sum += region.isFill()
                        ? 0
                        : trace.elements(List.of(region)) * (making[region.operand()] + of(region.steps()));
            }
            making[number] = inlines ? sum / (double) Math.max(value.size(), 1) : value.bits() / 8.0;
        }
        return making[wanted.number()];
    }

    private double of(List<Step> steps) {
        double cost = 0;
        for (Step step : steps) {
            cost += switch (step) {
                case Step.Cast _ -> prices.cast;
                case Step.Scale _, Step.Clamp _, Step.Round _ -> prices.scale;
                case Step.Ndtri(ElementType type) ->
                    type.bits() == Short.SIZE ? prices.cast : NDTRI_PER_BIT * type.bits();
            };
        }
        return cost;
    }

    private static boolean looksUp(Region region) {
        Stream<Step> steps = region.isFill() ? Stream.empty() : region.steps().stream();
        return steps.anyMatch(step -> step instanceof Step.Ndtri(ElementType type) && type.bits() == Short.SIZE);
    }

    /** Whether a stored value loses by sharing a launch, or by being written in strides. */
    boolean wantsOwnLaunch(Value value) {
        return prices.fusedLookUp * (double) value.size() > LAUNCH
                && trace.isStrided(value)
                && looksUp(trace.regions(value).getFirst());
    }

    /** Why storing is cheaper than turning each reader into its parts, or null if it is not. */
    Reason against(Value value, List<Region> readers, List<List<Region>> parts) {
        double size = (double) value.size();
        double read = trace.elements(readers);
        double storing = (size + read) * value.bits() / Byte.SIZE + LAUNCH;
        if (MOST_SLOWDOWNS * prices.inShortRow * read > storing && ofSlowerLoops(value, readers, parts) > storing) {
            return Reason.SHORT_ROWS;
        }
        if (trace.isView(value)) {
            return null;
        }
        double recomputing = read == size ? 0 : (read - size) * ofMaking(value);
        double cutting = -REGION * (trace.regions(value).size() + readers.size());
        double lookingUp = 0;
        for (List<Region> own : parts) {
            cutting += REGION * own.size();
            for (int i = 0; prices.fusedLookUp > 0 && i < own.size(); i++) {
                lookingUp += looksUp(own.get(i)) ? prices.fusedLookUp * trace.elements(List.of(own.get(i))) : 0;
            }
        }
        if (recomputing + cutting + lookingUp <= storing) {
            return null;
        }
        return lookingUp > Math.max(recomputing, cutting)
                ? Reason.TABLE
                : recomputing > cutting ? Reason.COSTLY : Reason.PIECES;
    }

    /** What fusing adds, since the work before and after the value then goes in the slower of their loops. */
    private double ofSlowerLoops(Value value, List<Region> readers, List<List<Region>> parts) {
        double added = 0;
        for (int i = 0; i < readers.size(); i++) {
            // Columns are woven into words only while they are cut alike.
            boolean cutsColumn = parts.get(i).size() > 1 && row(readers.get(i).dims(trace.bits(readers.get(i)))) == 1;
            added += cutsColumn ? prices.inShortRow * trace.elements(parts.get(i)) : 0;
            for (Region part : parts.get(i)) {
                added += ofSlowLoops(part);
            }
        }
        Stream<Region> unfused = Stream.concat(readers.stream(), trace.regions(value).stream());
        return added <= LAUNCH
                ? 0
                : added - unfused.mapToDouble(this::ofSlowLoops).sum();
    }

    private double ofSlowLoops(Region region) {
        if (region.isFill()) {
            return 0;
        }
        List<Dim> dims = region.dims(trace.bits(region));
        double slow = 0;
        for (Step step : row(dims) <= SHORT_ROW ? region.steps() : List.<Step>of()) {
            boolean narrowFloat = step.to().format() != null && step.to().bits() <= Short.SIZE;
            slow += narrowFloat || step instanceof Step.Ndtri ? 1 : 0;
        }
        for (Dim dim : dims) {
            if (Math.abs(dim.source()) == 1 && dim.extent() >= Long.BYTES && dim.target() >= 2 * SHORT_ROW) {
                // A transpose is blocked only where it writes whole rows, and it converts bytes with no table.
                slow += (row(dims) == 1 ? 1 : 0) + (region.converts() && region.sourceBits() == Byte.SIZE ? 0.5 : 0);
            }
        }
        return slow * prices.inShortRow * trace.elements(List.of(region));
    }

    /** How many adjacent elements of the target the innermost loop writes. */
    private static long row(List<Dim> dims) {
        Dim inner = dims.isEmpty() ? Dim.ONE : dims.getLast();
        return inner.target() == 1 ? inner.extent() : 1;
    }
}
