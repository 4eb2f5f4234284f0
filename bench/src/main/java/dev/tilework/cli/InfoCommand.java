package dev.tilework.cli;

import dev.tilework.Device;
import dev.tilework.DeviceException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "info", description = "Show the devices, and which one is used and why.")
final class InfoCommand extends Printing {
    @Mixin
    DeviceOption deviceOption;

    @Override
    public Integer call() {
        Device chosen = deviceOption.device();
        print("device: %s (%s)", chosen, deviceOption.name.equals("auto") ? Device.whyBest() : "as --device asks");
        print("cpu: %s", Device.cpu().description());
        for (int ordinal = 0; ordinal < Device.cudaCount(); ordinal++) {
            try {
                print("cuda:%d: %s", ordinal, Device.cuda(ordinal).description());
            } catch (DeviceException unusable) {
                print("cuda:%d: %s", ordinal, unusable.getMessage());
            }
        }
        print("java: %s %s", System.getProperty("java.vm.name"), Runtime.version());
        return 0;
    }
}
