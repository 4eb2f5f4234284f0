package dev.tilework.compare;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The comparison as a Markdown table and as a chart. */
public final class ComparisonReport {
    private static final int BAR_HEIGHT = 20;
    private static final int ONE_AT = 230;
    private static final int PIXELS_PER_DOUBLING = 80;

    private ComparisonReport() {}

    public static String table(List<Comparison.CaseResult> rows, int threads) {
        StringBuilder text = new StringBuilder("Milliseconds on " + threads + (threads == 1 ? " thread" : " threads")
                + ". Tilework is faster where its speed is over 1.\n\n");
        text.append(
                "| case | Tilework | allocating | with native access | copy | fastest peer | its time | Tilework's speed |\n");
        text.append("|---".repeat(8)).append("|\n");
        for (Comparison.CaseResult row : rows) {
            Optional<Double> ours = row.best(Contender.OURS);
            Optional<Double> peer = row.fastestPeer().flatMap(row::best);
            text.append(String.join(
                    " | ",
                    "| " + row.name(),
                    number(ours),
                    number(Optional.ofNullable(row.millis().get(Contender.OURS))),
                    number(row.best(Contender.OURS_WITH_FLAG)),
                    number(row.best("pieces")),
                    row.fastestPeer().orElse("-"),
                    number(peer),
                    number(peer.flatMap(time -> ours.map(own -> time / own))) + " |\n"));
        }
        for (Comparison.CaseResult row : rows) {
            row.best("Commons Statistics")
                    .ifPresent(peer -> text.append(String.format(
                            Locale.ROOT,
                            "%nIn %s, a loop of Ops.ndtri(double) has %.2f times the speed of one of Commons Statistics.%n",
                            row.name(),
                            peer / row.best(Contender.OURS_BY_VALUE).orElseThrow())));
        }
        return text.toString();
    }

    private static String number(Optional<Double> value) {
        return value.map(known ->
                        BigDecimal.valueOf(known).round(new MathContext(3)).toPlainString())
                .orElse("-");
    }

    /** One bar a case, on a log scale, from the line where Tilework and the fastest peer tie. */
    public static String chart(List<Comparison.CaseResult> rows) {
        int bottom = 44 + rows.size() * BAR_HEIGHT;
        StringBuilder svg = new StringBuilder(
                String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="820" height="%d" font-family="sans-serif" font-size="12">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="22" font-size="14" font-weight="bold">Tilework's speed over the fastest peer's, on the CPU with no JVM flags; threads: %d (log scale)</text>
                """, bottom + 26, rows.getFirst().threads()));
        for (int doublings = -1; doublings <= 5; doublings++) {
            int x = ONE_AT + doublings * PIXELS_PER_DOUBLING;
            svg.append(String.format(
                    Locale.ROOT,
                    "<path d=\"M%d 36V%d\" stroke=\"%s\"/><text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s×</text>\n",
                    x,
                    bottom,
                    doublings == 0 ? "#333" : "#ddd",
                    x,
                    bottom + 16,
                    doublings < 0 ? "0.5" : Integer.toString(1 << doublings)));
        }
        int y = 42;
        for (Comparison.CaseResult row : rows) {
            svg.append(String.format(Locale.ROOT, "<text x=\"10\" y=\"%d\">%s</text>\n", y + 12, row.name()));
            if (row.fastestPeer().isPresent()) {
                String peer = row.fastestPeer().get();
                double speed =
                        row.best(peer).orElseThrow() / row.best(Contender.OURS).orElseThrow();
                double length = Math.log(speed) / Math.log(2) * PIXELS_PER_DOUBLING;
                svg.append(String.format(
                        Locale.ROOT,
                        "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"15\" fill=\"%s\"/><text x=\"%.1f\" y=\"%d\">%.2f× %s</text>\n",
                        ONE_AT + Math.min(length, 0),
                        y,
                        Math.abs(length),
                        speed >= 1 ? "#2a7ab0" : "#c8553d",
                        ONE_AT + Math.max(length, 0) + 6,
                        y + 12,
                        speed,
                        peer));
            }
            y += BAR_HEIGHT;
        }
        return svg.append("</svg>\n").toString();
    }
}
