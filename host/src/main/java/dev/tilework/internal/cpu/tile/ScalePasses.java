package dev.tilework.internal.cpu.tile;

import dev.tilework.internal.move.Step;
import java.util.ArrayList;
import java.util.List;

/** The passes of a scale. */
final class ScalePasses {
    private ScalePasses() {}

    static List<Tile.Pass> of(Step.Scale step) {
        if (step.isWide()) {
            return List.of((tile, count) -> doubles(step.scaling(tile.arguments).doubleParts(), tile, count));
        }
        List<Tile.Pass> passes = new ArrayList<>(FloatPasses.toFloats(step.from()));
        passes.add((tile, count) -> floats(step.scaling(tile.arguments).floatParts(), tile, count));
        passes.addAll(CastPasses.fromFloats(step.from()));
        return passes;
    }

    /** The parts are the means, the factors and the shifts. */
    private static void floats(float[][] parts, Tile tile, int count) {
        if (parts[0].length == 1 || (tile.entryDown | tile.entryAlong) == 0) {
            int entry = parts[0].length == 1 ? 0 : tile.firstEntry;
            uniform(tile.floats, count, parts[0][entry], parts[1][entry], parts[2][entry]);
        } else {
            float[][] constants = tile.floatWork().scale.of(parts, tile);
            varied(tile.floats, count, constants[0], constants[1], constants[2]);
        }
    }

    private static void uniform(float[] values, int count, float mean, float scale, float shift) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i] - mean, scale, shift);
        }
    }

    private static void varied(float[] values, int count, float[] means, float[] scales, float[] shifts) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i] - means[i], scales[i], shifts[i]);
        }
    }

    private static void doubles(double[][] parts, Tile tile, int count) {
        if (parts[0].length == 1 || (tile.entryDown | tile.entryAlong) == 0) {
            int entry = parts[0].length == 1 ? 0 : tile.firstEntry;
            uniform(tile.doubles, count, parts[0][entry], parts[1][entry], parts[2][entry]);
        } else {
            double[][] constants = tile.doubleWork().scale.of(parts, tile);
            varied(tile.doubles, count, constants[0], constants[1], constants[2]);
        }
    }

    private static void uniform(double[] values, int count, double mean, double scale, double shift) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i] - mean, scale, shift);
        }
    }

    private static void varied(double[] values, int count, double[] means, double[] scales, double[] shifts) {
        for (int i = 0; i < count; i++) {
            values[i] = Math.fma(values[i] - means[i], scales[i], shifts[i]);
        }
    }
}
