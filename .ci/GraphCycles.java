import com.fasterxml.jackson.jr.ob.JSON;
import dev.tilework.Device;
import dev.tilework.TensorScope;
import dev.tilework.bench.Chain;
import dev.tilework.bench.DrawnChain;
import dev.tilework.bench.NamedChain;
import dev.tilework.graph.Graph.Placement;
import dev.tilework.graph.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Compares the benchmark's graphs in the simulator's timing model: fused, with fusion off, and as eager calls. The arguments are
 * the first and the last drawn graph. It fails if a named chain misses its target, and lists the drawn graphs that are slower fused.
 */
public final class GraphCycles {
    private static final double MOST_OF_ONE_OP = 1.2;
    private static final Path REPORT = Path.of(System.getenv("PTXSIM_REPORT"));
    private static final Device GPU = Device.cuda(0);

    private static int misses;

    private GraphCycles() {}

    public static void main(String[] args) throws IOException {
        for (String name : NamedChain.NAMES) {
            try (TensorScope _ = TensorScope.open()) {
                NamedChain chain = new NamedChain(name, GPU, 2);
                double fused = cost(chain, Placement.IN_PLACE);
                double ofSeparate = fused / cost(chain, Placement.SEPARATE);
                double ofEager = fused / cost(() -> chain.eager(chain.inputs()));
                System.out.printf("%-16s %.2f of separate, %.2f of eager%s%n", name, ofSeparate, ofEager, mark(ofSeparate > 1 || ofEager > MOST_OF_ONE_OP));
            }
        }
        int first = args.length == 0 ? 0 : Integer.parseInt(args[0]);
        int last = args.length == 0 ? 59 : Integer.parseInt(args[1]);
        double logs = 0;
        double worst = 0;
        for (int seed = first; seed <= last; seed++) {
            try (TensorScope _ = TensorScope.open()) {
                Chain chain = new DrawnChain(seed, GPU, 1 << 17);
                double share = cost(chain, Placement.IN_PLACE) / cost(chain, Placement.SEPARATE);
                logs += Math.log(share);
                worst = Math.max(worst, share);
                if (share > 1) {
                    System.out.printf("drawn graph %d: %.2f of separate%n", seed, share);
                }
            }
        }
        System.out.printf("drawn graphs: %.2f of separate, and at worst %.2f%n", Math.exp(logs / (last - first + 1)), worst);
        System.exit(misses == 0 ? 0 : 1);
    }

    private static String mark(boolean missed) {
        misses += missed ? 1 : 0;
        return missed ? "  MISS" : "";
    }

    private static double cost(Chain chain, Placement placement) throws IOException {
        try (Program program = chain.compile(placement)) {
            return cost(() -> program.run(chain.inputs()).getFirst().close());
        }
    }

    /** In cycles. */
    private static double cost(Runnable call) throws IOException {
        GPU.synchronize();
        Files.writeString(REPORT, "");
        call.run();
        GPU.synchronize();
        double sum = 1;
        for (String launch : Files.readAllLines(REPORT)) {
            sum += ((Number) JSON.std.mapFrom(launch).get("cycles")).doubleValue();
        }
        return sum;
    }
}
