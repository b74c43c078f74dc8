#include <sqlite3.h>

#include "profiling/trace/readers.h"
#include "profiling/trace/summary.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

using Kind = Event::Kind;

// Processes 1 and 2 both use the correlation id 5. Rows are unsorted, and most columns are missing.
constexpr const char* kTables = R"(
  CREATE TABLE StringIds(id, value);
  INSERT INTO StringIds VALUES (1, 'registered'), (2, 'cudaLaunchKernel_v7000'), (3, CAST(x'6bff0a' AS TEXT)), (4, 'TOKEN=secret');
  CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME(start, end, globalTid, correlationId, nameId);
  INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (120, 130, (2 << 24) + 8, 5, 2), (110, 120, (1 << 24) + 7, 5, 2),
      (150, 160, (1 << 24) + 9, 6, 2), (170, 180, (1 << 24) + 7, 7, 2);
  CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, demangledName);
  INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (700, 900, 1, 7, 5, 2 << 24, 3), (300, 350, 0, 7, 5, 1 << 24, 3), (360, 400, 0, 7, 6, 1 << 24, 3);
  CREATE TABLE NVTX_EVENTS(start, end, eventType, text, textId, globalTid, endGlobalTid, domainId);
  INSERT INTO NVTX_EVENTS VALUES (100, 200, 59, NULL, 1, (1 << 24) + 7, NULL, 3), (100, 200, 70, 'other', NULL, (2 << 24) + 8, NULL, 0),
      (100, 200, 60, 'crossing', NULL, (1 << 24) + 7, (1 << 24) + 9, 0), (105, NULL, 34, 'mark', NULL, (1 << 24) + 7, NULL, 0),
      (1, NULL, 75, 'mine', NULL, (1 << 24) + 9, NULL, 3);
)";

class NsysExport : public testing::Test {
 protected:
  std::string write(const std::string& sql) const {
    std::string path = scratch.path("a?b#c%41 'd'.sqlite");
    fs::remove(path);
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    EXPECT_EQ(sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr), SQLITE_OK)
        << sqlite3_errmsg(database);
    sqlite3_close(database);
    return path;
  }
  Trace readWith(const std::string& more) const { return loadTrace(write(kTables + more)); }

  static std::map<std::string, TimeSpan> projectionsOf(const Trace& trace) {
    std::map<std::string, TimeSpan> spans;
    for (const Event& event : trace.events) {
      if (event.kind == Kind::Projection) spans[trace.texts[event.name]] = {event.start, event.end};
    }
    return spans;
  }
  static bool hasText(const Trace& trace, const std::string& text) {
    return std::ranges::count(trace.texts, text) > 0;
  }

  Scratch scratch;
};

TEST_F(NsysExport, WorkIsJoinedByProcessAndThread) {
  const Trace trace = readWith("");
  EXPECT_EQ(projectionsOf(trace),
            (std::map<std::string, TimeSpan>{{"registered", {300, 350}}, {"other", {700, 900}}}));
  EXPECT_EQ(trace.closedRanges, 3);
  EXPECT_EQ(trace.extent, (TimeSpan{100, 900}));
  EXPECT_EQ(std::ranges::count(trace.lanes, "mine", &Lane::title), 1);
}

TEST_F(NsysExport, TextIsMadeValidAndTheEnvironmentIsLeftOut) {
  const Trace trace = readWith("");
  EXPECT_TRUE(hasText(trace, "k\uFFFD "));
  EXPECT_TRUE(hasText(trace, "cudaLaunchKernel"));
  EXPECT_FALSE(hasText(trace, "TOKEN=secret"));
}

TEST_F(NsysExport, UnclosedRangesDoNotStretchIt) {
  const Trace trace =
      readWith(R"(INSERT INTO NVTX_EVENTS VALUES (140, NULL, 59, 'open', NULL, (1 << 24) + 9, NULL, 0),
                                    (999999999999, 999999999999, 59, 'far', NULL, (1 << 24) + 9, NULL, 0);)");
  EXPECT_EQ(trace.extent, (TimeSpan{100, 900}));
  EXPECT_EQ(projectionsOf(trace).at("open"), (TimeSpan{360, 400}));
  EXPECT_TRUE(mentions(trace.notes.at(0), "never closed: 2"));
}

TEST_F(NsysExport, AGraphThatWasRecordedWholeIsShown) {
  const Trace trace = readWith(
      R"(CREATE TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE(start, end, deviceId, streamId, correlationId, globalPid, graphId);
                                  INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE VALUES (500, 600, 0, 7, 7, 1 << 24, 2);)");
  const TraceSummary summary = summarise(trace, trace.extent);
  EXPECT_EQ(summary.totalOf(Kind::Graph), 100);
  EXPECT_EQ(summary.idleByGpu.at(0), 800 - 190);
  EXPECT_TRUE(mentions(trace.notes.at(0), "--cuda-graph-trace=node"));
}

TEST_F(NsysExport, EmitNvtxsRangesAreOperatorsWithinTheirProcess) {
  const Trace trace = readWith(R"(INSERT INTO NVTX_EVENTS VALUES
      (105, 125, 59, 'aten::mm, seq = 3, op_id = 9, sizes = [[2, 2], [2, 2]]', NULL, (1 << 24) + 7, NULL, 0),
      (145, 165, 59, 'aten::mm, op_id = 10', NULL, (1 << 24) + 9, NULL, 0),
      (148, 162, 59, 'cublasSgemm', NULL, (1 << 24) + 9, NULL, 0);)");
  std::vector<std::tuple<std::string, std::string, int, int, int>> rows;
  for (const OperatorTime& time : timeByOperator(trace, trace.extent))
    rows.emplace_back(trace.texts[time.name], toString(time.kind), time.calls, time.self, time.total);
  EXPECT_EQ(rows, (decltype(rows){{"other", "range", 1, 200, 200},
                                  {"aten::mm", "operator", 2, 90, 90},
                                  {"registered", "range", 1, 0, 50},
                                  {"cublasSgemm", "range", 1, 0, 40}}));
}

TEST_F(NsysExport, NothingIsWritten) {
  const std::string path = write(std::string("PRAGMA journal_mode = WAL;") + kTables);
  const std::string before = readFile(path);
  loadTrace(path, [&](double) { EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path("")), {}), 1); });
  EXPECT_EQ(readFile(path), before);
}

TEST_F(NsysExport, CutAndForeignFilesAreRefused) {
  const std::string bytes = readFile(write(kTables));
  for (const std::size_t size : {std::size_t{20}, bytes.size() / 2, bytes.size() - 1})
    EXPECT_TRUE(mentions(inputErrorOf([&] { loadTrace(scratch.write("cut.sqlite", bytes.substr(0, size))); }),
                         "cut short"))
        << size;
  EXPECT_TRUE(mentions(inputErrorOf([&] { loadTrace(write("CREATE TABLE songs(name);")); }),
                       "no export of Nsight Systems"));
  EXPECT_TRUE(mentions(inputErrorOf([&] { readWith("CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY(bytes);"); }),
                       "no column 'start'"));
}

}  // namespace
}  // namespace ks::test
