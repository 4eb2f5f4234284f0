package dev.tilework.bench;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Padding;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.bench.job.Job;
import dev.tilework.graph.Graph;
import dev.tilework.graph.Node;
import dev.tilework.graph.Program;
import dev.tilework.io.Safetensors;
import dev.tilework.io.TensorArchive;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** What a server's threads do in the soak. Every result is checked. */
final class SoakJobs implements Closeable {
    private static final int COUNT = 1 << 20;

    private final Device device;
    private final Path file = Files.createTempFile("tilework-soak", ".safetensors");
    private final TensorArchive archive;

    /** The archive's one tensor holds each element's index. */
    SoakJobs(Device device) throws IOException {
        this.device = device;
        Safetensors.write(
                file, Map.of("indices", Tensor.viewOf(IntStream.range(0, COUNT).toArray())));
        archive = Safetensors.open(file);
    }

    /** Each call runs one job, drawn at random. */
    Runnable worker(int seed) {
        Random random = new Random(seed);
        List<Job> jobs = Job.NAMES.stream().map(name -> Job.named(name, true)).toList();
        return () -> {
            try (TensorScope _ = TensorScope.open()) {
                switch (random.nextInt(8)) {
                    case 0 -> lend(reshuffle(random, false), true);
                    case 1 -> lend(reshuffle(random, true), false);
                    case 2, 3 -> lend(reshuffle(random, false), false);
                    default -> compare(jobs.get(random.nextInt(jobs.size())));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private void compare(Job job) {
        List<Tensor> results = job.run(device);
        List<ByteBuffer> expected = job.byHand();
        for (int i = 0; i < results.size(); i++) {
            try (Tensor.Lease lease = results.get(i).to(Device.cpu()).lease()) {
                require(Job.agree(
                        MemorySegment.ofBuffer(lease.buffer()),
                        MemorySegment.ofBuffer(expected.get(i)),
                        job.tolerance()));
            }
        }
    }

    /** Shapes never repeat, from a few elements to megabytes. The result ends with -1, then its own count of rows. */
    private Tensor reshuffle(Random random, boolean compiled) throws IOException {
        int columns = random.nextInt(1, 300);
        int rows = 1 + (int) Math.pow((double) COUNT / columns - 2, random.nextDouble());
        Tensor indices = archive.map("indices").to(device);
        Tensor turned = indices.slice(0, 0, (long) rows * columns)
                .reshape(rows, columns)
                .permute(1, 0);
        Tensor last = Tensor.viewOf(new int[] {-1, rows}).to(device);
        Padding border = Padding.lastAxisFirst(random.nextInt(4), random.nextInt(4));
        if (!compiled) {
            return Ops.concat(List.of(Ops.pad(turned, border).reshape(-1), last), 0);
        }
        Graph graph = new Graph();
        Node flat = graph.flatten(graph.pad(graph.input(DType.INT32, columns, rows), border), 0);
        Node joined = graph.concat(List.of(flat, graph.input(DType.INT32, 1, 2)), 1);
        try (Program program = graph.compile(device, List.of(joined))) {
            return program.run(List.of(turned, last.reshape(1, 2))).getFirst();
        }
    }

    private static void lend(Tensor result, boolean unleased) {
        Tensor host = result.to(Device.cpu());
        try (Tensor.Lease lease = unleased ? null : host.lease()) {
            ByteBuffer buffer = unleased ? host.asByteBuffer() : lease.buffer();
            require(buffer.getInt(buffer.limit() - 8) == -1 && buffer.getInt(buffer.limit() - 4) > 0);
        }
    }

    private static void require(boolean right) {
        if (!right) {
            throw new IllegalStateException("a job of the soak gave a wrong result");
        }
    }

    @Override
    public void close() throws IOException {
        archive.close();
        Files.delete(file);
    }
}
