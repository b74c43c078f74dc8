// Finds the files that go with a left image, by the names that data sets give them. A result is empty if
// there is no such file.
#pragma once

#include <filesystem>
#include <vector>

namespace ks {

std::filesystem::path findRight(const std::filesystem::path& left);
std::filesystem::path findLeft(const std::filesystem::path& right);
/// These two return their candidates with the likeliest first.
std::vector<std::filesystem::path> findGroundTruths(const std::filesystem::path& left);
std::vector<std::filesystem::path> findCalibrations(const std::filesystem::path& left);

/// The images in a folder, or in its subfolder of left images, for which a right image exists.
std::vector<std::filesystem::path> leftImagesIn(const std::filesystem::path& folder);
bool namedLikeGroundTruth(const std::filesystem::path& path);
/// Whether a ground truth's name or folder says that it is the right view's, as `disp_right.png`, `disp1.pfm`
/// and `right/0006.pfm` do.
bool namedLikeRightView(const std::filesystem::path& path);
bool namedLikeCalibration(const std::filesystem::path& path);

/// Puts scan2 before scan10.
void sortNaturally(std::vector<std::filesystem::path>& paths);
/// A folder's files that are not hidden, in natural order.
std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder);

}  // namespace ks
