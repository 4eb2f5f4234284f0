/**
 * Wraps the CUDA driver: loading it, contexts, streams, memory and transfers. Start at {@code Context}, through which
 * calls and their errors pass, and then read {@code Streams} for the order of work.
 *
 * <p>It may use JCuda, {@code internal.backend} and {@code internal.jvm}, and knows no kernel.
 */
package dev.tilework.internal.cuda.driver;
