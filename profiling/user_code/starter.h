// What `kernelscope new` writes. Nothing here runs the user's code, and nothing that exists is overwritten.
#pragma once

#include <filesystem>
#include <string>

namespace ks {

/// Whether `op` is the path of an op's folder or of a problem file, and not the name of a built-in op.
bool namesUserOp(const std::string& op);

/// A kernel to edit, in Python, CUDA or C++ as the file's ending says; or for ".h", the header. `op` is as
/// `run` takes it. Throws InputError.
std::string starterFor(const std::string& op, const std::filesystem::path& file);
void writeStarter(const std::string& op, const std::filesystem::path& file);

/// A folder with a spec, a reference and a kernel. It may exist if it is empty. Throws InputError.
void writeStartingOp(const std::string& name, const std::filesystem::path& folder);
/// A problem file in KernelBench's convention. Throws InputError.
void writeStartingProblem(const std::filesystem::path& file);

}  // namespace ks
