// Elements of 32 bits with no steps need half the registers. A small reduction's time is one thread's chain of
// instructions, so the commonest kinds have kernels of their own, in which that chain is a sixth shorter.
#include "reduce/reduce.cuh"

KERNEL(reduce_plain, ReduceLaunch, THREADS, 4) {
  reduceLines<u32, false>(launch, launch.reducing == TO_MAX     ? TO_MAX
                                  : launch.reducing == TO_FIRST ? TO_FIRST
                                                                : TO_LAST);
}
