#pragma once

#include <condition_variable>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "cache/digest.hpp"

namespace heddle::detail {

/// The most recently used results of some slow work. Of the threads that want one at the same time,
/// one makes it and the others wait. Callbacks and values' destructors run with no lock held.
template <class Value>
class MemoryTable {
 public:
  using Pointer = std::shared_ptr<const Value>;

  struct Made {
    Pointer value;
    std::size_t size = 0;  ///< Roughly, in bytes.
  };

  /// The newest value is kept whatever its size.
  MemoryTable(std::size_t max_count, std::size_t max_size)
      : max_count_(max_count), max_size_(max_size) {}

  /// The value that is kept, or else the one that `make` gives as `Made`. If `make` throws nothing
  /// is kept, and each waiting thread tries for itself: the cause may have been mended since.
  template <class Make>
  Pointer obtain(Digest key, const Make& make) {
    std::unique_lock lock(mutex_);
    settled_.wait(lock, [&] { return !in_making_.contains(key); });
    if (const auto found = index_.find(key); found != index_.end()) {
      items_.splice(items_.end(), items_, found->second);
      return found->second->made.value;
    }
    in_making_.insert(key);
    lock.unlock();
    Items evicted;
    const Claim claim{*this, key};
    const Made made = make();
    keep(key, made, evicted);
    return made.value;
  }

  /// Forgets `stale`, unless another thread has replaced it already.
  void discard(Digest key, const Pointer& stale) {
    Items removed;
    const std::lock_guard lock(mutex_);
    const auto found = index_.find(key);
    if (found != index_.end() && found->second->made.value == stale)
      move_out(found->second, removed);
  }

  void clear() {
    Items removed;
    const std::lock_guard lock(mutex_);
    while (!items_.empty()) move_out(items_.begin(), removed);
  }

 private:
  struct Item {
    Digest key;
    Made made;
  };
  using Items = std::list<Item>;

  /// Lets the waiting threads go on, however the making ends.
  struct Claim {
    MemoryTable& table;
    Digest key;

    ~Claim() {
      const std::lock_guard lock(table.mutex_);
      table.in_making_.erase(key);
      table.settled_.notify_all();
    }
  };

  void keep(Digest key, const Made& made, Items& evicted) {
    Items added{{key, made}};
    const std::lock_guard lock(mutex_);
    index_.emplace(key, added.begin());
    items_.splice(items_.end(), added);
    size_ += made.size;
    while (items_.size() > 1 && (items_.size() > max_count_ || size_ > max_size_)) {
      move_out(items_.begin(), evicted);
    }
  }

  void move_out(typename Items::iterator item, Items& target) {
    size_ -= item->made.size;
    index_.erase(item->key);
    target.splice(target.end(), items_, item);
  }

  const std::size_t max_count_;
  const std::size_t max_size_;
  std::mutex mutex_;
  std::condition_variable settled_;
  std::set<Digest> in_making_;
  /// The least recently used is first.
  Items items_;
  std::map<Digest, typename Items::iterator> index_;
  std::size_t size_ = 0;
};

}  // namespace heddle::detail
