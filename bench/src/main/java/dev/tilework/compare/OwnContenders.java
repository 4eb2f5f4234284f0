package dev.tilework.compare;

import dev.tilework.DType;
import dev.tilework.Device;
import dev.tilework.Ops;
import dev.tilework.Tensor;
import dev.tilework.TensorScope;
import dev.tilework.bench.Inputs;
import dev.tilework.bench.PlainCopy;
import dev.tilework.bench.ResultCheck;
import dev.tilework.bench.Workload;
import dev.tilework.bench.job.Job;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;

/** The contenders that the default build has. */
final class OwnContenders {
    private OwnContenders() {}

    record Tilework(List<String> jvmFlags) implements Contender {
        @Override
        public boolean isPeer() {
            return false;
        }

        @Override
        public void beforeWarmCases() {
            MixedUse.ensure();
        }

        @Override
        public Optional<Trial> prepare(Job job, int threads, boolean intoOut) {
            Device.setCpuThreads(threads);
            MixedUse.ensure();
            Runnable call = intoOut ? job.intoKeptOutput().orElse(null) : () -> Job.handOver(job.run(Device.cpu()));
            if (call == null) {
                return Optional.empty();
            }
            return Optional.of(new Trial() {
                @Override
                public void run() {
                    call.run();
                }

                @Override
                public MemorySegment result() {
                    try (TensorScope _ = TensorScope.open()) {
                        return MemorySegment.ofArray(
                                job.run(Device.cpu()).getFirst().toByteArray());
                    }
                }
            });
        }

        @Override
        public boolean supports(Workload workload, boolean intoOut) {
            return true;
        }

        @Override
        public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
            Device.setCpuThreads(threads);
            List<Tensor> tensors = inputs.on(Device.cpu());
            Workload.OpCall call = inputs.workload().call(tensors);
            Tensor out = call.apply(null);
            return new Trial() {
                @Override
                public void run() {
                    if (intoOut) {
                        call.apply(out);
                    } else {
                        call.apply(null).close();
                    }
                }

                @Override
                public MemorySegment result() {
                    out.segment().fill((byte) 1);
                    return call.apply(out).segment();
                }

                @Override
                public void close() {
                    out.close();
                    tensors.forEach(Tensor::close);
                }
            };
        }
    }

    /** {@code Ops.ndtri(double)}, in the loop that the scalar peers get. */
    static final class ByValue extends ScalarNdtri {
        ByValue() {
            super(Ops::ndtri);
        }

        @Override
        public boolean isPeer() {
            return false;
        }
    }

    /** Reads and writes as many bytes in all as the op must. It has no result to check. */
    record Copying(long pieceBytes) implements Contender {
        @Override
        public boolean isPeer() {
            return false;
        }

        @Override
        public boolean supports(Workload workload, boolean intoOut) {
            return !intoOut;
        }

        @Override
        public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
            Tensor source = Tensor.zeros(Device.cpu(), DType.UINT8, new ResultCheck(inputs).movedBytes() / 2);
            Tensor target = Tensor.zeros(Device.cpu(), DType.UINT8, source.size());
            PlainCopy copy = new PlainCopy(source, target, threads, pieceBytes);
            return new Trial() {
                @Override
                public void run() {
                    copy.run();
                }

                @Override
                public MemorySegment result() {
                    return null;
                }

                @Override
                public void close() {
                    source.close();
                    target.close();
                }
            };
        }
    }

    /** Its output buffers are made in advance. */
    static final class HandLoop implements Contender {
        @Override
        public boolean supports(Workload workload, boolean intoOut) {
            return false;
        }

        @Override
        public Trial prepare(Inputs inputs, int threads, boolean intoOut) {
            throw new UnsupportedOperationException("only whole jobs have a hand loop");
        }

        @Override
        public Optional<Trial> prepare(Job job, int threads, boolean intoOut) {
            return !intoOut
                    ? Optional.empty()
                    : Optional.of(new Trial() {
                        @Override
                        public void run() {
                            job.byHand();
                        }

                        @Override
                        public MemorySegment result() {
                            return MemorySegment.ofBuffer(job.byHand().getFirst());
                        }
                    });
        }
    }
}
