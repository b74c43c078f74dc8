// Chrome's format in and out, and the tables, which are the same for every format.
#include <zlib.h>

#include <set>

#include "profiling/trace/chrome_export.h"
#include "profiling/trace/readers.h"
#include "profiling/trace/summary.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

namespace ks::test {
namespace {

class Chrome : public testing::Test {
 protected:
  Trace read(std::string_view text) const { return loadTrace(scratch.write("a.json", text)); }
  std::string errorOn(std::string_view text) const {
    return inputErrorOf([&] { read(text); });
  }
  std::string gzipped(std::string_view text) const {
    gzFile file = gzopen(scratch.path("z").c_str(), "wb");
    gzwrite(file, text.data(), text.size());
    gzclose(file);
    return readFile(scratch.path("z"));
  }

  static Tally tallyOf(const Trace& trace, const std::string& name, std::optional<TimeSpan> span = {}) {
    for (const Tally& tally : summarise(trace, span.value_or(trace.extent)).tallies) {
      if (trace.texts[tally.name] == name) return tally;
    }
    return {};
  }

  Scratch scratch;
  const std::string first = "<b>first</b> \"é\"";
  const std::string second = "void ns::second<float>(int)";
};

TEST_F(Chrome, ProtonWritesADocumentForEachStream) {
  const auto stream = [](const std::string& id) {
    return R"({"traceEvents": [{"cat": "kernel", "dur": 4.0, "name": "k", "ph": "X", "ts": 1.0, "tid": )" +
           id + "}]}\n";
  };
  const auto path = scratch.write("a.chrome_trace", stream("7") + stream("13"));
  EXPECT_TRUE(isTraceFile(path));
  EXPECT_EQ(tallyOf(loadTrace(path), "k").total, 8000);
  EXPECT_TRUE(mentions(errorOn(stream("7") + stream("13").substr(0, 40)), "cut short"));
}

TEST_F(Chrome, JaxsStreamsHoldItsKernelsAndCopies) {
  const Trace trace = read(R"json({"traceEvents": [
    {"ph": "M", "pid": 1, "name": "process_name", "args": {"name": "/device:GPU:0"}},
    {"ph": "M", "pid": 1, "tid": 1, "name": "thread_name", "args": {"name": "Stream #13(Compute)"}},
    {"ph": "M", "pid": 1, "tid": 2, "name": "thread_name", "args": {"name": "XLA Ops"}},
    {"ph": "X", "pid": 1, "tid": 1, "ts": 10, "dur": 4, "name": "fusion", "args": {"kernel_details": "regs:16 grid:8,2,1 block:128,1,1"}},
    {"ph": "X", "pid": 1, "tid": 1, "ts": 20, "dur": 3, "name": "MemcpyH2D"},
    {"ph": "X", "pid": 1, "tid": 2, "ts": 10, "dur": 4, "name": "add.1"}, {}]})json");
  std::multiset<Event::Kind> work;
  for (const Event& event : trace.events) {
    if (event.isGpuWork()) work.insert(event.kind);
  }
  EXPECT_EQ(work, (std::multiset{Event::Kind::Kernel, Event::Kind::Copy}));
  EXPECT_TRUE(std::ranges::any_of(trace.texts,
                                  [](const std::string& text) { return text.starts_with("grid 8×2×1"); }));
}

TEST_F(Chrome, PyTorchsUnescapedQuotesAndEmptyValuesAreRead) {
  const auto traceOf = [](const std::string& name, const std::string& length) {
    return R"({"traceEvents": [{"ph": "X", "cat": "kernel", "name": ")" + name +
           R"(", "pid": 0, "tid": 7, "ts": 1, "dur": )" + length + R"(, "args": {"Group": , "size": 2}}]})";
  };
  for (const std::string name : {R"(layer "sa1")", R"({"k": "v", "j": "w"})", R"(dir\)"})
    EXPECT_EQ(tallyOf(read(traceOf(name, "4")), name).total, 4000) << name;
  EXPECT_TRUE(mentions(errorOn(traceOf("k", "")), "'dur' is empty"));
}

