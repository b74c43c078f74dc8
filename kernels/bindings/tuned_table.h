#pragma once

#include "kernels/bindings/tuned.h"
#include "kernels/common/scatter/launchers.h"
#include "kernels/ops/ball_query/launchers.h"
#include "kernels/ops/bev_pool/launchers.h"
#include "kernels/ops/bias_act/launchers.h"
#include "kernels/ops/correlation/launchers.h"
#include "kernels/ops/downsample/launchers.h"
#include "kernels/ops/fps/launchers.h"
#include "kernels/ops/group_points/launchers.h"
#include "kernels/ops/ms_deform_attn_backward/launchers.h"
#include "kernels/ops/three_interpolate/launchers.h"

/// Returns the launcher `variant` of the op that is named `op`, if there is one.
#define KS_RETURN_TUNED(op, variant)                                                                       \
  do {                                                                                                     \
    if ((op) == "fps") return &fps::variant;                                                               \
    if ((op) == "ball_query") return &ball_query::variant;                                                 \
    if ((op) == "knn") return &knn::variant;                                                               \
    if ((op) == "group_points") return &group_points::variant;                                             \
    if ((op) == "three_interpolate") return &three_interpolate::variant;                                   \
    if ((op) == "group_points_backward" || (op) == "three_interpolate_backward") return &scatter::variant; \
    if ((op) == "ms_deform_attn") return &ms_deform_attn::variant;                                         \
    if ((op) == "ms_deform_attn_backward") return &ms_deform_attn_backward::variant;                       \
    if ((op) == "correlation") return &correlation::variant;                                               \
    if ((op) == "correlation_backward") return &correlation_backward::variant;                             \
    if ((op) == "bev_pool") return &bev_pool::variant;                                                     \
    if ((op) == "bev_pool_backward") return &bev_pool_backward::variant;                                   \
    if ((op) == "bias_act") return &bias_act::variant;                                                     \
    if ((op) == "bias_act_backward") return &bias_act_backward::variant;                                   \
    if ((op) == "downsample") return &downsample::variant;                                                 \
  } while (false)
