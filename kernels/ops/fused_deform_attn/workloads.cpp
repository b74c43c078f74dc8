// The standard workloads, and the edge cases.
#include <algorithm>
#include <cmath>

#include "kernels/ops/fused_deform_attn/op.h"

namespace ks::fused_deform_attn {
namespace {

// Reference points anywhere in the image if `seed` is even, and otherwise boxes.
Problem aroundRandomReferences(Problem plain, std::uint64_t seed) {
  Random random(seed);
  Array references = blankReferences(plain, seed % 2 == 0 ? 2 : 4);
  auto* reference = references.data<float>();
  for (std::int64_t i = 0; i < references.size(); ++i)
    reference[i] = random.uniform(i % references.dim(3) < 2 ? 0 : 0.2F, 1);
  return fusedAround(std::move(plain), std::move(references));
}

// A case with a known answer has its reference point in the middle, from where its offsets are exact.
std::vector<TestCase> fusedCases(std::vector<TestCase> cases) {
  std::uint64_t seed = 0;
  for (auto& [name, problem, known] : cases) {
    if (known.empty()) {
      problem = aroundRandomReferences(std::move(problem), ++seed);
      continue;
    }
    Array middles = blankReferences(problem, 2);
    std::fill_n(middles.data<float>(), middles.size(), 0.5F);
    problem = fusedAround(std::move(problem), std::move(middles));
  }
  return cases;
}

// One query with two points, on one level of the values 1 2 over 3 4.
TestCase twoPoints(std::string name, const std::vector<float>& reference, const std::vector<float>& offsets,
                   const std::vector<float>& logits, float answer) {
  Problem problem{
      .params = {},
      .inputs = {Array::of<float>({1, 4, 1, 1}, {1, 2, 3, 4}), Array::of<std::int64_t>({1, 2}, {2, 2}),
                 Array::of({1, 1, 1, std::ssize(reference)}, reference),
                 Array::of({1, 1, 1, 1, 2, 2}, offsets), Array::of({1, 1, 1, 1, 2}, logits)},
      .outputs = {{DType::Float32, {1, 1, 1}}},
      .context = {}};
  return {std::move(name),
          inPrecision(std::move(problem), DType::Float32, {}),
          {Array::of<float>({1, 1, 1}, {answer})}};
}

}  // namespace

// A reference point is the mean of its samples' locations. The heads look in opposite directions, so that is
// near the query.
Problem FusedAttentionOp::workload(const std::string& name, const Arrays& sweep) const {
  Problem plain = AttentionOp::workload(name, sweep);
  Array references = blankReferences(plain, 2);
  const Array& locations = plain.inputs[ms_deform_attn::kLocations];
  const auto heads = locations.dim(2);
  const auto levels = locations.dim(3);
  const auto points = locations.dim(4);
  const auto* location = locations.data<float>();
  auto* means = references.data<float>();
  for (std::int64_t group = 0; group < locations.size() / 2 / points; ++group) {
    float* mean = means + (group / levels / heads * levels + group % levels) * 2;
    for (std::int64_t i = 0; i < 2 * points; ++i)
      mean[i % 2] += *location++ / static_cast<float>(heads * points);
  }
  return fusedAround(std::move(plain), std::move(references));
}

std::vector<TestCase> FusedAttentionOp::edgeCases() const {
  auto cases = fusedCases(AttentionOp::edgeCases());
  cases.push_back(twoPoints("offsets_count_pixels", {0.25F, 0.25F}, {1, 0, 1, 1}, {0, 0}, 3));
  cases.push_back(
      twoPoints("offsets_scale_with_a_box", {0.5F, 0.5F, 1, 0.5F}, {-1, -2, 1, -2}, {0, 0}, 1.5F));
  cases.push_back(twoPoints("large_logits", {0.25F, 0.25F}, {0, 0, 0, 1}, {1000, 1000}, 2));
  cases.push_back(twoPoints("very_negative_logits", {0.25F, 0.25F}, {0, 0, 0, 1}, {-1000, -1000}, 2));
  cases.push_back(twoPoints("masked_logit", {0.25F, 0.25F}, {0, 0, 0, 1}, {-INFINITY, 5}, 3));
  cases.push_back(twoPoints("a_sample_outside_keeps_its_weight", {0.25F, 0.25F}, {9, 0, 1, 1}, {0, 0}, 2));
  return cases;
}

std::vector<TestCase> FusedAttentionOp::stressCases() const {
  auto cases = fusedCases(AttentionOp::stressCases());
  // Logits so far apart that most weights underflow.
  for (const std::string name : {"few_eight_points", "few_many_samples"}) {
    Problem problem = std::ranges::find(cases, name, &TestCase::name)->problem;
    Array& logits = problem.inputs[kLogits];
    logits = Array::fromBytes(logits.dtype(), logits.shape(), logits.bytes());
    for (float& logit : std::span(logits.data<float>(), logits.size())) logit *= 60;
    cases.push_back({name + "_peaked", std::move(problem), {}});
  }
  return cases;
}

std::vector<LargeCase> FusedAttentionOp::largeCases() const {
  auto cases = AttentionOp::largeCases();
  for (LargeCase& large : cases) {
    large.make = [plain = large.make] { return aroundRandomReferences(plain(), 0); };
    if (const auto at = large.name.find("locations"); at != std::string::npos)
      large.name.replace(at, std::string_view("locations").size(), "offsets");
  }
  return cases;
}

// A softmax over one sample is constant, so such a case gives way to a later one with the same dtype.
Problem FusedAttentionOp::randomCase(std::uint64_t seed) const {
  constexpr std::uint64_t kLater = 600;
  Problem plain = AttentionOp::randomCase(seed);
  const Array& weights = plain.inputs[ms_deform_attn::kWeights];
  if (weights.dim(3) * weights.dim(4) == 1) return randomCase(seed + kLater);
  return aroundRandomReferences(std::move(plain), seed / 2);
}

}  // namespace ks::fused_deform_attn
