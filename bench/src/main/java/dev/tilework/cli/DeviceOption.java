package dev.tilework.cli;

import dev.tilework.Device;
import picocli.CommandLine.Option;

/** The {@code --device} option. */
final class DeviceOption {
    @Option(names = "--device", paramLabel = "DEVICE", description = "auto (the default), cpu, cuda or cuda:N.")
    String name = "auto";

    Device device() {
        return Device.named(name);
    }
}
