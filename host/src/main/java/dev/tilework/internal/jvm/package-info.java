/**
 * What the library needs from the JVM and the operating system: native memory, its limits, and cleaning up what a
 * program leaves open. Start at {@code Arenas} for memory, and at {@code Watch} for the clean-up.
 *
 * <p>It is the lowest layer, and uses only the JDK.
 */
package dev.tilework.internal.jvm;
