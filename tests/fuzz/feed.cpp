#include "tests/fuzz/feed.h"

#include "profiling/io/clouds/readers.h"
#include "profiling/io/images/calibration.h"
#include "profiling/io/images/ground_truth.h"
#include "profiling/io/images/views.h"
#include "profiling/io/tensors/tensor_file.h"
#include "tests/support/writers.h"

namespace ks::test {
namespace {

// A dictionary with one tensor of 1 × 3 floats, in the format before PyTorch 1.6.
std::string torchSaveFile() {
  using namespace std::string_literals;
  return "\x80\2\x8A\x0A\x6C\xFC\x9C\x46\xF9\x20\x6A\xA8\x50\x19.N.N."
         "}U\3xyzctorch._utils\n_rebuild_tensor_v2\n(("
         "U\7storagectorch\nFloatStorage\nU\1kU\3cpuK\3tQK\0K\1K\3\x86K\3K\1\x86tRs."
         "]U\1ka."s +
         bytesOf<std::int64_t>({3}) + bytesOf<float>({1, 2, 3});
}

void parse(Source& source) {
  const std::string ending = source.ending();
  if (ending == ".calib") {
    readCalibration(source.bytes(), false);
  } else if (ending == ".truth") {
    const Array view(DType::UInt8, {3, 4, 3});
    readGroundTruth(source, {view, view}, {}, {});
  } else if (isImageEnding(ending)) {
    showOneScene(halvesOf(readImage(source.bytes())));
  } else if (ending == ".tensors") {
    TensorFile file(source);
    for (const auto& entry : file.entries()) file.load(entry).toArray();
  } else {
    Cloud cloud;
    readCloud(source, {}, cloud);
    cloud.finish();
  }
}

}  // namespace

bool feedReaders(std::string_view testCase) {
  const auto end = std::min(testCase.find('\n'), testCase.size());
  Source source(testCase.substr(std::min(end + 1, testCase.size())), std::string(testCase.substr(0, end)));
  try {
    parse(source);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const MachineError&) {
    return false;  // a library that this build lacks
  }
}

std::string validCase(std::uint64_t seed) {
  Random random(seed);
  Array image(DType::UInt8, {3, 4, 3});
  for (std::byte& sample : image.bytes()) sample = static_cast<std::byte>(random.integer(1, 255));
  const Arrays tensors{{"disp", Array::of({3, 4}, std::vector<float>(12, 1))},
                       {"x", Array(DType::Int64, {2, 1, 2})}};
  auto files = encodeCloud(paintedPoints(random, 9));
  for (const auto& file : encodeImage(image)) {
    if (!file.name.ends_with(".tif")) files.push_back(file);
  }
  files.insert(files.end(),
               {{"a.calib", "cam0=[9 0 2; 0 9 1; 0 0 1]\ndoffs=1\nbaseline=193\nwidth=4\n"},
                {"b.calib", "P2: 7 0 6 4 0 7 1 0 0 0 1 0\nP3: 7 0 6 -3 0 7 1 0 0 0 1 0\n"},
                {"c.calib", "%YAML:1.0\nK1: {data: [9, 0, 2, 0, 9, 1, 0, 0, 1]}\nT: [1, 0, 0]\n"},
                {"indexed.csv", ",0,1,2\n0,1.5,2,3\n1,#DIV/0!,2,3\n"},
                {"points3D.bin",
                 bytesOf<std::uint64_t>({1, 7}) + bytesOf<double>({1, 2, 3}) + "rgb" + std::string(16, '\0')},
                {"a.pt", torchSaveFile()},
                {"a.truth", npzFile(tensors)},
                {"b.truth", "P2 4 3 9 1 2 3 4 5 6 7 8 9 0 1 2\n"},
                {"a.tensors", safetensorsFile(tensors)},
                {"b.tensors", npzFile(tensors)},
                {"lists.ply",
                 "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int v\nelement vertex "
                 "1\nproperty float x\nproperty float y\nproperty float z\nend_header\n2 0 0\n1 2 3\n"},
                {"batch.npz", npzFile({{"points", Array(DType::Float32, {2, 4, 3})},
                                       {"lengths", Array::of<std::int32_t>({2}, {1, 4})}})}});
  const Encoded& chosen = files[seed % files.size()];
  return chosen.name + "\n" + chosen.bytes;
}

}  // namespace ks::test
