package dev.tilework.internal.cuda.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.tilework.conformance.ChildJvm;
import dev.tilework.cuda.Fixture;
import dev.tilework.internal.gpu.Geometry;
import dev.tilework.internal.gpu.Instruction;
import dev.tilework.internal.gpu.PictureTiles;
import dev.tilework.internal.gpu.Piece;
import dev.tilework.internal.image.YuvMatrix;
import dev.tilework.internal.number.ElementType;
import dev.tilework.internal.number.FloatFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has g++ compare what Java knows of the kernels' structs, enums and sizes with the kernels' own sources. */
class StructTest {
    @ParameterizedTest
    @ValueSource(
            classes = {
                Struct.class,
                ChunksLaunch.class,
                PiecesLaunch.class,
                RunsLaunch.class,
                RectanglesLaunch.class,
                GatherRegistersLaunch.class,
                SheetsLaunch.class,
                DenseConvertLaunch.class,
                PadLaunch.class,
                NdtriLaunch.class,
                ConvertLaunch.class,
                ResampleLaunch.class,
                ProgramTable.class
            })
    void eachLayoutIsItsStructs(Class<?> owner, @TempDir Path folder) throws Exception {
        StringBuilder checks = new StringBuilder();
        for (var member : owner.getDeclaredFields()) {
            if (member.getType() == Struct.class) {
                member.setAccessible(true);
                Struct struct = (Struct) member.get(null);
                checks.append("#include \"%s\"\n".formatted(struct.file));
                checks.append("static_assert((sizeof(%s) + 7) / 8 == %d);\n".formatted(struct.name, struct.words()));
                for (Struct.Field field : struct.fields) {
                    checks.append("static_assert(__builtin_offsetof(%s, %s) == %d && sizeof(%1$s::%2$s) == %d);\n"
                            .formatted(struct.name, field.name(), field.offset(), field.bytes()));
                }
            }
        }
        assertFalse(checks.isEmpty());
        // A .cu file has no include guard.
        compile(folder, checks.toString().lines().distinct().collect(Collectors.joining("\n")));
    }

    @Test
    void numberingsAndSizesAgree(@TempDir Path folder) throws Exception {
        StringBuilder checks = new StringBuilder("#include \"resample.cuh\"\n#include \"piece.cuh\"\n");
        Stream.<Enum<?>[]>of(
                        Instruction.Opcode.values(),
                        Piece.Mode.values(),
                        PictureTiles.Method.values(),
                        ResampleLaunch.PixelFormat.values(),
                        FloatFormat.values(),
                        ElementType.Kind.values())
                .flatMap(Stream::of)
                .filter(constant -> constant != ElementType.Kind.COMPLEX)
                .forEach(constant ->
                        checks.append("static_assert(%s == %d);\n".formatted(constant.name(), constant.ordinal())));
        Map.of(
                        "THREADS",
                        Geometry.THREADS,
                        "CHUNK_BYTES",
                        Geometry.CHUNK_BYTES,
                        "SHEET_BYTES",
                        Geometry.SHEET_BYTES,
                        "BATCH_BYTES",
                        Geometry.BATCH_BYTES,
                        "FROM_PICTURE",
                        PictureTiles.FROM_PICTURE,
                        "PICTURE_RECORD_BYTES",
                        PictureTiles.RECORD_BYTES,
                        "YUV_BITS",
                        YuvMatrix.BITS)
                .forEach((name, value) -> checks.append("static_assert(%s == %d);\n".formatted(name, value)));
        compile(folder, checks.toString());
    }

    private static void compile(Path folder, String source) throws IOException {
        Fixture.requireCompiler();
        Path file = Files.writeString(folder.resolve("check.cpp"), source);
        ChildJvm.Outcome outcome = ChildJvm.finish(ChildJvm.start(new ProcessBuilder(
                "g++",
                "-std=c++20",
                "-fsyntax-only",
                "-I../device-kernels/src/main/cuda",
                "-Isrc/test/cuda",
                file.toString())));
        assertEquals(0, outcome.status(), outcome.output());
    }
}
