/* The C interface between KernelScope and a kernel.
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
/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
