#include "tests/support/writers.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
// jpeglib.h needs FILE.
#include <jpeglib.h>

namespace ks::test {
namespace {

using Points = std::vector<Painted>;

template <class T>
std::string little(auto... values) {
  return bytesOf<T>({static_cast<T>(values)...});
}
template <class T>
std::string big(auto... values) {
  const auto one = [](auto value) {
    std::string bytes = little<T>(value);
    std::ranges::reverse(bytes);
    return bytes;
  };
  return (one(values) + ...);
}

// write(x, y, z, red, green, blue) for each point.
std::string rows(const Points& points, auto write) {
  std::string bytes;
  for (const auto& [p, c] : points) bytes += write(p[0], p[1], p[2], int{c[0]}, int{c[1]}, int{c[2]});
  return bytes;
}
std::string lines(const Points& points, const char* pattern) {
  return rows(points, [&](auto... values) { return fmt::format(fmt::runtime(pattern), values...); });
}
template <class T>
std::string planes(const Points& points) {
  std::vector<T> values;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const auto& point : points) values.push_back(static_cast<T>(point.position[axis]));
  }
  return bytesOf(values);
}

std::string ply(const char* format, const Points& points, const char* type, const std::string& body) {
  return fmt::format(
      "ply\nformat {0} 1.0\nelement vertex {1}\nproperty {2} x\nproperty {2} y\nproperty {2} z\nproperty "
      "uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n{3}",
      format, points.size(), type, body);
}

std::string pcd(const char* data, const Points& points, const std::string& body) {
  return fmt::format(
      "VERSION .7\nFIELDS x y z rgb\nSIZE 8 8 8 4\nTYPE F F F U\nWIDTH {0}\nHEIGHT 1\nPOINTS {0}\nDATA "
      "{1}\n{2}",
      points.size(), data, body);
}

// Literal runs only.
std::string lzf(const std::string& plain) {
  std::string packed;
  for (std::size_t at = 0; at < plain.size(); at += 32)
    packed.append(1, static_cast<char>(plain.substr(at, 32).size() - 1)).append(plain, at, 32);
  return little<std::uint32_t>(packed.size(), plain.size()) + packed;
}

std::string las(const Points& points, double centre, bool is14) {
  const std::size_t headerBytes = is14 ? 375 : 227;
  std::string file(headerBytes, '\0');
  const auto put = [&](std::size_t offset, const std::string& bytes) {
    file.replace(offset, bytes.size(), bytes);
  };
  put(0, "LASF");
  put(24, little<std::uint8_t>(1, is14 ? 4 : 2));
  put(94, little<std::uint16_t>(headerBytes) + little<std::uint32_t>(headerBytes));
  put(104, little<std::uint8_t>(is14 ? 7 : 2) + little<std::uint16_t>(is14 ? 36 : 26));
  put(is14 ? 247 : 107, little<std::uint32_t>(points.size()));
  put(131, little<double>(0.125, 0.125, 0.125, centre, centre, centre));
  return file + rows(points, [&](double x, double y, double z, int r, int g, int b) {
           return little<std::int32_t>(8 * (x - centre), 8 * (y - centre), 8 * (z - centre)) +
                  std::string(is14 ? 18 : 8, '\0') + little<std::uint16_t>(257 * r, 257 * g, 257 * b);
         });
}

