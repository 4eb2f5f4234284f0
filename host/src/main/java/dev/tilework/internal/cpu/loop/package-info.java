/**
 * What all CPU routines share, and the two simplest: {@code Run} and {@code ConvertedRun}. Start at
 * {@code ParallelLoop}, the interface that threads run. {@code LoopNest} is a region as nested loops,
 * {@code StridedMover} runs the innermost of those, and a {@code Task} has one thread's operands and scratch memory.
 *
 * <p>Of the CPU packages it may use {@code jit} and {@code tile}.
 */
package dev.tilework.internal.cpu.loop;
