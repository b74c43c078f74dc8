// Starting ncu, and reading its reports.
#include "profiling/counters/ncu.h"

#include "profiling/base/files.h"
#include "profiling/counters/ncu_report.h"
#include "profiling/counters/sass.h"
#include "tests/counters/recorded.h"

namespace ks::test {
namespace {

#define KS_NEEDS_NCU() \
  if (findNcu().empty()) GTEST_SKIP() << "there is no ncu"

// Two launches of a kernel whose load is inlined from a header, through a helper.
NcuPages pagesOfTwoLaunches() {
  const std::string sass = R"csv("Kernel Name","_Z4copyPf",
"Address","Source","Instructions Executed","L2 Theoretical Sectors Global","L2 Theoretical Sectors Global Ideal","stall_long_sb","stall_long_sb (Not Issued)"
"0x10","      MOV R1, RZ","4","0","0","0","0"
"0x20","      LDG.E R2, [R4.64]","4","128","16","0","0"
"0x30","      STG.E [R6.64], R2","4","16","16","90","80"
)csv";
  return {
      .raw = R"csv(==WARNING== something
"ID","Kernel Name","gpu__time_duration.sum","launch__grid_dim_x","launch__registers_per_thread","dram__bytes_op_read.sum"
"","","ns","","register/thread","byte"
"0","_Z4copyPf","1500","8","16","64"
"1","_Z4copyPf","1700","8","16","n/a"
)csv",
      .sass = sass + sass,
      .correlated =
          "\"File Path\",\"/cuda/include/sm_32_intrinsics.hpp\"\n\"Function Name\",\"_Z4copyPf\"\n"
          "\"134\",\"asm(\"ld\",\"x\");\",\"-\",\"-\"\n\"\",\"\",\"0x20\",\"      LDG.E R2, [R4.64]\"\n"
          "\"File Path\",\"/src/./a.cu\"\n\"Function Name\",\"_Z4copyPf\"\n"
          "\"1\",\"load\r\",\"-\",\"-\"\n\"\",\"\",\"0x20\",\"      LDG.E R2, [R4.64]\"\n"
          "\"2\",\"call\r\",\"-\",\"-\"\n\"\",\"\",\"0x10\",\"      MOV R1, RZ\"\n"
          "\"\",\"\",\"0x20\",\"      LDG.E R2, [R4.64]\"\n\"\",\"\",\"0x30\",\"      STG.E [R6.64], R2\"\n",
      .cuda =
          "\"File Name\",\"/src/./a.cu\"\n\"Line No\",\"Source\"\n\"1\",\"  "
          "f(\"a\",\"b\");\r\"\n\"2\",\"call\r\"\n"};
}

TEST(NcuPages, AnInstructionLiesOnTheInnermostLineOfTheUsersOwn) {
  const auto [counters, listing] = parseNcuPages(pagesOfTwoLaunches()).profile;
  ASSERT_EQ(listing.kernels.size(), 2);
  const auto& code = listing.kernels[1];
  EXPECT_EQ(code.at(1).source, (SourceLine{"/src/a.cu", 1}));
  EXPECT_EQ(code.at(2).source, (SourceLine{"/src/a.cu", 2}));
  EXPECT_EQ(listing.textOf(code[1].source), R"(f("a","b");)");
  EXPECT_EQ(code[1].costs.excessSectors, 112);
  EXPECT_EQ(code[2].costs.samples, 90);
  EXPECT_EQ(sass::samplesByOrigin(code), (std::vector<double>{0, 90, 0}));
  EXPECT_EQ(counters.kernels[0].name, "copy(float*)");
  EXPECT_EQ(counters.kernels[0].values.dramReadBytes, 64);
  EXPECT_EQ(counters.kernels[1].values.dramReadBytes, std::nullopt);
}

TEST(NcuPages, LaunchesOfOneShapeAreMerged) {
  KernelProfile profile = parseNcuPages(pagesOfTwoLaunches()).profile;
  mergeLaunches(profile, {}, false);
  ASSERT_EQ(profile.listing.kernels.size(), 1);
  EXPECT_EQ(profile.counters.total().totalNs(), 3000);
  const std::vector<GpuWork> work{{.name = "copy(float*)", .launches = 30, .grid = {8, 1, 1}},
                                  {.name = "copy(float*)", .launches = 10, .grid = {4, 1, 1}},
                                  {.name = "(copy)", .launches = 5}};
  mergeLaunches(profile, work, true);
  EXPECT_EQ(profile.counters.kernels.at(0).launches, 40);
}

TEST(NcuPages, LaunchesThatDifferStayApartAndThoseNotProfiledAreCounted) {
  KernelProfile profile = parseNcuPages(pagesOfTwoLaunches()).profile;
  profile.counters.kernels[1].values.durationNs = 9000;
  const std::vector<GpuWork> work{
      {"copy(float*)", 2, 1, {8, 1, 1}}, {"other()", 1, 3, {8, 1, 1}}, {"(fill)", 1, 5}};
  mergeLaunches(profile, work, false);
  EXPECT_EQ(profile.counters.total().totalNs(), 10500);
  EXPECT_EQ(profile.counters.coverage, 0.25);
}

