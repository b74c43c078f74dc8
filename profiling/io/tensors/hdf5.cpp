// The numeric datasets of an HDF5 file, in any group, and its strings and attributes.
#include "profiling/io/tensors/listing.h"

#ifdef KS_WITH_HDF5
#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <memory>
#include <mutex>
#include <optional>

namespace ks {
namespace {

// libhdf5 may be built without thread safety, and it prints its errors unless each thread turns that off.
std::unique_lock<std::recursive_mutex> lockLibrary() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

template <class Status>
Status checked(Status status) {
  if (status >= 0) return status;
  std::string filter;
  const auto find = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) {
    if (std::string_view(error->desc).starts_with("required filter"))
      *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, find, &filter);
  throw InputError(filter.empty() ? "it is cut short, or a damaged HDF5 file"
                                  : "HDF5's " + filter + "; save it with gzip, or uncompressed");
}

class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    const auto lock = lockLibrary();
    H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

// The in-memory type that a stored type is read as. It is not valid() unless the stored type is a number.
std::pair<Scalar, hid_t> numberType(hid_t stored) {
  const H5T_class_t kind = H5Tget_class(stored);
  const std::size_t size = H5Tget_size(stored);
  if (kind == H5T_FLOAT && size <= 4) return {{'F', 4}, H5T_NATIVE_FLOAT};
  if (kind == H5T_FLOAT) return {{'F', 8}, H5T_NATIVE_DOUBLE};
  if (kind != H5T_INTEGER && kind != H5T_ENUM) return {{'?', 0}, H5I_INVALID_HID};
  const bool isSigned = H5Tget_sign(stored) == H5T_SGN_2;
  if (size == 1 && !isSigned) return {{'U', 1}, H5T_NATIVE_UINT8};
  if (size < 4 || (size == 4 && isSigned)) return {{'I', 4}, H5T_NATIVE_INT32};
  return {{'I', 8}, H5T_NATIVE_INT64};
}

// Describes the element in `tensor`, and returns its type in memory; null if it holds no numbers.
std::shared_ptr<Handle> elementType(hid_t stored, Tensor& tensor) {
  if (H5Tget_class(stored) != H5T_COMPOUND) {
    const auto [type, id] = numberType(stored);
    tensor.type = type;
    tensor.itemBytes = type.size;
    return type.valid() ? std::make_shared<Handle>(H5Tcopy(id)) : nullptr;
  }
  tensor.structured = true;
  std::vector<hid_t> ids;
  for (int member = 0; member < H5Tget_nmembers(stored); ++member) {
    const std::unique_ptr<char, herr_t (*)(void*)> name(H5Tget_member_name(stored, member), H5free_memory);
    const auto [type, id] = numberType(Handle(H5Tget_member_type(stored, member)));
    if (!type.valid() || !name) continue;
    tensor.members.push_back({name.get(), type, tensor.itemBytes, 1});
    tensor.itemBytes += type.size;
    ids.push_back(id);
  }
  if (ids.empty()) return nullptr;
  auto compound = std::make_shared<Handle>(H5Tcreate(H5T_COMPOUND, tensor.itemBytes));
  for (std::size_t i = 0; i < ids.size(); ++i)
    checked(H5Tinsert(*compound, tensor.members[i].name.c_str(), tensor.members[i].offset, ids[i]));
  return compound;
}

// One string or number, as text; nothing for any other value. `read` takes a type in memory and a buffer.
template <class Read>
std::optional<std::string> scalarText(hid_t type, hid_t space, Read read) {
  if (H5Sget_simple_extent_npoints(space) != 1) return std::nullopt;
  if (const Scalar number = numberType(type).first; number.valid()) {
    double value = 0;
    checked(read(H5T_NATIVE_DOUBLE, &value));
    return fmt::format("{}", value);
  }
  if (H5Tget_class(type) != H5T_STRING || H5Tget_size(type) > ArrayListing::kMaxTextBytes)
    return std::nullopt;
  if (H5Tis_variable_str(type) <= 0) {
    std::string text(H5Tget_size(type), '\0');
    checked(read(type, text.data()));
    return text;
  }
  char* text = nullptr;
  checked(read(type, static_cast<void*>(&text)));
  const std::unique_ptr<char, herr_t (*)(void*)> owned(text, H5free_memory);
  return text == nullptr ? "" : text;
}

// The file's own attributes, where h5py's users keep their parameters.
void addAttributes(hid_t file, ArrayListing& listing) {
  std::vector<std::string> names;
  const auto visit = [](hid_t /*object*/, const char* name, const H5A_info_t* /*info*/, void* found) {
    static_cast<decltype(names)*>(found)->emplace_back(name);
    return herr_t{0};
  };
  checked(H5Aiterate2(file, H5_INDEX_NAME, H5_ITER_INC, nullptr, visit, &names));
  for (const auto& name : names) {
    const Handle attribute(H5Aopen(file, name.c_str(), H5P_DEFAULT));
    const auto text = scalarText(Handle(H5Aget_type(attribute)), Handle(H5Aget_space(attribute)),
                                 [&](hid_t type, void* buffer) { return H5Aread(attribute, type, buffer); });
    text ? listing.addText(name, *text)
         : listing.skipped.push_back({name, "it is an attribute that is not one number or string"});
  }
}

void addDataset(const std::shared_ptr<Handle>& file, const std::string& name, ArrayListing& listing) {
  const Handle dataset(H5Dopen2(*file, name.c_str(), H5P_DEFAULT));
  const Handle creation(H5Dget_create_plist(dataset));
  if (H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0)
    return listing.skipped.push_back({name, "its data lies in other files, which are never opened"});
  Tensor tensor;
  const auto type = elementType(Handle(H5Dget_type(dataset)), tensor);
  const Handle space(H5Dget_space(dataset));
  if (!type || H5Sget_simple_extent_type(space) == H5S_NULL) {
    const auto text = scalarText(Handle(H5Dget_type(dataset)), space, [&](hid_t inMemory, void* buffer) {
      return H5Dread(dataset, inMemory, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer);
    });
    return text ? listing.addText(name, *text) : listing.skipped.push_back({name, "it holds no numbers"});
  }
  std::vector<hsize_t> extents(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  tensor.shape.assign(extents.begin(), extents.end());
  const std::size_t count = byteCount(DType::UInt8, tensor.shape);
  const auto fetch = [file, name, type, count, itemBytes = tensor.itemBytes](std::string& buffer) {
    const auto lock = lockLibrary();
    buffer.resize(count * itemBytes);
    const Handle opened(H5Dopen2(*file, name.c_str(), H5P_DEFAULT));
    checked(H5Dread(opened, *type, H5S_ALL, H5S_ALL, H5P_DEFAULT, buffer.data()));
    return std::string_view(buffer);
  };
  listing.add({name, tensor, fetch, static_cast<double>(count) * static_cast<double>(tensor.itemBytes)});
}

}  // namespace

ArrayListing listHdf5(Source& source) {
  const auto lock = lockLibrary();
  const auto file = std::make_shared<Handle>(
      H5LTopen_file_image(const_cast<char*>(&source.bytes().front()), source.bytes().size(),
                          H5LT_FILE_IMAGE_DONT_COPY | H5LT_FILE_IMAGE_DONT_RELEASE));
  std::vector<std::pair<std::string, H5L_type_t>> links;
  const auto visit = [](hid_t /*group*/, const char* name, const H5L_info_t* link, void* found) {
    static_cast<decltype(links)*>(found)->emplace_back(name, link->type);
    return herr_t{0};
  };
  checked(H5Lvisit(*file, H5_INDEX_NAME, H5_ITER_INC, visit, &links));
  ArrayListing listing{"HDF5"};
  for (const auto& [name, kind] : links) {
    if (kind != H5L_TYPE_HARD) {
      listing.skipped.push_back({name, "it is a link, and links are never followed"});
    } else if (H5Iget_type(Handle(H5Oopen(*file, name.c_str(), H5P_DEFAULT))) == H5I_DATASET) {
      addDataset(file, name, listing);
    }
  }
  addAttributes(*file, listing);
  return listing;
}

}  // namespace ks
#else
ks::ArrayListing ks::listHdf5(Source& source) {
  throw MachineError(
      source.name() +
      " is HDF5, and this build has no libhdf5; install it and build again, or save it as .npz");
}
#endif
