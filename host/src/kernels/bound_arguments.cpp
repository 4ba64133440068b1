#include "kernels/bound_arguments.hpp"

#include <fmt/core.h>

#include "kernels/layout.hpp"
#include "system/names.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t uniform_alignment = 16;

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(ErrorCode::invalid_argument, reason);
}

bool writes(Access access) { return access == Access::write || access == Access::read_write; }

std::string name_of(const Parameter& parameter) {
  return parameter.member != nullptr ? parameter.member->name : parameter.binding->name();
}

std::string describe(ElementType element) {
  if (element.scalar == ScalarType::none) return fmt::format("{}-byte elements", element.size);
  const std::size_t count = element.size / size_of(element.scalar);
  return fmt::format("{}-byte elements ({}{})", element.size,
                     count > 1 ? fmt::format("{} x ", count) : "", to_string(element.scalar));
}

/// Whether a value by position stands for a whole block, as against its first member.
bool is_whole_block(const ValueContent& value, const Binding& binding, const View& view) {
  if (value.buffer != nullptr) return true;
  if (value.is_list) return value.count == count_components(view.members);
  const std::size_t size = value.bytes.size();
  const Field& first = view.members.front();
  // One that is too large for the first member was meant for the block, which its error must name.
  return size_fits(size, view, binding.kind) ||
         (size > first.size() && !size_fits(size, first, binding.kind));
}

void store_numbers(const ValueContent& value, std::span<const Field> fields, std::byte* block) {
  if (const std::uint64_t wanted = count_components(fields); value.count != wanted) {
    refuse(
        fmt::format("it takes {} number{}, not {}", wanted, wanted == 1 ? "" : "s", value.count));
  }
  std::size_t next = 0;
  for (const Field& field : fields) {
    for_each_component(field, field.offset, [&](Component component) {
      value.number(next++).convert(component.type).store(block + component.offset);
    });
  }
}

void store_bytes(std::span<const std::byte> bytes, const Parameter& parameter, std::byte* block) {
  const Field* member = parameter.member;
  const Binding::Kind kind = parameter.binding->kind;
  const std::uint64_t size = member != nullptr ? member->size() : end_of(parameter.view->members);
  if (member != nullptr ? !size_fits(bytes.size(), *member, kind)
                        : !size_fits(bytes.size(), *parameter.view, kind)) {
    refuse(fmt::format("it takes {} bytes, and the struct has {}", size, bytes.size()));
  }
  std::ranges::copy(bytes.first(size), block + (member != nullptr ? member->offset : 0));
}

void store_value(const ValueContent& value, const Parameter& parameter, std::byte* block) {
  if (value.is_list) {
    store_numbers(value, fields_of(parameter), block);
  } else {
    store_bytes(value.bytes, parameter, block);
  }
}

/// Within its block.
Range bytes_of(const Parameter& parameter) {
  const std::uint64_t begin = parameter.member != nullptr ? parameter.member->offset : 0;
  return {begin, end_of(fields_of(parameter))};
}

[[noreturn]] void rethrow_for(const Parameter& parameter, const Error& error) {
  throw Error(error.code(), fmt::format("argument '{}': {}", name_of(parameter), error.what()));
}

/// For a name that fits views that differ. Bytes mean the same to them all, and numbers do not.
const View& view_for(const ValueContent& value, const Binding& binding) {
  std::vector<std::string> names;
  const View* best = nullptr;
  for (const View& view : binding.views) {
    if (value.is_list) {
      names.push_back(fmt::format("'{}'", view.block_name));
    } else if (size_fits(value.bytes.size(), view, binding.kind) &&
               (best == nullptr || end_of(view.members) > end_of(best->members))) {
      best = &view;
    }
  }
  if (value.is_list) {
    refuse("its blocks disagree on what numbers mean; give a struct, or name " +
           join(names, " or "));
  }
  return best != nullptr ? *best : binding.views.front();
}

void check_size(std::uint64_t size, std::uint64_t limit, std::string_view what) {
  if (size <= limit) return;
  throw Error(ErrorCode::limit_exceeded,
              fmt::format("{} bytes pass the device's limit of {} for {}", size, limit, what));
}

}  // namespace

void OpenScalar::store(const ValueContent& value, std::byte* scalars) const {
  try {
    store_value(value, parameter, scalars + block_offset);
  } catch (const Error& error) {
    rethrow_for(parameter, error);
  }
}

BoundArguments::BoundArguments(const Parameters& parameters, const DeviceInfo& device,
                               const Core& core)
    : parameters_(parameters), device_(device), core_(core), given_(parameters.bindings.size()) {
  for (const Binding& binding : parameters.bindings) {
    if (binding.kind == Binding::Kind::storage) continue;
    given_[index_of(binding)].first_member = member_calls_.size();
    for (const View& view : binding.views) {
      member_calls_.resize(member_calls_.size() + view.members.size());
    }
    // Push constants come first in the scalars, and are there even if unused.
    if (binding.kind == Binding::Kind::push_constants) make_room(binding);
  }
}

