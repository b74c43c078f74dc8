// The two functions that TensorRT looks for in a library of plugins.
#include <list>

#include "kernels/bind/tuned.h"
#include "kernels/tensorrt/creator.h"

using namespace ks::tensorrt;

KS_EXPORTED void setLoggerFinder(nvinfer1::ILoggerFinder* finder) { useLoggerFinder(finder); }

KS_EXPORTED nvinfer1::IPluginCreatorInterface* const* getCreators(std::int32_t& count) {
  using Creators = std::vector<nvinfer1::IPluginCreatorInterface*>;
  count = 0;
  return guarded<Creators::const_pointer>(nullptr, [&] {
    static std::list<Creator> creators;
    static const Creators kPointers = [] {
      Creators pointers;
      for (const Identity& identity : identities(ks::bind::cudaKernel))
        pointers.push_back(&creators.emplace_back(identity));
      return pointers;
    }();
    count = static_cast<std::int32_t>(kPointers.size());
    return kPointers.data();
  });
}
