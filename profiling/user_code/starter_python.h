// A starting Python kernel for a user's op. It holds a copy of the reference's text and calls that, so it is
// right wherever it lies, and on a remote worker.
#pragma once

#include "profiling/user_code/op_folder.h"
#include "profiling/user_code/problem_file.h"

namespace ks {

/// If the reference is not in Python, the kernel has the op's signature and declines. Throws InputError.
std::string pythonStarter(const OpFolder& op);
std::string pythonStarter(const ProblemFile& problem);

/// Throws InputError if no Python function can have an op's name.
void requirePythonName(const std::string& op);

}  // namespace ks
