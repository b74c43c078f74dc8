// The one entry of libkernelscope_worker.so, which kernelscope-worker and Python both load.
#include "kernels/ops/registry.h"
#include "profiling/worker/server.h"

KS_EXPORTED int kernelscopeServe(int argc, char** argv, const ks::PythonCallbacks* python) {
  return ks::serve({argv, static_cast<std::size_t>(argc)}, ks::builtInOps(), python);
}