BoundArguments::BoundArguments(const BoundArguments& other, std::pmr::memory_resource* memory)
    : parameters_(other.parameters_),
      device_(other.device_),
      core_(other.core_),
      call_(other.call_),
      given_(other.given_, memory),
      member_calls_(other.member_calls_, memory),
      scalars_(other.scalars_, memory),
      open_(other.open_, memory) {}

std::uint64_t BoundArguments::buffer_bytes() const noexcept {
  std::uint64_t total = 0;
  for (const Given& given : given_) total += given.buffer.size_bytes();
  return total;
}

std::size_t BoundArguments::index_of(const Binding& binding) const {
  return static_cast<std::size_t>(&binding - parameters_.bindings.data());
}

std::span<const BoundArguments::Call> BoundArguments::calls_of(const Binding& binding,
                                                               const View& view) const {
  std::size_t first = given_[index_of(binding)].first_member;
  for (const View* earlier = binding.views.data(); earlier != &view; ++earlier) {
    first += earlier->members.size();
  }
  return std::span(member_calls_).subspan(first, view.members.size());
}

/// Values for all members of one view serve every view.
bool BoundArguments::has_value(const Binding& binding) const {
  if (given_[index_of(binding)].buffer_call != 0) return true;
  return binding.kind != Binding::Kind::storage &&
         std::ranges::any_of(binding.views, [&](const View& view) {
           return std::ranges::count(calls_of(binding, view), Call{0}) == 0;
         });
}

void BoundArguments::apply(ArgumentList arguments) {
  ++call_;
  // Names first, so that positions mean the same wherever the names stand among them.
  for (const Argument& argument : arguments) {
    if (argument.name.empty()) continue;
    const Parameter parameter = parameters_.at(argument.name);
    if (parameter.kind == Parameter::Kind::constant) {
      refuse(fmt::format("'{}' is a specialisation constant, which is set when compiling",
                         argument.name));
    }
    give(parameter, Internals::content(argument.value));
  }
  std::size_t binding = 0;
  for (const Argument& argument : arguments) {
    if (!argument.name.empty()) continue;
    const ValueContent value = Internals::content(argument.value);
    give(next_by_position(value, binding), value);
  }
}

Parameter BoundArguments::next_by_position(const ValueContent& value, std::size_t& index) const {
  for (; index < given_.size(); ++index) {
    const Binding& binding = parameters_.bindings[index];
    if (has_value(binding)) continue;
    if (binding.kind == Binding::Kind::storage || binding.views.empty()) {
      if (value.buffer == nullptr && binding.access == Access::none) continue;
      return {.kind = Parameter::Kind::buffer, .binding = &binding};
    }
    const View& view = binding.views.front();
    const std::span<const Call> calls = calls_of(binding, view);
    if (std::ranges::max(calls) == 0 && view.members.size() > 1 &&
        is_whole_block(value, binding, view)) {
      return {.kind = Parameter::Kind::block, .binding = &binding, .view = &view};
    }
    const Field& member = view.members[std::ranges::find(calls, Call{0}) - calls.begin()];
    return {Parameter::Kind::member, &binding, &view, &member};
  }
  refuse("too many arguments: every parameter has a value already");
}

void BoundArguments::give(const Parameter& parameter, const ValueContent& value) {
  const Binding& binding = *parameter.binding;
  // The only member of a block also names the block.
  const bool only_member = parameter.member != nullptr && parameter.view->members.size() == 1;
  try {
    if (value.buffer != nullptr) {
      if (binding.kind == Binding::Kind::push_constants ||
          (parameter.member != nullptr && !only_member)) {
        refuse("it takes a value, not a buffer");
      }
      give_buffer(binding, *value.buffer);
    } else if (binding.kind == Binding::Kind::storage || binding.views.empty()) {
      refuse("it takes a buffer, not a value");
    } else if (parameter.view == nullptr) {
      give_values({Parameter::Kind::block, &binding, &view_for(value, binding)}, value);
    } else if (only_member && !value.is_list &&
               !size_fits(value.bytes.size(), *parameter.member, binding.kind)) {
      give_values({Parameter::Kind::block, &binding, parameter.view}, value);
    } else {
      give_values(parameter, value);
    }
  } catch (const Error& error) {
    rethrow_for(parameter, error);
  }
}

