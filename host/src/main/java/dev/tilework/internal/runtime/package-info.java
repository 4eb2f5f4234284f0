/**
 * Owns memory, and takes an op from its tensors to a backend. Start at {@code Engine}, and then {@code Handle}, which is a tensor under
 * the API. It may use the ops and the backends, but not the API.
 */
package dev.tilework.internal.runtime;
