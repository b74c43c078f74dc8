// Point cloud readers. Each adds a file's points to a Cloud, or throws InputError with the place and the
// cause; the caller adds the file's name.
#pragma once

#include <optional>

#include "profiling/inputs/clouds/cloud.h"
#include "profiling/inputs/file.h"

namespace ks {

void readPly(Source& source, Cloud& cloud);
void readPcd(Source& source, Cloud& cloud);
/// LAS, and LAZ where this build has LASzip.
void readLas(Source& source, Cloud& cloud);
void readObj(Source& source, Cloud& cloud);
void readOff(Source& source, Cloud& cloud);
void readStl(Source& source, Cloud& cloud);
void readTextCloud(Source& source, Cloud& cloud);
/// Rows of floats with no header. Without `columns`, the name and the content say how long a row is. Returns
/// that.
int readRawCloud(Source& source, std::optional<int> columns, Cloud& cloud);

/// Chooses the reader by the content, and failing that by the name. Returns a raw file's row length, or 0.
int readCloud(Source& source, std::optional<int> columns, Cloud& cloud);

/// Whether a name's ending, in lower case, is that of a cloud; or that of text, which may be anything.
bool isCloudEnding(std::string_view ending);
bool isTextEnding(std::string_view ending);

}  // namespace ks
