/** The pure-copy and SIMT templates, which move whole runs with no tile. Start at {@code PiecePlanner}. It uses {@code common}. */
package dev.tilework.internal.gpu.copy;
