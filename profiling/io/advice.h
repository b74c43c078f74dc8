// What to do about files that more than one reader recognises and none reads.
#pragma once

namespace ks {

inline constexpr const char* kGzipAdvice =
    "it is compressed with gzip; unpack it first, with `gunzip --keep FILE`";

inline constexpr const char* kHatchetEnding = ".hatchet";
inline constexpr const char* kHatchetAdvice =
    "it is a call tree from Triton's Proton, which has totals but no timeline, and is not read; view it with "
    "`proton-viewer`, or record again with `proton.start(name, data=\"trace\")` and open the .chrome_trace "
    "file";

}  // namespace ks
