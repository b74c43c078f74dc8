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

// Writes the files that a remote supervisor sent into the cache, under their original paths, so that relative
// includes still resolve. Returns the prefix that those paths now have.
std::string unpack(const Arrays& files) {
  if (files.empty()) return "";
  const auto textOf = [](const Array& array) {
    return std::string_view(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  };
  std::string hashes;
  for (const auto& [path, bytes] : files) hashes += path + sha256(textOf(bytes));
  const fs::path root = cacheDirectory() / ("sent-" + sha256(hashes).substr(0, 24));
  for (const auto& [path, bytes] : files) {
    const fs::path place = root / (fs::path("/") / path).lexically_normal().relative_path();
    std::error_code reportedByTheWrite;
    fs::create_directories(place.parent_path(), reportedByTheWrite);
    if (!fs::exists(place)) writeAtomically(place, textOf(bytes));
  }
  return root.string();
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

Op& findOp(const std::vector<std::unique_ptr<Op>>& ops, const std::string& name) {
  const auto found = std::ranges::find_if(ops, [&](const auto& op) { return op->spec.name == name; });
  if (found == ops.end()) throw InputError(fmt::format("there is no op '{}'", name));
  return **found;
}

void Loader::selectDevice(const std::string& device) {
  gpuArchitecture_ = kOldestArchitecture;
  processor_ = machine_.at("devices").back().at("name");
  for (const auto& known : machine_.at("devices")) {
    if (known.at("id") != device || !known.contains("compute_capability")) continue;
    gpuArchitecture_ = known.at("compute_capability");
    std::erase(gpuArchitecture_, '.');
  }
}

Json Loader::load(const Message& message) {
  const std::string root = unpack(message.arrays);
  const Json& body = message.body;
  selectDevice(body.at("device"));
  try {
    if (message.type == "load op") {
      loadOp(root + body.at("folder").get<std::string>());
      return Json::object();
    }
    KernelFile file = KernelFile::read(root + body.at("file").get<std::string>());
    for (std::string& flag : file.flags) {
      if (flag.starts_with("-I") && !flag.starts_with("-I" + root) && fs::exists(root + flag.substr(2)))
        flag.insert(2, root);
    }
    return loadKernel(file, body);
  } catch (const InputError& error) {
    // The user knows the files by their paths on the supervisor's machine.
    std::string reason = error.what();
    for (auto at = reason.find(root); !root.empty() && at != std::string::npos; at = reason.find(root))
      reason.erase(at, root.size());
    throw InputError(reason);
  }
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

void Loader::loadOp(const fs::path& folder) {
  const OpFolder op = OpFolder::read(folder);
  const KernelFile file = op.readReference();
  ops_.push_back(makeUserOp(op, file.kind->load(file, build(file, {}), *this)->referenceFor(op.spec)));
}

Json Loader::loadKernel(const KernelFile& file, const Json& body) {
  const KernelKind& kind = *file.kind;
  const std::vector<std::string> ops = body.at("ops");
  Json devices = Json::object();
  if (kind.gpuOnly && (!whyNoGpu_.empty() || body.at("device") == "cpu")) {
    if (kind.hasCompiler != nullptr && kind.hasCompiler()) build(file, body.at("constants"));
    for (const auto& op : ops) devices[op] = "cuda";
    return {{"devices", devices}, {"unavailable", whyNoGpu_}, {"library", ""}};
  }
  const fs::path built = body.contains("library") ? fs::path(body.at("library").get<std::string>())
                                                  : build(file, body.at("constants"));
  std::vector<const OpSpec*> specs;
  specs.reserve(ops.size());
  for (const auto& name : ops) specs.push_back(&findOp(ops_, name).spec);
  const std::string variant = body.at("variant");
  for (auto& [name, kernel] : kind.load(file, built, *this)->kernelsFor(specs)) {
    Op& op = findOp(ops_, name);
    markOmitted(file.omitted, op.spec, kernel.variant);
    if (kernel.launcher) op.kernels[variant] = *kernel.launcher;
    op.own[variant] = kernel.variant;
    devices[name] = kernel.device;
  }
  return {{"devices", devices},
          {"unavailable", devices.front() == "cuda" ? whyNoGpu_ : ""},
          {"library", built.string()}};
}

}  // namespace ks
