#include "profiling/worker/user_code/loader.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "kernels/core/error.h"
#include "kernels/libtorch/torch_callable.h"
#include "profiling/base/files.h"
#include "profiling/worker/user_code/user_op.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Without a GPU, a .cu file is still compiled, for its errors.
constexpr const char* kOldestArchitecture = "75";

// Puts another machine's files into the cache, under their own paths, so that relative includes hold. Returns
// what then stands before those paths.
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

// The one that is asked for, or has the op's name, or is the only one.
std::string chooseTorchOp(const Argv& registered, const KernelFile& file, const std::string& op,
                          bool onlyOp) {
  for (const auto& name : registered) {
    if (name == file.torchOp || name.ends_with("::" + (file.torchOp.empty() ? op : file.torchOp)))
      return name;
  }
  return registered.size() == 1 && onlyOp && file.torchOp.empty() ? registered[0] : "";
}

[[noreturn]] void refuseAsEmpty(const KernelFile& file, const Argv& registered, const Argv& ops) {
  if (registered.empty()) {
    throw InputError(
        fmt::format("{} offers no kernel: it needs KS_KERNEL({}, ...), as `kernelscope new` writes it, or "
                    "must register a torch op",
                    file.path.string(), ops.front()));
  }
  throw InputError(fmt::format("{} registers {}, and it is not clear which is for {}; name it as {}:{}",
                               file.path.string(), fmt::join(registered, ", "), fmt::join(ops, " or "),
                               file.path.filename().string(), registered[0]));
}

KsKernel checked(const KsKernel& kernel, const KernelFile& file) {
  if (kernel.abi_version != KS_ABI_VERSION) {
    throw InputError(fmt::format(
        "{} was built for version {} of the kernel interface, and this KernelScope has version {}",
        file.path.string(), kernel.abi_version, KS_ABI_VERSION));
  }
  if (kernel.launch == nullptr ||
      (kernel.device_type != KS_DEVICE_CPU && kernel.device_type != KS_DEVICE_CUDA))
    throw InputError(fmt::format("{}: KS_KERNEL needs KS_DEVICE_CPU or KS_DEVICE_CUDA, and a launcher",
                                 file.path.string()));
  return kernel;
}

void omit(const Argv& names, const OpSpec& spec, UserVariant& variant) {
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

Target Loader::targetFor(const std::string& device) const {
  Target target{kOldestArchitecture, machine_.at("devices").back().at("name")};
  for (const auto& known : machine_.at("devices")) {
    if (known.at("id") != device || !known.contains("compute_capability")) continue;
    target.architecture = known.at("compute_capability");
    std::erase(target.architecture, '.');
  }
  return target;
}

Json Loader::load(const Message& message) {
  const std::string root = unpack(message.arrays);
  const Json& body = message.body;
  try {
    if (message.type == "load op") {
      loadOp(root + body.at("folder").get<std::string>(), targetFor(body.at("device")));
      return Json::object();
    }
    KernelFile file = KernelFile::read(root + body.at("file").get<std::string>());
    for (std::string& flag : file.flags) {
      if (flag.starts_with("-I") && !flag.starts_with("-I" + root) && fs::exists(root + flag.substr(2)))
        flag.insert(2, root);
    }
    return loadKernel(file, body, targetFor(body.at("device")));
  } catch (const InputError& error) {
    // The user knows the files by their paths at home.
    std::string reason = error.what();
    for (auto at = reason.find(root); !root.empty() && at != std::string::npos; at = reason.find(root))
      reason.erase(at, root.size());
    throw InputError(reason);
  }
}

const Loader::Library& Loader::open(const fs::path& library, const KernelFile& file) {
  if (libraries_.contains(library)) return libraries_.at(library);
  const Argv before = torchOpNames();
  const Activity::Call inItsConstructors(activity_);
  Library loaded{dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL), {}};
  if (loaded.handle == nullptr)
    throw InputError(fmt::format("{} cannot be loaded: {}", file.path.string(), dlerror()));
  const std::set<std::string> known(before.begin(), before.end());
  std::ranges::copy_if(torchOpNames(), std::back_inserter(loaded.torchOps),
                       [&](const std::string& name) { return !known.contains(name); });
  std::ranges::sort(loaded.torchOps);
  return libraries_[library] = std::move(loaded);
}

void Loader::loadOp(const fs::path& folder, const Target& target) {
  const OpFolder op = OpFolder::read(folder);
  TorchCallable reference;
  if (op.reference.extension() == ".py") {
    reference = scriptFunction(op.reference, readFile(op.reference), op.spec);
  } else if (op.reference.extension() == ".pt") {
    reference = savedModule(op.reference, op.spec);
  } else {
    const KernelFile file = KernelFile::read(op.reference.string());
    const Argv registered = open(file.isLibrary() ? file.path : compile(file, {}, target), file).torchOps;
    const std::string name = chooseTorchOp(registered, file, op.spec.name, true);
    if (name.empty())
      throw InputError(
          fmt::format("{} must register one torch op, or one named {}", op.reference.string(), op.spec.name));
    const UserVariant variant = torchOp(name, op.spec).variant;
    if (!variant.omitted.empty())
      throw InputError(fmt::format("{} must return all {} outputs", name, op.spec.outputs.size()));
    reference = variant.torchCallable;
  }
  ops_.push_back(makeUserOp(op, reference));
}

Json Loader::loadKernel(const KernelFile& file, const Json& body, const Target& target) {
  const Argv ops = body.at("ops");
  Json devices = Json::object();
  const auto buildsIt = [&] { return compile(file, body.at("constants"), target); };
  if (file.isCuda() && (!whyNoGpu_.empty() || body.at("device") == "cpu")) {
    if (!findNvcc().empty()) buildsIt();
    for (const auto& op : ops) devices[op] = "cuda";
    return {{"devices", devices}, {"unavailable", whyNoGpu_}, {"library", ""}};
  }
  if (file.isCuda() && findNvcc().empty())
    throw MachineError(
        fmt::format("there is no nvcc for {}; install the CUDA toolkit, or name one in KERNELSCOPE_NVCC",
                    file.path.string()));
  const fs::path path = body.contains("library") ? fs::path(body.at("library").get<std::string>())
                                                 : (file.isLibrary() ? file.path : buildsIt());
  const Library& library = open(path, file);
  const std::string variant = body.at("variant");
  for (const auto& name : ops) {
    Op& op = findOp(ops_, name);
    if (const void* symbol = dlsym(library.handle, ("ks_kernel_" + name).c_str())) {
      op.kernels[variant] = checked(*static_cast<const KsKernel*>(symbol), file);
      op.own[variant] = {};
      devices[name] = op.kernels[variant].device_type == KS_DEVICE_CUDA ? "cuda" : "cpu";
    } else if (const std::string chosen = chooseTorchOp(library.torchOps, file, name, ops.size() == 1);
               !chosen.empty()) {
      const TorchOp found = torchOp(chosen, op.spec);
      op.own[variant] = found.variant;
      devices[name] = file.isCuda() ? "cuda" : found.device;
    } else {
      continue;
    }
    omit(file.omitted, op.spec, op.own[variant]);
  }
  if (devices.empty()) refuseAsEmpty(file, library.torchOps, ops);
  return {{"devices", devices},
          {"unavailable", devices.front() == "cuda" ? whyNoGpu_ : ""},
          {"library", path.string()}};
}

}  // namespace ks
