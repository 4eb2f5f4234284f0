/**
 * Shapes and strides, and the checks of a user's axes and lengths. Start at {@code Spec}, which is a shape and a dtype, and then
 * {@code Layout}, which adds strides. It may use {@code number}.
 */
package dev.tilework.internal.layout;
