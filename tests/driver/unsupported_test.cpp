// What the bindings say when a real CUDA launcher fails beside an old driver or GPU.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "kernels/bindings/call.h"
#include "kernels/bindings/tuned.h"
#include "tests/driver/fake_driver.h"

namespace ks::test {
namespace {

constexpr int kBuiltMajor = CUDART_VERSION / 1000;

std::string errorBeside(const FakeDriver& driver) {
  fakeDriver() = driver;
  bind::Settings settings(
      *std::ranges::find(bind::signatures(), std::string_view("fps"), &bind::Signature::name));
  settings.set("samples", std::int64_t{2});
  const bind::Call call(settings, {bind::Tensor{bind::Element::Float32, {1, 8, 3}}});
  const KsKernel& kernel = *bind::cudaKernel("fps");
  try {
    std::vector<std::byte> workspace(call.workspaceBytes(kernel));
    call.launch(kernel, workspace.data(), workspace.size());
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "no error";
}

TEST(UnsupportedGpu, AnOldDriverIsNamedWithBothVersions) {
  const std::string built = "is for CUDA " + std::to_string(kBuiltMajor) + "; update the driver";
  EXPECT_PRED_FORMAT2(
      testing::IsSubstring,
      "fps: the NVIDIA driver supports only CUDA 11.8, and this build of kernelscope " + built + " (",
      errorBeside({11080, 86}));
  const std::string withTwelve = errorBeside({12040, std::nullopt});
  EXPECT_EQ(withTwelve.find(built + ", or install kernelscope for CUDA 12") != std::string::npos,
            kBuiltMajor > 12)
      << withTwelve;
}

TEST(UnsupportedGpu, AnOldGpuIsNamedBeforeItsDriver) {
  for (const int version : {11080, CUDART_VERSION})
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "fps: the GPU is sm_61, and the kernels need sm_75 or later",
                        errorBeside({version, 61}));
}

TEST(UnsupportedGpu, AnyOtherFailureKeepsTheRuntimesMessage) {
  for (const FakeDriver& driver :
       {FakeDriver{kBuiltMajor * 1000, 75}, {CUDART_VERSION + 1000, std::nullopt}}) {
    const std::string error = errorBeside(driver);
    EXPECT_EQ(error, "fps: " + std::string(cudaGetErrorString(cudaFree(nullptr))));
  }
}

}  // namespace
}  // namespace ks::test
