/**
 * Pads Java arrays of different lengths into a batch and its mask. The lengths are new at every call, so
 * {@code RaggedWriter}, the only class, writes them with no cached plan.
 *
 * <p>It builds on {@code jit}, {@code tile} and {@code loop}.
 */
package dev.tilework.internal.cpu.ragged;
