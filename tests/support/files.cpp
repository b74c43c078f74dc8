#include "tests/support/files.h"

#include <png.h>

#include <cmath>
#include <fstream>
#include <sstream>

#include "kernels/core/error.h"
#include "kernels/core/random.h"

namespace ks::test {

Scratch::Scratch() {
  std::string pattern = (fs::temp_directory_path() / "kernelscope-test-XXXXXX").string();
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view bytes) const {
  std::ofstream(path(name), std::ios::binary) << bytes;
  return path(name);
}

std::string Scratch::writePng(const std::string& name, const Array& image) const {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.dim(1);
  png.height = image.dim(0);
  if (image.shape().size() == 3) png.format = image.dim(2) == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB;
  if (image.dtype() == DType::UInt16) png.format |= PNG_FORMAT_FLAG_LINEAR;
  if (png_image_write_to_file(&png, path(name).c_str(), 0, image.bytes().data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path(name));
  }
  return path(name);
}

std::string Scratch::writeSweep(const std::string& name, int points) const {
  Random random(3);
  std::vector<float> rows;
  for (int i = 0; i < points; ++i) {
    const float x = random.uniform(-20, 20);
    const float y = random.uniform(-20, 20);
    rows.insert(rows.end(), {x, y, std::sin(x / 3) * std::cos(y / 4) - 2, random.uniform()});
  }
  return write(name, bytesOf(rows));
}

std::vector<std::string> Scratch::writePair(int width, int height, int disparity) const {
  Random random(4);
  std::vector<std::uint8_t> left;
  std::vector<std::uint8_t> right;
  for (int y = 0; y < height; ++y) {
    std::vector<std::uint8_t> row(3L * (width + disparity));
    for (auto& sample : row) sample = random.integer(0, 255);
    left.insert(left.end(), row.begin(), row.begin() + 3L * width);
    right.insert(right.end(), row.end() - 3L * width, row.end());
  }
  const std::vector<std::uint8_t> truth(left.size() / 3, 4 * disparity);
  return {writePng("left.png", Array::of({height, width, 3}, left)),
          writePng("right.png", Array::of({height, width, 3}, right)),
          writePng("disp.png", Array::of({height, width}, truth))};
}

fs::path realFile(const std::string& name) {
  const char* folder = std::getenv("KERNELSCOPE_TEST_DATA");
  return folder == nullptr || *folder == '\0' ? fs::path() : fs::path(folder) / name;
}

std::vector<Row> readTable(const fs::path& path) {
  std::ifstream file(path);
  std::vector<std::string> names;
  std::vector<Row> rows;
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string> cells;
    std::istringstream stream(line);
    for (std::string cell; std::getline(stream, cell, '\t');) cells.push_back(cell);
    if (names.empty()) {
      names = cells;
      continue;
    }
    Row& row = rows.emplace_back();
    for (std::size_t i = 0; i < cells.size(); ++i) row[names.at(i)] = cells[i];
  }
  return rows;
}

Json factsOf(const Input& input) { return toJson(input.facts); }

testing::AssertionResult mentions(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

std::string inputErrorOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

}  // namespace ks::test
