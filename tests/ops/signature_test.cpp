// The bindings restate each op's ports and choices, so that they need no JSON library. The two must agree.
#include "kernels/bindings/signature.h"

#include "tests/ops/harness.h"

namespace ks::test {
namespace {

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
    EXPECT_TRUE(specified[i].shape.starts_with("[" + std::string(bound[i].shape) + "]"))
        << specified[i].shape;
  }
}

TEST(Bindings, HaveThePortsAndChoicesOfTheSpecs) {
  for (const bind::Signature& signature : bind::signatures()) {
    SCOPED_TRACE(signature.name);
    const OpSpec spec = builtIn(signature.name)->spec;
    expectSamePorts(signature.inputs, spec.inputs);
    expectSamePorts(signature.outputs, spec.outputs);
    for (const bind::Attribute& attribute : signature.attributes) {
      if (attribute.param < 0) continue;
      const ParamSpec& param = spec.params.at(attribute.param);
      EXPECT_EQ(attribute.name, param.name);
      EXPECT_EQ(std::vector<std::string>(attribute.choices.begin(), attribute.choices.end()), param.choices);
    }
  }
}

}  // namespace
}  // namespace ks::test
