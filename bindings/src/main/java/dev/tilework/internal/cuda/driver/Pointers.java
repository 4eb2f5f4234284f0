package dev.tilework.internal.cuda.driver;

import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;

/** Converts between addresses and JCuda's pointers. */
public final class Pointers {
    private Pointers() {}

    public static CUdeviceptr device(long address) {
        return new CUdeviceptr().withByteOffset(address);
    }

    public static Pointer host(long address) {
        return new Pointer().withByteOffset(address);
    }

    public static long address(Pointer pointer) {
        return new Opened(pointer).address();
    }

    /** Only a subclass may read a pointer's fields. */
    private static final class Opened extends Pointer {
        Opened(Pointer other) {
            super(other);
        }

        long address() {
            return getNativePointer() + getByteOffset();
        }
    }
}
