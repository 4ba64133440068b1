#pragma once

#include <heddle/sdk/device.hpp>

#include "runtime/memory.hpp"

namespace heddle::cpu {

/// Every kind of buffer is ordinary memory, either its own or the host's.
class Buffer final : public sdk::Buffer {
 public:
  explicit Buffer(std::uint64_t size) : owned_(size), data_(owned_.data()) {}
  explicit Buffer(std::span<std::byte> imported) : data_(imported.data()) {}

  void* host_pointer() noexcept override { return data_; }

 private:
  Memory owned_;
  std::byte* data_;
};

}  // namespace heddle::cpu