void BoundArguments::give_buffer(const Binding& binding, const AnyBuffer& buffer) {
  Given& given = given_[index_of(binding)];
  if (given.buffer_call == call_) refuse("it is given twice");
  const BufferHandle* handle = Internals::handle(buffer);
  if (handle != nullptr && handle->core.get() != &core_) {
    refuse("the buffer belongs to another runtime");
  }
  if (writes(binding.access) && buffer.is_read_only()) {
    refuse("the kernel may write it, and the buffer is read-only");
  }
  if (!element_fits(buffer.element_type(), binding)) {
    refuse(fmt::format("the buffer has {}, which do not fit {}", describe(buffer.element_type()),
                       describe_views(binding)));
  }
  if (binding.kind == Binding::Kind::uniform) {
    for (const View& view : binding.views) {
      const std::span<const Call> calls = calls_of(binding, view);
      if (std::ranges::count(calls, call_) != 0) refuse("it is given twice");
      std::fill_n(member_calls_.begin() + (calls.data() - member_calls_.data()), calls.size(), 0);
    }
    close_scalars(binding, {0, UINT64_MAX});
  } else if (binding.access != Access::none) {
    check_size(buffer.size_bytes(), device_.max_storage_binding_size, "one binding");
  }
  given.buffer = buffer;
  given.buffer_call = call_;
}

/// A placeholder no longer stands for bytes that a later call has given.
void BoundArguments::close_scalars(const Binding& binding, Range bytes) {
  std::erase_if(open_, [&](const OpenScalar& open) {
    return open.parameter.binding == &binding && bytes_of(open.parameter).overlaps(bytes);
  });
}

void BoundArguments::make_room(const Binding& binding) {
  Given& given = given_[index_of(binding)];
  if (given.size != 0) return;
  const std::uint64_t size = fixed_size(binding);
  if (binding.kind == Binding::Kind::uniform) {
    check_size(size, device_.max_uniform_binding_size, "a uniform block");
  }
  given.offset = (scalars_.size() + uniform_alignment - 1) / uniform_alignment * uniform_alignment;
  given.size = size;
  scalars_.resize(given.offset + size);
}

void BoundArguments::give_values(const Parameter& parameter, const ValueContent& value) {
  const Binding& binding = *parameter.binding;
  const View& view = *parameter.view;
  const std::span<const Field> members = fields_of(parameter);
  Given& given = given_[index_of(binding)];
  const auto first = member_calls_.begin() +
                     (calls_of(binding, view).data() - member_calls_.data()) +
                     (members.data() - view.members.data());
  if (given.buffer_call == call_ || std::count(first, first + std::ssize(members), call_) != 0) {
    refuse("it is given twice");
  }
  make_room(binding);
  store_value(value, parameter, scalars_.data() + given.offset);
  if (!open_.empty()) close_scalars(binding, bytes_of(parameter));
  if (value.placeholder != nullptr) open_.push_back({*value.placeholder, parameter, given.offset});
  std::fill_n(first, members.size(), call_);
  given.buffer = {};
  given.buffer_call = 0;
}

void BoundArguments::complete(std::pmr::vector<heddle_slot>& slots,
                              std::pmr::vector<BufferUse>& buffers) const {
  slots.reserve(given_.size());
  buffers.reserve(given_.size());
  for (const Binding& binding : parameters_.bindings) {
    const bool used = binding.access != Access::none;
    if (used && !has_value(binding)) refuse_missing();
    if (binding.kind == Binding::Kind::push_constants) continue;
    heddle_slot& slot = slots.emplace_back();
    if (!used) continue;
    const Given& given = given_[index_of(binding)];
    std::uint64_t size = given.buffer.size_bytes();
    if (given.buffer_call == 0) {
      slot = {.offset = given.offset, .size = given.size};
    } else if (size != 0) {
      // A uniform block has no length to ask for, so what lies past the limit is never seen.
      if (binding.kind == Binding::Kind::uniform) {
        size = std::min(size, device_.max_uniform_binding_size);
      }
      const std::uint64_t offset = Internals::offset(given.buffer);
      buffers.push_back(
          {.region = {Internals::handle(given.buffer)->storage.get(), {offset, offset + size}},
           .access = binding.access,
           .slot = slots.size() - 1});
    }
  }
}

void BoundArguments::refuse_missing() const {
  std::vector<std::string> missing;
  for (const Binding& binding : parameters_.bindings) {
    if (binding.access == Access::none || has_value(binding)) continue;
    if (binding.kind == Binding::Kind::storage || binding.views.empty()) {
      missing.push_back(fmt::format("the buffer '{}'", binding.name()));
      continue;
    }
    const View& view = binding.views.front();
    for (std::size_t i = 0; i < view.members.size(); ++i) {
      if (calls_of(binding, view)[i] != 0) continue;
      if (view.members[i].name.empty()) {
        missing.push_back(fmt::format("the block '{}'", binding.name()));
        break;
      }
      missing.push_back(fmt::format(
          "the {} '{}'", binding.kind == Binding::Kind::uniform ? "uniform" : "push constant",
          view.members[i].name));
    }
  }
  refuse("missing argument: no value for " + join(missing));
}

}  // namespace heddle::detail
