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
        description = "Time the CPU backend beside ND4J, PyTorch, ONNX Runtime and Commons Math, with JMH.")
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
            description =
                    "Give each measurement a new JVM. By default all share one that has run every dtype and template.")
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
        List<Workload> workloads = Workload.all(Workload.Size.CPU, 1).stream()
                .filter(workload -> !workload.kind().equals("extra"))
                .toList();
        Workload.requireKnown(only, workloads.stream().map(Workload::name).toList());
        String machine = Device.cpu().description();
        print("cpu: %s", machine);
        Comparison comparison = new Comparison(fork, command.commandLine().getErr());
        List<Workload> chosen = workloads.stream()
                .filter(workload -> only.isEmpty() || only.contains(workload.name()))
                .toList();
        List<List<Comparison.Row>> tables = new ArrayList<>();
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
                                    .map(Comparison.Row::asMap)
                                    .toList())));
        }
        if (chart != null) {
            Files.writeString(chart, ComparisonReport.chart(tables.getFirst()));
        }
        return 0;
    }
}
