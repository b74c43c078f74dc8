#include "profiling/user_code/starter_cpp.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "profiling/base/text.h"
#include "profiling/base/version.h"

namespace ks {
namespace {

// C++'s keywords, the macros that a spec might name, and the starter's own names.
constexpr std::string_view kTakenInCpp =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl concept const "
    "consteval constexpr constinit const_cast continue decltype default delete do double dynamic_cast else "
    "enum explicit export extern false float for friend goto if inline int long mutable namespace new "
    "noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast "
    "requires return short signed sizeof static static_assert static_cast struct switch template this throw "
    "true try typedef typeid typename union unsigned using virtual void volatile while xor xor_eq "
    "errno linux unix INFINITY NAN NULL Args CHUNK THREADS call items";

std::string elementType(DType dtype, bool isCuda) {
  switch (dtype) {
    case DType::Float16:
      return isCuda ? "__half" : "uint16_t";
    case DType::BFloat16:
      return isCuda ? "__nv_bfloat16" : "uint16_t";
    case DType::Float32:
      return "float";
    case DType::Float64:
      return "double";
    default:
      return fmt::format("{}_t", info(dtype).name);
  }
}

class ArgsWriter {
 public:
  explicit ArgsWriter(bool isCuda) : isCuda_(isCuda) {}

  void addPorts(const std::vector<PortSpec>& ports, std::string_view list, std::string_view qualifier) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const auto type = fmt::format("{}{}*", qualifier, elementType(ports[i].dtypes.front(), isCuda_));
      add(type, ports[i].name, fmt::format("static_cast<{}>(call.{}[{}].data)", type, list, i),
          ports[i].isCount ? "write here how long that axis of the outputs has turned out"
                           : ports[i].notation() + (ports[i].optional ? ", or null" : ""));
    }
  }

  void addParams(const std::vector<ParamSpec>& params) {
    for (std::size_t i = 0; i < params.size(); ++i) {
      const bool isReal = params[i].type == ParamSpec::Type::Real;
      std::vector<std::string> choices;
      for (const auto& choice : params[i].choices)
        choices.push_back(fmt::format("{} for {:?}", choices.size(), choice));
      add(isReal ? "float" : "int64_t", params[i].name,
          fmt::format("call.params[{}].{}", i, isReal ? "real" : "integer"),
          fmt::format("{}", fmt::join(choices, ", ")));
    }
  }

  /// Those that no parameter gives.
  void addAxes(const std::vector<PortSpec>& ports, std::string_view list) {
    for (std::size_t i = 0; i < ports.size(); ++i) {
      for (std::size_t k = 0; k < ports[i].axes.size(); ++k) {
        if (const Axis& axis = ports[i].axes[k]; axis.isNamed() && !specNames_.contains(axis.name))
          add("int64_t", axis.name, fmt::format("call.{}[{}].shape[{}]", list, i, k), "");
      }
    }
  }

  std::string text() const {
    std::string includes;
    if (members_.find("__half*") != std::string::npos) includes += "#include <cuda_fp16.h>\n";
    if (members_.find("__nv_bfloat16*") != std::string::npos) includes += "#include <cuda_bf16.h>\n";
    return fmt::format(fmt::runtime(resource("user_op_body.txt")),
                       fmt::arg("includes", includes.empty() ? "" : includes + "\n"),
                       fmt::arg("members", members_), fmt::arg("assignments", assignments_));
  }

 private:
  void add(std::string_view type, std::string name, std::string_view value, std::string_view comment) {
    specNames_.insert(name);
    while (std::ranges::count(splitWords(kTakenInCpp), name) > 0 || !memberNames_.insert(name).second)
      name += '_';
    members_ += fmt::format("  {} {};{}{}\n", type, name, comment.empty() ? "" : "  // ", comment);
    assignments_ += fmt::format("    {} = {};\n", name, value);
  }

  bool isCuda_;
  std::set<std::string> specNames_, memberNames_;
  std::string members_, assignments_;
};

}  // namespace

std::string cppStarterBody(const OpSpec& spec, bool isCuda) {
  ArgsWriter args(isCuda);
  args.addPorts(spec.inputs, "inputs", "const ");
  args.addPorts(spec.outputs, "outputs", "");
  args.addParams(spec.params);
  args.addAxes(spec.inputs, "inputs");
  args.addAxes(spec.outputs, "outputs");
  return args.text();
}

}  // namespace ks
