/**
 * Generates the bytecode of inner loops, one class for each kind of memory, so that the JIT compiles an access to a
 * single instruction. Start at {@code Copier}, the general strided copy, and {@code LoopCode}, which all generators
 * share. For the row compiler read {@code Row}, {@code WordShuffle} and {@code RowCode}; {@code RowProfile} decides
 * when it runs.
 *
 * <p>It may use {@code internal.move} and the layers below that, and no other CPU package.
 */
package dev.tilework.internal.cpu.jit;
