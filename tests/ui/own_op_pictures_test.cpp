// A user's op on a cloud, in 3D.
#include <QComboBox>

#include "profiling/base/files.h"
#include "tests/ui/driver.h"

namespace ks::test {
namespace {

using OwnOpPictures = Window;

TEST_F(OwnOpPictures, VoxelsThatAKernelLacksAreMarkedInTheCloud) {
  fs::create_directory(scratch.path("voxels"));
  for (const std::string name : {"spec.json", "reference.py", "table.h"})
    scratch.write("voxels/" + name, readFile(sourceFile("examples/voxel_means/" + name)));
  std::string kernel = readFile(sourceFile("examples/voxel_means/hash_cpu.cpp"));
  const std::string skips = "if (table[at].key == 0";
  scratch.write("voxels/sparse.cpp", kernel.insert(kernel.find(skips) + skips.size(), " || at % 8 == 0"));
  launchOnSweep(3000, {scratch.path("voxels")});
  waitForAnswer("sparse is wrong");
  waitForTheEnd();
  EXPECT_TRUE(mentions(text("points-legend"), "only in the reference"));
  constexpr int kBlue = 201;
  EXPECT_GT(pixelsOfHue(picture("points-errors"), kBlue), 200);
  const QImage whole = picture("points-errors");
  click("points-error");
  EXPECT_NE(picture("points-errors"), whole);

  clickRow("reference");
  waitFor([&] { return !find("points-errors")->isVisible(); });
  EXPECT_EQ(find<QComboBox>("points-output")->count(), 2);
}

}  // namespace
}  // namespace ks::test
