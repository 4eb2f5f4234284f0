/**
 * Each op's checks, its results' shapes, and its work. Start at {@code Operation}, and then {@code Pad}. Eager calls and graphs share
 * these, so the checks let open dims pass. It may use {@code move} and what lies under that.
 */
package dev.tilework.internal.op;
