package dev.tilework;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tilework.conformance.ChildJvm;
import dev.tilework.conformance.Logged;
import dev.tilework.io.Npy;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a server must not notice, each in a JVM of its own, with native access and without. */
@EnabledOnOs(OS.LINUX)
class ServerTest {
    private static final int MIB = 1 << 20;

    @ParameterizedTest
    @CsvSource(textBlock = """
            growingForcesFewCollectionsAndSteadyUseNone, -Xmx256m
            forgottenTensorsAreBoundedAndLogged, -Xmx256m -Dtilework.traceLeaks=true
            forgottenLeasesAreBoundedAndLogged, -Xmx256m
            garbageNeverCausesARefusal, -Dtilework.cpu.maxBytes=41943040
            segmentsOfAForgottenLeaseNeverShowOtherData, -Xmx256m
            aBufferTakenDuringALeaseDiesWithItsTensor, -Xmx256m
            theDefaultLimitLeavesRoomForTheHeap, -XX:MaxRAM=512m -XX:MaxRAMPercentage=50
            aSmallHeapDoesNotShrinkTheCache, -Xmx256m -XX:MaxRAM=2g
            plansAndTheirTablesStaySmall, -Xmx32m
            theCollectorCanBeForbidden,         -Dtilework.explicitGc=false -Dtilework.cpu.maxBytes=10485760
            anInterruptIsNoShortage,            -Dtilework.cpu.maxBytes=10485760
            manyThreadsNeedNoDirectMemory,      -Xmx256m -XX:+DisableExplicitGC -XX:MaxDirectMemorySize=1m
            tinyTensorsShareArenas,             -Xmx512m
            segmentsDieWithTheirTensors,        -Xmx256m
            buffersKeepTheirMemory,             -Xmx256m
            releasingTheCacheReturnsMemory,     -Xms128m -Xmx128m -XX:+AlwaysPreTouch -Dtilework.cpu.cacheBytes=1000000000
            aDroppedLoaderReturnsMemory,        -Xms128m -Xmx128m -XX:+AlwaysPreTouch -Dtilework.cpu.cacheBytes=1000000000
            theCacheFitsBesideALargeHeap,       -XX:MaxRAM=512m -XX:MaxRAMPercentage=75
            """)
    void scenario(String name, String flags, @TempDir Path folder) {
        for (String access : List.of(ChildJvm.NO_FLAGS, "-ea")) {
            String[] all = Stream.concat(
                            Stream.of(access, "-XX:+UseSerialGC", "-Dfolder=" + folder),
                            Stream.of(flags.split(" ", -1)))
                    .toArray(String[]::new);
            assertEquals("", ChildJvm.run(ServerTest.class, name, Map.of(), all));
        }
    }

