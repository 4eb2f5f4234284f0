package dev.tilework;

/** A device is unavailable, or a call to it failed. The message names the call or the reason. */
public class DeviceException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Makes an exception with a one-line message. */
    public DeviceException(String message) {
        super(message);
    }
}
