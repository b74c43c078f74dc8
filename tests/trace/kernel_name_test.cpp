#include "profiling/trace/kernel_name.h"

#include <gtest/gtest.h>

namespace ks::test {
namespace {

TEST(KernelNames, LoseTheirReturnTypeNamespacesAndParameters) {
  EXPECT_EQ(shortKernelName("void a::(anonymous namespace)::fill(int, b::F<int>)"), "fill");
  EXPECT_EQ(shortKernelName("void <unnamed>::fill(T1 *)"), "fill");
  EXPECT_EQ(shortKernelName("std::enable_if<!(false), void>::type a::gemv(P)"), "gemv");
  EXPECT_EQ(shortKernelName("_ZN2ks12_GLOBAL__N_14fillILi4EfEEvPT0_"), "fill<4, float>");
}

TEST(KernelNames, KeepFewPlainTemplateArgumentsInOneSpelling) {
  EXPECT_EQ(shortKernelName("void k<4u, c10::Half, false>(int)"), "k<4, Half, false>");
  EXPECT_EQ(shortKernelName("void k<(unsigned int)4, c10::Half, (bool)0>(int)"), "k<4, Half, false>");
  EXPECT_EQ(shortKernelName("void k<float, float, float, float, float, float>(int)"), "k");
  EXPECT_EQ(shortKernelName("void k<Traits<128, 64>, true>(Params)"), "k");
}

TEST(KernelNames, KeepWhatTellsGenericKernelsApart) {
  for (const auto& [whole, brief] : std::initializer_list<std::pair<const char*, const char*>>{
           {"void at::vectorized_elementwise_kernel<4, at::CUDAFunctor_add<float>, std::array<char*, 3ul> "
            ">(int)",
            "vectorized_elementwise_kernel<CUDAFunctor_add>"},
           {"void k<(int)128, void at::impl<at::BinaryFunctor<float, at::MulFunctor<float>>>(I &, const T1 "
            "&)::[lambda(int) (instance 1)]>(int, T3)",
            "k<MulFunctor>"},
           {"void k<4, at::exp_cuda(I&)::{lambda()#2}::operator()() const::{lambda(float)#1}, A<char*, 2> "
            ">(int)",
            "k<exp_cuda>"},
           {"void k<512, ReduceOp<float, wrap<float, at::summing<float>::operator ()(I &)::[lambda(float) "
            "(instance 1)]>, 4>>(T3)",
            "k<summing>"},
           {"void k<Lists<2>, ListFunctor<float, 2>, std::plus<float>, float>(int)", "k<ListFunctor, plus>"},
           {"void cutlass::Kernel2<cutlass_80_tensorop_s1688gemm_64x64_16x6_nn>(P)",
            "Kernel2<cutlass_80_tensorop_s1688gemm_64x64_16x6_nn>"},
           {"void cutlass::device_kernel<enable_sm90<flash::Forward<A<1>, B>>>(P)", "device_kernel<Forward>"},
           {"at::k<4, at::FillFunctor<float>, std::arr", "k<FillFunctor>"}})
    EXPECT_EQ(shortKernelName(whole), brief);
}

TEST(KernelNames, ThatAreNotCppStayAsTheyAre) {
  for (const char* name : {"", "ampere_sgemm_128x64_tn", "triton_poi_fused_add_0", "fusion.12", "(copy)",
                           "Memcpy HtoD (Pageable -> Device)", "Graph 2", "<b>first</b>", "_Z!"}) {
    EXPECT_EQ(shortKernelName(name), name);
    EXPECT_EQ(kernelFunctionName(name), name);
  }
}

TEST(KernelNames, AreCutBetweenCharactersHoweverLongOrDeep) {
  std::string accents;
  std::string nested = "void k";
  for (int i = 0; i < 50'000; ++i) {
    accents += "é";
    nested += "<1, a";
  }
  EXPECT_EQ(shortKernelName(accents), accents.substr(0, 78) + "…");
  EXPECT_EQ(shortKernelName(nested), "k");
}

TEST(KernelNames, OfDifferentKernelsStayDifferent) {
  const std::string half = "void k<8, AddFunctor<c10::Half>>(int)";
  EXPECT_EQ(
      distinctShortNames({half, "void k<4, AddFunctor<float>>(int)", half, "f(int)", "f(long)", "g(int)"}),
      (std::vector<std::string>{"k<AddFunctor> [Half]", "k<AddFunctor> [float]", "k<AddFunctor> [Half]",
                                "f #1", "f #2", "g"}));
}

TEST(KernelNames, HaveOneCanonicalFormInBothSpellings) {
  const std::string canonical = canonicalKernelName(
      "void a::(anonymous namespace)::k<2ul, true, f<int>(I&, int)::{lambda()#3}::operator()() "
      "const::{lambda(float)#1}, A<char*, -1> >(int, A<char*, -1>)");
  const auto inNsight = [](const std::string& flag, const std::string& lambda) {
    return canonicalKernelName(
        "void a::<unnamed>::k<(unsigned long)2, (bool)" + flag +
        ", void f<int>(I &, T1)::[lambda() (instance " + lambda +
        ")]::operator ()() const::[lambda(float) (instance 1)], A<char *, (int)-1>>(int, T4)");
  };
  EXPECT_EQ(inNsight("1", "3"), canonical);
  EXPECT_NE(inNsight("0", "3"), canonical);
  EXPECT_NE(inNsight("1", "4"), canonical);
}

TEST(KernelNames, TheFunctionsNameHasNoTemplateArguments) {
  EXPECT_EQ(kernelFunctionName("void a::(anonymous namespace)::fill<4, FillFunctor<int>>(int)"), "fill");
}

}  // namespace
}  // namespace ks::test