TEST(NcuPages, BlocksOfOneWarpAreNotLimitedBySharedMemory) {
  const NcuPages pages{
      .raw =
          R"csv("ID","launch__occupancy_limit_blocks","launch__occupancy_limit_shared_mem","launch__occupancy_limit_warps"
"0","32","32","64")csv",
      .sass = {},
      .correlated = {},
      .cuda = {}};
  EXPECT_EQ(parseNcuPages(pages).profile.counters.kernels.at(0).limiter, OccupancyLimiter::Blocks);
}

TEST(NcuPages, PagesThatAreCutAnywhereAreReadOrRefused) {
  for (const auto page : {&NcuPages::raw, &NcuPages::sass, &NcuPages::correlated, &NcuPages::cuda}) {
    for (NcuPages pages = pagesOfTwoLaunches(); !(pages.*page).empty(); (pages.*page).pop_back()) {
      try {
        const KernelProfile profile = parseNcuPages(pages).profile;
        EXPECT_LE(diagnose(profile, {}).size(), 6);
      } catch (const InputError& error) {
        EXPECT_TRUE(mentions(error.what(), "no kernels"));
      }
    }
  }
}

TEST(Sass, FlopsAreCountedByOpcode) {
  const auto flops = [](const char* text) {
    return sass::flopsOf({text, {}, {.executed = 1, .predicatedOnThreads = 32}});
  };
  EXPECT_EQ(flops("@!P0 FFMA.FTZ R1, R2, R3, R1"), 64);
  EXPECT_EQ(flops("HFMA2.MMA R1, -RZ, RZ, 0, 0"), 0);
  EXPECT_EQ(flops("HMMA.16816.F32 R4, R8, R12, R4"), 2 * 16 * 8 * 16);
  EXPECT_EQ(flops("HGMMA.64x128x16.F32 R24, gdesc[UR4], R24"), 2 * 64 * 128 * 16 / 4);
  EXPECT_EQ(flops("IMAD R1, R2, R3, R4"), 0);
}

TEST(Ncu, ItChangesNoClockAndLimitsALongCall) {
  const Argv command = profilingCommand("ncu", "out.ncu-rep", 1);
  EXPECT_EQ(std::ranges::count(command, "--clock-control=none"), 1);
  EXPECT_EQ(std::ranges::count(command, "--kernel-id=:::1"), 0);
  EXPECT_EQ(std::ranges::count(profilingCommand("ncu", "out.ncu-rep", 5000), "--kernel-id=:::1"), 1);
}

TEST(Ncu, DeniedCountersAreRecognisedAndExplained) {
  const std::string restricted = "Mobile: 4294967295\nRmProfilingAdminOnly: 1\n";
  EXPECT_TRUE(areCountersDenied(restricted, "CapPrm:\t000001ffffffffff\nCapEff:\t00000000a80425fb\n"));
  EXPECT_FALSE(areCountersDenied(restricted, "CapEff:\t0000000000200000\n"));
  EXPECT_FALSE(areCountersDenied(restricted, "CapEff:\t0000004000000000\n"));
  EXPECT_FALSE(areCountersDenied("RmProfilingAdminOnly: 0\n", "CapEff:\t0\n"));
  EXPECT_TRUE(mentions(whyNoCounters("ncu", "==ERROR== ERR_NVGPUCTRPERM - no"),
                       "NVreg_RestrictProfilingToAdminUsers=0"));
  EXPECT_TRUE(mentions(whyNoCounters("ncu", "==PROF== hello\n==ERROR== LaunchFailed\n"),
                       "It says: ==ERROR== LaunchFailed"));
}

TEST(Ncu, WithoutAGpuTheRunIsKeptAndSaysThatNothingWasProfiled) {
  const Scratch scratch;
  const Argv words{"run",      "fps", "--input", scratch.writeSweep("s.bin", 300),
                   "--device", "cpu", "--quick", "--json"};
  const auto with = [&](const Argv& more) {
    Argv all = words;
    all.insert(all.end(), more.begin(), more.end());
    return kernelscope(all, {"KERNELSCOPE_RUNS=" + scratch.path("runs")});
  };
  const Finished finished = with({"--ncu"});
  EXPECT_EQ(finished.code, 3);
  EXPECT_EQ(finished.json()["status"], "complete");
  EXPECT_TRUE(mentions(finished.json()["counters_problem"], "timed on a GPU"));
  EXPECT_EQ(caseOf(finished.json(), "cpu")["diagnosis"], Json::array());
  EXPECT_EQ(with({"--ncu-variant", "absent"}).code, 2);
  EXPECT_EQ(with({"--ncu", "--sanitize"}).code, 2);
}

