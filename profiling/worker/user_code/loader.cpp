#include "profiling/worker/user_code/loader.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "kernels/core/error.h"
#include "kernels/libtorch/torch_callable.h"
#include "profiling/base/files.h"
#include "profiling/worker/user_code/compiler.h"
#include "profiling/worker/user_code/user_op.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Without a GPU, a .cu file is still compiled, for its errors.
constexpr const char* kOldestArchitecture = "75";
constexpr std::string_view kSentPrefix = "sent-";
constexpr std::size_t kSentHashLength = 24;

// Writes the files that a remote supervisor sent into the cache, under their original paths, so that relative
// includes still resolve. Returns the prefix that those paths now have.
std::string unpack(const Arrays& files) {
  if (files.empty()) return "";
  const auto textOf = [](const Array& array) {
    return std::string_view(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  };
  std::string hashes;
  for (const auto& [path, bytes] : files) hashes += path + sha256(textOf(bytes));
  const fs::path root =
      cacheDirectory() / (std::string(kSentPrefix) + sha256(hashes).substr(0, kSentHashLength));
  for (const auto& [path, bytes] : files) {
    const fs::path place = root / (fs::path("/") / path).lexically_normal().relative_path();
    std::error_code reportedByTheWrite;
    fs::create_directories(place.parent_path(), reportedByTheWrite);
    if (!fs::exists(place)) writeAtomically(place, textOf(bytes));
  }
  return root.string();
}

// Calls `load` with the prefix of the unpacked files, and takes that prefix out of its errors, since the user
// knows the files by their paths on the supervisor's machine.
message::Loaded withUnpacked(const Arrays& files,
                             const std::function<message::Loaded(const std::string&)>& load) {
  const std::string root = unpack(files);
  try {
    return load(root);
  } catch (const InputError& error) {
    std::string reason = error.what();
    for (auto at = reason.find(root); !root.empty() && at != std::string::npos; at = reason.find(root))
      reason.erase(at, root.size());
    throw InputError(reason);
  }
}

// Whether a library imports a function of OpenMP's, of the system's threads, of TBB's or of libtorch's.
bool namesThreads(std::string_view library) {
  constexpr std::array kSigns{"GOMP_", "__kmpc_", "pthread_create", "_M_start_thread", "libtbb", "libtorch"};
  return std::ranges::any_of(kSigns,
                             [&](const char* sign) { return library.find(sign) != std::string_view::npos; });
}

void markOmitted(const std::vector<std::string>& names, const OpSpec& spec, UserVariant& variant) {
  for (std::size_t port = 1; port < spec.outputs.size(); ++port) {
    if (std::ranges::count(names, spec.outputs[port].name) > 0) variant.omitted.push_back(port);
  }
  if (std::ranges::count(names, spec.outputs[0].name) > 0)
    throw InputError(fmt::format("a kernel cannot omit '{}', which is the first output of {}",
                                 spec.outputs[0].name, spec.name));
}

}  // namespace

std::string pathOnSupervisor(const std::string& path) {
  const std::string prefix = (cacheDirectory() / kSentPrefix).lexically_normal();
  return path.starts_with(prefix) ? path.substr(std::min(prefix.size() + kSentHashLength, path.size()))
                                  : path;
}

Op& findOp(const std::vector<std::unique_ptr<Op>>& ops, const std::string& name) {
  const auto found = std::ranges::find_if(ops, [&](const auto& op) { return op->spec.name == name; });
  if (found == ops.end()) throw InputError(fmt::format("there is no op '{}'", name));
  return **found;
}

void Loader::selectDevice(DeviceId device) {
  const DeviceInfo* gpu = device.isGpu() ? machine_.find(device) : nullptr;
  gpuArchitecture_ = gpu != nullptr ? gpu->computeCapability : kOldestArchitecture;
  std::erase(gpuArchitecture_, '.');
  processor_ = machine_.devices.back().name;
}

