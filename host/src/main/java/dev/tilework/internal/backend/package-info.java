/**
 * What every device offers: memory, plans for work, and a way to run them. Start at {@code Backend}. It may use the packages that
 * describe work, which are {@code move} and those under it, and knows nothing of ops or tensors.
 */
package dev.tilework.internal.backend;
