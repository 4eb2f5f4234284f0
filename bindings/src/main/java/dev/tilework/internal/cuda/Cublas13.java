package dev.tilework.internal.cuda;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tilework.internal.cuda.driver.NativeLibraries;
import dev.tilework.internal.cuda.driver.Pointers;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import jcuda.driver.CUstream;

/** cuBLAS 13, which JCublas cannot load, through the foreign function API. */
@SuppressWarnings("restricted")
final class Cublas13 implements Gemm {
    private final SymbolLookup library;
    private final CUstream stream;
    private final MethodHandle create;
    private final MethodHandle setStream;
    private final MethodHandle singles;
    private final MethodHandle doubles;

    /** A double 1, a 0 of either size, a float 1, and the handle. */
    private final MemorySegment cells = Arena.ofAuto().allocate(JAVA_LONG, 4);

    /** Throws {@link IllegalArgumentException} if the library does not load. */
    Cublas13(CUstream stream) {
        this.stream = stream;
        library = SymbolLookup.libraryLookup(
                NativeLibraries.WINDOWS ? "cublas64_13.dll" : "libcublas.so.13", Arena.global());
        MemoryLayout[] gemm = {
            JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG,
            JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_INT
        };
        create = function("cublasCreate_v2", JAVA_LONG);
        setStream = function("cublasSetStream_v2", JAVA_LONG, JAVA_LONG);
        singles = function("cublasSgemm_v2", gemm);
        doubles = function("cublasDgemm_v2", gemm);
        cells.setAtIndex(JAVA_DOUBLE, 0, 1);
        cells.set(JAVA_FLOAT, 2 * Long.BYTES, 1);
    }

    private MethodHandle function(String name, MemoryLayout... arguments) {
        return Linker.nativeLinker()
                .downcallHandle(library.findOrThrow(name), FunctionDescriptor.of(JAVA_INT, arguments));
    }

    private long cell(int index) {
        return cells.address() + (long) Long.BYTES * index;
    }

    private long handle() {
        return cells.getAtIndex(JAVA_LONG, 3);
    }

    @Override
    public int start() {
        int status = call(create, cell(3));
        return status != 0 ? status : call(setStream, handle(), Pointers.address(stream));
    }

    @Override
    public int multiply(boolean single, Shape s, long a, long b, long c) {
        return call(
                single ? singles : doubles,
                handle(),
                s.opA(),
                s.opB(),
                s.m(),
                s.n(),
                s.k(),
                cell(single ? 2 : 0),
                a,
                s.lda(),
                b,
                s.ldb(),
                cell(1),
                c,
                s.ldc());
    }

    private static int call(MethodHandle function, Object... arguments) {
        try {
            return (int) function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("a call of cuBLAS 13 failed", e);
        }
    }
}