TEST_F(Chrome, TimesAreExactGzippedOrNot) {
  for (const std::string& bytes : {std::string(kChromeTrace), gzipped(kChromeTrace)}) {
    const Trace trace = read(bytes);
    EXPECT_EQ(trace.extent, (TimeSpan{0, 800'002}));
    EXPECT_EQ(tallyOf(trace, first).total, 100'000);
    EXPECT_EQ(tallyOf(trace, second).total, 300'001);
    EXPECT_EQ(trace.closedRanges, 2);
    EXPECT_EQ(trace.lanes[trace.order.front()].owner, "GPU 0: Card A");
    EXPECT_EQ(trace.lanes[trace.order.back()].owner, "Thread 9: python");
  }
}

TEST_F(Chrome, AKernelBelongsToTheRangeOfItsLaunchNotToTheOneThatItOverlaps) {
  const Trace trace = read(kChromeTrace);
  EXPECT_EQ(tallyOf(trace, "step one").onGpu, 100'000);
  EXPECT_EQ(tallyOf(trace, "step two").onGpu, 300'001);
}

TEST_F(Chrome, ASpanClipsTotalsAndIdleTime) {
  const Trace trace = read(kChromeTrace);
  EXPECT_EQ(tallyOf(trace, second).gpuIdle, 200'000);
  EXPECT_EQ(tallyOf(trace, first).gpuIdle, 0);
  EXPECT_EQ(tallyOf(trace, "step two").gpuIdle, 100'000);
  const TimeSpan span{400'001, 600'001};
  const Tally clipped = tallyOf(trace, second, span);
  EXPECT_EQ(std::tuple(clipped.count, clipped.total, clipped.median, clipped.share),
            std::tuple(1, 100'000, 300'001.0, 1.0));
  EXPECT_EQ(clipped.gpuIdle, 100'000);
  EXPECT_EQ(tallyOf(trace, first, span).count, 0);
  EXPECT_EQ(tallyOf(trace, "step two", TimeSpan{160'000, 170'000}).count, 0);
  EXPECT_EQ(summarise(trace, span).idleByGpu.at(0), 100'000);
}

TEST_F(Chrome, EveryCutIsRefused) {
  for (const std::string& bytes : {std::string(kChromeTrace), gzipped(kChromeTrace)}) {
    for (std::size_t size = 2; size < bytes.size(); ++size)
      ASSERT_TRUE(mentions(errorOn(bytes.substr(0, size)), "a.json: it is ")) << size;
  }
  EXPECT_TRUE(mentions(errorOn(std::string(kChromeTrace).substr(0, 400)), "cut short"));
}

TEST_F(Chrome, ForeignFilesAreNamedAsSuch) {
  for (const char* text : {"ply\n", "{\"a\": 1}", "[1, 2]", "[{\"a\": 1}]"})
    EXPECT_TRUE(mentions(errorOn(text), "it is no trace")) << text;
  EXPECT_TRUE(mentions(errorOn(R"({"benchmarks": []})"), "`compare`"));
  EXPECT_TRUE(mentions(errorOn(R"({"traceEvents": [{"ph": "X", "ts": 1e300}]})"), "out of range"));
  EXPECT_TRUE(mentions(errorOn(R"({"traceEvents": [{"ph" 1}]})"), "malformed at byte 23"));
}

TEST_F(Chrome, ABareListMayLackItsEndAndARangeItsOwn) {
  const Trace trace = read(
      R"([{"ph": "B", "cat": "nvtx", "name": "a", "ts": 5}, {"ph": "X", "cat": "nvtx", "name": "b", "ts": 6, "dur": 2},)");
  EXPECT_EQ(trace.closedRanges, 1);
  EXPECT_EQ(trace.extent.length(), 3000);
  ASSERT_EQ(trace.notes.size(), 3U);
  EXPECT_TRUE(mentions(trace.notes[0], "no GPU work"));
}

TEST_F(Chrome, TokensMayStraddleTheReadersBuffer) {
  std::string text = "[";
  for (int i = 0; i < 60'000; ++i)
    text += R"({"ph":"X","cat":"kernel","name":"k\\\"","ts":)" + std::to_string(10 * i) + R"(,"dur":1.234},)";
  text.back() = ']';
  const Trace trace = read(text);
  EXPECT_EQ(tallyOf(trace, "k\\\"").total, 60'000 * 1234);
}

TEST_F(Chrome, ReadingCanBeCalledOff) {
  EXPECT_THROW(loadTrace(scratch.write("a.json", kChromeTrace), [](double) { throw std::logic_error("no"); }),
               std::logic_error);
}

TEST_F(Chrome, AnExportIsStrictJsonAndReadsBack) {
  exportChromeJson(read(kChromeTrace), scratch.path("out.json"));
  const Json events = Json::parse(readFile(scratch.path("out.json"))).at("traceEvents");
  EXPECT_EQ(std::ranges::count_if(events, [](const Json& event) { return event.at("ph") == "f"; }), 2);
  const Trace again = loadTrace(scratch.path("out.json"));
  EXPECT_EQ(again.extent, (TimeSpan{0, 800'002}));
  EXPECT_EQ(tallyOf(again, first).total, 100'000);
  EXPECT_EQ(again.closedRanges, 2);
  EXPECT_EQ(tallyOf(again, "step two").onGpu, 300'001);
}

TEST_F(Chrome, RangesThatOverlapGetRowsAndTracksOfTheirOwn) {
  const Trace trace = read(R"([{"ph":"b","id":1,"ts":0}, {"ph":"b","id":2,"ts":5}, {"ph":"e","id":1,"ts":10},
                               {"ph":"b","id":3,"ts":12}, {"ph":"e","id":2,"ts":15}, {"ph":"e","id":3,"ts":20}])");
  EXPECT_EQ(trace.lanes.at(0).rows, (std::vector<std::uint32_t>{0, 2, 3}));
  exportChromeJson(trace, scratch.path("out.json"));
  const Json events = Json::parse(readFile(scratch.path("out.json"))).at("traceEvents");
  EXPECT_EQ(
      std::ranges::count_if(events, [](const Json& event) { return event.at("name") == "thread_name"; }), 2);
}

}  // namespace
}  // namespace ks::test
