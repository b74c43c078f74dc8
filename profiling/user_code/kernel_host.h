// The interface between a kind of user kernel and the worker. The command line and the window link the kinds
// too, so a kind reaches libtorch and the build cache only through a KernelHost.
#pragma once

#include <optional>

#include "kernels/core/op.h"
#include "profiling/base/process.h"
#include "profiling/user_code/kernel_file.h"

namespace ks {

struct UserKernel {
  DeviceKind device;
  std::optional<KsKernel> launcher;  ///< if there is none, `variant.torchCallable` is called
  UserVariant variant;
};

/// A user's file once it is loaded. Its KernelFile and KernelHost must outlive it, but what it returns stays
/// valid for as long as the worker lives.
class UserModule {
 public:
  virtual ~UserModule() = default;

  /// Its kernels for those of the ops that it implements, by the op's name. Throws InputError if there is
  /// none.
  virtual std::map<std::string, UserKernel> kernelsFor(const std::vector<const OpSpec*>& ops) const = 0;
  /// Throws InputError if it cannot be this op's reference.
  virtual UserVariant referenceFor(const OpSpec& op) const = 0;
  /// That reference under torch.compile, if it is in Python.
  virtual std::optional<UserVariant> compiledReferenceFor(const OpSpec& /*op*/) const { return std::nullopt; }
};

/// A shared library in the worker's process, where it stays for as long as the worker lives.
struct OpenLibrary {
  void* handle = nullptr;             ///< from dlopen
  std::vector<std::string> torchOps;  ///< that loading it registered, in alphabetical order
};

/// How a source file is compiled into a shared library.
struct Compilation {
  /// The compiler and its flags for this language. The host adds those that name the input and the output.
  Argv command;
  std::string unitName;  ///< of the generated file that defines the constants and includes the user's source
  Argv trailingFlags;    ///< these follow the input, as libraries must
};

/// What the worker does for a kind. All of it throws InputError for a fault of the user's file.
class KernelHost {
 public:
  virtual ~KernelHost() = default;

  /// The compute capability to compile for, such as "90".
  virtual std::string gpuArchitecture() const = 0;
  /// Returns the library, from the build cache if nothing has changed. Throws MachineError if the disk is
  /// full.
  virtual std::filesystem::path compile(const KernelFile& file, const Constants& constants,
                                        const Compilation& compilation) = 0;
  /// `file` is the user's file that the library was built from, which errors name.
  virtual OpenLibrary openLibrary(const std::filesystem::path& library, const KernelFile& file) = 0;

  /// These two are described in kernels/libtorch/torch_callable.h.
  virtual UserKernel bindTorchOp(const std::string& name, const OpSpec& op) = 0;
  virtual TorchCallable bindSavedModule(const std::filesystem::path& file, const OpSpec& op) = 0;

  /// Copies the file's text into the build cache, so that a later worker runs the same text.
  virtual std::filesystem::path snapshot(const KernelFile& file) = 0;
  /// Runs the text of the snapshot as the module `file`, with those values for its constants.
  virtual std::unique_ptr<UserModule> importPython(const KernelFile& file,
                                                   const std::filesystem::path& snapshot,
                                                   const Constants& constants) = 0;
};

}  // namespace ks
