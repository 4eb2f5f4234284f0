package dev.tilework.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tilework.DType;
import dev.tilework.Tensor;
import dev.tilework.io.Npy;
import dev.tilework.io.Npz;
import dev.tilework.io.Safetensors;
import dev.tilework.io.TensorArchive;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The tensor that an argument names: {@code FILE} or {@code ARCHIVE:NAME}.
 *
 * @param name null if none is given
 */
record TensorPath(Path file, FileFormat format, String name) {
    enum FileFormat {
        NPY,
        NPZ,
        SAFETENSORS
    }

    private static final Pattern ARCHIVE = Pattern.compile("(?is)(.*?\\.(npz|safetensors))(?::(.*))?");

    /** A file to write has the format of its extension. */
    static TensorPath output(String argument) {
        Matcher parts = ARCHIVE.matcher(argument);
        return parts.matches()
                ? new TensorPath(
                        Path.of(parts.group(1)),
                        FileFormat.valueOf(parts.group(2).toUpperCase(Locale.ROOT)),
                        parts.group(3))
                : new TensorPath(Path.of(argument), FileFormat.NPY, null);
    }

    /** A file to read has the format of its content, whatever it is called. */
    static TensorPath input(String argument) throws IOException {
        TensorPath named = output(argument);
        if (Files.isRegularFile(named.file)) {
            return byContent(named.file, named.name);
        }
        for (int end = argument.length(); end > 0; end = argument.lastIndexOf(':', end - 1)) {
            File file = new File(argument.substring(0, end));
            if (file.isFile()) {
                return byContent(file.toPath(), end == argument.length() ? null : argument.substring(end + 1));
            }
        }
        return named;
    }

    private static TensorPath byContent(Path file, String name) throws IOException {
        String start;
        try (InputStream in = Files.newInputStream(file)) {
            start = new String(in.readNBytes(9), ISO_8859_1);
        }
        FileFormat format;
        if (start.startsWith("\u0093NUMPY")) {
            format = FileFormat.NPY;
        } else if (start.matches("(?s).{4}\0{4}[{\\s]") || file.toString().matches("(?is).*\\.index\\.json")) {
            format = FileFormat.SAFETENSORS;
        } else {
            format = start.startsWith("PK") ? FileFormat.NPZ : output(file.toString()).format;
        }
        return new TensorPath(file, format, name);
    }

    TensorArchive open() throws IOException {
        return format == FileFormat.NPZ ? Npz.open(file) : Safetensors.open(file);
    }

    Tensor read(DType dtype) throws IOException {
        if (format == FileFormat.NPY) {
            if (name != null) {
                throw new IllegalArgumentException(file + " is a .npy file, whose one tensor has no name");
            }
            return Npy.read(file, dtype);
        }
        try (TensorArchive archive = open()) {
            return archive.read(name == null ? only(archive.names()) : name, dtype);
        }
    }

    private String only(List<String> names) {
        if (names.size() == 1) {
            return names.getFirst();
        }
        String known = names.stream().limit(10).map(TensorPath::printable).collect(Collectors.joining(", "));
        throw new IllegalArgumentException(file + " has " + names.size() + " tensors"
                + (names.isEmpty()
                        ? ""
                        : "; name one as " + file + ":NAME (" + known + (names.size() > 10 ? ", ...)" : ")")));
    }

    static String printable(String name) {
        return name.replaceAll("\\p{Cc}", "?");
    }

    /** An archive gets the one tensor, by default under NumPy's first name. */
    void write(Tensor tensor, boolean raw) throws IOException {
        requireNoOthers();
        Map<String, Tensor> alone = Map.of(Objects.requireNonNullElse(name, "arr_0"), tensor);
        switch (format) {
            case NPY -> {
                if (raw) {
                    Npy.writeRaw(file, tensor);
                } else {
                    Npy.write(file, tensor);
                }
            }
            case NPZ -> {
                if (raw) {
                    Npz.writeRaw(file, alone);
                } else {
                    Npz.write(file, alone);
                }
            }
            case SAFETENSORS -> Safetensors.write(file, alone);
        }
    }

    /** A name after an archive reads as adding to it, so replacing it must not silently drop its other tensors. */
    private void requireNoOthers() throws IOException {
        if (name == null || !Files.exists(file)) {
            return;
        }
        try (TensorArchive archive = open()) {
            if (!List.of(name).containsAll(archive.names())) {
                throw new IllegalArgumentException(
                        file + " holds other tensors, which would be lost; write to a new file");
            }
        }
    }
}
