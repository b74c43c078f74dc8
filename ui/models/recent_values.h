#pragma once

#include <algorithm>
#include <list>

namespace ks::ui {

/// The values that were used last, by their keys. It is for a few, and searches them one by one.
template <class Key, class Value>
class RecentValues {
 public:
  explicit RecentValues(std::size_t capacity) : capacity_(capacity) {}

  /// Null if there is none. It stays valid until the next `put`.
  const Value* find(const Key& key) {
    const auto found = std::ranges::find_if(entries_, [&](const auto& entry) { return entry.first == key; });
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return &found->second;
  }

  void put(Key key, Value value) {
    removeIf([&](const Key& other) { return other == key; });
    entries_.emplace_front(std::move(key), std::move(value));
    if (entries_.size() > capacity_) entries_.pop_back();
  }

  void removeIf(auto isUnwanted) {
    entries_.remove_if([&](const auto& entry) { return isUnwanted(entry.first); });
  }

 private:
  std::size_t capacity_;
  std::list<std::pair<Key, Value>> entries_;  ///< the last used first
};

}  // namespace ks::ui
