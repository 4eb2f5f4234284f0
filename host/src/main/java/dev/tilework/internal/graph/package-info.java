/**
 * Compiles and runs graphs. No op is written again here: a node holds the eager call, and {@link dev.tilework.internal.graph.Tracer}
 * makes that call on tensors with no memory and records its work. Start at {@code Schedule.of}, which chains the passes. It may use the API
 * and everything under it.
 */
package dev.tilework.internal.graph;
