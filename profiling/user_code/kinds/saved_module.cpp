#include "profiling/user_code/kinds/saved_module.h"

#include "kernels/core/error.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

class SavedModule : public UserModule {
 public:
  SavedModule(fs::path path, KernelHost& host) : path_(std::move(path)), host_(host) {}

  std::map<std::string, UserKernel> kernelsFor(const std::vector<const OpSpec*>& /*ops*/) const override {
    throw InputError(path_.string() + " is a saved module, which can only be an op's reference");
  }

  UserVariant referenceFor(const OpSpec& op) const override { return {host_.bindSavedModule(path_, op), {}}; }

 private:
  fs::path path_;
  KernelHost& host_;
};

}  // namespace

std::unique_ptr<UserModule> loadSavedModule(const KernelFile& /*file*/, const fs::path& built,
                                            const Constants& /*constants*/, KernelHost& host) {
  return std::make_unique<SavedModule>(built, host);
}

}  // namespace ks
