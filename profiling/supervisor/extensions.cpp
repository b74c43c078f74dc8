#include "profiling/supervisor/extensions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "profiling/supervisor/plan.h"

namespace ks {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t kMaxBuilds = 256;

OpSpec& specNamed(std::vector<OpSpec>& specs, const std::string& name) {
  return specs[&findSpec(specs, name) - specs.data()];
}

// A user variant goes after the reference and the earlier user variants, so that its verdict comes before
// those of the built-in variants.
void addVariant(OpSpec& spec, VariantSpec variant) {
  const auto builtIn = std::find_if(spec.variants.begin() + 1, spec.variants.end(),
                                    [](const VariantSpec& other) { return other.file.empty(); });
  spec.variants.insert(builtIn, std::move(variant));
}

}  // namespace

Extensions::Extensions(const Request& request) : request_(request) {
  for (const char* variant : {kTorchEager, kTorchCompile}) {
    if (std::erase(request_.variants, variant) > 0) pyTorchVariants_.emplace_back(variant);
  }
  namedVariants_ = request_.variants;
  for (std::string& op : request_.ops) {
    if (request.isFromPython) break;
    if (namesProblemFile(op)) {
      op = problems_.emplace_back(ProblemFile::read(op)).name;
      continue;
    }
    if (op.find('/') == std::string::npos && !isOpFolder(op)) continue;
    const OpFolder& folder = ops_.emplace_back(OpFolder::read(op));
    op = folder.spec.name;
    for (const auto& path : folder.kernels) kernels_.push_back({KernelFile::read(path.string()), op});
  }
  for (const auto& name : request.kernels) {
    KernelFile file = KernelFile::read(name);
    std::erase_if(kernels_, [&](const Kernel& earlier) { return earlier.file.name() == file.name(); });
    kernels_.push_back({std::move(file), ""});
  }
  if (request.isFromPython) return;
  for (const auto& variant : pyTorchVariants_) {
    const auto hasIt = [&](const std::string& op) { return hasVariant(op, variant); };
    if (request_.ops.empty() || std::ranges::any_of(request_.ops, hasIt)) continue;
    throw InputError(
        variant == kTorchEager
            ? "the variant torch.eager needs a built-in op; your own op has its reference instead"
            : "the variant torch.compile needs a built-in op, or a reference in Python: a problem "
              "file, or an op's folder with reference.py");
  }
  if (request.backward && problems_.empty())
    throw InputError(
        "--backward needs a problem file. The built-in ops have their gradients as ops of their own, such as "
        "correlation_backward");
  if (request.tolerance > 0 && problems_.empty() && ops_.empty())
    throw InputError(
        "--tolerance needs an op of your own. A built-in op has its tolerance from the rounding of its "
        "arithmetic");
}

Placement Extensions::placement() const {
  Placement placement = request_.placement;
  placement.needsPython =
      !pyTorchVariants_.empty() || !problems_.empty() ||
      std::ranges::any_of(ops_, [](const OpFolder& op) { return op.referenceKind->needsPython; }) ||
      std::ranges::any_of(kernels_, [](const Kernel& kernel) { return kernel.file.kind->needsPython; });
  return placement;
}

std::string Extensions::fixedCode() const {
  std::string all = fmt::format("{} {} {}", toString(request_.device), request_.tolerance, request_.backward);
  const auto add = [&](const KernelFile& file) {
    for (const auto& [path, bytes] : file.contents) all += path + sha256(bytes);
  };
  for (const OpFolder& op : ops_) {
    all += readFile(op.path / "spec.json");
    add(op.readReference());
  }
  for (const ProblemFile& problem : problems_) add(problem.file);
  for (const auto& [file, op] : kernels_) {
    const auto registersOps = [](const auto& content) {
      return std::ranges::any_of(
          std::array{"TORCH_LIBRARY", "RegisterOperators", "torch.library", "torch.ops.load_library"},
          [&](const char* sign) { return content.second.find(sign) != std::string::npos; });
    };
    // Python runs a kernel's own file again, but keeps the modules that it has imported.
    for (const auto& [path, bytes] : file.contents) {
      if (path != file.path && path.ends_with(".py")) all += path + sha256(bytes);
    }
    if (file.kind->build != nullptr && std::ranges::none_of(file.contents, registersOps)) continue;
    add(file);
    for (const auto& [name, values] : request_.settings) {
      if (file.constants.contains(name)) all += fmt::format("{}={}", name, values);
    }
  }
  return sha256(all);
}

// A worker on another machine is sent the files themselves.
Message Extensions::loading(message::Body body, const std::map<std::string, std::string>& contents) const {
  Message message{std::move(body)};
  for (const auto& [path, bytes] : contents) {
    if (!request_.placement.launcher.empty())
      message.arrays[path] =
          Array::fromBytes(DType::UInt8, {std::ssize(bytes)}, std::as_bytes(std::span(bytes)));
  }
  return message;
}

