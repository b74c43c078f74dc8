#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/core/error.h"

namespace ks {

/// An input that can be read in several ways, where nothing in it says which. The message names the cause and
/// the options; the window shows each choice and asks.
class AmbiguousInput : public InputError {
 public:
  struct Choice {
    std::string meaning;             ///< "rows of 3 floats"
    std::vector<std::string> flags;  ///< "--columns=3"
    std::filesystem::path path{};    ///< to be opened in the input's place
    std::string array{};             ///< the tensor that it chooses, for a preview
  };
  /// More would not fit a message or a dialog.
  static constexpr std::size_t kMaxChoices = 6;

  AmbiguousInput(const std::string& cause, std::vector<Choice> choices);

  std::string cause;
  std::vector<Choice> choices;
};

}  // namespace ks
