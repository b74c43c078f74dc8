// Maps a struct to a JSON object and back from one list of its keys.
//
// A struct lists its keys in a function template that argument-dependent lookup finds:
//
//   void mapFields(auto& field, Range& range) {
//     field.required("name", range.name);
//     field("depth", range.depth);
//   }
//
// encodeJson() and decodeJson() then handle it, also inside optionals, vectors and maps. A key that is absent
// or null leaves the member's default, so a file from an earlier release reads without further code.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/core/json.h"

namespace ks {

template <class T>
Json encodeJson(const T& value);
/// Throws Json::exception if a value has the wrong type, or a required key is absent.
template <class T>
void decodeJson(const Json& json, T& value);

template <class T>
T decodeJson(const Json& json) {
  T value{};
  decodeJson(json, value);
  return value;
}

class FieldWriter {
 public:
  static constexpr bool kReads = false;
  explicit FieldWriter(Json& object) : object_(object) {}

  template <class T>
  void operator()(const char* key, const T& value) {
    object_[key] = encodeJson(value);
  }
  template <class T>
  void required(const char* key, const T& value) {
    (*this)(key, value);
  }
  /// Leaves the key out if the value is an empty optional, string or container.
  template <class T>
  void ifPresent(const char* key, const T& value) {
    if constexpr (requires { value.has_value(); }) {
      if (value.has_value()) (*this)(key, value);
    } else if (!value.empty()) {
      (*this)(key, value);
    }
  }
  /// A value that follows from the other fields. It is written for users' programs, and never read.
  template <class Compute>
  void derived(const char* key, Compute compute) {
    (*this)(key, compute());
  }
  /// An enumerator or a bool, stored as the name at its index.
  template <class T, std::size_t N>
  void named(const char* key, T value, const std::array<const char*, N>& names) {
    object_[key] = names.at(static_cast<std::size_t>(value));
  }
  /// An optional struct whose keys stand among those of its parent. It is present if `markerKey` is.
  template <class T>
  void inlined(const char* /*markerKey*/, std::optional<T>& value) {
    if (value) mapFields(*this, *value);
  }

 private:
  Json& object_;
};

class FieldReader {
 public:
  static constexpr bool kReads = true;
  explicit FieldReader(const Json& object) : object_(object) { object.get_ref<const Json::object_t&>(); }

  template <class T>
  void operator()(const char* key, T& value) {
    if (const auto found = object_.find(key); found != object_.end()) decodeJson(*found, value);
  }
  template <class T>
  void required(const char* key, T& value) {
    decodeJson(object_.at(key), value);
  }
  template <class T>
  void ifPresent(const char* key, T& value) {
    (*this)(key, value);
  }
  template <class Compute>
  void derived(const char* /*key*/, Compute /*compute*/) {}
  /// A name that this version does not know leaves the default.
  template <class T, std::size_t N>
  void named(const char* key, T& value, const std::array<const char*, N>& names) {
    const auto found = std::ranges::find(names, object_.value(key, std::string()));
    if (found != names.end()) value = static_cast<T>(found - names.begin());
  }
  template <class T>
  void inlined(const char* markerKey, std::optional<T>& value) {
    if (object_.contains(markerKey)) mapFields(*this, value.emplace());
  }

 private:
  const Json& object_;
};

/// With these, a source file that holds a struct's mapFields() defines toJson() and fromJson() for the
/// others.
template <class T>
Json encodeFields(const T& value) {
  Json object = Json::object();
  FieldWriter writer(object);
  mapFields(writer, const_cast<T&>(value));  // one list serves both ways, and a writer only reads
  return object;
}

template <class T>
void decodeFields(const Json& json, T& value) {
  FieldReader reader(json);
  mapFields(reader, value);
}

namespace json_detail {

template <class T>
concept HasFields = requires(FieldWriter& writer, T& value) { mapFields(writer, value); };

template <class T, template <class...> class Template>
inline constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIs<Template<Arguments...>, Template> = true;

/// A map with string keys, or a vector of such pairs, which keeps its order.
template <class T>
concept IsObject = std::same_as<std::remove_const_t<typename T::value_type::first_type>, std::string>;

/// A type whose header declares toJson() and fromJson().
template <class T>
concept HasCodec = requires(const Json& json, T& value) {
  toJson(value);
  fromJson(json, value);
};

}  // namespace json_detail

template <class T>
Json encodeJson(const T& value) {
  using namespace json_detail;
  if constexpr (HasCodec<T>) {
    return toJson(value);
  } else if constexpr (HasFields<T>) {
    return encodeFields(value);
  } else if constexpr (kIs<T, std::optional>) {
    return value ? encodeJson(*value) : Json();
  } else if constexpr (IsObject<T>) {
    Json object = Json::object();
    for (const auto& [key, each] : value) object[key] = encodeJson(each);
    return object;
  } else if constexpr (kIs<T, std::vector>) {
    Json array = Json::array();
    for (const auto& each : value) array.push_back(encodeJson(each));
    return array;
  } else {
    return value;
  }
}

template <class T>
void decodeJson(const Json& json, T& value) {
  using namespace json_detail;
  if (json.is_null()) {
    // JSON has no NaN or infinity, so they are written as null.
    if constexpr (std::floating_point<T>) value = std::numeric_limits<T>::quiet_NaN();
  } else if constexpr (HasCodec<T>) {
    fromJson(json, value);
  } else if constexpr (HasFields<T>) {
    decodeFields(json, value);
  } else if constexpr (kIs<T, std::optional>) {
    decodeJson(json, value.emplace());
  } else if constexpr (IsObject<T>) {
    value.clear();
    for (const auto& [key, each] : json.get_ref<const Json::object_t&>())
      value.insert(value.end(), {key, decodeJson<typename T::value_type::second_type>(each)});
  } else if constexpr (kIs<T, std::vector>) {
    value.clear();
    for (const Json& each : json.get_ref<const Json::array_t&>()) decodeJson(each, value.emplace_back());
  } else {
    json.get_to(value);
  }
}

}  // namespace ks
