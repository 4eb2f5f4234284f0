package dev.tilework.peers;

import dev.tilework.bench.job.Job;
import dev.tilework.bench.job.LetterboxJob;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.global.opencv_imgproc;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.MatVector;
import org.bytedeco.opencv.opencv_core.Scalar;
import org.bytedeco.opencv.opencv_core.Size;

/** OpenCV's C++ API through JavaCPP. The frame is in native memory already, and every buffer is made in advance. */
public final class OpenCvPeer extends JobPeer {
    @Override
    public Optional<Trial> prepare(Job job, int threads, boolean intoOut) {
        opencv_core.setNumThreads(threads);
        return intoOut && job instanceof LetterboxJob letterbox
                ? Optional.of(new Letterboxing(letterbox))
                : Optional.empty();
    }

    /** Splitting bytes and converting each plane into its place is faster than {@code blobFromImage}. */
    private static final class Letterboxing implements Trial {
        private final boolean nv12;
        private final Mat frame;
        private final Mat bgr;
        private final Size size;
        private final Mat resized = new Mat();
        private final MatVector channels = new MatVector(3);
        private final Mat batch;
        private final List<Mat> insides = new ArrayList<>();
        private final List<Mat> margins = new ArrayList<>();
        private final Mat grey;

        Letterboxing(LetterboxJob job) {
            nv12 = job.isNv12();
            frame = nv12
                    ? new Mat(job.height() * 3 / 2, job.width(), opencv_core.CV_8UC1)
                    : new Mat(job.height(), job.width(), opencv_core.CV_8UC3);
            frame.<ByteBuffer>createBuffer().put(job.pixels());
            bgr = nv12 ? new Mat() : frame;
            int side = job.side();
            int top = (side - job.rows()) / 2;
            size = new Size(side, job.rows());
            batch = new Mat(3 * side, side, opencv_core.CV_32FC1);
            grey = new Mat(1, 1, opencv_core.CV_64FC1, Scalar.all(LetterboxJob.GREY));
            for (int first = 0; first < 3 * side; first += side) {
                insides.addFirst(batch.rowRange(first + top, first + top + job.rows()));
                margins.add(batch.rowRange(first, first + top));
                margins.add(batch.rowRange(first + top + job.rows(), first + side));
            }
        }

        @Override
        public void run() {
            if (nv12) {
                opencv_imgproc.cvtColor(frame, bgr, opencv_imgproc.COLOR_YUV2BGR_NV12);
            }
            opencv_imgproc.resize(bgr, resized, size, 0, 0, opencv_imgproc.INTER_LINEAR);
            opencv_core.split(resized, channels);
            for (int channel = 0; channel < 3; channel++) {
                channels.get(channel).convertTo(insides.get(channel), opencv_core.CV_32F, 1 / 255.0, 0);
            }
            margins.forEach(margin -> margin.setTo(grey));
        }

        @Override
        public MemorySegment result() {
            run();
            return MemorySegment.ofBuffer(batch.<FloatBuffer>createBuffer());
        }
    }
}
