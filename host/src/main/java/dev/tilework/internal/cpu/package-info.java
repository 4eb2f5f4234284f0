/**
 * The Java backend: it plans work for the CPU, runs it on a pool of threads, and allocates host memory. Start at
 * {@code CpuBackend.prepare}. {@code CpuPlanner} turns a move into parallel loops, {@code CpuTiling} cuts those into
 * tasks, and {@code Workers} runs the tasks.
 *
 * <p>It may use its subpackages, {@code internal.backend}, {@code internal.move} and the layers below them, but no
 * tensor, op or GPU planner. Each subpackage may use only those before it in this order: {@code jit}, {@code tile},
 * {@code loop}, {@code transpose}, {@code lookup}, {@code rows}, {@code resample}, {@code ragged}, {@code reduce}.
 */
package dev.tilework.internal.cpu;
