#include <fmt/core.h>

#include <heddle/graph.hpp>

#include "api/core.hpp"
#include "graph/recorder.hpp"
#include "graph/replay.hpp"

namespace heddle {
namespace detail {

struct GraphHandle {
  std::shared_ptr<Core> core;
  std::shared_ptr<const Recording> recording;
};

std::pair<ValueContent, ValueContent> Internals::content(const Replacement& replacement) noexcept {
  return {content(replacement.recorded_), content(replacement.value_)};
}

namespace {

[[noreturn]] void refuse_replacement(const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, reason);
}

/// A recording's operands and scalars, with replacements.
class Substitution {
 public:
  Substitution(const GraphHandle& graph, std::pmr::memory_resource& memory)
      : graph_(graph), regions_(&memory), scalars_(&memory), closed_(&memory) {
    // Null stands for an operand that has not been replaced.
    regions_.resize(graph.recording->operands.size());
  }

  void replace(const AnyBuffer& recorded, const AnyBuffer& buffer) {
    if (recorded.size_bytes() != buffer.size_bytes()) {
      refuse_replacement(fmt::format("the recorded buffer has {} bytes, and the new one has {}",
                                     recorded.size_bytes(), buffer.size_bytes()));
    }
    if (recorded.element_type() != buffer.element_type()) {
      refuse_replacement("the two buffers have different element types");
    }
    if (buffer.size_bytes() == 0) return;
    if (Internals::handle(buffer)->core != graph_.core) {
      refuse_replacement("the buffer belongs to another runtime");
    }
    const Region from = Internals::region(recorded);
    const Region to = Internals::region(buffer);
    bool found = false;
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const Operand& operand = graph_.recording->operands[i];
      if (operand.storage.get() != from.storage || !operand.range.overlaps(from.range)) continue;
      if (!from.range.covers(operand.range)) {
        refuse_replacement("it is only a part of a buffer that one of the graph's calls uses");
      }
      if (regions_[i].storage != nullptr) refuse_replacement("that buffer is replaced twice");
      if (operand.written && buffer.is_read_only()) {
        refuse_replacement("the graph may write the buffer, and the new one is read-only");
      }
      const std::uint64_t begin = operand.range.begin - from.range.begin + to.range.begin;
      regions_[i] = {to.storage, {begin, begin + operand.range.size()}};
      found = true;
    }
    if (!found) refuse_replacement("the graph does not use the buffer that it replaces");
  }

  void replace(const void* placeholder, const ValueContent& value) {
    if (std::ranges::count(closed_, placeholder) != 0) {
      refuse_replacement("that placeholder is replaced twice");
    }
    const Recording& recording = *graph_.recording;
    if (closed_.empty()) scalars_.assign(recording.scalars.begin(), recording.scalars.end());
    closed_.push_back(placeholder);
    bool found = false;
    for (const Node& node : recording.nodes) {
      const auto* launch = std::get_if<LaunchNode>(&node);
      if (launch == nullptr) continue;
      for (const OpenScalar& open : launch->open_scalars) {
        if (open.placeholder.get() != placeholder) continue;
        concerning(launch->target.kernel->label,
                   [&] { open.store(value, scalars_.data() + launch->scalars.begin); });
        found = true;
      }
    }
    if (!found) refuse_replacement("no launch in the graph has that placeholder for an argument");
  }

  [[nodiscard]] ReplayValues finish() {
    const Recording& recording = *graph_.recording;
    for (std::size_t i = 0; i < regions_.size(); ++i) {
      const Operand& operand = recording.operands[i];
      if (regions_[i].storage == nullptr) regions_[i] = {operand.storage.get(), operand.range};
    }
    using Bytes = std::span<const std::byte>;
    return {regions_, closed_.empty() ? Bytes(recording.scalars) : Bytes(scalars_), closed_};
  }

 private:
  const GraphHandle& graph_;
  std::pmr::vector<Region> regions_;
  std::pmr::vector<std::byte> scalars_;
  std::pmr::vector<const void*> closed_;
};

}  // namespace
}  // namespace detail

bool Runtime::is_recording() const noexcept { return detail::Recorder::of(*core_) != nullptr; }

Graph Runtime::record(const std::function<void()>& calls) const {
  core_->refuse_if_forked();
  detail::Recorder recorder(*core_);
  calls();
  Graph graph;
  graph.state_ = std::make_shared<detail::GraphHandle>(detail::GraphHandle{
      core_, std::make_shared<detail::Recording>(std::move(recorder).finish())});
  return graph;
}

Event Graph::launch(std::span<const Replacement> replacements) const {
  if (!state_) {
    if (!replacements.empty()) detail::refuse_replacement("an empty graph has nothing to replace");
    return {};
  }
  state_->core->refuse_if_forked();
  std::array<std::byte, 16384> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  detail::Substitution substitution(*state_, memory);
  for (std::size_t i = 0; i < replacements.size(); ++i) {
    const auto [recorded, value] = detail::Internals::content(replacements[i]);
    try {
      if (recorded.buffer != nullptr) {
        substitution.replace(*recorded.buffer, *value.buffer);
      } else {
        substitution.replace(recorded.placeholder->get(), value);
      }
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("a graph's replacement {}: {}", i + 1, error.what()));
    }
  }
  return replay(state_->core, state_->recording, substitution.finish(), memory);
}

}  // namespace heddle
