#include "kernels/bindings/signature.h"

#include <algorithm>
#include <iterator>

namespace ks::bind {
namespace {

using enum Elements;
using Type = Attribute::Type;

Attribute size(const char* name, std::string_view axis, const char* fallback = nullptr) {
  return {name, Type::Integer, axis, -1, fallback};
}

Attribute choice(const char* name, int param, std::initializer_list<const char*> choices) {
  return {name, Type::Choice, {}, param, *choices.begin(), {choices.begin(), choices.end()}};
}

Attribute summation() { return choice("summation", 0, {"atomic", "ordered"}); }

std::vector<Signature> pointOps() {
  const Port points{"points", "B,N,3", Float32};
  const Port lengths{"lengths", "B", Int64, true};
  const Port queryLengths{"query_lengths", "B", Int64, true};
  const std::vector<Port> search{points, {"queries", "B,S,3", Float32}, lengths, queryLengths};
  const Port neighbours{"indices", "B,S,K", Index};
  const Port three{"indices", "B,N,3", Index};
  const Port weights{"weights", "B,N,3", Float32};
  const Attribute indexType = choice("index_type", -1, {"int64", "int32"});
  return {
      {"fps",
       {points, lengths},
       {{"indices", "B,S", Index}},
       {size("samples", "S"), {"start", Type::Integer, {}, 1, "0"}, indexType},
       "Fps"},
      {"ball_query",
       search,
       {neighbours, {"counts", "B,S", Index}},
       {{"radius", Type::Real, {}, 0},
        size("neighbours", "K"),
        choice("padding", 1, {"first", "minus_one"}),
        indexType},
       "BallQuery"},
      {"knn", search, {neighbours, {"distances", "B,S,K", Float32}}, {size("neighbours", "K"), indexType}},
      {"group_points",
       {{"features", "B,N,C", Float32}, neighbours, {"centres", "B,S,3", Float32, true}},
       {{"grouped", "B,S,K,C", Float32}}},
      {"group_points_backward",
       {{"grad_grouped", "B,S,K,C", Float32}, neighbours},
       {{"grad_features", "B,N,C", Float32}},
       {size("points", "N"), summation()}},
      {"three_interpolate",
       {{"known", "B,M,3", Float32},
        {"queries", "B,N,3", Float32},
        lengths,
        queryLengths,
        {"features", "B,M,C", Float32}},
       {{"interpolated", "B,N,C", Float32}, three, weights},
       {indexType}},
      {"three_interpolate_backward",
       {{"grad_interpolated", "B,N,C", Float32}, three, weights},
       {{"grad_features", "B,M,C", Float32}},
       {size("samples", "M"), summation()}},
  };
}

// It takes the output's gradient and then the inputs, and gives gradients that are like the float inputs.
Signature backwardOf(const Signature& forward, const char* name, const std::vector<const char*>& gradients,
                     std::vector<Attribute> attributes = {}) {
  Signature backward{name, {{"gradient", forward.outputs[0].shape, Floating}}, {}, std::move(attributes)};
  for (const Port& port : forward.inputs) {
    backward.inputs.push_back(port);
    if (port.takes(Element::Float32))
      backward.outputs.push_back({gradients.at(backward.outputs.size()), port.shape, port.elements});
  }
  return backward;
}

std::vector<Signature> denseOps() {
  const Signature attention{"ms_deform_attn",
                            {{"value", "B,P,heads,C", Floating},
                             {"shapes", "L,2", Int64},
                             {"locations", "B,Q,heads,L,K,2", Float32},
                             {"weights", "B,Q,heads,L,K", Float32},
                             {"starts", "L", Int64, true, true}},
                            {{"output", "B,Q,heads*C", Floating}},
                            {},
                            "MsDeformAttn"};
  const Signature correlation{"correlation",
                              {{"left", "B,C,H,W", Floating}, {"right", "B,C,H,W", Floating}},
                              {{"volume", "B,G,D,H,W", Floating}},
                              {size("disparities", "D"), size("groups", "G", "1")}};
  const Signature pooling{"bev_pool",
                          {{"depth", "B,cams,D,H,W", Floating},
                           {"features", "B,cams,H,W,C", Floating},
                           {"cells", "B,cams,D,H,W", Int32}},
                          {{"pooled", "B,Y,X,C", Floating}},
                          {size("grid_height", "Y"), size("grid_width", "X")},
                          "BevPool"};
  const Signature activation{"bias_act",
                             {{"x", "B,N,C", Floating}, {"bias", "C", Floating}},
                             {{"y", "B,N,C", Floating}},
                             {choice("activation", 0, {"gelu", "gelu_tanh", "silu", "mish"})}};
  return {
      attention,
      backwardOf(attention, "ms_deform_attn_backward",
                 {"value_gradient", "location_gradient", "weight_gradient"}, {summation()}),
      correlation,
      backwardOf(correlation, "correlation_backward", {"left_gradient", "right_gradient"}),
      pooling,
      backwardOf(pooling, "bev_pool_backward", {"depth_gradient", "feature_gradient"}),
      activation,
      backwardOf(activation, "bias_act_backward", {"x_gradient", "bias_gradient"}, activation.attributes),
      {"downsample",
       {{"disparity", "B,H,W", Float32}, {"labels", "B,H,W", Int32}},
       {{"modes", "B,H/8,W/8,4", Float32}}},
  };
}

}  // namespace

std::vector<Axis> Port::axes() const {
  std::vector<Axis> axes;
  for (std::size_t begin = 0; begin < shape.size();) {
    const std::string_view text = shape.substr(begin, shape.find(',', begin) - begin);
    const std::size_t sign = text.find_first_of("*/");
    axes.push_back(sign == std::string_view::npos
                       ? Axis{text, {}}
                       : Axis{text.substr(0, sign), text.substr(sign + 1), text[sign]});
    begin += text.size() + 1;
  }
  return axes;
}

bool Port::takes(Element element) const {
  switch (element) {
    case Element::Float32:
      return elements == Float32 || elements == Floating;
    case Element::Float16:
    case Element::BFloat16:
      return elements == Floating;
    case Element::Int32:
      return elements == Int32 || elements == Index;
    case Element::Int64:
      return elements == Int64 || elements == Index;
    case Element::Other:
      break;
  }
  return false;
}

std::span<const Signature> signatures() {
  static const std::vector<Signature> kAll = [] {
    std::vector<Signature> all = pointOps();
    std::ranges::move(denseOps(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

const Signature* findSignature(std::string_view name) {
  const auto found = std::ranges::find(signatures(), name, &Signature::name);
  return found == signatures().end() ? nullptr : &*found;
}

}  // namespace ks::bind
