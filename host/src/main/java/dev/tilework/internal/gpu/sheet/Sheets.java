package dev.tilework.internal.gpu.sheet;

import dev.tilework.internal.gpu.common.GpuTiling;
import dev.tilework.internal.gpu.common.Kernel;
import dev.tilework.internal.gpu.convert.Programs;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The sheets of one launch, in the order of their warps. */
public record Sheets(List<Sheet> sheets, Programs programs) implements GpuTiling {
    @Override
    public String routine() {
        return programs.wordBits() == 0 ? "sheet_copy" : "sheet_convert_" + programs.wordBits();
    }

    @Override
    public String toString() {
        Map<Kernel.Path, Integer> paths = new TreeMap<>();
        sheets.forEach(sheet -> paths.merge(sheet.path(), 1, Integer::sum));
        return paths.entrySet().stream()
                .map(path -> path.getValue()
                        + (path.getValue() == 1 ? " sheet in " : " sheets in ")
                        + path.getKey().name().toLowerCase(Locale.ROOT))
                .collect(Collectors.joining(", "));
    }
}
