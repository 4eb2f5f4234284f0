/** The CPU's loops for indexed regions. Start at {@code Gatherer}. {@code IndexReader} checks the indices before any is used. */
package dev.tilework.internal.cpu.lookup;
