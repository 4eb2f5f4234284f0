package dev.tilework.cli;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.io.Npy;
import dev.tilework.io.Npz;
import dev.tilework.io.Safetensors;
import dev.tilework.io.TensorArchive;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads and writes the tensors that arguments name: a .npy file, or {@code ARCHIVE:NAME}. */
final class TensorPaths {
    private static final Pattern ARCHIVE = Pattern.compile("(?is)(.*?\\.(npz|safetensors))(?::(.*))?");

    /** A process may have only so many mappings, and a concat may have more inputs than that. */
    private static final long MIN_MAPPED_BYTES = 1 << 20;

    private TensorPaths() {}

    static Tensor read(String argument, DType dtype) throws IOException {
        Matcher parts = ARCHIVE.matcher(argument);
        if (!parts.matches()) {
            Path file = Path.of(argument);
            return Files.size(file) < MIN_MAPPED_BYTES ? Npy.read(file, dtype) : Npy.map(file, dtype);
        }
        Path file = Path.of(parts.group(1));
        try (TensorArchive archive = isNpz(parts) ? Npz.open(file) : Safetensors.open(file)) {
            List<String> names = archive.names();
            if (parts.group(3) == null && names.size() != 1) {
                String known = names.stream()
                        .limit(10)
                        .map(name -> name.replaceAll("\\p{Cc}", "?"))
                        .collect(Collectors.joining(", "));
                throw new IllegalArgumentException(file + " has " + names.size() + " tensors"
                        + (names.isEmpty()
                                ? ""
                                : "; name one as " + file + ":NAME (" + known + (names.size() > 10 ? ", ...)" : ")")));
            }
            return archive.read(parts.group(3) == null ? names.getFirst() : parts.group(3), dtype);
        }
    }

    /** An archive gets the one tensor, by default under NumPy's first name. */
    static void write(String argument, Tensor tensor, boolean raw) throws IOException {
        Matcher parts = ARCHIVE.matcher(argument);
        if (!parts.matches()) {
            if (raw) {
                Npy.writeRaw(Path.of(argument), tensor);
            } else {
                Npy.write(Path.of(argument), tensor);
            }
            return;
        }
        Path file = Path.of(parts.group(1));
        String name = Objects.requireNonNullElse(parts.group(3), "arr_0");
        requireNoOthers(file, isNpz(parts), parts.group(3));
        if (isNpz(parts)) {
            Npz.write(file, Map.of(name, tensor));
        } else {
            Safetensors.write(file, Map.of(name, tensor));
        }
    }

    /** A name after an archive reads as adding to it, so replacing it must not silently drop its other tensors. */
    private static void requireNoOthers(Path file, boolean npz, String name) throws IOException {
        if (name == null || !Files.exists(file)) {
            return;
        }
        try (TensorArchive archive = npz ? Npz.open(file) : Safetensors.open(file)) {
            if (!List.of(name).containsAll(archive.names())) {
                throw new IllegalArgumentException(
                        file + " holds other tensors, which would be lost; write to a new file");
            }
        }
    }

    private static boolean isNpz(Matcher parts) {
        return parts.group(2).equalsIgnoreCase("npz");
    }
}
