/**
 * Describes work independently of any device. Start at {@code Region}; {@code MoveBuilder} makes regions from the {@code View}s of
 * an op's operands. It may use {@code layout}, {@code number} and {@code image}.
 */
package dev.tilework.internal.move;
