// The two functions that TensorRT looks for in a library of plugins.
#include <dlfcn.h>

#include <list>
#include <set>

#include "kernels/bindings/tensorrt/creator.h"
#include "kernels/bindings/tuned.h"

using namespace ks::tensorrt;

namespace {

// A registry's virtual functions move from one major version to the next. TensorRT-RTX 1.7 has those of 11.
bool hasOurRegistry(std::int32_t version) {
  return version / 10000 == NV_TENSORRT_MAJOR || (NV_TENSORRT_MAJOR == 11 && version / 100 == 107);
}

// That of the TensorRT which holds the code at `caller`, or else of one that the program links; or null.
nvinfer1::IPluginRegistry* globalRegistry(const void* caller) {
  Dl_info place{};
  void* library = dladdr(caller, &place) != 0 ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* scope = library != nullptr ? library : RTLD_DEFAULT;
  const auto version = reinterpret_cast<decltype(&getInferLibVersion)>(dlsym(scope, "getInferLibVersion"));
  const auto registry = reinterpret_cast<decltype(&getPluginRegistry)>(dlsym(scope, "getPluginRegistry"));
  if (library != nullptr) dlclose(library);
  return version != nullptr && registry != nullptr && hasOurRegistry(version()) ? registry() : nullptr;
}

}  // namespace

KS_EXPORTED void setLoggerFinder(nvinfer1::ILoggerFinder* finder) { useLoggerFinder(finder); }

// TensorRT refuses a whole library if one of the creators that it lists is already registered, and a name
// outside our namespace may be another library's. Such a creator is not listed. If its name is free, it is
// put in the global registry, which a builder's and a runtime's own registries also search.
KS_EXPORTED nvinfer1::IPluginCreatorInterface* const* getCreators(std::int32_t& count) {
  using Creators = std::vector<nvinfer1::IPluginCreatorInterface*>;
  const void* caller = __builtin_return_address(0);
  count = 0;
  return guarded<Creators::const_pointer>(nullptr, [&] {
    static const std::vector<Identity> kIdentities = identities(ks::bind::cudaKernel);
    static std::list<Creator> creators(kIdentities.begin(), kIdentities.end());
    // Those in our namespace come first.
    static const Creators kPointers = [] {
      Creators pointers;
      for (Creator& creator : creators) pointers.push_back(&creator);
      return pointers;
    }();
    // Remembered here, since TensorRT may log an error when it is asked for a name that it lacks.
    static std::set<std::pair<nvinfer1::IPluginRegistry*, Creator*>> registered;
    nvinfer1::IPluginRegistry* registry = globalRegistry(caller);
    for (Creator& creator : creators) {
      const char* space = creator.getPluginNamespace();
      if (registry == nullptr || std::string_view(space) == ks::bind::kDomain) {
        ++count;
      } else if (!registered.contains({registry, &creator}) && registry->registerCreator(creator, space)) {
        registered.emplace(registry, &creator);
      }
    }
    return kPointers.data();
  });
}
