// The files that go with a left image, by the names that data sets give them. Each is blank if there is none.
#pragma once

#include <filesystem>
#include <vector>

namespace ks {

std::filesystem::path findRight(const std::filesystem::path& left);
std::filesystem::path findLeft(const std::filesystem::path& right);
/// The likeliest first.
std::vector<std::filesystem::path> findTruths(const std::filesystem::path& left);
std::vector<std::filesystem::path> findCalibrations(const std::filesystem::path& left);

/// Those in a folder, or in its folder of left images, that have a right image.
std::vector<std::filesystem::path> leftImagesIn(const std::filesystem::path& folder);
bool namedLikeTruth(const std::filesystem::path& path);
/// Whether a ground truth's name or folder says that it is the right view's, as `disp_right.png`, `disp1.pfm`
/// and `right/0006.pfm` do.
bool namedLikeRightView(const std::filesystem::path& path);
bool namedLikeCalibration(const std::filesystem::path& path);

/// Puts scan2 before scan10.
void sortNaturally(std::vector<std::filesystem::path>& paths);
/// A folder's files that are not hidden, in natural order.
std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder);

}  // namespace ks