std::vector<OpSpec> Extensions::installOp(const std::string& name, const fs::path& path,
                                          const KernelFile& reference, Connection& connection) const {
  if (std::ranges::count(request_.ops, name) > 1)
    throw InputError(
        fmt::format("two of the ops are named '{}'; run them apart, or give the one in {} another name", name,
                    path.string()));
  auto contents = reference.contents;
  if (isOpFolder(path)) contents[(path / "spec.json").string()] = readFile(path / "spec.json");
  Message question = loading(
      message::LoadOp{path.string(), request_.device, request_.tolerance, request_.backward}, contents);
  try {
    const message::Loaded loaded = connection.ask(question).expect<message::Loaded>();
    std::get<message::LoadOp>(question.body).library = loaded.library;
    connection.remember(std::move(question));
    return loaded.specs;
  } catch (const WorkerLost& lost) {
    throw InputError(fmt::format("{} cannot be loaded: {}\n{}", reference.path.string(), lost.what(),
                                 connection.takeLog()));
  }
}

bool Extensions::hasVariant(const std::string& op, std::string_view variant) const {
  const auto folder = std::ranges::find(ops_, op, [](const OpFolder& each) { return each.spec.name; });
  if (folder != ops_.end()) return variant == kTorchCompile && folder->referenceKind->needsPython;
  const bool isProblem =
      request_.isFromPython || isBackward(op) || std::ranges::count(problems_, op, &ProblemFile::name) > 0;
  return variant == kTorchCompile || !isProblem;
}

void Extensions::offerPyTorchVariants(OpSpec& spec) {
  for (const auto& variant : pyTorchVariants_) {
    if (!hasVariant(spec.name, variant)) continue;
    const std::string help = fmt::format("{}, {}", spec.isUsers() ? "your reference" : "the op in PyTorch",
                                         variant == kTorchCompile ? "under torch.compile" : "in eager mode");
    spec.variants.push_back({variant, DeviceKind::Any, help, ""});
    if (!namedVariants_.empty() && !contains(request_.variants, variant))
      request_.variants.push_back(variant);
  }
}

void Extensions::addOp(OpSpec spec, const KernelFile& reference, Catalogue& catalogue) {
  spec.variants[0].file = reference.path.string();
  std::erase_if(catalogue.specs, [&](const OpSpec& builtIn) { return builtIn.name == spec.name; });
  catalogue.specs.push_back(std::move(spec));
}

Request Extensions::install(Connection& connection, Catalogue& catalogue,
                            const std::function<void(const std::string&)>& onFile) {
  request_.device = chooseDevice(request_.device, catalogue);
  for (const OpFolder& op : ops_) {
    onFile(op.reference.filename().string());
    const KernelFile reference = op.readReference();
    installOp(op.spec.name, op.path, reference, connection);
    addOp(op.spec, reference, catalogue);
    if (!request_.device.isCpu())
      catalogue.specs.back().variants.push_back(
          {kReferenceOnCpu, DeviceKind::Cpu, "your reference, on the CPU", ""});
  }
  for (const auto& [file, name] : problems_) {
    onFile(file.path.filename().string());
    for (const OpSpec& spec : installOp(name, file.path, file, connection)) {
      addOp(spec, file, catalogue);
      if (spec.name == name) continue;
      backwardOps_[spec.name] = file.path.string();
      request_.ops.insert(std::ranges::find(request_.ops, name) + 1, spec.name);
    }
  }
  for (OpSpec& spec : catalogue.specs) offerPyTorchVariants(spec);
  for (const auto& name : request_.ops) findSpec(catalogue.specs, name);
  for (const Kernel& kernel : kernels_) {
    if (!kernel.op.empty() && !namedVariants_.empty() &&
        !contains(namedVariants_, kernel.file.path.stem().string()) &&
        !contains(namedVariants_, kernel.file.path.filename().string()))
      continue;
    onFile(kernel.file.path.filename().string());
    installKernel(kernel, connection, catalogue.specs);
  }
  std::erase_if(request_.settings,
                [&](const auto& setting) { return contains(constantsSet_, setting.first); });
  return request_;
}

// One build for each combination of the constants' values. An op's parameter takes precedence over a
// constant of the same name.
std::vector<Constants> Extensions::buildsOf(const KernelFile& file, const std::vector<OpSpec>& specs) {
  std::vector<Constants> builds(1);
  for (const auto& [name, values] : request_.settings) {
    const auto hasIt = [&](const std::string& op) { return findSpec(specs, op).findParam(name) != nullptr; };
    if (!file.constants.contains(name) || std::ranges::any_of(request_.ops, hasIt)) continue;
    constantsSet_.push_back(name);
    std::vector<Constants> extended;
    for (const auto& value : values) {
      if (value.empty() || value.find_first_of("\n\r\\/") != std::string::npos)
        throw InputError(fmt::format("{} cannot be defined as '{}'", name, value));
      if (&*std::ranges::find(values, value) != &value) continue;
      for (const auto& build : builds) extended.emplace_back(build)[name] = value;
    }
    builds = std::move(extended);
    if (builds.size() > kMaxBuilds)
      throw InputError(
          fmt::format("the constants of {} would need over {} builds", file.path.string(), kMaxBuilds));
  }
  return builds;
}

