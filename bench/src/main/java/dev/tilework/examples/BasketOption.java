package dev.tilework.examples;

import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.math3.distribution.NormalDistribution;
import org.apache.commons.math3.linear.CholeskyDecomposition;
import org.apache.commons.math3.linear.MatrixUtils;
import org.apache.commons.math3.random.SobolSequenceGenerator;

/**
 * Prices a one-year call on the geometric mean of correlated assets that each start at 100, by quasi-Monte Carlo.
 *
 * @param covariance of the assets' yearly log returns
 */
public record BasketOption(double[][] covariance, double rate, double strike) {
    private static final double SPOT = 100;

    /** Sobol points become normals through ndtri, and correlated returns through a Cholesky factor. */
    public double simulate(Device device, int paths) {
        int assets = covariance.length;
        SobolSequenceGenerator sobol = new SobolSequenceGenerator(assets);
        // The first point is all zeros, whose quantile is infinite.
        sobol.nextVector();
        double[] uniforms = Stream.generate(sobol::nextVector)
                .limit(paths)
                .flatMapToDouble(DoubleStream::of)
                .toArray();
        double[][] factor = new CholeskyDecomposition(MatrixUtils.createRealMatrix(covariance))
                .getLT()
                .getData();
        double[] returns;
        try (TensorScope _ = TensorScope.open()) {
            Tensor normals = Ops.ndtri(Tensor.of(uniforms, paths, assets).to(device));
            Tensor mixing = Tensor.of(
                            Stream.of(factor).flatMapToDouble(DoubleStream::of).toArray(), assets, assets)
                    .to(device);
            returns = Ops.matmul(normals, mixing).toDoubleArray();
        }
        double drift = drift();
        double payoff = IntStream.range(0, paths)
                .mapToDouble(path -> Arrays.stream(returns, path * assets, (path + 1) * assets)
                                .sum()
                        / assets)
                .map(shock -> Math.max(SPOT * Math.exp(drift + shock) - strike, 0))
                .sum();
        return Math.exp(-rate) * payoff / paths;
    }

    /** A geometric mean of lognormals is lognormal, so Black and Scholes' formula is exact. */
    public double closedForm() {
        double variance = Stream.of(covariance)
                .flatMapToDouble(DoubleStream::of)
                .average()
                .orElseThrow();
        double lower = (Math.log(SPOT / strike) + drift()) / Math.sqrt(variance);
        NormalDistribution normal = new NormalDistribution();
        double forward = SPOT * Math.exp(drift() + variance / 2);
        return Math.exp(-rate)
                * (forward * normal.cumulativeProbability(lower + Math.sqrt(variance))
                        - strike * normal.cumulativeProbability(lower));
    }

    private double drift() {
        return rate
                - IntStream.range(0, covariance.length)
                                .mapToDouble(i -> covariance[i][i])
                                .average()
                                .orElseThrow()
                        / 2;
    }
}
