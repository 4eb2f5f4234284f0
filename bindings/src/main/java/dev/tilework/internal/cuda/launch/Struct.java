package dev.tilework.internal.cuda.launch;

/** The layout of one C++ struct of the kernels. */
class Struct {
    /** For an array, {@code bytes} is the size of one element. */
    record Field(int offset, int bytes) {
        Field at(int index) {
            return new Field(offset + index * bytes, bytes);
        }

        /** A field of the struct that this field is. */
        Field then(Field member) {
            return new Field(offset + member.offset, member.bytes);
        }
    }

    /** The source file that defines it. */
    final String file;

    final int bytes;

    Struct(String file, int bytes) {
        this.file = file;
        this.bytes = bytes;
    }

    /** The size in 64-bit words. */
    final int words() {
        return Math.ceilDiv(bytes, Long.BYTES);
    }
}
