#include "profiling/worker/python/python_module.h"

#include <nlohmann/json.hpp>

#include "profiling/worker/user_code/loader.h"

namespace ks {
namespace {

class PythonModule : public UserModule {
 public:
  PythonModule(const Interpreter& python, Json source, const std::vector<std::unique_ptr<Op>>& ops)
      : python_(python), source_(std::move(source)), ops_(ops) {}

  std::map<std::string, UserKernel> kernelsFor(const std::vector<const OpSpec*>& ops) const override {
    Json specs = Json::array();
    for (const OpSpec* op : ops) {
      specs.push_back(toJson(*op));
      specs.back()["allows_lower_precision"] = findOp(ops_, op->name).allowsLowerPrecision();
    }
    std::map<std::string, UserKernel> kernels;
    const Json functions = python_.ask("load_kernel", {{"source", source_}, {"ops", specs}});
    for (const OpSpec* op : ops) {
      if (functions.contains(op->name))
        kernels[op->name] = {DeviceKind::Any, {}, python_.variantOf(functions.at(op->name), *op)};
    }
    return kernels;
  }

  UserVariant referenceFor(const OpSpec& op) const override {
    return python_.variantOf(python_.ask("load_reference", {{"source", source_}, {"op", toJson(op)}}), op);
  }

  std::optional<UserVariant> compiledReferenceFor(const OpSpec& op) const override {
    return python_.variantOf(python_.ask("compile_reference", {{"op", op.name}}), op);
  }

 private:
  Interpreter python_;
  Json source_;
  const std::vector<std::unique_ptr<Op>>& ops_;
};

}  // namespace

Json describeSource(const KernelFile& file, const std::filesystem::path& snapshot,
                    const Constants& constants) {
  return {{"path", file.path.string()},
          {"snapshot", snapshot.string()},
          {"function", file.function},
          {"constants", constants}};
}

std::unique_ptr<UserModule> pythonModule(const Interpreter& python, const KernelFile& file,
                                         const std::filesystem::path& snapshot, const Constants& constants,
                                         const std::vector<std::unique_ptr<Op>>& ops) {
  return std::make_unique<PythonModule>(python, describeSource(file, snapshot, constants), ops);
}

}  // namespace ks
