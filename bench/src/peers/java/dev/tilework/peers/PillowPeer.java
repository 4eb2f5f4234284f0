package dev.tilework.peers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tilework.bench.Json;
import dev.tilework.bench.job.CropJob;
import dev.tilework.bench.job.Job;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.channels.Channels;
import java.util.Optional;

/**
 * Pillow, in a Python process that makes one call for each line that it reads. {@code PYTHON} names an interpreter that has
 * Pillow and NumPy, and without it there is no such peer. Its call into a kept output resizes only the crop's box, which
 * is faster and does not have quite the same bits.
 */
public final class PillowPeer extends JobPeer {
    @Override
    public Optional<Trial> prepare(Job job, int threads, boolean intoOut) {
        String python = System.getenv("PYTHON");
        try {
            return python != null && job instanceof CropJob crop
                    ? Optional.of(new Cropping(python, crop, intoOut))
                    : Optional.empty();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static final class Cropping implements Trial {
        private final Process process;
        private final boolean boxed;
        private final int resultBytes;

        Cropping(String python, CropJob job, boolean boxed) throws IOException {
            this.boxed = boxed;
            resultBytes = 3 * job.side() * job.side() * Float.BYTES;
            try (InputStream script = PillowPeer.class.getResourceAsStream("/dev/tilework/peers/pillow_crop.py")) {
                process = new ProcessBuilder(
                                python,
                                "-c",
                                new String(script.readAllBytes(), UTF_8),
                                Json.of(job.facts()),
                                boxed ? "box" : "whole")
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
            }
            Channels.newChannel(process.getOutputStream()).write(job.pixels());
        }

        private byte[] ask(char request, int bytes) throws IOException {
            process.getOutputStream().write(request);
            process.getOutputStream().flush();
            byte[] reply = new byte[bytes];
            new DataInputStream(process.getInputStream()).readFully(reply);
            return reply;
        }

        @Override
        public void run() throws IOException {
            byte[] _ = ask('t', 1);
        }

        @Override
        public MemorySegment result() throws IOException {
            return MemorySegment.ofArray(ask('r', resultBytes));
        }

        @Override
        public double tolerance() {
            return boxed ? CropJob.inverseStd(0) / 100 : 0;
        }

        @Override
        public void close() {
            process.destroy();
        }
    }
}
