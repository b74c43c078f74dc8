#include "profiling/user_code/kinds/torchscript.h"

#include "kernels/core/error.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

class ScriptModule : public UserModule {
 public:
  using Bind = TorchCallable (KernelHost::*)(const fs::path& file, const OpSpec& op);

  ScriptModule(fs::path path, KernelHost& host, Bind bind)
      : path_(std::move(path)), host_(host), bind_(bind) {}

  std::map<std::string, UserKernel> kernelsFor(const std::vector<const OpSpec*>& /*ops*/) const override {
    throw InputError(path_.string() + " is TorchScript, which can only be an op's reference");
  }

  TorchCallable referenceFor(const OpSpec& op) const override { return (host_.*bind_)(path_, op); }

 private:
  fs::path path_;
  KernelHost& host_;
  Bind bind_;
};

}  // namespace

std::unique_ptr<UserModule> loadScriptSource(const KernelFile& /*file*/, const fs::path& built,
                                             KernelHost& host) {
  return std::make_unique<ScriptModule>(built, host, &KernelHost::bindScriptFunction);
}

std::unique_ptr<UserModule> loadSavedModule(const KernelFile& /*file*/, const fs::path& built,
                                            KernelHost& host) {
  return std::make_unique<ScriptModule>(built, host, &KernelHost::bindSavedModule);
}

}  // namespace ks