std::vector<Encoded> meshes(const Points& points) {
  std::string text = "solid s\n";
  std::string binary =
      std::string("solid, though binary").append(60, ' ') + little<std::uint32_t>(points.size() / 3);
  for (auto first = points.begin(); first != points.end(); first += 3) {
    const Points corners(first, first + 3);
    text += fmt::format("facet normal 0 0 1\nouter loop\n{}endloop\nendfacet\n",
                        lines(corners, " vertex {} {} {}\n"));
    binary += little<float>(0, 0, 1);
    binary += rows(corners, [](double x, double y, double z, auto...) { return little<float>(x, y, z); });
    binary += little<std::uint16_t>(0);
  }
  const auto count = points.size();
  return {
      {"ascii.stl", text + "endsolid s\n", false, true, true},
      {"binary.stl", binary},
      {"a.obj",
       "o thing\r\n" + lines(points, "v {} {} \\\r\n {} {} {} {}\r\nvn 0 0 1\r\n") + "f 1//1 2//2 3//3\r\n",
       true, false, true},
      {"glued.off", fmt::format("OFF{} 1 0\n{}3 0 1 2\n", count, lines(points, "{} {} {}\n")), false, true,
       true},
      {"colour.off",
       fmt::format("CNOFF # note\n\n{} 0 0\n{}", count, lines(points, "{} {} {} 0 0 1 {} {} {} 255\n")), true,
       true, true},
      {"binary.off",
       "OFF BINARY\n" + big<std::int32_t>(count, 0, 0) +
           rows(points, [](double x, double y, double z, auto...) { return big<float>(x, y, z); })}};
}

std::vector<Encoded> arrays(const Points& points) {
  const auto count = points.size();
  const auto shape = fmt::format("({}, 3)", count);
  const auto doubles =
      rows(points, [](double x, double y, double z, auto...) { return little<double>(x, y, z); });
  const auto colours =
      npyFile("'|u1'", shape,
              rows(points, [](double, double, double, auto... c) { return little<std::uint8_t>(c...); }));
  const auto structured = rows(points, [](double x, double y, double z, auto... c) {
    return big<double>(z) + "ab" + little<double>(x, y) + little<std::uint8_t>(c...);
  });
  const Array plain =
      Array::fromBytes(DType::Float64, {std::ssize(points), 3}, std::as_bytes(std::span(doubles)));
  return {{"rows.npy", npyFile("'<f8'", shape, doubles), false, true, true},
          {"fortran.npy", npyFile("'<f4'", shape, planes<float>(points), true)},
          {"planes.npy", npyFile("'<f8'", fmt::format("(1, 3, {})", count), planes<double>(points)), false,
           true, true},
          {"wide.npy",
           npyFile("'>f4'", fmt::format("({}, 6)", count),
                   rows(points, [](auto... all) { return big<float>(all...); })),
           true},
          {"fields.npy",
           npyFile("[('Z', '>f8'), ('tag', '|S2'), ('x', '<f8'), ('y', '<f8'), ('rgb', '|u1', (3,))]",
                   fmt::format("({},)", count), structured),
           true, true, true},
          {"stored.npz", npzFile({{"colors", colours}, {"xyz", npyFile("'<f8'", shape, doubles)}}, false),
           true, true, true},
          {"deflated.npz", npzFile({{"arr_0", npyFile("'<f8'", shape, doubles)}}, true), false, true, true},
          {"a.safetensors", safetensorsFile({{"points", plain}}), false, true, true}};
}

std::vector<Encoded> texts(const Points& points) {
  std::string commas = "Survey\r\n\"B\";\"G\";\"R\";\"Z [m]\";\"Y [m]\";\"X [m]\"\r\n" +
                       lines(points, "{5};{4};{3};{2:.3f};{1:.3f};{0:.3f}\r\n");
  std::ranges::replace(commas, '.', ',');
  std::string wide = "\xFF\xFE";
  for (const char c : lines(points, "{}\t{}\t{}\r\n")) wide.append({c, '\0'});
  return {{"a.xyz", lines(points, "{} {} {} {} {} {}\n"), true, false, true},
          {"commas.csv", commas, true, false, true},
          {"utf16.txt", wide, false, false, true},
          {"a.pts", fmt::format("{}\n{}", points.size(), lines(points, "{} {} {} -5 {} {} {}\n")), true, true,
           true}};
}

}  // namespace

