package dev.tilework.cli;

import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;

/** A command that prints, to wherever its command line's output goes. */
abstract class Printing implements Callable<Integer> {
    @picocli.CommandLine.Spec
    CommandSpec command;

    @SuppressWarnings("AnnotateFormatMethod")
    final void print(String format, Object... values) {
        command.commandLine().getOut().println(String.format(Locale.ROOT, format, values));
    }
}