message::Loaded Loader::load(const message::LoadOp& request, const Arrays& files) {
  selectDevice(request.device);
  return withUnpacked(files, [&](const std::string& root) {
    const OpFolder op = OpFolder::read(root + request.folder);
    const KernelFile file = op.readReference();
    ops_.push_back(makeUserOp(op, file.kind->load(file, build(file, {}), *this)->referenceFor(op.spec)));
    return message::Loaded();
  });
}

message::Loaded Loader::load(const message::LoadKernel& request, const Arrays& files) {
  selectDevice(request.device);
  return withUnpacked(files, [&](const std::string& root) {
    KernelFile file = KernelFile::read(root + request.file);
    for (std::string& flag : file.flags) {
      if (flag.starts_with("-I") && !flag.starts_with("-I" + root) && fs::exists(root + flag.substr(2)))
        flag.insert(2, root);
    }
    return loadKernel(file, request);
  });
}

fs::path Loader::compile(const KernelFile& file, const Constants& constants, const Compilation& compilation) {
  return compileCached(file, constants, compilation, processor_);
}

OpenLibrary Loader::openLibrary(const fs::path& library, const KernelFile& file) {
  if (libraries_.contains(library)) return libraries_.at(library);
  const auto before = torchOpNames();
  const Activity::Call inItsConstructors(activity_);
  OpenLibrary loaded{dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), {}};
  if (loaded.handle == nullptr)
    throw InputError(fmt::format("{} cannot be loaded: {}", file.path.string(), dlerror()));
  const std::set<std::string> known(before.begin(), before.end());
  std::ranges::copy_if(torchOpNames(), std::back_inserter(loaded.torchOps),
                       [&](const std::string& name) { return !known.contains(name); });
  std::ranges::sort(loaded.torchOps);
  return libraries_[library] = std::move(loaded);
}

UserKernel Loader::bindTorchOp(const std::string& name, const OpSpec& op) {
  const TorchOp found = torchOp(name, op);
  return {.device = found.device, .launcher = {}, .variant = found.variant};
}

TorchCallable Loader::bindScriptFunction(const fs::path& file, const OpSpec& op) {
  return scriptFunction(file, readFile(file), op);
}

TorchCallable Loader::bindSavedModule(const fs::path& file, const OpSpec& op) {
  return savedModule(file, op);
}

fs::path Loader::build(const KernelFile& file, const Constants& constants) {
  return file.kind->build != nullptr ? file.kind->build(file, constants, *this) : file.path;
}

message::Loaded Loader::loadKernel(const KernelFile& file, const message::LoadKernel& request) {
  const KernelKind& kind = *file.kind;
  const auto& ops = request.ops;
  message::Loaded loaded;
  if (kind.gpuOnly && (!whyNoGpu_.empty() || request.device.isCpu())) {
    if (kind.hasCompiler != nullptr && kind.hasCompiler()) build(file, request.constants);
    for (const auto& op : ops) loaded.deviceByOp[op] = DeviceKind::Cuda;
    loaded.unavailable = whyNoGpu_;
    return loaded;
  }
  const fs::path built = request.library.empty() ? build(file, request.constants) : fs::path(request.library);
  std::vector<const OpSpec*> specs;
  specs.reserve(ops.size());
  for (const auto& name : ops) specs.push_back(&findOp(ops_, name).spec);
  const std::string& variant = request.variant;
  for (auto& [name, kernel] : kind.load(file, built, *this)->kernelsFor(specs)) {
    Op& op = findOp(ops_, name);
    markOmitted(file.omitted, op.spec, kernel.variant);
    if (kernel.launcher) op.kernels[variant] = *kernel.launcher;
    op.userVariants[variant] = kernel.variant;
    loaded.deviceByOp[name] = kernel.device;
    if (kernel.device == DeviceKind::Cuda) loaded.unavailable = whyNoGpu_;
  }
  loaded.library = built.string();
  loaded.isSerial = libraries_.contains(built) && !file.usesTorch && !namesThreads(File(built).bytes());
  return loaded;
}

}  // namespace ks
