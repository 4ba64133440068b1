// What the primitives share. They cut their input into blocks of a fixed length, so that a result
// does not depend on the number of threads.
#pragma once

#include <algorithm>
#include <cstring>
#include <functional>

#include <heddle/sdk/error.hpp>

#include "runtime/program.hpp"

namespace heddle::cpu::primitives {

using Body = std::function<void(const Execution&)>;

/// The elements of a slot, which may have any alignment.
template <class T>
class Slot {
 public:
  Slot(const Execution& execution, std::size_t index)
      : data_(execution.arguments.bindings[index].data),
        size_(execution.arguments.bindings[index].size / sizeof(T)) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::byte* address(std::size_t index) const { return data_ + index * sizeof(T); }

  T operator[](std::size_t index) const {
    T value;
    std::memcpy(&value, address(index), sizeof value);
    return value;
  }
  void set(std::size_t index, T value) const { std::memcpy(address(index), &value, sizeof value); }

 private:
  std::byte* data_;
  std::size_t size_;
};

struct Block {
  std::size_t number;
  std::size_t begin;
  std::size_t end;
};

struct Blocks {
  std::size_t elements;
  std::size_t length;

  [[nodiscard]] std::size_t count() const { return (elements + length - 1) / length; }
};

/// Threads take blocks one at a time and in rising order, so a block may wait for an earlier one.
void for_each_block(const Execution& execution, Blocks blocks,
                    const std::function<void(Block)>& visit);

/// Throws `sdk::Error` unless the slots are as long as the primitive needs.
void require_lengths(bool condition);

/// Calls `make(T())` with the C++ type of a number.
template <class Make>
Body with_number(heddle_scalar_type type, const Make& make) {
  switch (type) {
    case HEDDLE_SCALAR_INT32: return make(std::int32_t());
    case HEDDLE_SCALAR_UINT32: return make(std::uint32_t());
    case HEDDLE_SCALAR_INT64: return make(std::int64_t());
    case HEDDLE_SCALAR_UINT64: return make(std::uint64_t());
    case HEDDLE_SCALAR_FLOAT32: return make(float());
    case HEDDLE_SCALAR_FLOAT64: return make(double());
    default:
      throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED, "a primitive's numbers have 32 or 64 bits");
  }
}

[[nodiscard]] Body reduce_or_scan(const heddle_primitive_request& request);
[[nodiscard]] Body sort(const heddle_primitive_request& request);
[[nodiscard]] Body compact(const heddle_primitive_request& request);

}  // namespace heddle::cpu::primitives
