package dev.tilework.io;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.internal.backend.HostBuffer;
import dev.tilework.internal.bridge.Internals;
import dev.tilework.internal.layout.Layout;
import dev.tilework.internal.layout.Spec;
import dev.tilework.internal.runtime.Handle;
import java.awt.image.ComponentSampleModel;
import java.awt.image.DataBuffer;
import java.awt.image.DataBufferByte;
import java.awt.image.DataBufferDouble;
import java.awt.image.DataBufferFloat;
import java.awt.image.DataBufferInt;
import java.awt.image.DataBufferShort;
import java.awt.image.DataBufferUShort;
import java.awt.image.Raster;
import java.awt.image.SampleModel;
import java.awt.image.SinglePixelPackedSampleModel;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** A raster's samples as a [height, width, bands] tensor, whatever they mean. */
final class ImageSamples {
    /** Where a band's samples lie in an array, counted in samples. */
    private record BandSamples(MemorySegment memory, long first, long rowStride, long pixelStride) {}

    private ImageSamples() {}

    /** A view if one stride walks the bands, and else a copy. */
    static Tensor of(Raster raster) {
        List<BandSamples> bands = bandsInMemory(raster);
        if (bands.isEmpty()) {
            return unpacked(raster);
        }
        BandSamples head = bands.getFirst();
        long step = bands.size() > 1 ? bands.get(1).first() - head.first() : 1;
        if (IntStream.range(0, bands.size())
                .allMatch(i -> bands.get(i).memory().equals(head.memory())
                        && bands.get(i).first() == head.first() + i * step)) {
            return view(raster, head, bands.size(), step);
        }
        return Ops.concat(bands.stream().map(band -> view(raster, band, 1, 1)).toList(), 2);
    }

    static DType dtype(SampleModel samples) {
        int bits = IntStream.of(samples.getSampleSize()).max().orElseThrow();
        return switch (samples.getDataType()) {
            case DataBuffer.TYPE_SHORT -> DType.INT16;
            case DataBuffer.TYPE_FLOAT -> DType.FLOAT32;
            case DataBuffer.TYPE_DOUBLE -> DType.FLOAT64;
            default -> bits <= 8 ? DType.UINT8 : bits <= 16 ? DType.UINT16 : DType.INT32;
        };
    }

    /** Empty unless every sample has an address of its own. */
    private static List<BandSamples> bandsInMemory(Raster raster) {
        DataBuffer data = raster.getDataBuffer();
        if (bank(data, 0).isEmpty()) {
            return List.of();
        }
        // A subimage starts inside its parent's samples.
        int x = -raster.getSampleModelTranslateX();
        int y = -raster.getSampleModelTranslateY();
        if (raster.getSampleModel() instanceof ComponentSampleModel samples) {
            int[] banks = samples.getBankIndices();
            return IntStream.range(0, samples.getNumBands())
                    .mapToObj(band -> new BandSamples(
                            bank(data, banks[band]).orElseThrow(),
                            (long) data.getOffsets()[banks[band]] + samples.getOffset(x, y, band),
                            samples.getScanlineStride(),
                            samples.getPixelStride()))
                    .toList();
        }
        if (data instanceof DataBufferInt ints
                && raster.getSampleModel() instanceof SinglePixelPackedSampleModel samples
                && ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN)
                && IntStream.of(samples.getSampleSize()).allMatch(bits -> bits == 8)
                && IntStream.of(samples.getBitOffsets()).allMatch(bit -> bit % 8 == 0)) {
            return IntStream.of(samples.getBitOffsets())
                    .mapToObj(bit -> new BandSamples(
                            MemorySegment.ofArray(ints.getData()),
                            4L * (data.getOffset() + samples.getOffset(x, y)) + bit / 8,
                            4L * samples.getScanlineStride(),
                            4))
                    .toList();
        }
        return List.of();
    }

    /** Empty for another library's buffer, which does not show its arrays. */
    private static Optional<MemorySegment> bank(DataBuffer data, int index) {
        return Optional.ofNullable(
                switch (data) {
                    case DataBufferByte bytes -> MemorySegment.ofArray(bytes.getData(index));
                    case DataBufferUShort shorts -> MemorySegment.ofArray(shorts.getData(index));
                    case DataBufferShort shorts -> MemorySegment.ofArray(shorts.getData(index));
                    case DataBufferInt ints -> MemorySegment.ofArray(ints.getData(index));
                    case DataBufferFloat floats -> MemorySegment.ofArray(floats.getData(index));
                    case DataBufferDouble doubles -> MemorySegment.ofArray(doubles.getData(index));
                    default -> null;
                });
    }

    private static Tensor view(Raster raster, BandSamples head, int bands, long step) {
        DType dtype = dtype(raster.getSampleModel());
        Layout layout = new Layout(
                new long[] {raster.getHeight(), raster.getWidth(), bands},
                new long[] {head.rowStride(), head.pixelStride(), step},
                head.first());
        long[] length = {head.memory().byteSize() * 8 / dtype.bits()};
        Handle all = Handle.borrow(
                TensorFiles.cpu(),
                new HostBuffer(head.memory(), null),
                new Spec(Internals.access().type(dtype), length, 0));
        return TensorFiles.tensor(all.with("samplesOf", all.view().arranged(_ -> layout)));
    }

    private static Tensor unpacked(Raster raster) {
        DType dtype = dtype(raster.getSampleModel());
        int width = raster.getWidth();
        // A double holds a sample of any type exactly.
        double[] row = new double[Math.multiplyExact(width, raster.getNumBands())];
        try (Tensor samples = Tensor.empty(Device.cpu(), dtype, raster.getHeight(), width, raster.getNumBands());
                Tensor source = Tensor.viewOf(row, width, raster.getNumBands()).as(dtype)) {
            for (int y = 0; y < raster.getHeight(); y++) {
                raster.getPixels(0, y, width, 1, row);
                try (Tensor target = samples.select(0, y)) {
                    target.copyFrom(source);
                }
            }
            return samples.contiguous();
        }
    }
}
