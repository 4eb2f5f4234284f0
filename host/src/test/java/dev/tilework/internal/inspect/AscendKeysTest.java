package dev.tilework.internal.inspect;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.DType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The first 25 keys are those that CANN's own tiling tests expect; the rest follow from its rules. */
class AscendKeysTest {
    @ParameterizedTest
    @CsvSource(delimiter = ' ', textBlock = """
            concat int32 31x3x2560;31x3x1280;31x3x9980 2 64 2224
            concat int32 310x3x2560;310x3x1280;310x3x9980 2 64 20002
            concat int64 16384x512;16384x4 1 64 12128
            concat float32 131080*3 0 64 2114
            concat float32 8256;8224;4112 0 64 2124
            concat float32 12289*3 0 64 2214
            concat float32 8224;8223;3223 0 64 2224
            concat float32 8223x31;8223x33;8223x31 1 64 12224
            concat int8 8223x31;8223x32;8223x31 1 64 12221
            concat int64 8223x31;8223x32;8223x31 1 64 12228
            concat float32 8223x31*3 1 64 12314
            concat int8 8223x31*3 1 64 12311
            concat int64 8223x31*3 1 64 12214
            concat int8 8223x31;8223x32;8223x31 1 73 12221
            concat float32 8224;8225;8224*32 0 64 30004
            concat int64 8x31;8x32;8x31*32 1 64 30008
            concat int32 8x31;8x30;8x31*32 1 64 30004
            stack float32 2x4x4*3 1 64 12114
            stack float16 8192*3 0 64 2112
            stack float16 31x3x2560*3 2 64 2112
            stack int64 16384x2x512*2 1 64 20002
            stack int8 12x1x8x128*2 2 64 2111
            stack float32 8192*3 0 64 2114
            stack int8 12x1x8x128*2 0 64 2111
            stack int64 16384x512x2*2 0 64 20002
            concat float32 65536x128*2 1 64 20001
            concat int8 8223x30*3 1 64 12312
            concat float32 0x4;0x5 1 64 0
            stack uint8 2160x3840*3 2 64 12311
            concat float16 16x3*4096 1 64 2312
            concat float16 9000x1;9000x4096 1 64 12222
            concat float32 21x21164 1 40 2214
            concat int64 18x2407 1 7 2214
            concat int8 2x64/67;2x64/96 1 40 12111
            concat float32 8223x8/9;8223x16 1 64 12124
            concat int8 8223x30/31*3 1 64 12311
            """)
    void theConcatPlannerGivesCannsKey(String op, String dtype, String shapes, int axis, int cores, int key) {
        List<Inspector.StoredShape> inputs = new ArrayList<>();
        for (String part : shapes.split(";", -1)) {
            String[] counted = (part + "*1").split("\\*", -1);
            String[] dims = counted[0].split("x", -1);
            long[] shape = Stream.of(dims)
                    .mapToLong(dim -> Long.parseLong(dim.replaceAll("/.*", "")))
                    .toArray();
            long[] stored = Stream.of(dims)
                    .mapToLong(dim -> Long.parseLong(dim.replaceAll(".*/", "")))
                    .toArray();
            inputs.addAll(Collections.nCopies(Integer.parseInt(counted[1]), new Inspector.StoredShape(shape, stored)));
        }
        Inspector.Report report = Inspector.plan(
                op.equals("stack") ? Inspector.Op.STACK : Inspector.Op.CONCAT,
                DType.named(dtype),
                inputs,
                axis,
                null,
                new Inspector.Target.Ascend(cores));
        assertEquals(key, report.key(), report.choice().toString());
    }
}
