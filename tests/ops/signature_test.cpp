// CMake generates the bindings' signatures from the specs, which the workbench reads at run time. The two
// readings must agree.
#include "kernels/bindings/signature.h"

#include "kernels/bindings/tuned.h"
#include "kernels/core/error.h"
#include "tests/ops/harness.h"

namespace ks::test {
namespace {

// These are no ops of the workbench, and have packed_test.cpp instead.
bool isPacked(const bind::Signature& signature) {
  return std::string_view(signature.name).starts_with("packed_");
}

void expectSamePorts(std::vector<bind::Port> bound, const std::vector<PortSpec>& specified) {
  if (bound.back().extra) {
    EXPECT_EQ(bound.size(), specified.size() + 1);
    bound.pop_back();
  }
  ASSERT_LE(bound.size(), specified.size());
  for (std::size_t i = bound.size(); i < specified.size(); ++i)
    EXPECT_TRUE(specified[i].optional) << specified[i].name << " is left out";
  for (std::size_t i = 0; i < bound.size(); ++i) {
    SCOPED_TRACE(specified[i].name);
    EXPECT_EQ(bound[i].name, specified[i].name);
    EXPECT_EQ(bound[i].optional, specified[i].optional);
    EXPECT_TRUE(specified[i].notation().starts_with("[" + std::string(bound[i].shape) + "]"))
        << specified[i].notation();
    for (const auto& [element, dtype] : {std::pair(bind::Element::Float32, DType::Float32),
                                         {bind::Element::Float16, DType::Float16},
                                         {bind::Element::BFloat16, DType::BFloat16},
                                         {bind::Element::Int32, DType::Int32},
                                         {bind::Element::Int64, DType::Int64}})
      EXPECT_EQ(bound[i].takes(element), specified[i].accepts(dtype)) << info(dtype).name;
  }
}

TEST(Bindings, HaveThePortsAndChoicesOfTheSpecs) {
  for (const bind::Signature& signature : bind::signatures()) {
    if (isPacked(signature)) continue;
    SCOPED_TRACE(signature.name);
    const OpSpec spec = builtIn(signature.name)->spec;
    expectSamePorts(signature.inputs, spec.inputs);
    expectSamePorts(signature.outputs, spec.outputs);
    EXPECT_EQ(std::ssize(signature.attributes),
              std::ranges::count(spec.params, ParamSpec::Role::Kernel, &ParamSpec::role));
    for (const bind::Attribute& attribute : signature.attributes) {
      const ParamSpec& param = spec.params.at(attribute.param);
      EXPECT_EQ(attribute.name, param.name);
      EXPECT_EQ(attribute.axis, param.axis);
      EXPECT_EQ(std::vector<std::string>(attribute.choices.begin(), attribute.choices.end()), param.choices);
    }
  }
}

TEST(Bindings, LaunchEachOpsOwnCpuVariant) {
  for (const bind::Signature& signature : bind::signatures()) {
    ASSERT_NE(bind::cpuKernel(signature.name), nullptr) << signature.name;
    if (isPacked(signature)) continue;
    EXPECT_EQ(bind::cpuKernel(signature.name)->launch, builtIn(signature.name)->kernels.at("cpu").launch)
        << signature.name;
  }
  EXPECT_EQ(bind::cpuKernel("no_such_op"), nullptr);
}

TEST(Specs, EveryAxisOfAnOutputIsSetByAnInputOrAKernelParameter) {
  for (const auto& op : builtInOps()) {
    const OpSpec& spec = op->spec;
    for (const PortSpec& output : spec.outputs) {
      for (const Axis& axis : output.axes) {
        const auto hasIt = [&](const PortSpec& input) { return input.hasAxis(axis.name); };
        const auto setsIt = [&](const ParamSpec& param) {
          return param.role == ParamSpec::Role::Kernel && param.axis == axis.name;
        };
        EXPECT_TRUE(!axis.isNamed() || std::ranges::any_of(spec.inputs, hasIt) ||
                    std::ranges::any_of(spec.params, setsIt))
            << spec.name << ": " << axis.name;
      }
    }
  }
}

TEST(Specs, SurviveTheirJson) {
  for (const auto& op : builtInOps()) EXPECT_EQ(toJson(specFromJson(toJson(op->spec))), toJson(op->spec));
  const OpSpec fps = specFromJson(toJson(builtIn("fps")->spec));
  EXPECT_EQ(fps.findParam("batch")->role, ParamSpec::Role::Input);
  EXPECT_EQ(fps.findParam("start")->limit, ParamSpec::Limit::BelowPoints);
  EXPECT_EQ(fps.axesSetBy({{"samples", 5}, {"start", 2}}), (Axes{{"S", 5}}));
}

TEST(PortSpec, HasTypedAxesAndDtypes) {
  const PortSpec port = PortSpec::parse("x", "[B, dim1,heads*C,2W,3]  float32, float16 or bfloat16");
  std::vector<Axis::Kind> kinds;
  std::ranges::transform(port.axes, std::back_inserter(kinds), &Axis::kind);
  using enum Axis::Kind;
  EXPECT_EQ(kinds, (std::vector{Named, Named, Derived, Derived, Fixed}));
  EXPECT_EQ(port.dtypes, (std::vector{DType::Float32, DType::Float16, DType::BFloat16}));
  EXPECT_EQ(port.elements({{"B", 2}, {"heads*C", 8}}), 48);
  EXPECT_EQ(port.notation(), "[B,dim1,heads*C,2W,3] float32, float16 or bfloat16");
  EXPECT_EQ(PortSpec::parse("d", "[S] float32, squared").notation(), "[S] float32, squared");
  for (const char* bad : {"", "[N]", "N] float32", "[N float32", "[N] float33", "[N] int64 or short"})
    EXPECT_THROW(PortSpec::parse("x", bad), InputError) << bad;
}

}  // namespace
}  // namespace ks::test
