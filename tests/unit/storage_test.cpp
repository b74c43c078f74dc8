// The protocol and the run folder.
#include <fstream>

#include "profiling/base/files.h"
#include "profiling/io/npy.h"
#include "profiling/model/protocol.h"
#include "profiling/model/run_folder.h"
#include "tests/support/files.h"

namespace ks::test {
namespace {

Array someArray() { return Array::of<std::int32_t>({2, 3}, {1, -2, 3, 4, 5, 6}); }

TEST(Sha256, MatchesThePublishedVectors) {
  EXPECT_EQ(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  EXPECT_EQ(sha256(std::string(1'000'000, 'a')),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

TEST(Protocol, FindsMessagesByteByByteAmongForeignText) {
  const Message sent{message::SetInput{"cloud"},
                     {{"a", someArray()}, {"b", Array(DType::Float32, {0, 3})}},
                     {{"a", someArray()}}};
  Decoder decoder;
  std::vector<Message> received;
  for (const char byte : "Welcome to node 7\n" + encode(sent) + "noise" + encode({message::Finish{}})) {
    decoder.feed({&byte, 1});
    if (auto message = decoder.next()) received.push_back(*message);
  }
  ASSERT_EQ(received.size(), 2U);
  EXPECT_EQ(received[0].expect<message::SetInput>().kind, "cloud");
  EXPECT_EQ(received[0].arrays, sent.arrays);
  EXPECT_EQ(received[0].pictureArrays, sent.pictureArrays);
  EXPECT_NE(received[1].as<message::Finish>(), nullptr);
  EXPECT_THROW(received[1].expect<message::Result>(), MachineError);
}

TEST(Protocol, RefusesAMessageOfAnUnknownType) {
  std::string frame = encode({message::Finish{}});
  frame.replace(frame.find("finish"), 6, "polish");
  Decoder decoder;
  decoder.feed(frame);
  EXPECT_THROW(decoder.next(), MachineError);
}

TEST(Protocol, RefusesAnotherVersionAndDamage) {
  for (const std::size_t spoiled : {8, 24}) {
    std::string frame = encode({Catalogue{}});
    ++frame[spoiled];
    Decoder decoder;
    decoder.feed(frame);
    EXPECT_THROW(decoder.next(), MachineError) << spoiled;
  }
}

TEST(Npy, HasTheLayoutThatNumpyReads) {
  const std::string file = toNpy(Array::of<float>({2}, {1, 2}));
  EXPECT_TRUE(mentions(file, "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }"));
  EXPECT_EQ(file.substr(127), "\n" + bytesOf<float>({1, 2}));
  EXPECT_EQ(fromNpy(toNpy(someArray())), someArray());
  EXPECT_THROW(fromNpy(file.substr(0, 130)), InputError);
}

class RunFolder : public testing::Test {
 protected:
  static RunManifest manifest() {
    OpSpec spec;
    spec.name = "op";
    return {.specs = {spec}};
  }
  static Case someCase() {
    Case row;
    row.op = "op";
    row.variant = "a \"quoted\"\nname";
    row.params = {{"n", std::int64_t{3}}, {"r", 2.0}, {"mode", "fast"}};
    row.judgement = {Verdict::Wrong, "why", {{"out", 4, 1.5, 2.5}}};
    row.timings = {Series::of(mode::kCold, {3, 1, 2})};
    row.ranges = {{"check", 1, 0.5, 2}};
    return row;
  }

  Scratch scratch;
  fs::path folder = scratch.path("run");
};

TEST_F(RunFolder, ReadsBackAfterAMoveAndStoresEqualArraysOnce) {
  RunWriter writer(folder, "", manifest());
  Case row = someCase();
  row.outputs["out"] = writer.store("out", someArray());
  EXPECT_EQ(writer.store("other", someArray()), row.outputs["out"]);
  writer.append(row);
  writer.finish(RunStatus::Complete);
  fs::rename(folder, scratch.path("moved"));

  const auto run = ks::Run::load(scratch.path("moved"));
  EXPECT_EQ(run.manifest.status, RunStatus::Complete);
  ASSERT_EQ(run.cases.size(), 1U);
  EXPECT_EQ(toJson(run.cases[0]), toJson(row));
  EXPECT_EQ(run.cases[0].params, row.params);
  EXPECT_EQ(run.array(run.cases[0].outputs.at("out")), someArray());
}

TEST_F(RunFolder, OpensWithWhatItHasWhenCutShort) {
  RunWriter writer(folder, "", manifest());
  writer.append(someCase());
  writer.append(someCase());
  fs::resize_file(folder / "cases.jsonl", fs::file_size(folder / "cases.jsonl") - 20);
  const auto run = ks::Run::load(folder);
  EXPECT_EQ(run.manifest.status, RunStatus::Unfinished);
  EXPECT_EQ(run.cases.size(), 1U);
  EXPECT_EQ(run.warnings.size(), 1U);
}

TEST_F(RunFolder, IsNeverOverwritten) {
  RunWriter(folder, "", manifest()).append(someCase());
  EXPECT_THROW(RunWriter(folder, "", manifest()), InputError);
  EXPECT_EQ(ks::Run::load(folder).cases.size(), 1U);
}

TEST_F(RunFolder, RefusesANewerFormatAndPathsThatLeadOut) {
  const RunWriter writer(folder, "", manifest());
  const auto outside = scratch.write("outside.npy", toNpy(someArray()));
  for (const auto& path : {outside, std::string("arrays/../../outside.npy")}) {
    EXPECT_TRUE(mentions(inputErrorOf([&] { ks::Run::load(folder).array(path); }), "outside the run folder"));
  }
  std::ofstream(folder / "run.json") << R"({"format": 99, "specs": []})";
  EXPECT_TRUE(mentions(inputErrorOf([&] { ks::Run::load(folder); }), "format 99"));
}

}  // namespace
}  // namespace ks::test