    private static long fullCollections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .filter(collector -> collector.getName().equals("MarkSweepCompact"))
                .mapToLong(GarbageCollectorMXBean::getCollectionCount)
                .findFirst()
                .orElseThrow();
    }

    private static Tensor bytes(long count) {
        return Tensor.zeros(Device.cpu(), DType.UINT8, count);
    }

    private static void collectUntil(Callable<Boolean> holds) throws Exception {
        for (int round = 0; round < 400 && !holds.call(); round++) {
            System.gc();
            Thread.sleep(25);
        }
        assertTrue(holds.call());
    }

    static void growingForcesFewCollectionsAndSteadyUseNone() {
        for (int round = 0; round < 5; round++) {
            try (TensorScope _ = TensorScope.open()) {
                IntStream.range(0, 20).forEach(_ -> bytes(32 * MIB));
                assertThrows(OutOfDeviceMemoryException.class, () -> bytes(1L << 46));
            }
            assertEquals(2, fullCollections());
        }
    }

    private static void assertBoundedAndLogged(Logged logged, String what) {
        MemoryStats memory = Device.cpu().memory();
        assertTrue(memory.peakBytes() <= 256 * MIB && memory.leakedBytes() > 1024 * MIB, memory.toString());
        assertTrue(!logged.lines.isEmpty() && logged.lines.size() <= 7);
        assertTrue(
                logged.messages().stream()
                        .allMatch(line -> line.contains(what + " of 16777216 bytes was never closed")),
                logged.messages().toString());
    }

    static void forgottenTensorsAreBoundedAndLogged() throws Exception {
        Logged logged = Logged.fromNowOn();
        try (ExecutorService executor = Executors.newSingleThreadExecutor();
                TensorScope _ = TensorScope.open()) {
            for (int request = 0; request < 100; request++) {
                executor.submit(() -> bytes(16 * MIB)).get();
            }
        }
        assertBoundedAndLogged(logged, "a tensor");
        assertTrue(Stream.of(logged.lines.getFirst().getThrown().getStackTrace())
                .anyMatch(frame -> frame.getMethodName().contains("forgottenTensors")));
    }

    static void forgottenLeasesAreBoundedAndLogged() {
        Logged logged = Logged.fromNowOn();
        for (int request = 0; request < 100; request++) {
            try (TensorScope _ = TensorScope.open()) {
                assertEquals(0, bytes(16 * MIB).lease().buffer().get(0));
            }
        }
        assertBoundedAndLogged(logged, "a lease");
    }

    static void garbageNeverCausesARefusal() throws Exception {
        Logged.fromNowOn();
        try (ExecutorService threads = Executors.newFixedThreadPool(4)) {
            Callable<Byte> leak = () -> bytes(8 * MIB).lease().buffer().get(0);
            for (Future<Byte> result : threads.invokeAll(Collections.nCopies(60, leak))) {
                assertEquals((byte) 0, result.get());
            }
        }
    }

    static void segmentsOfAForgottenLeaseNeverShowOtherData() throws Exception {
        Logged.fromNowOn();
        try (Tensor _ = bytes(8)) {
            for (int size : new int[] {8, MIB}) {
                long leaked = Device.cpu().memory().leakedBytes();
                MemorySegment segment;
                Tensor view;
                try (TensorScope _ = TensorScope.open()) {
                    segment = MemorySegment.ofBuffer(bytes(size).lease().buffer());
                    view = Tensor.viewOf(bytes(size).lease().buffer());
                }
                collectUntil(() -> Device.cpu().memory().leakedBytes() == leaked + 2L * size);
                try (TensorScope _ = TensorScope.open()) {
                    IntStream.range(0, 4).forEach(_ -> Tensor.full(Device.cpu(), DType.UINT8, Scalar.of(7), size));
                    assertTrue(!segment.scope().isAlive() || segment.get(ValueLayout.JAVA_BYTE, 0) == 0);
                    assertThrows(IllegalStateException.class, view::toByteArray);
                }
            }
        }
    }

    static void aBufferTakenDuringALeaseDiesWithItsTensor() {
        ByteBuffer buffer;
        try (Tensor _ = bytes(8)) {
            try (TensorScope scope = TensorScope.open()) {
                Tensor tensor = bytes(8);
                scope.buffer(tensor).put(0, (byte) 5);
                buffer = tensor.asByteBuffer();
                assertEquals(5, buffer.get(0));
            }
            assertThrows(RuntimeException.class, () -> buffer.get(0));
        }
    }

    static void theDefaultLimitLeavesRoomForTheHeap() {
        try (TensorScope _ = TensorScope.open()) {
            String message = assertThrows(
                            OutOfDeviceMemoryException.class,
                            () -> IntStream.range(0, 32).forEach(_ -> bytes(8 * MIB)))
                    .getMessage();
            assertTrue(message.contains("tilework.cpu.maxBytes"), message);
            long live = Device.cpu().memory().liveBytes();
            assertTrue(live >= 160 * MIB && live <= 192 * MIB, message);
        }
        bytes(150 * MIB).close();
    }

    static void plansAndTheirTablesStaySmall() {
        for (int request = 0; request < 400; request++) {
            try (TensorScope _ = TensorScope.open()) {
                Tensor pixels = bytes(1100 + request).as(DType.FLOAT32);
                double first = 100.0 * request;
                Ops.concat(
                        IntStream.range(0, 100)
                                .mapToObj(i -> pixels.scaled(first + i, 0))
                                .toList(),
                        0);
                Ops.cast(
                        Tensor.zeros(Device.cpu(), DType.FLOAT16, 70_000 + request),
                        request % 2 == 0 ? DType.INT8 : DType.FLOAT8_E5M2);
            }
        }
        System.gc();
        long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        assertTrue(heap < 20 * MIB, heap + " bytes");
    }

    static void aSmallHeapDoesNotShrinkTheCache() {
        bytes(40 * MIB).close();
        assertEquals(40 * MIB, Device.cpu().memory().cachedBytes());
    }

    static void theCollectorCanBeForbidden() {
        try (Tensor _ = bytes(6 * MIB)) {
            assertThrows(OutOfDeviceMemoryException.class, () -> bytes(6 * MIB));
        }
        assertEquals(0, fullCollections());
    }

    static void anInterruptIsNoShortage() {
        Logged.fromNowOn();
        Thread.currentThread().interrupt();
        IntStream.range(0, 20).forEach(_ -> bytes(6 * MIB));
        assertTrue(Thread.interrupted());
    }

    static void manyThreadsNeedNoDirectMemory() throws Exception {
        try (ExecutorService threads = Executors.newFixedThreadPool(96)) {
            Callable<Float> job = () -> {
                Path file = Files.createTempFile(Path.of(System.getProperty("folder")), "", ".npy");
                try (TensorScope _ = TensorScope.open()) {
                    Tensor pixels = Tensor.full(Device.cpu(), DType.UINT8, Scalar.of(128), 256, 256, 3);
                    Tensor planes = pixels.permute(2, 0, 1).as(DType.FLOAT32).scaled(1 / 256.0, 0);
                    Npy.write(file, Ops.ndtri(Ops.stack(List.of(planes, planes), 1), 3, 1));
                    return Npy.read(file).reshape(-1).slice(0, 7, 8).toFloatArray()[0];
                } finally {
                    Files.delete(file);
                }
            };
            for (Future<Float> result : threads.invokeAll(Collections.nCopies(200, job))) {
                assertEquals(3, result.get());
            }
        }
    }

    /** Closing an arena is what is slow, so this counts them. */
    static void tinyTensorsShareArenas() {
        List<Tensor> kept = new ArrayList<>();
        try (TensorScope scope = TensorScope.open()) {
            IntStream.range(0, 500_000).forEach(i -> kept.add(Tensor.of(new int[] {i})));
            kept.forEach(scope::keep);
        }
        assertArrayEquals(new int[] {499_999}, kept.getLast().toIntArray());
        long arenas = kept.stream()
                .map(tensor -> ((dev.tilework.internal.backend.HostBuffer)
                                tensor.handle.storage().buffer())
                        .arena())
                .distinct()
                .count();
        assertTrue(arenas < 1000, arenas + " arenas");
        kept.forEach(Tensor::close);
        Device.cpu().releaseCache();
        assertEquals(new MemoryStats(0, 0, 2_000_000, 0), Device.cpu().memory());
    }

    static void segmentsDieWithTheirTensors() throws Exception {
        try (Tensor neighbour = Tensor.of(new int[2]);
                ExecutorService other = Executors.newSingleThreadExecutor()) {
            for (int round = 0; round < 2000; round++) {
                Tensor tensor = Tensor.of(new int[round % 100 == 0 ? 100_000 : 2]);
                Future<?> write = other.submit(() -> {
                    try (Tensor second = tensor.slice(0, 1, 2)) {
                        second.copyFrom(new int[] {7});
                    }
                });
                MemorySegment segment = tensor.segment();
                segment.set(ValueLayout.JAVA_INT, 0, 5);
                write.get();
                ByteBuffer buffer = tensor.asByteBuffer();
                assertEquals(List.of(5, 7, 5), List.of(buffer.getInt(0), buffer.getInt(4), tensor.toIntArray()[0]));
                tensor.close();
                assertThrows(IllegalStateException.class, () -> buffer.getInt(0));
                assertFalse(segment.scope().isAlive());
            }
            try (Tensor.Lease lease = neighbour.lease()) {
                neighbour.asByteBuffer().putInt(0, 9);
                assertEquals(9, lease.buffer().getInt(0));
            }
        }
    }

    static void buffersKeepTheirMemory() throws Exception {
        Logged.fromNowOn();
        Path file = Path.of(System.getProperty("folder"), "x.npy");
        Npy.write(file, Tensor.viewOf(new int[] {4, 5}));
        List<java.nio.IntBuffer> buffers = List.of(
                Npy.map(file).asByteBuffer().asIntBuffer(),
                Npy.read(file).asByteBuffer().asIntBuffer(),
                Npy.read(file).lease().buffer().asIntBuffer());
        for (int round = 1; round <= 3; round++) {
            long leaked = 100L * round;
            bytes(100);
            collectUntil(() -> Device.cpu().memory().leakedBytes() == leaked);
        }
        buffers.forEach(buffer -> assertEquals(5, buffer.get(1)));
    }

    /** Makes 300 MiB in blocks of every kind, and closes them. A little stays open between them, as in any program. */
    private static List<Tensor> churn() {
        List<Tensor> kept = new ArrayList<>();
        try (TensorScope scope = TensorScope.open()) {
            for (int size : new int[] {20_000, 100_000, 5 * MIB}) {
                IntStream.range(0, 100 * MIB / size).forEach(_ -> bytes(size));
                kept.add(scope.keep(bytes(40_000)));
            }
        }
        return kept;
    }

    static void releasingTheCacheReturnsMemory() throws IOException {
        long before = MemoryTest.residentBytes();
        List<Tensor> kept = churn();
        assertTrue(MemoryTest.residentBytes() - before > 250 * MIB);
        Device.cpu().releaseCache();
        assertTrue(MemoryTest.residentBytes() - before < 80 * MIB, "" + (MemoryTest.residentBytes() - before));
        kept.forEach(Tensor::close);
    }

    /** A web application, which keeps a tensor in a static field. */
    public static final class Application implements Runnable {
        private static final Tensor CONSTANT = bytes(100 * MIB);

        @Override
        public void run() {
            churn().forEach(Tensor::close);
            try (TensorScope _ = TensorScope.open()) {
                Tensor pixels = CONSTANT.slice(0, 0, 3 * MIB).reshape(1024, 1024, 3);
                Ops.ndtri(pixels.permute(2, 0, 1).as(DType.FLOAT32)).asByteBuffer();
            }
        }
    }

    private static Reference<ClassLoader> deployAndDrop() throws Exception {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            path.add(Path.of(entry).toUri().toURL());
        }
        try (URLClassLoader loader =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            ((Runnable) loader.loadClass(Application.class.getName())
                            .getConstructor()
                            .newInstance())
                    .run();
            return new WeakReference<>(loader);
        }
    }

    static void aDroppedLoaderReturnsMemory() throws Exception {
        long before = MemoryTest.residentBytes();
        Reference<ClassLoader> loader = deployAndDrop();
        collectUntil(() -> loader.refersTo(null));
        collectUntil(() -> MemoryTest.residentBytes() - before < 95 * MIB);
        collectUntil(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("tilework-cleaner")));
    }

    static void theCacheFitsBesideALargeHeap() {
        IntStream.range(1, 16).forEach(size -> bytes((long) size * MIB).close());
        long cached = Device.cpu().memory().cachedBytes();
        assertTrue(cached > 0 && cached <= (512 - 384) / 2 * MIB, "" + cached);
    }
}
