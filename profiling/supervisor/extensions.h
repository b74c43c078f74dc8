// The supervisor's side of the user's ops and kernels: it reads their files, and has the worker build and
// load them.
#pragma once

#include "profiling/supervisor/connection.h"
#include "profiling/user_code/kernel_file.h"
#include "profiling/user_code/op_folder.h"
#include "profiling/user_code/problem_file.h"

namespace ks {

class Extensions {
 public:
  /// Throws InputError for a file that cannot be used.
  explicit Extensions(const Request& request);

  /// The request's, and whether the worker needs Python.
  Placement placement() const;
  /// A hash of what a worker cannot load twice: the user's ops, libraries and Python modules, and whatever
  /// registers a torch op.
  std::string fixedCode() const;
  bool hasUserCode() const { return !ops_.empty() || !problems_.empty() || !kernels_.empty(); }
  /// Adds the ops and variants to the catalogue. Returns the request with ops' names in the place of their
  /// folders, and without the settings of constants. A file that does not compile throws InputError,
  /// except for a kernel in an automatic rerun, which becomes a failed row.
  Request install(Connection& connection, Catalogue& catalogue,
                  const std::function<void(const std::string& file)>& onFile);

  /// The verdict of a variant that never got as far as being called, or null.
  const Judgement* failureOf(const std::string& variant) const;
  /// None for a variant that is not a kernel of the user's.
  std::optional<KernelBuild> buildOf(const std::string& variant) const;
  /// Whether the op is the one that `--backward` added.
  bool isBackward(const std::string& op) const { return backwardOps_.contains(op); }
  /// The folders and problem files, by the op's name.
  std::map<std::string, std::string> opFolders() const;
  /// The SHA-256 of each source file, by its path.
  std::map<std::string, std::string> fileHashes() const;
  /// The kernels' files as they were compiled, by their paths.
  std::map<std::string, std::string> sourceTexts() const;

 private:
  struct Kernel {
    KernelFile file;
    std::string op;  ///< if it lies in that op's folder
  };
  struct Build {
    const Kernel* kernel;
    KernelBuild description;
  };

  Message loading(message::Body body, const std::map<std::string, std::string>& contents) const;
  /// Returns the specs that the worker has made, if any.
  std::vector<OpSpec> installOp(const std::string& name, const std::filesystem::path& path,
                                const KernelFile& reference, Connection& connection) const;
  /// Whether the op has that variant, which must be one in PyTorch.
  bool hasVariant(const std::string& op, std::string_view variant) const;
  void offerPyTorchVariants(OpSpec& spec);
  void addOp(OpSpec spec, const KernelFile& reference, Catalogue& catalogue);
  std::vector<Constants> buildsOf(const KernelFile& file, const std::vector<OpSpec>& specs);
  void installKernel(const Kernel& kernel, Connection& connection, std::vector<OpSpec>& specs);
  void installBuild(const std::string& variant, const std::vector<std::string>& ops, Connection& connection,
                    std::vector<OpSpec>& specs);

  Request request_;
  /// Those that were asked for. The ones in PyTorch are kept apart, since they add a row and leave none out.
  std::vector<std::string> pyTorchVariants_;
  std::vector<std::string> namedVariants_;
  std::vector<OpFolder> ops_;
  std::vector<ProblemFile> problems_;
  std::map<std::string, std::string> backwardOps_;  ///< with their problem files
  std::vector<Kernel> kernels_;
  std::map<std::string, Build> builds_;
  std::map<std::string, Judgement> failures_;
  std::vector<std::string> constantsSet_;
};

}  // namespace ks
