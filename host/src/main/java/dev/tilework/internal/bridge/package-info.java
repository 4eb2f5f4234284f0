/**
 * Opens the API's types to the project's other packages, without making those members public. It is only {@code Internals}, and it
 * may use the API and everything under it.
 */
package dev.tilework.internal.bridge;
