#pragma once

#include <stdexcept>

namespace ks {

/// The user's file, flag or parameter is at fault. Exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine lacks something: a GPU, disk space, the worker. Exit code 3.
class MachineError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A launcher or the CUDA runtime reported a failure. The case gets the verdict `error`.
class KernelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// CUDA refused a launch that a launcher made.
class LaunchError : public KernelError {
 public:
  using KernelError::KernelError;
};

/// An `assert` in a Python kernel failed. On an edge case, that counts as declining it.
class PreconditionError : public KernelError {
 public:
  using KernelError::KernelError;
};

/// A buffer does not fit the device's free memory.
class MemoryError : public KernelError {
 public:
  using KernelError::KernelError;
};

/// A launcher declined a valid problem. The case gets the verdict `skipped`.
class UnsupportedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ks
