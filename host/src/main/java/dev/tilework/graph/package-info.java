/** Ops compiled ahead of time, so that producers write straight into the concat, stack or pad that they feed. */
package dev.tilework.graph;
