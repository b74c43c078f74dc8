// The choice among the methods of knn's tuned search, which is made on the host.
#include <set>

#include "kernels/ops/knn/methods.h"
#include "tests/ops/harness.h"

namespace ks::test {
namespace {

using knn::Method;

constexpr DeviceLimits kH100{132, 48 * 1024, 90};

knn::Methods methodsFor(int batch, int points, int queries, int neighbours,
                        const DeviceLimits& limits = kH100) {
  const auto clouds = [&](int count) { return Clouds{{batch, count}, nullptr, nullptr}; };
  return {{clouds(points), clouds(queries), {}, neighbours}, points, limits};
}

// In each of these, an H100 takes at least 1.5 times as long with any other method.
TEST(KnnMethods, TheClearWinnerIsChosen) {
  EXPECT_EQ(methodsFor(1, 2048, 512, 16).fastest(), Method::WarpScan);
  EXPECT_EQ(methodsFor(256, 512, 512, 1).fastest(), Method::ThreadScan);
  EXPECT_EQ(methodsFor(64, 2048, 2048, 16).fastest(), Method::Index);
  EXPECT_EQ(methodsFor(64, 1024, 1024, 64).fastest(), Method::Index);
  EXPECT_EQ(methodsFor(16, 2048, 32768, 3).fastest(), Method::Packets);
}

TEST(KnnMethods, ACloudThatSharedMemoryCannotHoldIsIndexed) {
  for (const int queries : {0, 1, 100'000}) {
    const knn::Methods methods = methodsFor(256, 3073, queries, 1);
    EXPECT_EQ(methods.fastest(), methods.fastestIndexed()) << queries;
    EXPECT_TRUE(methods.mayUseIndex()) << queries;
  }
}

TEST(KnnMethods, TheCasesForRacecheckReachEveryMethod) {
  std::set<Method> reached;
  for (const auto& [name, problem, known] : namedCasesOf(*builtIn("knn"))) {
    if (!name.starts_with("few_")) continue;
    const auto size = [](const Shape& shape, int axis) { return static_cast<int>(shape[axis]); };
    const Shape& points = problem.inputs[0].shape();
    const Shape& indices = problem.outputs[0].shape;
    reached.insert(
        methodsFor(size(points, 0), size(points, 1), size(indices, 1), size(indices, 2), {2, 48 * 1024, 75})
            .fastest());
  }
  EXPECT_EQ(reached, (std::set{Method::WarpScan, Method::ThreadScan, Method::Index, Method::Packets}));
}

}  // namespace
}  // namespace ks::test
