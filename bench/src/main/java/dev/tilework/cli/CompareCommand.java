package dev.tilework.cli;

import dev.tilework.Device;
import dev.tilework.bench.Json;
import dev.tilework.bench.Workload;
import dev.tilework.compare.Comparison;
import dev.tilework.compare.ComparisonReport;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "compare",
        description =
                "Time the CPU backend beside ND4J, PyTorch, OpenCV, Pillow, ONNX Runtime, three Java ndtris and hand loops.")
final class CompareCommand extends Printing {
    @Option(names = "--only", split = ",", paramLabel = "NAME", description = "Run only these cases.")
    List<String> only = new ArrayList<>();

    @Option(
            names = "--threads",
            split = ",",
            paramLabel = "N",
            description = "Thread counts; by default all processors, then 1.")
    List<Integer> threads =
            Stream.of(Runtime.getRuntime().availableProcessors(), 1).distinct().toList();

    @Option(
            names = "--fork",
            description = "Start new processes for each case. By default each library has one for all cases.")
    boolean fork;

    @Option(names = "--json", paramLabel = "FILE", description = "Also write the results as JSON.")
    Path json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the first thread count's results as SVG.")
    Path chart;

    @Override
    public Integer call() throws Exception {
        Json.requireWritable(json);
        Json.requireWritable(chart);
        threads.reversed().forEach(Device::setCpuThreads);
        Workload.requireKnown(only, Comparison.caseNames());
        String machine = Device.cpu().description();
        print("cpu: %s", machine);
        Comparison comparison = new Comparison(fork, command.commandLine().getErr());
        List<String> chosen = Comparison.caseNames().stream()
                .filter(name -> only.isEmpty() || only.contains(name))
                .toList();
        List<List<Comparison.CaseResult>> tables = new ArrayList<>();
        for (int count : threads) {
            tables.add(comparison.run(chosen, count));
            print("%n%s", ComparisonReport.table(tables.getLast(), count));
        }
        if (json != null) {
            Files.writeString(
                    json,
                    Json.of(Map.of(
                            "device",
                            machine,
                            "cases",
                            tables.stream()
                                    .flatMap(List::stream)
                                    .map(Comparison.CaseResult::asMap)
                                    .toList())));
        }
        if (chart != null) {
            Files.writeString(chart, ComparisonReport.chart(tables.getFirst()));
        }
        return 0;
    }
}