std::string npyFile(const std::string& descr, const std::string& shape, const std::string& data,
                    bool columnMajor) {
  const auto header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}  \n", descr,
                                  columnMajor ? "True" : "False", shape);
  return "\x93NUMPY" + little<std::uint8_t>(2, 0) + little<std::uint32_t>(header.size()) + header + data;
}

std::string npzFile(const std::vector<std::pair<std::string, std::string>>& members, bool deflated) {
  std::string file;
  std::string list;
  for (const auto& [stem, plain] : members) {
    const auto* bytes = reinterpret_cast<const Bytef*>(plain.data());
    uLongf size = compressBound(plain.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes, plain.size());
    packed = deflated ? packed.substr(2, size - 6) : plain;  // without zlib's own frame
    const std::string name = stem + ".npy";
    const std::string common =
        little<std::uint16_t>(20, 0, deflated ? 8 : 0, 0, 0) +
        little<std::uint32_t>(crc32(0, bytes, plain.size()), packed.size(), plain.size()) +
        little<std::uint16_t>(name.size(), 0);
    list += fmt::format("PK\1\2{}{}{}{}{}", little<std::uint16_t>(20), common, little<std::uint16_t>(0, 0, 0),
                        little<std::uint32_t>(0, file.size()), name);
    file += fmt::format("PK\3\4{}{}{}", common, name, packed);
  }
  return file + list + "PK\5\6" + little<std::uint16_t>(0, 0, members.size(), members.size()) +
         little<std::uint32_t>(list.size(), file.size()) + little<std::uint16_t>(0);
}

std::string npzFile(const Arrays& arrays) {
  std::vector<std::pair<std::string, std::string>> members;
  for (const auto& [name, array] : arrays) {
    members.emplace_back(
        name, npyFile(fmt::format("'{}'", info(array.dtype()).descr),
                      fmt::format("({},)", fmt::join(array.shape(), ", ")),
                      {reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()}));
  }
  return npzFile(members, true);
}

std::string safetensorsFile(const Arrays& arrays) {
  std::string header = R"({"__metadata__":{"format":"pt"})";
  std::string data;
  for (const auto& [name, array] : arrays) {
    const DTypeInfo& type = info(array.dtype());
    header += fmt::format(R"(,"{}":{{"dtype":"{}{}","shape":[{}],"data_offsets":[{},{}]}})", name,
                          type.name[0] == 'f' ? 'F' : 'I', 8 * type.size, fmt::join(array.shape(), ","),
                          data.size(), data.size() + array.bytes().size());
    data.append(reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size());
  }
  return little<std::uint64_t>(header.size() + 1) + header + "}" + data;
}

Points paintedPoints(Random& random, std::int64_t most, double centre) {
  Points points(3 * random.integer(2, most / 3));
  for (auto& [position, colour] : points) {
    for (double& coordinate : position)
      coordinate = centre + static_cast<double>(random.integer(-4000, 4000)) / 8;
    for (auto& channel : colour) channel = static_cast<std::uint8_t>(random.integer(2, 255));
  }
  return points;
}

std::vector<Encoded> encodeCloud(const Points& points, double centre) {
  const auto packed = [](int r, int g, int b) { return (r * 256 + g) * 256 + b; };
  const auto colours =
      rows(points, [&](double, double, double, auto... c) { return little<std::uint32_t>(packed(c...)); });
  std::vector<Encoded> files{
      {"ascii.ply", ply("ascii", points, "double", lines(points, "{} {} {} {} {} {}\n")), true, true, true},
      {"little.ply",
       ply("binary_little_endian", points, "float",
           rows(points, [](double x, double y, double z,
                           auto... c) { return little<float>(x, y, z) + little<std::uint8_t>(c...); })),
       true},
      {"big.ply",
       ply("binary_big_endian", points, "double",
           rows(points, [](double x, double y, double z,
                           auto... c) { return big<double>(x, y, z) + little<std::uint8_t>(c...); })),
       true, true, true},
      {"ascii.pcd",
       pcd("ascii", points,
           rows(points, [&](double x, double y, double z,
                            auto... c) { return fmt::format("{} {} {} {}\n", x, y, z, packed(c...)); })),
       true, true, true},
      {"binary.pcd",
       pcd("binary", points,
           rows(points,
                [&](double x, double y, double z, auto... c) {
                  return little<double>(x, y, z) + little<std::uint32_t>(packed(c...));
                })),
       true, true, true},
      {"packed.pcd", pcd("binary_compressed", points, lzf(planes<double>(points) + colours)), true, true,
       true},
      {"old.las", las(points, centre, false), true, true, true},
      {"new.las", las(points, centre, true), true, true, true},
      {"a.bin",
       rows(points,
            [](double x, double y, double z, int r, auto...) { return little<float>(x, y, z, r / 256.0); }),
       false, false}};
  for (const auto& more : {meshes(points), arrays(points), texts(points)})
    files.insert(files.end(), more.begin(), more.end());
  return files;
}

