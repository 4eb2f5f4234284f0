/** Tensors, ops, graphs and files, with the Java backend. Add {@code dev.tilework.cuda} for GPUs. */
module dev.tilework {
    requires com.fasterxml.jackson.core;
    requires static transitive java.desktop;
    requires static jdk.management;

    exports dev.tilework;
    exports dev.tilework.graph;
    exports dev.tilework.io;
    exports dev.tilework.internal.ascend to
            dev.tilework.cuda;
    exports dev.tilework.internal.backend to
            dev.tilework.cuda;
    exports dev.tilework.internal.bridge to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.common to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.concat to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.convert to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.copy to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.lookup to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.ndtri to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.reduce to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.resample to
            dev.tilework.cuda;
    exports dev.tilework.internal.gpu.sheet to
            dev.tilework.cuda;
    exports dev.tilework.internal.jvm to
            dev.tilework.cuda;
    exports dev.tilework.internal.layout to
            dev.tilework.cuda;
    exports dev.tilework.internal.number to
            dev.tilework.cuda;
    exports dev.tilework.internal.op to
            dev.tilework.cuda;
    exports dev.tilework.internal.image to
            dev.tilework.cuda;
    exports dev.tilework.internal.move to
            dev.tilework.cuda;
    exports dev.tilework.internal.runtime to
            dev.tilework.cuda;

    uses dev.tilework.internal.backend.CudaProvider;
}
