#include "profiling/pictures/kinds.h"

#include <fmt/format.h>

#include "kernels/core/error.h"
#include "profiling/pictures/attention.h"
#include "profiling/pictures/captured_attention.h"
#include "profiling/pictures/maps.h"
#include "profiling/pictures/neighbours.h"
#include "profiling/pictures/picks.h"
#include "profiling/pictures/points.h"

namespace ks {
namespace {

// The first that matches a case is used.
constexpr std::array kKinds{
    &kPicksPicture,     &kNeighboursPicture, &kCapturedAttentionPicture,
    &kAttentionPicture, &kPointsPicture,     &kMapsPicture,
};

const PictureKind* findKind(const Run& run, const Case& row) {
  const std::string& specView = run.specOf(row).view;
  for (const PictureKind* kind : kKinds) {
    if (kind->specView == specView && (kind->accepts == nullptr || kind->accepts(row.view))) return kind;
  }
  return nullptr;
}

}  // namespace

std::span<const PictureKind* const> pictureKinds() { return kKinds; }

const PictureKind& pictureKindOf(const Run& run, const Case& row) {
  if (const PictureKind* kind = findKind(run, row)) return *kind;
  throw InputError(
      fmt::format("this KernelScope cannot draw a picture of the kind '{}'", run.specOf(row).view));
}

bool has3dPicture(const Run& run, const Case& row) {
  if (row.outputs.empty() || row.view.empty()) return false;
  const PictureKind* kind = findKind(run, row);
  return kind != nullptr && kind->is3d;
}

}  // namespace ks
