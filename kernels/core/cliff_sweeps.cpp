#include "kernels/core/cliff_sweeps.h"

namespace ks {

// Launchers tend to change their method just past a power of two, or past the SM count, so the sizes come in
// pairs there.
std::vector<CliffSweep> cliffSweepsOf(const OpSpec& spec) {
  if (spec.isUsers() || spec.inputs.empty() || spec.inputs[0].name != "points" || !spec.stages.empty())
    return {};
  const auto sizes = [](std::initializer_list<std::int64_t> list) {
    return std::vector<ParamValue>(list.begin(), list.end());
  };
  const auto clouds = [](std::int64_t batch, std::int64_t points) {
    return Params{{"batch", batch}, {"points", points}};
  };
  std::vector<CliffSweep> sweeps{
      {"cloud",
       "cloud",
       {"uniform", "sphere", "clusters", "grid", "line", "repeated", "duplicates", "outlier", "room",
        "far_clusters", "many_clusters", "heavy_tail", "nested_scales", "half_padding", "merged_scans"},
       clouds(1, 100'000)},
      {"points",
       "points",
       sizes({256,   257,   512,    513,    1024,   1025,    2048,    2049,   3072,  4096,
              4097,  6144,  8192,   8193,   12288,  16384,   16385,   20000,  32768, 32769,
              65536, 65537, 131072, 262144, 524288, 1048576, 2097152, 4194304}),
       {{"batch", std::int64_t{1}}}},
      {"batched_points",
       "points",
       sizes({256, 512, 513, 1024, 1025, 1536, 2048, 2049, 3072, 3073, 4096, 4097, 8192, 8193, 12288, 12289}),
       {{"batch", std::int64_t{64}}}},
      {"batch",
       "batch",
       sizes({1, 2, 4, 8, 9, 16, 17, 32, 33, 64, 65, 128, 133, 256}),
       {{"points", std::int64_t{8192}}}}};
  if (spec.findParam("neighbours") != nullptr)
    sweeps.push_back(
        {"neighbours", "neighbours", sizes({1, 2, 3, 4, 8, 9, 16, 17, 32, 33, 64}), clouds(8, 16384)});
  return sweeps;
}

}  // namespace ks
