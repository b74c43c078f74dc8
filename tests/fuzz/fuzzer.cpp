// libFuzzer's entry points. packaging/fuzz builds and runs them.
#include "tests/fuzz/feed.h"

// NOLINTBEGIN(readability-identifier-naming): the names are libFuzzer's
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t most);

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  ks::test::feedReaders({data, size});
  return 0;
}

// Now and then a valid file, so that no corpus is needed.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  constexpr unsigned kOneIn = 100;
  return seed % kOneIn == 0 ? ks::test::validCase(seed / kOneIn).copy(data, most)
                            : LLVMFuzzerMutate(data, size, most);
}
// NOLINTEND(readability-identifier-naming)
