/**
 * Lets the command line, the benchmark and the tests see plans. Start at {@code Inspector}.
 *
 * <p>It may use the API and every planner. Nothing else in the library uses it.
 */
package dev.tilework.internal.inspect;
