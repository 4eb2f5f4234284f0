package dev.tilework.cli;

import dev.tilework.DeviceException;
import dev.tilework.DeviceLostException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.ResourceBundle;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The command line. Bad input exits with 2, and any other failure with 1; neither prints a stack trace. */
@Command(
        name = "tilework",
        description = "Concat, stack, pad, flatten and ndtri on .npy, .npz and .safetensors files.",
        scope = CommandLine.ScopeType.INHERIT,
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        subcommands = {
            OpCommand.ConcatCommand.class,
            OpCommand.StackCommand.class,
            OpCommand.PadCommand.class,
            OpCommand.FlattenCommand.class,
            OpCommand.NdtriCommand.class,
            ListCommand.class,
            PlanCommand.class,
            InfoCommand.class,
            BenchCommand.class,
            SoakCommand.class,
            CompareCommand.class,
            AccuracyCommand.class
        })
public final class Main {
    private static final int BAD_INPUT = 2;

    private Main() {}

    /** The build writes the version into a resource. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "tilework "
                        + ResourceBundle.getBundle("dev.tilework.cli.version").getString("version")
            };
        }
    }

    public static void main(String[] args) {
        System.exit(commandLine().execute(args));
    }

    static CommandLine commandLine() {
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setParameterExceptionHandler((error, _) -> {
                    CommandLine command = error.getCommandLine();
                    command.getErr().println("tilework: " + error.getMessage());
                    command.getErr().println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
                    return BAD_INPUT;
                })
                .setExecutionExceptionHandler((error, command, _) -> {
                    command.getErr().println("tilework: " + message(error));
                    boolean badInput = error instanceof IllegalArgumentException
                            || error instanceof IOException
                            || error instanceof DeviceException;
                    return badInput && !(error instanceof DeviceLostException) ? BAD_INPUT : 1;
                });
    }

    private static String message(Exception error) {
        if (error instanceof FileSystemException failure && failure.getReason() == null) {
            return failure.getFile()
                    + (error instanceof NoSuchFileException ? ": no such file" : ": permission denied or not usable");
        }
        return Objects.requireNonNullElse(error.getMessage(), error.toString());
    }
}
