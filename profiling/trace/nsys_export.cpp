// Reads the SQLite export of Nsight Systems. It probes for tables and columns, never for versions.
#include "profiling/trace/readers.h"

#ifdef KS_WITH_SQLITE
#include <fmt/format.h>

#include <algorithm>

#include "profiling/trace/builder.h"
#include "profiling/trace/database.h"

namespace ks {
namespace {

using Kind = Event::Kind;
using Sort = TraceBuilder::Sort;

constexpr const char* kNvtx = "NVTX_EVENTS";
constexpr const char* kCalls = "CUPTI_ACTIVITY_KIND_RUNTIME";
constexpr std::array kWork{std::pair("CUPTI_ACTIVITY_KIND_KERNEL", Kind::Kernel),
                           std::pair("CUPTI_ACTIVITY_KIND_MEMCPY", Kind::Copy),
                           std::pair("CUPTI_ACTIVITY_KIND_MEMSET", Kind::Fill),
                           std::pair("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Kind::Graph)};
// By CUPTI's numbers.
constexpr std::array kCopyNames{"Copy",
                                "Copy, host to device",
                                "Copy, device to host",
                                "Copy, host to array",
                                "Copy, array to host",
                                "Copy, array to array",
                                "Copy, array to device",
                                "Copy, device to array",
                                "Copy, device to device",
                                "Copy, host to host",
                                "Copy, peer to peer",
                                "Unified memory, host to device",
                                "Unified memory, device to host",
                                "Unified memory, device to device"};
enum NvtxType : std::uint8_t {
  kMark = 34,
  kPushed = 59,
  kStarted = 60,
  kImportedPushed = 70,
  kImportedStarted = 71,
  kDomain = 75
};
constexpr double kReadingShare = 0.75;

// A global id has the thread in its low 24 bits, and the process in the next 24.
ThreadId threadOf(std::int64_t global) { return {global >> 24 & 0xFFFFFF, global & 0xFFFFFF}; }

// CUPTI calls it "cudaMalloc_v3020".
std::string_view withoutVersion(std::string_view call) {
  const auto last = call.find_last_not_of("0123456789");
  return call.size() - last > 4 && call.substr(0, last + 1).ends_with("_v") ? call.substr(0, last - 1) : call;
}

class Reader {
 public:
  Reader(const std::filesystem::path& path, const Progress& progress) : database_(path), progress_(progress) {
    if (!database_.has("StringIds"))
      throw InputError(
          "it is an SQLite database, but no export of Nsight Systems: it has no table StringIds");
    rows_ = database_.rowsIn(kNvtx) + database_.rowsIn(kCalls);
    for (const auto& [table, kind] : kWork) rows_ += database_.rowsIn(table);
  }

  Trace read() {
    builder_.trace.format = "Nsight Systems";
    for (auto rows = database_.select("StringIds", {"id", "value"}); rows.next();)
      strings_[rows.integer(0)].text = rows.text(1);
    readNames();
    readRanges();
    for (auto rows = timed(kCalls, {"globalTid", "correlationId", "nameId"}); next(rows);) {
      builder_.add({.start = rows.integer(0),
                    .end = rows.integer(1),
                    .name = string(rows.integer(4), true),
                    .link = correlation(rows, 3),
                    .lane = builder_.threadLane(threadOf(rows.integer(2)), Sort::Calls),
                    .kind = Kind::Call});
    }
    for (const auto& [table, kind] : kWork) readWork(table, kind);
    strings_ = {};
    return std::move(builder_).finish(
        [&](double share) { progress_(kReadingShare + (1 - kReadingShare) * share); });
  }

 private:
  struct String {
    std::string text;
    std::uint32_t id = 0;
  };

  // Only strings that name something reach the trace: the others can be the environment.
  std::uint32_t string(std::int64_t id, bool isCall = false) {
    const auto found = strings_.find(id);
    if (found == strings_.end()) return 0;
    auto& [text, known] = found->second;
    if (known == 0) known = builder_.text(isCall ? withoutVersion(text) : text);
    return known;
  }

  static std::uint32_t correlation(const Rows& rows, int column) {
    const std::int64_t id = rows.integer(column);
    return id == 0 ? kNoEvent : static_cast<std::uint32_t>(id);
  }

  // Its first two columns are the start and the end.
  Rows timed(const char* table, const std::vector<const char*>& others) const {
    std::vector<const char*> columns{"start", "end"};
    std::ranges::copy(others, std::back_inserter(columns));
    return database_.select(table, columns, 2);
  }

  bool next(Rows& rows) {
    if (done_++ % 20'000 == 0)
      progress_(kReadingShare * std::min(static_cast<double>(done_) / static_cast<double>(rows_ + 1), 1.0));
    return rows.next();
  }

  void readNames() {
    for (const char* table : {"EXPORT_META_DATA", "META_DATA_EXPORT"}) {
      for (auto rows = database_.select(table, {"name", "value"}); rows.next();) {
        if (rows.text(0) == "EXPORT_PRODUCT_VERSION") builder_.trace.nsysVersion = rows.text(1);
        if (rows.text(0) == "EXPORT_SCHEMA_VERSION") builder_.trace.schemaVersion = rows.text(1);
      }
    }
    for (auto rows = database_.select("TARGET_INFO_GPU", {"id", "name"}); rows.next();)
      builder_.nameGpu(static_cast<int>(rows.integer(0)), rows.text(1));
    // A process numbers only the GPUs that it may see.
    for (auto rows = database_.select("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}); rows.next();) {
      if (!rows.isNull(2)) gpus_[{rows.integer(0), rows.integer(1)}] = rows.integer(2);
    }
    for (auto rows = database_.select("ThreadNames", {"globalTid", "nameId"}); rows.next();)
      builder_.nameThread(threadOf(rows.integer(0)), strings_[rows.integer(1)].text);
  }

  void readRanges() {
    const std::vector columns{"eventType", "globalTid", "text", "textId", "domainId", "endGlobalTid"};
    const auto nameIn = [&](const Rows& rows) {
      const std::uint32_t registered = rows.isNull(5) ? 0 : string(rows.integer(5));
      return registered != 0 ? registered : builder_.text(rows.text(4));
    };
    std::map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> domains;
    for (auto rows =
             database_.select(kNvtx, {"eventType", "globalTid", "domainId", "start", "text", "textId"}, 1);
         rows.next();) {
      if (rows.integer(0) == kDomain)
        domains[{threadOf(rows.integer(1)).process, rows.integer(2)}] = nameIn(rows);
    }
    for (auto rows = timed(kNvtx, columns); next(rows);) {
      const std::int64_t type = rows.integer(2);
      const bool isPushed = type == kPushed || type == kImportedPushed;
      if (!isPushed && type != kStarted && type != kImportedStarted && type != kMark) continue;
      const ThreadId thread = threadOf(rows.integer(3));
      const Sort ranges = !rows.isNull(7) ? Sort::Crossing : (isPushed ? Sort::Pushed : Sort::Started);
      builder_.add({.start = rows.integer(0),
                    .end = rows.integer(rows.isNull(1) ? 0 : 1),
                    .name = nameIn(rows),
                    .lane = builder_.threadLane(thread, type == kMark ? Sort::Marks : ranges,
                                                domains[{thread.process, rows.integer(6)}]),
                    .unclosed = type != kMark && rows.isNull(1),
                    .kind = type == kMark ? Kind::Mark : Kind::Range});
    }
  }

  void readWork(const char* table, Kind kind) {
    std::vector columns{"globalPid", "deviceId", "streamId", "correlationId", "bytes", "copyKind", "graphId"};
    if (kind == Kind::Kernel) {
      columns.resize(4);
      columns.insert(columns.end(),
                     {"demangledName", "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ",
                      "registersPerThread", "staticSharedMemory", "dynamicSharedMemory"});
    }
    for (auto rows = timed(table, columns); next(rows);) {
      const std::int64_t process = threadOf(rows.integer(2)).process;
      const std::int64_t device =
          gpus_.try_emplace({process, rows.integer(3)}, rows.integer(3)).first->second;
      Event event{.start = rows.integer(0),
                  .end = rows.integer(1),
                  .link = correlation(rows, 5),
                  .lane = builder_.streamLane(process, static_cast<int>(device), rows.integer(4)),
                  .kind = kind};
      if (kind == Kind::Kernel) {
        event.name = string(rows.integer(rows.isNull(6) ? 7 : 6));
        if (!rows.isNull(7)) builder_.nameFunction(event.name, string(rows.integer(7)));
        event.detail = builder_.describe({{rows.integer(8), rows.integer(9), rows.integer(10)},
                                          {rows.integer(11), rows.integer(12), rows.integer(13)},
                                          rows.integer(14),
                                          (rows.integer(15) & INT32_MAX) + (rows.integer(16) & INT32_MAX)});
      } else if (kind == Kind::Graph) {
        event.name = builder_.text(fmt::format("Graph {}", rows.integer(8)));
      } else {
        const auto direction = static_cast<std::size_t>(rows.integer(7));
        event.name = builder_.text(
            kind == Kind::Fill ? "Fill" : kCopyNames.at(direction < kCopyNames.size() ? direction : 0));
        event.detail = builder_.describe({.bytes = rows.integer(6)});
      }
      builder_.add(event);
    }
  }

  Database database_;
  const Progress& progress_;
  TraceBuilder builder_;
  std::unordered_map<std::int64_t, String> strings_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpus_;
  std::int64_t rows_ = 0, done_ = 0;
};

}  // namespace

Trace readNsysExport(const std::filesystem::path& path, const Progress& progress) {
  return Reader(path, progress).read();
}

}  // namespace ks
#else
ks::Trace ks::readNsysExport(const std::filesystem::path& /*path*/, const Progress& /*progress*/) {
  throw MachineError(
      "this build cannot read Nsight Systems' traces: install SQLite's headers (libsqlite3-dev), and build "
      "again");
}
#endif
