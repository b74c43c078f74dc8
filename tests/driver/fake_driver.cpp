#include "tests/driver/fake_driver.h"

#include <cuda.h>

ks::test::FakeDriver& ks::test::fakeDriver() {
  static FakeDriver fake;
  return fake;
}

CUresult cuDriverGetVersion(int* driverVersion) {
  *driverVersion = ks::test::fakeDriver().version;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  *device = 0;
  return ks::test::fakeDriver().capability ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDeviceGetAttribute(int* pi, CUdevice_attribute attrib, CUdevice /*dev*/) {
  const int capability = ks::test::fakeDriver().capability.value_or(0);
  if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) {
    *pi = capability / 10;
  } else if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) {
    *pi = capability % 10;
  } else {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return CUDA_SUCCESS;
}
