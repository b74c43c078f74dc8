#include "profiling/worker/cupti_pass.h"

#ifdef KS_WITH_CUPTI
#include <cupti.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "profiling/base/symbol.h"

namespace ks {
namespace {

// The plain KERNEL kind would serialise kernels.
constexpr std::array kKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                            CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_MEMORY2};
constexpr std::size_t kBufferBytes = std::size_t{4} << 20U;
constexpr std::size_t kMaxEntries = 40;
constexpr std::size_t kLongestName = 2000;

struct Record {
  GpuWork work;
  std::uint32_t stream;
  std::uint64_t start;
};

struct Records {
  std::vector<Record> work;
  std::int64_t allocated = 0;
  std::int64_t peakAllocated = 0;
};

// CUPTI's callbacks carry no pointer of ours, and come from its own thread.
struct Inbox {
  std::mutex mutex;
  Records records;
};
Inbox& inbox() {
  static Inbox inbox;
  return inbox;
}

template <class Activity>
Record recordOf(const Activity& activity, const char* name) {
  return {{.name = name, .ms = static_cast<double>(activity.end - activity.start) / 1e6},
          activity.streamId,
          activity.start};
}

// Each later version of a record begins as these do.
void note(const CUpti_Activity* activity, Records& records) {
  if (activity->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(activity);
    GpuWork& work =
        records.work.emplace_back(recordOf(kernel, kernel.name != nullptr ? kernel.name : "")).work;
    work.grid = {kernel.gridX, kernel.gridY, kernel.gridZ};
    work.block = {kernel.blockX, kernel.blockY, kernel.blockZ};
    work.registers = kernel.registersPerThread;
    work.sharedBytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory;
  } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    records.work.push_back(recordOf(*reinterpret_cast<const CUpti_ActivityMemcpy5*>(activity), "(copy)"));
  } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    records.work.push_back(recordOf(*reinterpret_cast<const CUpti_ActivityMemset4*>(activity), "(fill)"));
  } else if (activity->kind == CUPTI_ACTIVITY_KIND_MEMORY2) {
    const auto& memory = *reinterpret_cast<const CUpti_ActivityMemory3*>(activity);
    if (memory.memoryKind != CUPTI_ACTIVITY_MEMORY_KIND_DEVICE) return;
    const auto bytes = static_cast<std::int64_t>(memory.bytes);
    records.allocated +=
        memory.memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION ? bytes : -bytes;
    records.peakAllocated = std::max(records.peakAllocated, records.allocated);
  }
}

void giveBuffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* maxRecords) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(kBufferBytes, 1));
  *bytes = *buffer != nullptr ? kBufferBytes : 0;
  *maxRecords = 0;
}

void takeBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                std::size_t used) {
  const std::scoped_lock lock(inbox().mutex);
  for (CUpti_Activity* activity = nullptr;
       cuptiActivityGetNextRecord(buffer, used, &activity) == CUPTI_SUCCESS;)
    note(activity, inbox().records);
  std::free(buffer);
}

Records recordsOf(const std::function<void()>& work) {
  work();
  cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  const std::scoped_lock lock(inbox().mutex);
  return std::exchange(inbox().records, {});
}

double steadyMs() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

struct Attachment {
  Attachment() {
    result = cuptiActivityRegisterCallbacks(giveBuffer, takeBuffer);
    for (const auto kind : kKinds) {
      if (result == CUPTI_SUCCESS) result = cuptiActivityEnable(kind);
    }
  }
  Attachment(const Attachment&) = delete;
  Attachment& operator=(const Attachment&) = delete;
  ~Attachment() {
    if (result != CUPTI_SUCCESS) return;
    for (const auto kind : kKinds) cuptiActivityDisable(kind);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    cuptiFinalize();
  }

  CUptiResult result;
};

