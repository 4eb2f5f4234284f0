package dev.tilework;

/** A fault has left a GPU unusable until the process ends. Later calls on it fail at once; the CPU still works. */
public final class DeviceLostException extends DeviceException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with a one-line message. */
    public DeviceLostException(String message) {
        super(message);
    }
}
