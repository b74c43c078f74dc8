// A sum and then libtorch's own activation, and what autograd makes of those.
#include <ATen/ops/add.h>
#include <ATen/ops/gelu.h>
#include <ATen/ops/gelu_backward.h>
#include <ATen/ops/mish.h>
#include <ATen/ops/mish_backward.h>
#include <ATen/ops/silu.h>
#include <ATen/ops/silu_backward.h>
#include <ATen/ops/sum.h>

#include "kernels/libtorch/dense.h"
#include "kernels/ops/bias_act/launchers.h"

namespace ks {
namespace {

using bias_act::Activation;

const char* approximation(Activation kind) { return kind == Activation::Gelu ? "none" : "tanh"; }

void activate(const KsCall& call) {
  const Activation kind = bias_act::activationOf(call);
  at::Tensor y = toTorch(call.outputs[0]);
  at::add_out(y, toTorch(call.inputs[0]), toTorch(call.inputs[1]));
  if (kind == Activation::Silu) {
    at::silu_(y);
  } else if (kind == Activation::Mish) {
    at::mish_(y);
  } else {
    at::gelu_(y, approximation(kind));
  }
}

void biasActBackward(const KsCall& call) {
  const Activation kind = bias_act::activationOf(call);
  const at::Tensor gradient = toTorch(call.inputs[0]);
  const at::Tensor z = toTorch(call.inputs[1]).add(toTorch(call.inputs[2]));
  at::Tensor ofX = toTorch(call.outputs[0]);
  at::Tensor ofBias = toTorch(call.outputs[1]);
  if (kind == Activation::Silu) {
    at::silu_backward_out(ofX, gradient, z);
  } else if (kind == Activation::Mish) {
    ofX.copy_(at::mish_backward(gradient, z));  // it has no form that writes in place
  } else {
    at::gelu_backward_out(ofX, gradient, z, approximation(kind));
  }
  at::sum_out(ofBias, ofX.flatten(0, 1), at::IntArrayRef{0});
}

}  // namespace

const KsKernel bias_act::kReferenceKernel = referenceKernel<activate>();
const KsKernel bias_act_backward::kReferenceKernel = referenceKernel<biasActBackward>();

}  // namespace ks
