/** Plans the launch of reduce.cuh, which sums or searches an axis. */
package dev.tilework.internal.gpu.reduce;
