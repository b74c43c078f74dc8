/* The C interface between KernelScope and a kernel. Your own kernel includes it as <kernelscope.h>.
 *
 * A launcher never allocates, synchronises or throws, and queues all of its work on the stream that it is
 * given, so that it can be captured in a graph. It assumes nothing about what its outputs or its workspace
 * hold on entry, but for what its own `prepare` left there. */
#ifndef KERNELSCOPE_KERNEL_H
#define KERNELSCOPE_KERNEL_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this header is C. */
#include <stddef.h>
#include <stdint.h>

#define KS_ABI_VERSION 1

#ifdef __cplusplus
#define KS_NULL_BY_DEFAULT = nullptr
#else
#define KS_NULL_BY_DEFAULT
#endif

/* The values, and the layout of KsTensor, are those of DLPack's DLTensor. */
enum { KS_DEVICE_CPU = 1, KS_DEVICE_CUDA = 2 };
enum { KS_TYPE_INT = 0, KS_TYPE_UINT = 1, KS_TYPE_FLOAT = 2, KS_TYPE_BFLOAT = 4 };

typedef struct KsTensor {
  void* data; /* NULL for an optional port that is absent; otherwise aligned to its element */
  int32_t device_type;
  int32_t device_id;
  int32_t ndim;
  uint8_t type_code;
  uint8_t type_bits;
  uint16_t type_lanes;
  const int64_t* shape;
  const int64_t* strides; /* NULL: tensors are compact and row-major */
  uint64_t byte_offset;   /* 0 */
} KsTensor;

/* One parameter. The spec's type says which member holds it; a choice is the index of its value. */
typedef struct KsParam {
  int64_t integer;
  double real;
} KsParam;

/* Ports and parameters come in the order of the op's spec, and have been checked against it. */
typedef struct KsCall {
  const KsTensor* inputs;
  const KsTensor* outputs;
  const KsParam* params;
  int32_t input_count;
  int32_t output_count;
  int32_t param_count;
  void* workspace; /* on the tensors' device, aligned to 256 bytes */
  size_t workspace_bytes;
  void* stream; /* a cudaStream_t; NULL on the CPU */
} KsCall;

enum { KS_OK = 0, KS_UNSUPPORTED = 1, KS_FAILED = 2 };

typedef struct KsStatus {
  int32_t code;
  const char* message; /* static text that names the cause; NULL with KS_OK */
} KsStatus;

typedef struct KsKernel {
  int32_t abi_version;
  int32_t device_type;
  /* Reads shapes and parameters, never data. NULL when the kernel needs no workspace. */
  KsStatus (*workspace_size)(const KsCall* call, size_t* bytes);
  KsStatus (*launch)(const KsCall* call);
  /* Makes a plan in the workspace, which every later launch may use and must leave whole. It reads only the
   * ports that the op names as fixed between calls, and is timed apart. NULL when there is no plan. */
  KsStatus (*prepare)(const KsCall* call) KS_NULL_BY_DEFAULT;
} KsKernel;

#ifdef __cplusplus
#define KS_EXPORTED extern "C" __attribute__((visibility("default")))
#else
#define KS_EXPORTED __attribute__((visibility("default")))
#endif

/* Offers a kernel for an op, once at file scope. One file may serve several ops.
 *   KS_KERNEL(fps, KS_DEVICE_CUDA, workspaceSize, launch, NULL); */
#define KS_KERNEL(op, device, workspace_size, launch, prepare) \
  KS_EXPORTED const KsKernel ks_kernel_##op = {KS_ABI_VERSION, device, workspace_size, launch, prepare}

#ifdef __CUDACC__
#define KS_INLINE __host__ __device__ static inline
#else
#define KS_INLINE static inline
#endif

KS_INLINE int64_t ks_elements(const KsTensor* tensor) {
  int64_t count = 1;
  for (int32_t axis = 0; axis < tensor->ndim; ++axis) count *= tensor->shape[axis];
  return count;
}

/* For arrays of indices, whose `type_bits` are 32 or 64. */
KS_INLINE int64_t ks_index(const void* data, int bits, int64_t at) {
  return bits == 32 ? ((const int32_t*)data)[at] : ((const int64_t*)data)[at];
}
KS_INLINE void ks_set_index(void* data, int bits, int64_t at, int64_t index) {
  if (bits == 32) {
    ((int32_t*)data)[at] = (int32_t)index;
  } else {
    ((int64_t*)data)[at] = index;
  }
}
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