std::vector<Encoded> encodeImage(const Array& image) {
  const auto height = image.dim(0);
  const auto width = image.dim(1);
  const auto samples = image.values<std::uint8_t>();
  std::string deep;
  std::string upsideDown;
  for (std::int64_t i = 0; i < image.size(); ++i) {
    deep += big<std::uint16_t>(samples[i]);
    upsideDown += big<float>(samples[(height - 1 - i / (3 * width)) * 3 * width + i % (3 * width)]);
  }
  const auto tiff = [&](int bits, const std::string& pixels) {
    const std::map<int, std::int64_t> tags{
        {256, width}, {257, height}, {258, bits}, {262, 2}, {273, 8}, {277, 3}, {279, std::ssize(pixels)}};
    std::string file = "MM" + big<std::uint16_t>(42) + big<std::uint32_t>(8 + pixels.size()) + pixels +
                       big<std::uint16_t>(tags.size());
    for (const auto& [tag, value] : tags)
      file.append(big<std::uint16_t>(tag, 4)).append(big<std::uint32_t>(1, value));
    return file + big<std::uint32_t>(0);
  };
  const std::string bytes(samples.begin(), samples.end());
  return {{"binary.ppm", fmt::format("P6\n# note\n{} {}# more\n255\n{}", width, height, bytes)},
          {"deep.ppm", fmt::format("P6 {} {} 1023\r\n{}", width, height, deep)},
          {"ascii.ppm", fmt::format("P3\n{} {}\n255\n{}\n", width, height,
                                    fmt::join(std::vector<int>(samples.begin(), samples.end()), " "))},
          {"big.pfm", fmt::format("PF\n{} {}\n0.5\n{}", width, height, upsideDown)},
          {"bytes.tif", tiff(8, bytes)},
          {"deep.tif", tiff(16, deep)}};
}

std::string jpegFile(const Array& image) {
  jpeg_compress_struct encoder{};
  jpeg_error_mgr errors{};
  encoder.err = jpeg_std_error(&errors);
  jpeg_create_compress(&encoder);
  std::string file(4096 + 4 * image.size(), '\0');
  auto* start = reinterpret_cast<unsigned char*>(file.data());
  unsigned long size = file.size();
  jpeg_mem_dest(&encoder, &start, &size);
  encoder.image_height = image.dim(0);
  encoder.image_width = image.dim(1);
  encoder.input_components = 3;
  encoder.in_color_space = JCS_RGB;
  jpeg_set_defaults(&encoder);
  jpeg_set_quality(&encoder, 100, TRUE);
  jpeg_start_compress(&encoder, TRUE);
  for (std::int64_t y = 0; y < image.dim(0); ++y) {
    auto* row = const_cast<JSAMPROW>(image.data<std::uint8_t>() + 3 * y * image.dim(1));
    jpeg_write_scanlines(&encoder, &row, 1);
  }
  jpeg_finish_compress(&encoder);
  jpeg_destroy_compress(&encoder);
  return file.substr(0, size);
}

}  // namespace ks::test