TEST(Ncu, WhereCountersAreDeniedARowStillGetsWhatNeedsNone) {
  KS_NEEDS_DEVICE(std::string("cuda"));
  const Scratch scratch;
  const std::string denied = scratch.write(
      "ncu",
      "#!/bin/bash\nwhile [[ $1 == --* ]]; do shift; done\n\"$@\"\necho '==ERROR== ERR_NVGPUCTRPERM'\n");
  fs::permissions(denied, fs::perms::owner_all);
  const Finished finished = kernelscope(
      {"run", "bias_act", "--set", "activation=silu", "--kernel", sourceFile("examples/bottlenecks/fp64.cu"),
       "--variant", "reference", "--quick", "--no-stress", "--ncu", "--json", "--out", scratch.path("run")},
      {"KERNELSCOPE_NCU=" + denied});
  EXPECT_EQ(finished.code, 3);
  EXPECT_TRUE(mentions(finished.err, "NVreg_RestrictProfilingToAdminUsers=0"));
  const Json row = caseOf(finished.json(), "fp64");
  EXPECT_EQ(row["counters"]["measured"], false);
  EXPECT_GT(row["counters"]["kernels"][0]["theoretical_occupancy_percent"], 0);
  EXPECT_EQ(row["diagnosis"][0]["cause"], "fp64");
  EXPECT_GT(row["diagnosis"][0]["line"], 0);
}

TEST(NcuReport, RealOnesHaveTheirOwnFigures) {
  KS_NEEDS_NCU();
  KS_NEEDS_REAL_FILES();
  const auto rows = readTable(realFile("ncu/expected.tsv"));
  ASSERT_FALSE(rows.empty());
  for (const Row& expected : rows) {
    const Finished finished =
        kernelscope({"inspect", realFile("ncu/" + expected.at("file")), "--json"}, {"LC_ALL=de_DE.UTF-8"});
    ASSERT_EQ(finished.code, 0) << finished.err;
    const Json kernels = finished.json()["kernels"];
    EXPECT_EQ(kernels.size(), std::stoul(expected.at("kernels")));
    EXPECT_EQ(kernels[0]["name"], expected.at("first_kernel"));
    for (const char* key : {"duration_ns", "registers", "sm_percent", "memory_percent"})
      EXPECT_DOUBLE_EQ(kernels[0][key].get<double>(), std::stod(expected.at(key))) << key;
    EXPECT_FALSE(kernels[0]["diagnosis"].empty());
  }
}

TEST(NcuReport, NsightComputesOwnSamplesHaveTheirKnownCauses) {
  KS_NEEDS_NCU();
  const fs::path samples = fs::canonical(findNcu()).parent_path() / "extras/samples";
  if (!fs::exists(samples / "instructionMix/sobelDouble.ncu-rep")) GTEST_SKIP() << "this ncu has no samples";
  // The report, its first cause, and a part of that line.
  for (const auto& [report, cause, code] :
       {std::tuple("sharedBankConflicts/transposeCoalesced", "bank_conflicts", "tile[threadIdx.x]"),
        {"sharedBankConflicts/transposeNoBankConflicts", "dram_bound", ""},
        {"uncoalescedGlobalAccesses/addConstDouble3", "uncoalesced_global", "[index]"},
        {"uncoalescedGlobalAccesses/addConstDouble", "dram_bound", ""},
        {"instructionMix/sobelDouble", "fp64", "(FLOAT_T)"},
        {"instructionMix/sobelFloat", "compute_bound", ""}}) {
    const KernelProfile profile = readNcuReport(samples / (std::string(report) + ".ncu-rep")).profile;
    const Bottleneck first = diagnose(profile, {}).at(0);
    EXPECT_EQ(toString(first.cause), cause) << report;
    EXPECT_TRUE(mentions(profile.listing.textOf({first.file, first.line}), code)) << report;
  }
  const Finished compared = kernelscope({"compare", samples / "instructionMix/sobelDouble.ncu-rep",
                                         samples / "instructionMix/sobelFloat.ncu-rep", "--json"});
  EXPECT_EQ(compared.json()["cases"][0]["outcome"], "faster") << compared.err;
}

TEST(NcuReport, OneThatCannotBeReadSaysWhy) {
  const Scratch scratch;
  const std::string junk = scratch.write("junk.ncu-rep", "junk");
  const Finished without = kernelscope({"inspect", junk}, {"KERNELSCOPE_NCU=" + scratch.path("absent")});
  EXPECT_EQ(without.code, 3);
  EXPECT_TRUE(mentions(without.err, "KERNELSCOPE_NCU"));
  EXPECT_EQ(kernelscope({"inspect", scratch.path("absent.ncu-rep")}).code, 2);
  KS_NEEDS_NCU();
  const Finished damaged = kernelscope({"inspect", junk});
  EXPECT_EQ(damaged.code, 2);
  EXPECT_TRUE(mentions(damaged.err, "cut short, damaged"));
}

}  // namespace
}  // namespace ks::test
