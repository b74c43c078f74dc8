// Point cloud readers. Each adds a file's points to a Cloud, or throws InputError with the place and the
// cause; the caller adds the file's name.
#pragma once

#include <optional>

#include "profiling/io/clouds/cloud.h"
#include "profiling/io/options.h"
#include "profiling/io/source.h"

namespace ks {

void readPly(Source& source, Cloud& cloud);
void readPcd(Source& source, Cloud& cloud);
/// LAS, and LAZ where this build has LASzip.
void readLas(Source& source, Cloud& cloud);
void readObj(Source& source, Cloud& cloud);
void readOff(Source& source, Cloud& cloud);
void readStl(Source& source, Cloud& cloud);
void readColmapBinary(Source& source, Cloud& cloud);
void readColmapText(Source& source, Cloud& cloud);
bool isColmapBinary(const Source& source);
bool isColmapText(const Source& source);
void readTextCloud(Source& source, const InputOptions& options, Cloud& cloud);
/// Rows of floats with no header. Returns how long a row is.
int readRawCloud(Source& source, const InputOptions& options, Cloud& cloud);

/// Throws InputError, with a way to convert it, for a format that is known and not read.
void refuseOtherFormats(const Source& source);
bool isOtherFormatEnding(std::string_view ending);
inline constexpr const char* kCompressedSplatAdvice =
    "it is a compressed Gaussian splat, which is not read; convert it to a plain PLY with `splat-transform "
    "FILE plain.ply`, or in SuperSplat";

/// Chooses the reader by the content, and failing that by the name. Returns a raw file's row length, or 0.
int readCloud(Source& source, const InputOptions& options, Cloud& cloud);
/// Whether a name's ending, in lower case, is that of a cloud; or that of text, which may be anything.
bool isCloudEnding(std::string_view ending);
bool isTextEnding(std::string_view ending);

}  // namespace ks
