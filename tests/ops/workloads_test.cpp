// The problems that `bench` makes, and the expected answer of one that is too large for its reference.
#include "kernels/core/workloads.h"
#include "kernels/core/cliff_sweeps.h"
#include "kernels/core/error.h"
#include "kernels/core/precision.h"
#include "kernels/harness/points/layouts.h"
#include "kernels/harness/points/standard_clouds.h"
#include "kernels/ops/knn/op.h"
#include "profiling/worker/sampled_reference.h"
#include "tests/ops/harness.h"

namespace ks::test {
namespace {

Arrays smallSweep() {
  Random random(2);
  return {{"points", makeClouds(Layout::Sphere, 1, 5000, random).reshaped({5000, 3})}};
}

TEST(Workloads, EachStepOfACliffSweepHasItsOwnCloudsAndSize) {
  const OpSpec spec = builtIn("knn")->spec;
  const Arrays sweep = smallSweep();
  const auto sweeps = cliffSweepsOf(spec);
  ASSERT_EQ(sweeps.size(), 5U);
  for (const CliffSweep& cliffs : sweeps) {
    Array previous;
    for (const ParamValue& value : cliffs.values) {
      SCOPED_TRACE(cliffs.workloadOf(value));
      Params wanted = cliffs.held;
      wanted[cliffs.axis] = value;
      const StandardClouds made = standardClouds(spec, cliffs.workloadOf(value), sweep);
      EXPECT_EQ(made.points.shape(),
                (Shape{integerParam(wanted, "batch"), integerParam(wanted, "points"), 3}));
      if (cliffs.axis == "neighbours") {
        EXPECT_EQ(made.params.at("neighbours"), value);
      } else {
        EXPECT_FALSE(std::exchange(previous, made.points) == made.points);
      }
    }
  }
  EXPECT_TRUE(cliffSweepsOf(builtIn("group_points")->spec).empty());
}

TEST(Workloads, ChannelsFirstHasPointnet2sLayouts) {
  const Problem problem =
      builtIn("interpolate_channels_first")->workload("channels_first_fp16", smallSweep());
  EXPECT_EQ(problem.inputs[0].shape(), (Shape{16, 256, 1024}));
  EXPECT_EQ(problem.inputs[1].dtype(), DType::Int32);
  EXPECT_EQ(problem.inputs[2].dtype(), DType::Float32);
  EXPECT_EQ(problem.outputs[0].shape, (Shape{16, 256, 4096}));
  EXPECT_EQ(problem.outputs[0].dtype, DType::Float16);
}

TEST(Workloads, InAnotherPrecisionHaveTheSameValuesRounded) {
  const auto op = builtIn("ms_deform_attn_backward");
  const Problem wide = workloadProblem(*op, "decoder", {});
  const Problem narrow = workloadProblem(*op, "decoder@bfloat16", {});
  EXPECT_EQ(toString(narrow.params.at("precision")), "bfloat16");
  EXPECT_TRUE(narrow.inputs[1] == narrowed(wide.inputs[1], DType::BFloat16));
  EXPECT_TRUE(narrow.inputs[3] == wide.inputs[3]) << "the locations are always float32";
  EXPECT_EQ(narrow.outputs[0].dtype, DType::BFloat16);
  EXPECT_EQ(narrow.outputs[1].dtype, DType::Float32);
}

TEST(Workloads, TheCpuVariantStandsInForTheReferenceOnlyIfASampleAgrees) {
  const auto op = builtIn("knn");
  Random random(3);
  const auto searchOf = [&](std::int64_t count, std::int64_t queries) {
    return knn::makeProblem({"",
                             {makeClouds(Layout::Sphere, 1, count, random),
                              makeClouds(Layout::Sphere, 1, queries, random),
                              {},
                              {}},
                             2});
  };
  const DeviceId gpu = DeviceId::parse("cuda:0");
  EXPECT_FALSE(outgrowsReference(op->spec, searchOf(200'000, 200'000), gpu));
  EXPECT_TRUE(outgrowsReference(op->spec, searchOf(400'000, 400'000), gpu));
  EXPECT_FALSE(outgrowsReference(op->spec, searchOf(120'000, 120'000), DeviceId::cpu()));
  EXPECT_TRUE(outgrowsReference(op->spec, searchOf(200'000, 200'000), DeviceId::cpu()));

  Activity activity;
  Machine machine(activity);
  ks::Setup setup(machine, *op, searchOf(300, 5000), DeviceId::cpu());
  EXPECT_TRUE(answerCheckedOnSample(setup) == referenceOf(*op, setup.problem));
  op->kernels.at("cpu").launch = [](const KsCall* /*call*/) { return KsStatus{}; };
  EXPECT_THROW(answerCheckedOnSample(setup), KernelError);
}

}  // namespace
}  // namespace ks::test