void noteModule(void* cubins, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* data) {
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(
      static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
  static_cast<std::vector<std::string>*>(cubins)->emplace_back(module.pCubin, module.cubinSize);
}

// Launches of one name and shape, over all calls.
class Tally {
 public:
  explicit Tally(int calls) : calls_(calls) {}

  /// Returns its place in `work()`.
  std::size_t add(int call, const GpuWork& work) {
    const auto [place, isNew] =
        places_.try_emplace({work.name, work.grid, work.block, work.onOwnStream}, entries_.size());
    if (isNew) entries_.push_back({work, 0, std::vector<double>(calls_)});
    ++entries_[place->second].launches;
    entries_[place->second].sums[call] += work.ms;
    return std::min(place->second, kMaxEntries);
  }

  std::vector<GpuWork> work() const {
    std::vector<GpuWork> all;
    for (const auto& [first, launches, sums] : entries_) {
      if (all.size() == kMaxEntries) all.push_back({.name = kOtherGpuWork, .launches = 0});
      if (all.size() < kMaxEntries) {
        all.push_back(first);
        all.back().name = plainKernelName(first.name).substr(0, kLongestName);
        all.back().ms = all.back().launches = 0;
      }
      all.back().launches += (launches + calls_ - 1) / calls_;
      all.back().ms += quantile(sums, 0.5);
      all.back().onOwnStream = all.back().onOwnStream && first.onOwnStream;
    }
    return all;
  }

 private:
  struct Entry {
    GpuWork first;
    int launches;
    std::vector<double> sums;  // by call
  };

  int calls_;
  std::map<std::tuple<std::string, std::array<int, 3>, std::array<int, 3>, bool>, std::size_t> places_;
  std::vector<Entry> entries_;
};

}  // namespace

Profile profileWithCupti(const std::function<void()>& before, const std::function<void()>& call, int calls) {
  Profile profile;
  if (underProfiler()) return {{}, 0, "another profiler holds CUPTI"};
  const Attachment attachment;
  if (attachment.result != CUPTI_SUCCESS) {
    const char* name = "an unknown error";
    cuptiGetResultString(attachment.result, &name);
    return {{}, 0, fmt::format("CUPTI gave {}", name)};
  }
  Tally tally(calls);
  for (int number = 0; number < calls; ++number) {
    const Records ours = recordsOf(before);
    if (ours.work.empty()) return {{}, 0, "CUPTI records nothing on this GPU"};
    std::uint64_t began = 0;
    Records records = recordsOf([&] {
      profile.last = {steadyMs(), 0, {}};
      cuptiGetTimestamp(&began);
      call();
      profile.last.ms = steadyMs() - profile.last.startMs;
    });
    std::ranges::sort(records.work, {}, &Record::start);
    for (auto& [work, stream, start] : records.work) {
      work.onOwnStream = stream == ours.work.back().stream;
      const std::size_t entry = tally.add(number, work);
      const double from = static_cast<double>(static_cast<std::int64_t>(start - began)) / 1e6;
      if (profile.last.launches.size() < TracedCall::kMaxLaunches)
        profile.last.launches.push_back({entry, static_cast<int>(stream), from, from + work.ms});
    }
    profile.allocatedBytes = std::max<std::size_t>(profile.allocatedBytes, records.peakAllocated);
  }
  profile.work = tally.work();
  return profile;
}

std::vector<std::string> cubinsLoadedBy(const std::function<void()>& work) {
  std::vector<std::string> cubins;
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cuptiSubscribe(&subscriber, noteModule, &cubins) != CUPTI_SUCCESS) return {};
  const std::unique_ptr<CUpti_Subscriber_st, decltype(&cuptiUnsubscribe)> subscription(subscriber,
                                                                                       cuptiUnsubscribe);
  cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  work();
  return cubins;
}

}  // namespace ks
#else
std::vector<std::string> ks::cubinsLoadedBy(const std::function<void()>& /*work*/) { return {}; }

ks::Profile ks::profileWithCupti(const std::function<void()>& /*before*/,
                                 const std::function<void()>& /*call*/, int /*calls*/) {
  return {{}, 0, "this build has no CUPTI"};
}
#endif
