#include "profiling/worker/user_code/loader.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include "kernels/core/error.h"
#include "kernels/libtorch/torch_callable.h"
#include "profiling/base/files.h"
#include "profiling/worker/python/problem_op.h"
#include "profiling/worker/python/python_module.h"
#include "profiling/worker/user_code/build_cache.h"
#include "profiling/worker/user_code/compiler.h"
#include "profiling/worker/user_code/folder_op.h"
#include "profiling/worker/user_code/sent_files.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

// Without a GPU, a .cu file is still compiled, for its errors.
constexpr const char* kOldestArchitecture = "75";

// Calls `load` with the prefix of the unpacked files, and takes that prefix out of its errors.
message::Loaded withUnpacked(const Arrays& files,
                             const std::function<message::Loaded(const std::string&)>& load) {
  try {
    return load(unpackSentFiles(files));
  } catch (const InputError& error) {
    throw InputError(withPathsOnSupervisor(error.what()));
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

// The last of that name, since a user's op hides a built-in one.
Op& findOp(const std::vector<std::unique_ptr<Op>>& ops, const std::string& name) {
  const auto found =
      std::find_if(ops.rbegin(), ops.rend(), [&](const auto& op) { return op->spec.name == name; });
  if (found == ops.rend()) throw InputError(fmt::format("there is no op '{}'", name));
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
  if (loadedOps_.contains(request.path)) return loadedOps_.at(request.path);
  return loadedOps_[request.path] = withUnpacked(files, [&](const std::string& root) {
           const fs::path path = root + request.path;
           return isOpFolder(path) ? loadFolder(OpFolder::read(path), request)
                                   : loadProblem(ProblemFile::read(path), request);
         });
}

message::Loaded Loader::loadFolder(OpFolder folder, const message::LoadOp& request) {
  if (request.tolerance > 0) folder.tolerance = request.tolerance;
  const KernelFile file = folder.readReference();
  const fs::path built = request.library.empty() ? build(file, {}) : fs::path(request.library);
  const auto loaded = file.kind->load(file, built, {}, *this);
  const Activity::Call inItsCode(activity_);
  Op& op = *ops_.emplace_back(makeFolderOp(folder, loaded->referenceFor(folder.spec), request.device));
  if (auto compiled = loaded->compiledReferenceFor(op.spec)) op.userVariants[kTorchCompile] = *compiled;
  return {.library = built.string()};
}

message::Loaded Loader::loadProblem(const ProblemFile& problem, const message::LoadOp& request) {
  message::Loaded loaded{.library =
                             request.library.empty() ? snapshot(problem.file).string() : request.library};
  const Json arguments{{"source", describeSource(problem.file, loaded.library, {})},
                       {"name", problem.name},
                       {"device", toString(request.device)},
                       {"tolerance", request.tolerance},
                       {"backward", request.backward}};
  const Activity::Call inItsCode(activity_);
  for (const Json& description : python().ask("load_problem", arguments))
    loaded.specs.push_back(ops_.emplace_back(makeProblemOp(python(), description))->spec);
  return loaded;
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
  return compileCached(file, constants, compilation, processor_, [&] { activity_.stopIfCancelled(); });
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

const Interpreter& Loader::python() const {
  if (!python_) throw MachineError("this worker was started without Python");
  return *python_;
}

fs::path Loader::snapshot(const KernelFile& file) {
  const std::string& text = file.contents.at(file.path.string());
  const fs::path copy = cacheDirectory() / (sha256(text) + file.path.extension().string());
  std::error_code reportedByTheWrite;
  fs::create_directories(copy.parent_path(), reportedByTheWrite);
  const bool isNew = !fs::exists(copy, reportedByTheWrite);
  writeAtomically(copy, text);
  if (isNew) pruneBuildCache(cacheDirectory());
  return copy;
}

std::unique_ptr<UserModule> Loader::importPython(const KernelFile& file, const fs::path& snapshot,
                                                 const Constants& constants) {
  return pythonModule(python(), file, snapshot, constants, ops_);
}

TorchCallable Loader::bindSavedModule(const fs::path& file, const OpSpec& op) {
  return savedModule(file, op);
}

fs::path Loader::build(const KernelFile& file, const Constants& constants) {
  return file.kind->build != nullptr ? file.kind->build(file, constants, *this) : file.path;
}

// Python runs the file here, so this is a call that can time out.
std::map<std::string, UserKernel> Loader::kernelsIn(const UserModule& loaded,
                                                    const std::vector<const OpSpec*>& ops) {
  const Activity::Call inItsCode(activity_);
  return loaded.kernelsFor(ops);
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
  std::string identity = fmt::format("{}\n{}\n{}\n{}", built.string(), file.name(), request.constants, ops);
  for (const auto& [path, bytes] : file.contents) identity += sha256(bytes);
  auto& [knownIdentity, known] = loadedKernels_[request.variant];
  if (knownIdentity == identity) return known;
  knownIdentity.clear();
  onReplaced_(request.variant);
  std::vector<const OpSpec*> specs;
  specs.reserve(ops.size());
  for (const auto& name : ops) specs.push_back(&findOp(ops_, name).spec);
  const std::string& variant = request.variant;
  for (auto& [name, kernel] : kernelsIn(*kind.load(file, built, request.constants, *this), specs)) {
    Op& op = findOp(ops_, name);
    markOmitted(file.omitted, op.spec, kernel.variant);
    if (kernel.launcher) op.kernels[variant] = *kernel.launcher;
    op.userVariants[variant] = kernel.variant;
    loaded.deviceByOp[name] = kernel.device;
    if (kernel.device == DeviceKind::Cuda) loaded.unavailable = whyNoGpu_;
  }
  loaded.library = built.string();
  loaded.isSerial = libraries_.contains(built) && !file.usesTorch && !namesThreads(File(built).bytes());
  knownIdentity = identity;
  return known = loaded;
}

}  // namespace ks
