// Formats that are recognised, so that the message can say how to convert them, and not read.
#include <algorithm>
#include <array>

#include "profiling/base/text.h"
#include "profiling/io/advice.h"
#include "profiling/io/clouds/readers.h"

namespace ks {
namespace {

struct Format {
  std::string_view mark;     ///< its magic bytes, if it has any
  std::string_view endings;  ///< with spaces between them
  const char* advice;
};

constexpr std::array kFormats{Format{"ASTM-E57", ".e57",
                                     "it is an E57 scan, which is not read; convert it with `pdal translate "
                                     "scan.e57 scan.las`, or in CloudCompare"},
                              Format{"", ".ptx",
                                     "it is named like a Leica PTX scan, which is not read; open it in "
                                     "CloudCompare, and save it as PLY or LAS"},
                              Format{"glTF", ".glb .gltf",
                                     "it is a glTF scene, which is not read; convert it with `assimp export "
                                     "scene.glb scene.ply`, or in MeshLab"},
                              Format{"#ROSBAG", ".bag",
                                     "it is a ROS bag, which is not read; write its sweeps as PCD with "
                                     "`rosrun pcl_ros bag_to_pcd FILE TOPIC FOLDER`"},
                              Format{"", ".db3",
                                     "it is a ROS bag of ROS 2, which is not read; play it, and write its "
                                     "sweeps as PCD with pcl_ros's `pointcloud_to_pcd`"},
                              Format{"\x89MCAP", ".mcap",
                                     "it is an MCAP recording (a ROS bag of ROS 2), which is not read; play "
                                     "it, and write its sweeps as PCD with pcl_ros's `pointcloud_to_pcd`"},
                              Format{"NGSP", ".splat .ksplat .spz .sog", kCompressedSplatAdvice},
                              Format{"", kHatchetEnding, kHatchetAdvice}};

const Format* formatWithEnding(std::string_view ending) {
  const auto* found = std::ranges::find_if(kFormats, [&](const Format& format) {
    return std::ranges::count(splitWords(format.endings), ending) > 0;
  });
  return found == kFormats.end() ? nullptr : found;
}

}  // namespace

bool isOtherFormatEnding(std::string_view ending) { return formatWithEnding(ending) != nullptr; }

void refuseOtherFormats(const Source& source) {
  for (const Format& format : kFormats) {
    if (!format.mark.empty() && source.bytes().starts_with(format.mark)) throw InputError(format.advice);
  }
  if (const Format* format = formatWithEnding(source.ending())) throw InputError(format->advice);
}

}  // namespace ks
