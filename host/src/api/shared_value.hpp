// For the API's value classes, whose copies share their data until one of them changes.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace heddle::detail {

/// Gives `data` a copy of its own to change.
template <class Data>
Data& edit(std::shared_ptr<const Data>& data) {
  const auto copy = std::make_shared<Data>(*data);
  data = copy;
  return *copy;
}

/// The value of a key among pairs, or null.
template <class Pairs, class Key>
auto* find_value(Pairs& pairs, const Key& key) {
  const auto found =
      std::ranges::find_if(pairs, [&](const auto& pair) { return pair.first == key; });
  return found == pairs.end() ? nullptr : &found->second;
}

/// Replaces a key's value where it stands, or adds the two at the end.
template <class Key, class Mapped>
void set_value(std::vector<std::pair<Key, Mapped>>& pairs, Key key, Mapped value) {
  if (Mapped* held = find_value(pairs, key)) {
    *held = std::move(value);
  } else {
    pairs.emplace_back(std::move(key), std::move(value));
  }
}

}  // namespace heddle::detail
