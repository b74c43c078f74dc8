#include "profiling/inputs/clouds/readers.h"

#include <algorithm>

#include "profiling/inputs/clouds/tensor_cloud.h"
#include "profiling/inputs/scan.h"

namespace ks {
namespace {

using Reader = void (*)(Source&, Cloud&);

void readArrays(Source& source, Cloud& cloud) {
  TensorFile file(source);
  if (const std::string why = addTensorCloud(file, source, cloud); !why.empty()) throw InputError(why);
}

Reader byContent(std::string_view bytes) {
  Lines lines(withoutMark(bytes.substr(0, 4096)));
  std::string_view line = nextContent(lines).value_or("");
  const auto word = takeWord(line);
  if (word == "ply" && line.empty()) return readPly;
  if (word == "VERSION" || word == "FIELDS") return readPcd;
  if (word == "OFF" || word == "COFF") return readOff;
  if (bytes.starts_with("LASF")) return readLas;
  return TensorFile::recognises(bytes) ? readArrays : nullptr;
}

Reader byEnding(std::string_view ending) {
  static const std::map<std::string_view, Reader> kReaders{
      {".ply", readPly},        {".pcd", readPcd},
      {".las", readLas},        {".laz", readLas},
      {".obj", readObj},        {".off", readOff},
      {".stl", readStl},        {".npy", readArrays},
      {".npz", readArrays},     {".safetensors", readArrays},
      {".xyz", readTextCloud},  {".xyzn", readTextCloud},
      {".xyzi", readTextCloud}, {".xyzrgb", readTextCloud},
      {".pts", readTextCloud},  {".asc", readTextCloud}};
  if (isTextEnding(ending)) return readTextCloud;
  return kReaders.contains(ending) ? kReaders.at(ending) : nullptr;
}

}  // namespace

bool isCloudEnding(std::string_view ending) {
  return ending == ".bin" || (byEnding(ending) != nullptr && !isTextEnding(ending));
}
bool isTextEnding(std::string_view ending) {
  return ending == ".txt" || ending == ".csv" || ending == ".tsv" || ending == ".dat";
}

int readCloud(Source& source, std::optional<int> columns, Cloud& cloud) {
  Reader reader = byContent(source.bytes());
  if (reader == nullptr && (!columns || source.ending() != ".dat")) reader = byEnding(source.ending());
  if (reader != nullptr) {
    if (columns) throw InputError("--columns is for raw .bin clouds; this format names its own columns");
    reader(source, cloud);
    return 0;
  }
  if (source.ending() == ".bin" || columns) return readRawCloud(source, columns, cloud);
  if (source.bytes().starts_with("\x1F\x8B")) throw InputError("it is compressed with gzip; unpack it first");
  throw InputError(
      "this kind of file cannot be read. Clouds may be PLY, PCD, LAS, LAZ, OBJ, OFF, STL, NPY, NPZ, raw .bin "
      "or text such "
      "as .xyz and .csv; images PNG, JPEG, PGM, PPM or TIFF; and tensors NPZ or safetensors");
}

}  // namespace ks
