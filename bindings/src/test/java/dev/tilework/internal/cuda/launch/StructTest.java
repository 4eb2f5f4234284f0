package dev.tilework.internal.cuda.launch;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.conformance.ChildJvm;
import dev.tilework.cuda.Fixture;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.image.YuvMatrix;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Has g++ compare the generated structs, enums and sizes with the kernels' own sources. */
class StructTest {
    static Stream<Struct> structs() {
        return Stream.of(Structs.class.getDeclaredFields()).map(member -> (Struct) valueOf(member, null));
    }

    @ParameterizedTest
    @MethodSource("structs")
    void eachLayoutIsItsStructs(Struct struct, @TempDir Path folder) throws IOException {
        String name = struct.getClass().getSimpleName().replaceFirst("Struct$", "");
        StringBuilder checks = new StringBuilder(
                "#include \"%s\"\nstatic_assert(sizeof(%s) == %d);\n".formatted(struct.file, name, struct.bytes));
        for (var member : struct.getClass().getDeclaredFields()) {
            Struct.Field field = (Struct.Field) valueOf(member, struct);
            checks.append(
                    "static_assert(__builtin_offsetof(%s, %s) == %d && sizeof(std::remove_extent_t<decltype(%1$s::%2$s)>) == %d);\n"
                            .formatted(name, member.getName(), field.offset(), field.bytes()));
        }
        compile(folder, checks.toString());
    }

    @Test
    void numberingsAndSizesAgree(@TempDir Path folder) throws IOException {
        Map<String, Object> numbers = new HashMap<>();
        for (Class<?> type : Kernel.class.getDeclaredClasses()) {
            for (Object constant : type.getEnumConstants()) {
                numbers.put(constant.toString(), ((Enum<?>) constant).ordinal());
            }
        }
        for (var member : Kernel.class.getFields()) {
            numbers.put(member.getName(), valueOf(member, null));
        }
        StringBuilder checks = new StringBuilder();
        for (String file : List.of(
                "resample/resample.cuh",
                "sheet/sheets.cuh",
                "lookup/lookup.cuh",
                "reduce/reduce.cuh",
                "concat/rectangles.cuh",
                "copy/copy_region.cuh",
                "copy/simt_runs.cu")) {
            checks.append("#include \"%s\"\n".formatted(file));
        }
        numbers.forEach((name, value) -> checks.append("static_assert(i32(%s) == %s);\n".formatted(name, value)));
        compile(folder, checks.toString());
        assertEquals(YuvMatrix.BITS, Kernel.YUV_BITS);
    }

    private static Object valueOf(java.lang.reflect.Field member, Object owner) {
        try {
            return member.get(owner);
        } catch (IllegalAccessException e) {
            throw new LinkageError(member.toString(), e);
        }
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
