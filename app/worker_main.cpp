#include "kernels/ops/registry.h"
#include "profiling/worker/server.h"

int main(int argc, char** argv) {
  return ks::serve({argv, static_cast<std::size_t>(argc)}, ks::builtInOps());
}
