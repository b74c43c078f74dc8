// The real worker, in which fps has a variant for each way of going wrong, listed before the honest ones.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "kernels/ops/ball_query/launchers.h"
#include "kernels/ops/bias_act/launchers.h"
#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/ms_deform_attn/launchers.h"
#include "kernels/ops/registry.h"
#include "profiling/worker/server.h"

namespace {

KsStatus picksInOrder(const KsCall* call) {
  const KsStatus status = ks::fps::kCpuKernel.launch(call);
  const auto samples = call->outputs[0].shape[1];
  for (auto step = samples / 2; step < samples; ++step)
    static_cast<std::int64_t*>(call->outputs[0].data)[step] = step;
  return status;
}

KsStatus goesWrongLater(const KsCall* call) {
  static int calls = 0;
  return ++calls <= 4 ? ks::fps::kCpuKernel.launch(call) : picksInOrder(call);
}

KsStatus crashes(const KsCall* /*call*/) {
  std::puts("last words");
  std::raise(SIGSEGV);
  return ks::kOk;
}

KsStatus hangs(const KsCall* /*call*/) {
  while (true) pause();
}

KsStatus chatters(const KsCall* call) {
  for (int i = 0; i < 5000; ++i) std::puts("{\"not\": \"the protocol\xFF\"}");
  return ks::fps::kCpuKernel.launch(call);
}

// Darkens the lower half of the picture.
KsStatus dims(const KsCall* call) {
  const KsStatus status = ks::ms_deform_attn::kCpuKernel.launch(call);
  const auto elements = call->outputs[0].shape[1] * call->outputs[0].shape[2];
  for (auto i = elements / 2; i < elements; ++i) static_cast<float*>(call->outputs[0].data)[i] /= 2;
  return status;
}

// On a pair 201 pixels wide, one channel of the pixel (40, 30).
KsStatus spoilsOneActivation(const KsCall* call) {
  const KsStatus status = ks::bias_act::kCpuKernel.launch(call);
  static_cast<float*>(call->outputs[0].data)[(30 * 201 + 40) * call->outputs[0].shape[2]] = 777;
  return status;
}

KsStatus shrinksTheBall(const KsCall* call) {
  std::vector params(call->params, call->params + call->param_count);
  params[ks::ball_query::kRadius].real *= 0.8;
  KsCall shrunk = *call;
  shrunk.params = params.data();
  return ks::ball_query::kCpuKernel.launch(&shrunk);
}

void add(ks::Op& op, const char* name, KsStatus (*launch)(const KsCall*)) {
  op.spec.variants.insert(op.spec.variants.begin() + 1,
                          {name, ks::DeviceKind::Cpu, "deliberately faulty", ""});
  op.kernels[name] = {KS_ABI_VERSION, KS_DEVICE_CPU, op.kernels.at("cpu").workspace_size, launch};
}

}  // namespace

int main(int argc, char** argv) {
  auto ops = ks::builtInOps();
  for (const auto& op : ops) {
    if (op->spec.name == "ms_deform_attn") add(*op, "wrong", dims);
    if (op->spec.name == "bias_act") add(*op, "wrong", spoilsOneActivation);
    if (op->spec.name == "ball_query") add(*op, "wrong", shrinksTheBall);
    if (op->spec.name != "fps") continue;
    add(*op, "wrong", picksInOrder);
    add(*op, "later", goesWrongLater);
    add(*op, "crash", crashes);
    add(*op, "hang", hangs);
    add(*op, "chatter", chatters);
    add(*op, "exit", [](const KsCall*) -> KsStatus { std::_Exit(0); });
    add(*op, "fail", [](const KsCall*) { return KsStatus{KS_FAILED, "it gave up"}; });
    add(*op, "decline", [](const KsCall*) { return KsStatus{KS_UNSUPPORTED, "not this shape"}; });
    if (std::getenv("FAULTY_REFERENCE") != nullptr) op->kernels.at("reference").launch = crashes;
  }
  return ks::serve({argv, static_cast<std::size_t>(argc)}, std::move(ops));
}
