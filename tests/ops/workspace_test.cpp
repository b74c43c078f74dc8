// Launchers rely on the workspace's size and alignment, and must report a workspace that lacks either.
#include <gtest/gtest.h>

#include <array>

#include "kernels/common/dense/elements.h"

namespace ks {
namespace {

class WorkspaceTest : public testing::Test {
 protected:
  KsCall callWith(std::size_t offset, std::size_t bytes) {
    KsCall call{};
    call.workspace = memory_.data() + offset;
    call.workspace_bytes = bytes;
    return call;
  }

 private:
  alignas(kWorkspaceAlignment) std::array<std::byte, 4 * kWorkspaceAlignment> memory_{};
};

KsStatus allocateFloats(const KsCall& call, std::size_t count) {
  WorkspaceAllocator allocator(call.workspace);
  allocator.take<float>(count);
  return allocator.fits(call);
}

KsStatus viewAsFloats(const KsCall& call, std::size_t count) {
  float* floats = nullptr;
  return workspaceOf(call, count, &floats);
}

TEST_F(WorkspaceTest, MustBeLargeEnoughAndAligned) {
  for (const auto use : {allocateFloats, viewAsFloats}) {
    EXPECT_EQ(use(callWith(0, 256), 64).code, KS_OK);
    EXPECT_STREQ(use(callWith(0, 255), 64).message, "the workspace is too small");
    EXPECT_STREQ(use(callWith(4, 256), 64).message, "the workspace is not aligned to 256 bytes");
  }
}

TEST_F(WorkspaceTest, NeedsNoAlignmentIfItIsUnused) {
  for (const auto use : {allocateFloats, viewAsFloats}) EXPECT_EQ(use(callWith(4, 0), 0).code, KS_OK);
}

}  // namespace
}  // namespace ks
