#include <fmt/core.h>

#include "api/core.hpp"
#include "api/internals.hpp"
#include "graph/recorder.hpp"
#include "schedule/buffer_work.hpp"

namespace heddle {
namespace {

using namespace detail;

/// A write this short is copied aside, so that it need not wait for earlier work on the buffer.
constexpr std::size_t snapshot_limit = 4096;

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, reason);
}

Region region_of(const AnyBuffer& buffer) {
  Internals::handle(buffer)->core->refuse_if_forked();
  return Internals::region(buffer);
}

/// For a call that a graph cannot hold.
void refuse_if_recording(const AnyBuffer& buffer, std::string_view call) {
  if (buffer.size_bytes() == 0 || Recorder::of(*Internals::handle(buffer)->core) == nullptr) return;
  refuse(fmt::format("cannot {} while recording a graph; do it between replays", call));
}

/// A graph keeps the bytes in a buffer of its own, which goes to a device only once.
void record_write(Recorder& recorder, const AnyBuffer& buffer, std::span<const std::byte> source) {
  const CorePointer& core = Internals::handle(buffer)->core;
  const auto kept =
      std::make_shared<Storage>(source.size(), Contents::undefined, core->engine().host_pool);
  const Region whole{kept.get(), {0, source.size()}};
  plan_write(core, whole, source, false).wait();
  recorder.copy(whole, region_of(buffer));
}

void require_writable(const AnyBuffer& buffer) {
  if (buffer.is_read_only()) refuse("cannot write to a read-only buffer");
}

void require_size(const AnyBuffer& buffer, std::size_t size, std::string_view other) {
  if (size == buffer.size_bytes()) return;
  refuse(
      fmt::format("the buffer has {} bytes and the {} has {}", buffer.size_bytes(), other, size));
}

Event start_write(const AnyBuffer& buffer, std::span<const std::byte> source, bool snapshot) {
  require_writable(buffer);
  require_size(buffer, source.size(), "source");
  if (source.empty()) return {};
  if (Recorder* recorder = Recorder::of(*Internals::handle(buffer)->core)) {
    record_write(*recorder, buffer, source);
    return {};
  }
  return plan_write(Internals::handle(buffer)->core, region_of(buffer), source, snapshot);
}

/// Waits for work on the caller's memory, which must not be touched once the call has thrown.
void finish(const Event& event) {
  try {
    event.wait();
  } catch (...) {
    Operation& operation = *Internals::operation(event);
    operation.scheduler.abandon(operation);
    throw;
  }
}

}  // namespace

detail::BufferHandle::~BufferHandle() { storage->dropped = true; }

Region detail::Internals::region(const AnyBuffer& buffer) noexcept {
  return {buffer.state_->storage.get(), {buffer.offset_, buffer.offset_ + buffer.size_}};
}

AnyMapping::AnyMapping(AnyMapping&& other) noexcept
    : event_(std::move(other.event_)), bytes_(std::exchange(other.bytes_, {})) {}

AnyMapping& AnyMapping::operator=(AnyMapping other) noexcept {
  std::swap(event_, other.event_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

AnyMapping::~AnyMapping() {
  Operation* mapping = Internals::operation(event_);
  if (mapping != nullptr && !mapping->process.forked()) mapping->scheduler.close_mapping(*mapping);
}

bool AnyBuffer::overlaps(const AnyBuffer& other) const noexcept {
  return size_bytes() != 0 && other.size_bytes() != 0 && state_ == other.state_ &&
         Internals::region(*this).range.overlaps(Internals::region(other).range);
}

AnyBuffer AnyBuffer::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    refuse(fmt::format("{} elements from element {} do not lie inside a buffer of {}", count, first,
                       size()));
  }
  AnyBuffer part = *this;
  part.offset_ += first * element_.size;
  part.size_ = count * element_.size;
  return part;
}

AnyBuffer AnyBuffer::as(ElementType element) const {
  if (element.size == 0 || size_bytes() % element.size != 0) {
    refuse(fmt::format("a buffer of {} bytes is not a whole number of {}-byte elements",
                       size_bytes(), element.size));
  }
  AnyBuffer other = *this;
  other.element_ = element;
  return other;
}

AnyBuffer AnyBuffer::as_read_only() const noexcept {
  AnyBuffer other = *this;
  other.read_only_ = true;
  return other;
}

void AnyBuffer::read(std::span<std::byte> target) const { finish(read_async(target)); }

Event AnyBuffer::read_async(std::span<std::byte> target) const {
  require_size(*this, target.size(), "target");
  refuse_if_recording(*this, "read a buffer");
  return target.empty() ? Event() : plan_read(state_->core, region_of(*this), target);
}

void AnyBuffer::write(std::span<const std::byte> source) const {
  const bool snapshot = source.size() <= snapshot_limit;
  const Event event = start_write(*this, source, snapshot);
  if (!snapshot) finish(event);
}

Event AnyBuffer::write_async(std::span<const std::byte> source) const {
  refuse_if_recording(*this, "write a buffer asynchronously");
  return start_write(*this, source, false);
}

Event AnyBuffer::fill(std::span<const std::byte> pattern) const {
  require_writable(*this);
  if (pattern.empty() || size_bytes() % pattern.size() != 0) {
    refuse(fmt::format("a pattern of {} bytes cannot fill a buffer of {}", pattern.size(),
                       size_bytes()));
  }
  return size_bytes() == 0 ? Event() : issue_fill(state_->core, region_of(*this), pattern);
}

Event AnyBuffer::copy_from(const AnyBuffer& source) const {
  require_writable(*this);
  require_size(*this, source.size_bytes(), "source");
  if (size_bytes() == 0) return {};
  if (source.state_->core != state_->core) refuse("the source belongs to another runtime");
  return issue_copy(state_->core, region_of(source), region_of(*this));
}

AnyMapping AnyBuffer::map(Access access) const {
  if (access == Access::none) refuse("a mapping needs read or write access");
  const bool writes = access != Access::read;
  if (writes) require_writable(*this);
  if (size_bytes() == 0) return {};
  refuse_if_recording(*this, "map a buffer");
  const Region region = region_of(*this);
  const std::span<std::byte> bytes = region.storage->host(region.range);
  const Need need = access == Access::write ? Need::order : Need::data;
  // A writer that fails poisons its whole range, so a mapping that would fail does so before it
  // counts as one.
  if (writes) plan_sync(state_->core, region, need).wait();
  // Made before the wait, so that it is closed if that throws.
  AnyMapping mapping =
      Internals::make_mapping(plan_mapping(state_->core, region, writes, need), bytes);
  Internals::event(mapping).wait();
  return mapping;
}

void Device::place(const AnyBuffer& buffer) const {
  if (buffer.size_bytes() == 0 || state_->automatic != nullptr) return;
  concerning(id(), [&] {
    if (Internals::handle(buffer)->core != state_->core) {
      refuse("the buffer belongs to another runtime");
    }
    state_->accelerator->refuse_if_lost();
    Channel& channel = state_->core->open(*state_->accelerator);
    Storage& storage = *region_of(buffer).storage;
    static_cast<void>(storage.place_on(channel));
    storage.set_home(channel);
  });
}

void AnyBuffer::sync() const {
  refuse_if_recording(*this, "synchronise a buffer");
  if (size_bytes() != 0) plan_sync(state_->core, region_of(*this), Need::data).wait();
}

}  // namespace heddle
