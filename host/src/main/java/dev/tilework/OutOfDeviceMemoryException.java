package dev.tilework;

/** The CPU or a GPU has no room, even after its cache was released. The device stays usable. */
public final class OutOfDeviceMemoryException extends DeviceException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with a one-line message. */
    public OutOfDeviceMemoryException(String message) {
        super(message);
    }
}
