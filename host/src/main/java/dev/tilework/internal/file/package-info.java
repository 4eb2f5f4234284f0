/**
 * Writes a file so that it appears whole or not at all, and removes temporary files. It knows no file format. Start at
 * {@code AtomicFile}.
 *
 * <p>It may use {@code jvm} and {@code layout}.
 */
package dev.tilework.internal.file;
