#include "profiling/worker/activity.h"

#ifdef KS_WITH_NVTX
#include <nvtx3/nvToolsExt.h>
#endif

namespace ks {
namespace {

#ifdef KS_WITH_NVTX
nvtxDomainHandle_t domain() {
  static auto* const kDomain = nvtxDomainCreateA("KernelScope");
  return kDomain;
}

void pushRange(const std::string& name) {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
  // Only a registered string can trigger a capture in Nsight Systems.
  attributes.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  attributes.message.registered = nvtxDomainRegisterStringA(domain(), name.c_str());
  nvtxDomainRangePushEx(domain(), &attributes);
}

void popRange() { nvtxDomainRangePop(domain()); }
#else
void pushRange(const std::string& /*name*/) {}
void popRange() {}
#endif

}  // namespace

Activity::Scope::Scope(Activity& activity, const std::string& name)
    : activity_(activity), range_(activity.ranges_.size()) {
  activity_.ranges_.push_back({name, activity_.depth_++, activity_.nowMs(), 0});
  pushRange(name);
}

Activity::Scope::~Scope() {
  popRange();
  activity_.ranges_[range_].endMs = activity_.nowMs();
  --activity_.depth_;
}

Activity::Turn::Turn(Activity& activity, const std::string& variant, const std::string& phase) {
  activity.variant_ = variant;
  activity.onPhase_({.label = phase, .variant = variant});
  pushRange(variant);
}

Activity::Turn::~Turn() { popRange(); }

Activity::Scope Activity::phase(Phase phase) {
  phase.variant = variant_;
  onPhase_(phase);
  return {*this, phase.label};
}

void Activity::restart() {
  ranges_.clear();
  variant_.clear();
  trustsCalls_ = false;
  start_ = std::chrono::steady_clock::now();
}

double Activity::nowMs() const {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace ks
