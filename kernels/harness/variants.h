#pragma once

/// The value of Op::kernels for the four launchers of a namespace, less those that this build lacks.
#ifdef KS_WITH_CUDA
#define KS_VARIANTS_OF(space)                                           \
  {                                                                     \
    {"reference", space::kReferenceKernel}, {"cpu", space::kCpuKernel}, \
        {"cuda-basic", space::kCudaBasicKernel}, {                      \
      "cuda", space::kCudaKernel                                        \
    }                                                                   \
  }
#else
#define KS_VARIANTS_OF(space)                                            \
  {                                                                      \
    {"reference", space::kReferenceKernel}, { "cpu", space::kCpuKernel } \
  }
#endif
