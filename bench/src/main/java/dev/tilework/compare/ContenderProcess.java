package dev.tilework.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Starts a {@link ContenderMain}, and talks to it. */
final class ContenderProcess implements AutoCloseable {
    private final String name;
    private final Path log;
    private final Process process;
    private final BufferedReader replies;

    ContenderProcess(String name, int threads) throws IOException {
        this.name = name;
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(Contender.all().get(name).jvmFlags());
        command.addAll(List.of(
                "-cp",
                System.getProperty("java.class.path"),
                ContenderMain.class.getName(),
                name,
                Integer.toString(threads)));
        log = Files.createTempFile("tilework-compare", ".log");
        process = new ProcessBuilder(command).redirectError(log.toFile()).start();
        replies = process.inputReader(UTF_8);
    }

    /** Empty if the contender has no such call. */
    Optional<String> ask(String request, String caseName, boolean intoOut) throws IOException {
        process.outputWriter(UTF_8)
                .append(request + " " + caseName + " " + intoOut + "\n")
                .flush();
        for (String line = replies.readLine(); line != null; line = replies.readLine()) {
            if (line.startsWith(ContenderMain.REPLY)) {
                return Optional.of(line.substring(ContenderMain.REPLY.length()))
                        .filter(reply -> !reply.equals(ContenderMain.UNSUPPORTED));
            }
        }
        throw new IllegalStateException(name + " failed on " + caseName + ":\n" + Files.readString(log));
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
        Files.delete(log);
    }
}
