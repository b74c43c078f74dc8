// What release 0.1.0 stored only as text comes back as values.
#include "profiling/model/migration.h"

#include <nlohmann/json.hpp>

#include "tests/support/runs.h"

namespace ks::test {
namespace {

class Migration : public testing::Test {
 protected:
  RunManifest stored() const {
    OpSpec fps;
    fps.name = "fps";
    fps.variants = {{"mine[BLOCK=64,KIND=pair<int,2>]", {}, "", "", "/code/mine.cu"}};
    OpSpec swiglu;
    swiglu.name = "swiglu";
    swiglu.input = kGenerated;
    return manifestFromJson({{"status", "complete"},
                             {"request", {{"ops", {"fps", "swiglu"}}, {"device", "cuda:1"}}},
                             {"command", command},
                             {"specs", {toJson(fps), toJson(swiglu)}}});
  }

  Argv command = splitAsShell(
      "kernelscope run fps /code/swiglu --input /data/left.png --right /data/r.png --truth-scale=32 "
      "--sweep BLOCK=6,64 --set 'KIND=pair<int,2>' --sweep samples=32,64 --variant cuda --kernel "
      "/code/mine.cu "
      "--launcher 'ssh host' --worker /opt/worker --timeout 2.5 --keep full --quick --sanitize");
};

TEST_F(Migration, TheStoredCommandBecomesTheArguments) {
  const RunManifest manifest = stored();
  EXPECT_EQ(manifest.command(), command);
  EXPECT_EQ(manifest.device, DeviceId::cuda(1));
  EXPECT_EQ(manifest.request.inputLocations.at(0).options.truthScale, 32);
  EXPECT_EQ(manifest.opFolders.at("swiglu"), "/code/swiglu");
  EXPECT_EQ(manifestFromJson(toJson(manifest)).command(), command);
}

TEST_F(Migration, AVariantsNameGivesItsConstants) {
  const RunManifest manifest = stored();
  const Case row = caseFromJson(toJson(timedCase(manifest.specs[0].variants[0].name, 1)), manifest);
  EXPECT_EQ(row.build.value_or(KernelBuild()).kernel, "mine");
  EXPECT_TRUE(
      mentions(forShell(manifest.command(row)),
               "--set samples=64 --set BLOCK=64 --set 'KIND=pair<int,2>' --variant reference --kernel "
               "/code/mine.cu"));
}

}  // namespace
}  // namespace ks::test
