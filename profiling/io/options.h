// What the user can tell the readers, and the one table of the flags that set it.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ks {

/// The value of an option that says that there is no such file, column or array.
inline constexpr const char* kNone = "none";
inline constexpr const char* kChannelsFirst = "channels-first";
inline constexpr const char* kChannelsLast = "channels-last";

/// An option that is not set is inferred from the files' names and content.
struct InputOptions {
  std::filesystem::path right{};
  std::filesystem::path truth{};
  std::optional<double> truthScale{};
  std::optional<int> columns{};
  std::filesystem::path calibration{};
  bool sideBySide = false;
  bool asCloud = false;              ///< of a pair: the cloud that its disparity makes
  std::optional<double> baseline{};  ///< in metres
  std::string dtype{};               ///< of a raw file
  std::string xyz{};                 ///< three columns, by name or number, with commas between them
  std::string batchIndex{};          ///< a column, by name or number
  std::string layout{};
  std::string header{};              ///< "yes" or "no"
  std::vector<std::string> ports{};  ///< each is "PORT=ARRAY"

  /// The array that `ports` gives for a port or a parameter.
  std::optional<std::string> arrayFor(const std::string& port) const;
};

struct InputFlag {
  std::string name;       ///< without its dashes
  std::string valueName;  ///< for the help; blank if it takes no value
  std::string help;
  bool forPairs;
  /// A value for each time that the flag would be given.
  std::function<std::vector<std::string>(const InputOptions&)> get;
  /// Throws InputError, naming the flag and what it takes.
  std::function<void(InputOptions&, const std::string&)> set;

  bool takesFile() const { return valueName == "FILE"; }
  /// "--columns=3", for each value that is set.
  std::vector<std::string> words(const InputOptions& options) const;
};

const std::vector<InputFlag>& inputFlags();
/// Applies one command-line argument, such as "--columns=3". An argument that is not an input flag is
/// ignored.
void applyFlag(InputOptions& options, const std::string& word);

}  // namespace ks
