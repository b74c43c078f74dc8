/* KernelScope's own tuned launchers, for a program that links KernelScope::kernels. */
#ifndef KERNELSCOPE_OPS_H
#define KERNELSCOPE_OPS_H

#include <kernelscope.h>

/* An op's launcher for KS_DEVICE_CPU or KS_DEVICE_CUDA; NULL if this build has none. Its ports and parameters
 * are those that `kernelscope list` prints, in that order. It trusts their shapes and types to be so, and a
 * CUDA launcher works on the current device. Both passes of ms_deform_attn take one more input, if
 * input_count counts it: [L] int64, the first pixel of each level. */
/* NOLINTNEXTLINE(readability-identifier-naming): this header is C. */
KS_EXPORTED const KsKernel* ks_find_kernel(const char* op, int32_t device_type);

#endif