void Extensions::installKernel(const Kernel& kernel, Connection& connection, std::vector<OpSpec>& specs) {
  const KernelFile& file = kernel.file;
  std::vector<std::string> ops = kernel.op.empty() ? request_.ops : std::vector{kernel.op};
  for (const auto& spec : specs) {
    if (request_.ops.empty()) ops.push_back(spec.name);
  }
  if (!file.ops.empty()) {
    const auto asked = ops;
    std::erase_if(ops, [&](const std::string& op) { return !contains(file.ops, op); });
    if (ops.empty())
      throw InputError(fmt::format("{} is a kernel for {}, not for {}", file.path.string(),
                                   fmt::join(file.ops, " and "), fmt::join(asked, " or ")));
  }
  const auto isTaken = [&](const std::string& name) {
    return isInPyTorch(name) ||
           std::ranges::any_of(builds_,
                               [&](const auto& build) { return build.second.description.kernel == name; }) ||
           std::ranges::any_of(
               ops, [&](const std::string& op) { return findSpec(specs, op).findVariant(name) != nullptr; });
  };
  std::array names{file.path.stem().string(), file.path.filename().string(), file.name()};
  // One of a file's several functions goes by its own name.
  if (!file.function.empty() && !contains(ops, file.function))
    names = {file.function, names[0] + "." + file.function, file.name()};
  const std::string stem = *std::find_if_not(names.begin(), names.end() - 1, isTaken);
  std::erase(request_.variants, stem);

  const auto builds = buildsOf(file, specs);
  std::size_t failedBuilds = 0;
  for (const Constants& constants : builds) {
    std::vector<std::string> parts;
    for (const auto& [name, value] : constants) parts.push_back(fmt::format("{}={}", name, value));
    const std::string variant = parts.empty() ? stem : fmt::format("{}[{}]", stem, fmt::join(parts, ","));
    builds_[variant] = {&kernel, {stem, file.name(), constants}};
    if (!namedVariants_.empty()) request_.variants.push_back(variant);
    try {
      installBuild(variant, ops, connection, specs);
      continue;
    } catch (const InputError& error) {
      // A save is a step of the kernel's history, even if it does not compile.
      if (++failedBuilds == builds.size() && !request_.isAutomatic) throw;
      failures_[variant] = {Verdict::Error, error.what(), {}};
    } catch (const WorkerLost& lost) {
      failures_[variant] = {lost.verdict, fmt::format("{}, while it was loaded", lost.what()), {}};
      connection.drop();
    }
    for (const auto& op : ops)
      addVariant(specNamed(specs, op), {variant, DeviceKind::Any, "your kernel", "", file.name()});
  }
}

void Extensions::installBuild(const std::string& variant, const std::vector<std::string>& ops,
                              Connection& connection, std::vector<OpSpec>& specs) {
  auto& [kernel, build] = builds_.at(variant);
  Message question = loading(message::LoadKernel{build.file, variant, build.constants, ops, request_.device},
                             kernel->file.contents);
  const message::Loaded loaded = connection.ask(question).expect<message::Loaded>();
  build.isSerial = loaded.isSerial;
  for (const auto& [op, device] : loaded.deviceByOp)
    addVariant(specNamed(specs, op), {variant, device, "your kernel", loaded.unavailable, build.file});
  // Later workers load this same build, even if the file has been saved again since.
  std::get<message::LoadKernel>(question.body).library = loaded.library;
  if (!loaded.library.empty()) connection.remember(std::move(question));
}

const Judgement* Extensions::failureOf(const std::string& variant) const {
  const auto found = failures_.find(variant);
  return found == failures_.end() ? nullptr : &found->second;
}

std::optional<KernelBuild> Extensions::buildOf(const std::string& variant) const {
  const auto found = builds_.find(variant);
  return found == builds_.end() ? std::nullopt : std::optional(found->second.description);
}

std::map<std::string, std::string> Extensions::opFolders() const {
  std::map<std::string, std::string> folders = backwardOps_;
  for (const auto& [file, name] : problems_) folders[name] = file.path.string();
  for (const auto& op : ops_) folders[op.spec.name] = op.path.string();
  return folders;
}

std::map<std::string, std::string> Extensions::fileHashes() const {
  std::map<std::string, std::string> files;
  for (const auto& op : ops_) files[op.reference.string()] = sha256(readFile(op.reference));
  for (const auto& [file, name] : problems_)
    files[file.path.string()] = sha256(file.contents.at(file.path.string()));
  for (const auto& [path, bytes] : sourceTexts()) files[path] = sha256(bytes);
  return files;
}

std::map<std::string, std::string> Extensions::sourceTexts() const {
  std::map<std::string, std::string> texts;
  for (const auto& kernel : kernels_) texts.insert(kernel.file.contents.begin(), kernel.file.contents.end());
  return texts;
}

}  // namespace ks
