#include "profiling/user_code/kinds/shared_library.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/core/error.h"
#include "profiling/base/files.h"

namespace ks {
namespace {

// KS_KERNEL exports a KsKernel under this prefix followed by the op's name.
constexpr std::string_view kSymbolPrefix = "ks_kernel_";

class LibraryModule : public UserModule {
 public:
  LibraryModule(const KernelFile& file, OpenLibrary library, KernelHost& host)
      : file_(file), library_(std::move(library)), host_(host) {}

  std::map<std::string, UserKernel> kernelsFor(const std::vector<const OpSpec*>& ops) const override {
    std::map<std::string, UserKernel> kernels;
    for (const OpSpec* op : ops) {
      if (const void* symbol = dlsym(library_.handle, (std::string(kSymbolPrefix) + op->name).c_str())) {
        kernels[op->name] = fromLauncher(*static_cast<const KsKernel*>(symbol));
      } else if (const std::string name = chooseTorchOp(op->name, ops.size() == 1); !name.empty()) {
        UserKernel& kernel = kernels[op->name] = host_.bindTorchOp(name, *op);
        if (file_.kind->gpuOnly) kernel.device = DeviceKind::Cuda;
      }
    }
    if (kernels.empty()) throw InputError(whyNoKernel(ops));
    return kernels;
  }

  UserVariant referenceFor(const OpSpec& op) const override {
    const std::string name = chooseTorchOp(op.name, /*isOnlyOp=*/true);
    if (name.empty())
      throw InputError(
          fmt::format("{} must register one torch op, or one named {}", file_.path.string(), op.name));
    const UserVariant variant = host_.bindTorchOp(name, op).variant;
    if (!variant.omitted.empty())
      throw InputError(fmt::format("{} must return all {} outputs", name, op.outputs.size()));
    return {variant.torchCallable, {}};
  }

 private:
  UserKernel fromLauncher(const KsKernel& launcher) const {
    if (launcher.abi_version != KS_ABI_VERSION) {
      throw InputError(fmt::format(
          "{} was built for version {} of the kernel interface, and this KernelScope has version {}",
          file_.path.string(), launcher.abi_version, KS_ABI_VERSION));
    }
    if (launcher.launch == nullptr ||
        (launcher.device_type != KS_DEVICE_CPU && launcher.device_type != KS_DEVICE_CUDA))
      throw InputError(fmt::format("{}: KS_KERNEL needs KS_DEVICE_CPU or KS_DEVICE_CUDA, and a launcher",
                                   file_.path.string()));
    return {.device = launcher.device_type == KS_DEVICE_CUDA ? DeviceKind::Cuda : DeviceKind::Cpu,
            .launcher = launcher,
            .variant = {}};
  }

  // The torch op that FILE:NAME asks for, or that has the op's name, or that is the only one; blank if none.
  std::string chooseTorchOp(const std::string& op, bool isOnlyOp) const {
    const std::string& requested = file_.function;
    for (const auto& name : library_.torchOps) {
      if (name == requested || name.ends_with("::" + (requested.empty() ? op : requested))) return name;
    }
    return library_.torchOps.size() == 1 && isOnlyOp && requested.empty() ? library_.torchOps[0] : "";
  }

  std::string whyNoKernel(const std::vector<const OpSpec*>& ops) const {
    std::vector<std::string> names;
    names.reserve(ops.size());
    for (const OpSpec* op : ops) names.push_back(op->name);
    if (library_.torchOps.empty()) {
      return fmt::format(
          "{} offers no kernel: it needs KS_KERNEL({}, ...), as `kernelscope new` writes it, or must "
          "register a torch op",
          file_.path.string(), names.front());
    }
    return fmt::format("{} registers {}, and it is not clear which is for {}; name it as {}:{}",
                       file_.path.string(), fmt::join(library_.torchOps, ", "), fmt::join(names, " or "),
                       file_.path.filename().string(), library_.torchOps[0]);
  }

  const KernelFile& file_;
  OpenLibrary library_;
  KernelHost& host_;
};

}  // namespace

// The symbols' names are searched for in the file's bytes, since loading it would run its code.
void scanLibrary(KernelFile& file) {
  const std::string& bytes = file.contents[file.path.string()] = readFile(file.path);
  for (auto at = bytes.find(kSymbolPrefix); at != std::string::npos; at = bytes.find(kSymbolPrefix, at + 1))
    file.addOp(bytes.c_str() + at + kSymbolPrefix.size());
}

std::unique_ptr<UserModule> loadLibrary(const KernelFile& file, const std::filesystem::path& built,
                                        const Constants& /*constants*/, KernelHost& host) {
  return std::make_unique<LibraryModule>(file, host.openLibrary(built, file), host);
}

}  // namespace ks
