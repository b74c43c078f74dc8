#pragma once

#include <exception>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "kernels/core/array.h"
#include "kernels/core/calibration.h"
#include "kernels/core/spec.h"
#include "profiling/io/clouds/cloud.h"
#include "profiling/io/facts.h"
#include "profiling/io/location.h"
#include "profiling/io/source.h"

namespace ks {

inline constexpr const char* kCloud = "cloud";
inline constexpr const char* kPair = "pair";
inline constexpr const char* kTensors = "tensors";

/// A cloud, a stereo pair, or tensors captured from a model, ready for the ops (see Op for its arrays).
struct Input {
  std::string kind;
  std::string name;
  Arrays arrays;
  InputFacts facts;
  /// Named arrays, as float32, int32 or int64. A file that names its arrays has these even if one of them is
  /// a cloud.
  Arrays tensors{};
  InputLocation location{};
  InputOptions options{};
  std::string cloudArray{};         ///< the tensor that its cloud is, if it is one of them
  std::exception_ptr whyNoCloud{};  ///< of tensors, for an op that wants a cloud
  /// The file's short strings and attributes, by name. They may set an op's parameters.
  std::map<std::string, std::string> texts{};
};

/// An image whose partner is neither given nor found.
class LoneImage : public InputError {
 public:
  using InputError::InputError;
};

/// By its name, or its first bytes.
bool isImageFile(const std::filesystem::path& path);

/// A cloud or tensors; the pair of which this is the left image; or a folder's pair, or its batch of clouds.
/// Throws InputError, naming the file.
Input loadInput(const std::filesystem::path& path, const InputOptions& options,
                const Progress& progress = {});
/// Several clouds make a batch, with one origin.
Input loadClouds(const std::vector<std::filesystem::path>& paths, const InputOptions& options,
                 const Progress& progress = {});
/// A folder's pair or clouds, or those of the folders in it, as data sets lay them out.
Input loadFolder(const std::filesystem::path& folder, const InputOptions& options,
                 const Progress& progress = {});
Input loadPair(const std::filesystem::path& left, const InputOptions& options, const Progress& progress = {});
/// Throws InputError for a valid file that has nothing to run on.
void requireRunnable(const Input& input);

/// The built-in street scene, as a cloud or a pair; or what stands for an op's generated tensors.
Input sampleInput(const std::string& kind);

Input cloudInput(const std::string& name, Cloud& cloud);
/// `truth` may be absent.
Input pairInput(const std::string& name, const Array& left, const Array& right, const Array& truth);

void setCalibration(Input& pair, const Calibration& calibration, const std::string& format);
/// A coloured point for each pixel with a disparity: the truth's, or without one, that of a clear match. x is
/// forward from the left camera, y to its left and z up. Throws InputError if there is no such pixel.
Input cloudOfPair(const Input& pair);

}  // namespace ks
