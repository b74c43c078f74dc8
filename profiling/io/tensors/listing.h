// The common form of every format of named arrays. A reader lists the arrays from the headers, and
// decompresses nothing until an array is fetched. Each reader throws InputError, or MachineError in a build
// without its library.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <map>
#include "profiling/io/source.h"
#include "profiling/io/tensors/tensor.h"

namespace ks {

struct ArrayListing {
  static constexpr std::size_t kMaxArrays = 4096;
  static constexpr std::size_t kMaxTextBytes = 256;

  struct Entry {
    std::string name;  ///< with a slash after each group or key above it
    Tensor tensor;     ///< without its elements while there is a `fetch`
    /// Gives the elements: the file's own bytes, or the buffer's.
    std::function<std::string_view(std::string& buffer)> fetch{};
    double bufferBytes = 0;  ///< that fetching allocates
  };
  struct Skipped {
    std::string name;
    std::string reason;
  };

  std::string format;
  std::vector<Entry> entries{};
  std::vector<Skipped> skipped{};  ///< what is not an array of numbers
  /// Short strings and attributes, by name. One that is named after an op's parameter sets that parameter.
  std::map<std::string, std::string> texts{};
  std::vector<std::string> notes{};
  bool isTable = false;           ///< its arrays are the columns of one table
  std::string layout{};           ///< where the file states it
  std::shared_ptr<void> owner{};  ///< of bytes that the entries point to, if they are not the file's

  /// Throws InputError beyond the limit.
  void add(Entry entry) {
    if (entries.size() == kMaxArrays)
      throw InputError("it has more arrays than the limit, " + std::to_string(kMaxArrays));
    entries.push_back(std::move(entry));
  }
  /// Lists it as skipped, and keeps it if it is short. Zero bytes are dropped, which turns NumPy's padded
  /// UTF-32 into ASCII.
  void addText(const std::string& name, std::string_view text) {
    skipped.push_back({name, "it is not an array, so it can only set a parameter"});
    if (text.size() <= kMaxTextBytes) std::erase(texts[name] = text, '\0');
  }
};

ArrayListing listNpz(Source& source);
ArrayListing listSafetensors(Source& source);
ArrayListing listHdf5(Source& source);
/// Parquet and Feather.
ArrayListing listArrow(Source& source);
/// torch.save's archive, and its format before PyTorch 1.6.
ArrayListing listTorch(Source& source);

bool isSafetensors(std::string_view bytes);
bool isTorchSave(std::string_view bytes);

}  // namespace ks
