package dev.tilework.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tilework.TensorScope;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs a test class's static method in a new JVM, for what depends on start-up or damages a process. */
public final class ChildJvm {
    /** Among the flags, this leaves out native access too. */
    public static final String NO_FLAGS = "-Dtilework.test.noFlags";

    /** Among the flags, this runs the method in a scope, so that what it leaves open is not logged as a leak. */
    public static final String SCOPED = "-Dtilework.test.scoped=true";

    public record Outcome(int status, String output) {}

    private ChildJvm() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        java.lang.reflect.Method method = Class.forName(args[0]).getDeclaredMethod(args[1]);
        method.setAccessible(true);
        try (TensorScope _ = Boolean.getBoolean("tilework.test.scoped") ? TensorScope.open() : null) {
            method.invoke(null);
        }
    }

    /** Returns all that the JVM printed, and fails unless it ended well and by itself. */
    public static String run(Class<?> owner, String method, Map<String, String> environment, String... flags) {
        Outcome outcome = finish(start(command(owner, method, environment, flags)));
        assertEquals(0, outcome.status(), outcome.output());
        return outcome.output();
    }

    public static ProcessBuilder command(
            Class<?> owner, String method, Map<String, String> environment, String... flags) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(flags));
        if (!command.contains(NO_FLAGS)) {
            command.add("--enable-native-access=ALL-UNNAMED");
        }
        command.addAll(List.of(
                "-cp", System.getProperty("java.class.path"), ChildJvm.class.getName(), owner.getName(), method));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().keySet().removeAll(List.of("TILEWORK_DEVICE", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS"));
        builder.environment().putAll(environment);
        return builder;
    }

    public static Process start(ProcessBuilder builder) {
        try {
            return builder.redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Outcome finish(Process process) {
        CompletableFuture<Process> watchdog = CompletableFuture.supplyAsync(
                process::destroyForcibly, CompletableFuture.delayedExecutor(4, TimeUnit.MINUTES));
        try (InputStream in = process.getInputStream()) {
            String output = new String(in.readAllBytes(), UTF_8).strip();
            return new Outcome(process.waitFor(), output);
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        } finally {
            watchdog.cancel(false);
        }
    }
}
