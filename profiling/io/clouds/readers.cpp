#include "profiling/io/clouds/readers.h"

#include <algorithm>
#include <map>

#include "profiling/base/text.h"
#include "profiling/io/advice.h"
#include "profiling/io/clouds/tensor_cloud.h"

namespace ks {
namespace {

/// For the formats that say what each of their columns is.
using Reader = void (*)(Source&, Cloud&);

bool isAmong(std::string_view ending, std::string_view endings) {
  return std::ranges::count(splitWords(endings), ending) > 0;
}
bool isArrayEnding(std::string_view ending) {
  return isAmong(ending, ".npy .npz .safetensors .h5 .hdf5 .parquet .feather .arrow .pt .pth");
}
bool isPointTextEnding(std::string_view ending) {
  return isAmong(ending, ".xyz .xyzn .xyzi .xyzrgb .pts .asc");
}

Reader byContent(const Source& source) {
  Lines lines(withoutMark(source.bytes().substr(0, 4096)));
  std::string_view line = nextContent(lines).value_or("");
  const auto word = takeWord(line);
  if (word == "ply" && line.empty()) return readPly;
  if (word == "VERSION" || word == "FIELDS") return readPcd;
  if (word == "OFF" || word == "COFF") return readOff;
  if (source.bytes().starts_with("LASF")) return readLas;
  if (isColmapBinary(source)) return readColmapBinary;
  return isColmapText(source) ? readColmapText : nullptr;
}

Reader byEnding(std::string_view ending) {
  static const std::map<std::string_view, Reader> kReaders{
      {".ply", readPly}, {".pcd", readPcd}, {".las", readLas}, {".laz", readLas},
      {".obj", readObj}, {".off", readOff}, {".stl", readStl}};
  return kReaders.contains(ending) ? kReaders.at(ending) : nullptr;
}

}  // namespace

bool isCloudEnding(std::string_view ending) {
  return ending == ".bin" || byEnding(ending) != nullptr || isArrayEnding(ending) ||
         isPointTextEnding(ending);
}

bool isTextEnding(std::string_view ending) { return isAmong(ending, ".txt .csv .tsv .dat"); }

int readCloud(Source& source, const InputOptions& options, Cloud& cloud) {
  const std::string ending = source.ending();
  const bool isRawAsked = options.columns || !options.dtype.empty();
  const bool holdsArrays = TensorFile::recognises(source.bytes());
  Reader reader = holdsArrays ? nullptr : byContent(source);
  if (reader == nullptr && !holdsArrays) {
    refuseOtherFormats(source);
    if (ending == ".bin" ||
        (isRawAsked && (ending == ".dat" || (!isCloudEnding(ending) && !isTextEnding(ending)))))
      return readRawCloud(source, options, cloud);
    reader = byEnding(ending);
  }
  if (isRawAsked)
    throw InputError("--columns and --dtype are for raw .bin clouds; this format names its own columns");
  if (reader != nullptr) {
    if (!options.xyz.empty() || !options.batchIndex.empty() || !options.layout.empty())
      throw InputError(
          "--xyz, --batch-index and --layout are for text, arrays and raw files; this format names its own "
          "columns");
    reader(source, cloud);
  } else if (holdsArrays || isArrayEnding(ending)) {
    TensorFile file(source);
    addTensorCloud(file, findTensorCloud(file, options), source, options, cloud);
  } else if (isTextEnding(ending) || isPointTextEnding(ending)) {
    readTextCloud(source, options, cloud);
  } else if (source.bytes().starts_with("\x1F\x8B")) {
    throw InputError(kGzipAdvice);
  } else {
    throw InputError(
        "this kind of file cannot be read. Clouds may be PLY, PCD, LAS, LAZ, OBJ, OFF, STL, COLMAP's "
        "points3D, raw .bin, "
        "text such as .xyz and .csv, Parquet or Feather; clouds and tensors NPY, NPZ, safetensors, HDF5 or "
        "torch.save; and images PNG, JPEG, WebP, PGM, PPM or TIFF");
  }
  return 0;
}

}  // namespace ks
