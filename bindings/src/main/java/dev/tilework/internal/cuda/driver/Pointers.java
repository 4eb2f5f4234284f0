package dev.tilework.internal.cuda.driver;

import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUstream;

/** Converts between addresses and JCuda's pointers. */
public final class Pointers {
    private Pointers() {}

    public static CUdeviceptr device(long address) {
        return new CUdeviceptr().withByteOffset(address);
    }

    public static Pointer host(long address) {
        return new Pointer().withByteOffset(address);
    }

    /**
     * A pointer with the address in its base and not in its offset, since JCuda ignores the offset when it registers
     * memory.
     */
    static Pointer registered(long address) {
        return new Opened(address);
    }

    public static long address(Pointer pointer) {
        return new Opened(pointer).address();
    }

    public static long address(CUstream stream) {
        return new OpenedStream(stream).address();
    }

    private static final class OpenedStream extends NativePointerObject {
        OpenedStream(CUstream other) {
            super(other);
        }

        long address() {
            return getNativePointer();
        }
    }

    /** Only a subclass may read a pointer's fields. */
    private static final class Opened extends Pointer {
        Opened(Pointer other) {
            super(other);
        }

        Opened(long address) {
            super(address);
        }

        long address() {
            return getNativePointer() + getByteOffset();
        }
    }
}
