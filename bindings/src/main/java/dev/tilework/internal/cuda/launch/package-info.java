/**
 * Turns a plan into a kernel's parameters, and launches it. Start at {@code Launcher}. Each kind of tiling has a class
 * such as {@code CopyLaunch}, which writes its structs through {@code StructWriter}. {@code Structs} is generated from
 * the CUDA sources.
 *
 * <p>It may use {@code driver}, the PTX, and the plans of {@code internal.gpu} with the types that they hold.
 */
package dev.tilework.internal.cuda.launch;
