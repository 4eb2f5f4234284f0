package dev.tilework.cli;

import dev.tilework.DType;
import dev.tilework.io.TensorArchive;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "list", description = "Show an archive's names, dtypes and shapes, without reading its data.")
final class ListCommand extends Printing {
    @Parameters(paramLabel = "ARCHIVE", description = "A .npz or safetensors file, or a checkpoint's .index.json.")
    String argument;

    @Override
    public Integer call() throws IOException {
        TensorPath path = TensorPath.input(argument);
        if (path.format() == TensorPath.FileFormat.NPY) {
            // Reading names the cause if it is no .npy file either.
            path.read(null).close();
            throw new IllegalArgumentException(path.file() + " is a .npy file, not an archive");
        }
        try (TensorArchive archive = path.open()) {
            for (String name : path.name() == null ? archive.names() : List.of(path.name())) {
                print(
                        "%s\t%s\t%s",
                        TensorPath.printable(name),
                        archive.dtype(name).map(DType::toString).orElse("other"),
                        Arrays.toString(archive.shape(name)));
            }
        }
        return 0;
    }
}
