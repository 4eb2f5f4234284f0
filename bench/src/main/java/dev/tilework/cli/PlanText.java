package dev.tilework.cli;

import dev.tilework.internal.inspect.Inspector;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A plan's fields, alone or in columns beside another's. */
final class PlanText {
    private static final int COLUMN = 48;
    private static final Pattern LINE = Pattern.compile("\\S.{0," + (COLUMN - 1) + "}(?= |$)");

    private PlanText() {}

    static Map<String, Object> fields(Inspector.Report report) {
        Inspector.PlanSummary plan = report.choice();
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("key", report.key());
        fields.put("keySource", report.keyIsCanns() ? "CANN" : "Tilework; keys from 40000 up are ours, not CANN's");
        fields.put("template", plan.template());
        fields.put("routine", plan.routine());
        fields.put("blocks", plan.blocks());
        fields.put("threads", plan.threads());
        fields.put("sharedBytes", plan.sharedBytes());
        fields.put("outputBytes", report.outputBytes());
        fields.put("tiling", plan.tiling());
        fields.put("reason", plan.reason());
        return fields;
    }

    static String of(Inspector.Report report) {
        return fields(report).entrySet().stream()
                .map(field -> row(field.getKey(), List.of(field.getValue().toString())))
                .collect(Collectors.joining(System.lineSeparator()));
    }

    static String sideBySide(Map<String, Inspector.Report> reports) {
        List<Map<String, Object>> columns =
                reports.values().stream().map(PlanText::fields).toList();
        List<String> rows = new ArrayList<>(List.of(row("", List.copyOf(reports.keySet()))));
        for (String name : columns.getFirst().keySet()) {
            List<List<String>> cells = columns.stream()
                    .map(column -> LINE.matcher(column.get(name).toString())
                            .results()
                            .map(MatchResult::group)
                            .toList())
                    .toList();
            IntStream.range(0, cells.stream().mapToInt(List::size).max().orElseThrow())
                    .forEach(line -> rows.add(row(
                            line == 0 ? name : "",
                            cells.stream()
                                    .map(cell -> line < cell.size() ? cell.get(line) : "")
                                    .toList())));
        }
        return String.join(System.lineSeparator(), rows);
    }

    private static String row(String name, List<String> cells) {
        StringBuilder row = new StringBuilder("%-12s".formatted(name));
        cells.forEach(cell -> row.append(' ').append(cell).repeat(' ', Math.max(COLUMN + 1 - cell.length(), 0)));
        return row.toString().stripTrailing();
    }
}
