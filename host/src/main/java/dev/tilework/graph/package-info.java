/** Ops compiled ahead of time, so that a whole chain of them runs as one launch, for any batch size. */
package dev.tilework.graph;
