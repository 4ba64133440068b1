#include "subjects.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

namespace heddle::detail {
namespace {

/// An array of the element's numbers, or else of bytes.
View view_of_elements(const std::string& name, ElementType element) {
  Field entry{.scalar = element.scalar == ScalarType::none ? ScalarType::uint8 : element.scalar};
  const std::uint64_t width = size_of(entry.scalar);
  if (element.size != width) {
    entry = Field{.kind = Field::Kind::array,
                  .length = element.size / width,
                  .stride = width,
                  .children = {entry}};
  }
  return {.members = {Field{.name = name,
                            .kind = Field::Kind::runtime_array,
                            .stride = element.size,
                            .children = {entry}}}};
}

bool holds_only(const Field& field, ScalarType type) {
  if (field.kind == Field::Kind::number) return field.scalar == type;
  return std::ranges::all_of(field.children,
                             [type](const Field& child) { return holds_only(child, type); });
}

/// First the one that the argument names, or else the first that has the buffer's type.
std::vector<View> views_in_order(const Parameter& parameter, ElementType element) {
  const Binding& binding = *parameter.binding;
  if (binding.views.empty()) return {view_of_elements(binding.name(), element)};
  std::vector<View> views = binding.views;
  const auto typed = [&](const View& view) {
    return std::ranges::all_of(
        view.members, [&](const Field& member) { return holds_only(member, element.scalar); });
  };
  const auto best = parameter.view != nullptr
                        ? views.begin() + (parameter.view - binding.views.data())
                        : std::ranges::find_if(views, typed);
  if (best != views.end()) std::rotate(views.begin(), best, best + 1);
  return views;
}

/// Works out the parameter of each argument, by the rules of `Argument`.
class Assignment {
 public:
  explicit Assignment(const Kernel& kernel) : kernel_(kernel) {}

  Parameter by_name(const std::string& name) { return give(kernel_.parameters().at(name)); }

  /// Call it after all the names.
  Parameter by_position(const Argument& given) {
    const std::vector<Binding>& bindings = kernel_.parameters().bindings;
    for (; next_ < bindings.size(); ++next_) {
      const Binding& binding = bindings[next_];
      if (has_value(binding)) continue;
      if (given.value.buffer() != nullptr) return give({.binding = &binding});
      if (binding.kind == Binding::Kind::storage || binding.views.empty()) continue;
      const View& view = binding.views.front();
      const bool whole = members_given_[&view] == 0 && is_whole_block(given.value, binding);
      return give(
          {.binding = &binding, .view = &view, .member = whole ? nullptr : view.members.data()});
    }
    return {};
  }

 private:
  Parameter give(const Parameter& parameter) {
    if (parameter.member != nullptr) {
      ++members_given_[parameter.view];
    } else {
      given_whole_.push_back(parameter.binding);
    }
    return parameter;
  }

  bool has_value(const Binding& binding) {
    return std::ranges::count(given_whole_, &binding) != 0 ||
           std::ranges::any_of(binding.views, [&](const View& view) {
             return members_given_[&view] >= view.members.size();
           });
  }

  /// A value does not show what it holds, but the kernel says whether the block takes it.
  [[nodiscard]] bool is_whole_block(const Value& value, const Binding& binding) const {
    // No buffer comes after the push constants.
    if (binding.kind != Binding::Kind::uniform) return false;
    std::string name = binding.views.front().block_name;
    if (binding.views.size() == 1 || name.empty())
      name = fmt::format("{}.{}", binding.set, binding.number);
    if (binding.array_length != 0) name += fmt::format("[{}]", binding.element);
    try {
      return kernel_.bind({{name, value}}).valid();
    } catch (const Error&) {
      return false;
    }
  }

  const Kernel& kernel_;
  std::vector<const Binding*> given_whole_;
  std::map<const View*, std::size_t> members_given_;
  std::size_t next_ = 0;
};

}  // namespace

std::vector<Subject> subjects_of(const Kernel& kernel, std::span<const Argument> arguments) {
  Assignment assignment(kernel);
  std::vector<Parameter> parameters(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = arguments[i].name;
    if (!name.empty()) parameters[i] = assignment.by_name(name);
  }
  std::vector<Subject> subjects;
  std::size_t copies = 0;
  const auto is_written = [](const Binding& binding) {
    return binding.kind == Binding::Kind::storage &&
           (binding.access == Access::write || binding.access == Access::read_write);
  };
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Argument& given = arguments[i];
    const std::string& name = given.name;
    if (name.empty()) parameters[i] = assignment.by_position(given);
    if (given.value.buffer() == nullptr) continue;
    const Binding* binding = parameters[i].binding;
    const std::size_t copy = copies++;
    if (binding == nullptr || !is_written(*binding)) continue;
    subjects.push_back({name.empty() ? binding->name() : name, copy,
                        views_in_order(parameters[i], given.value.buffer()->element_type())});
  }
  return subjects;
}

std::vector<Subject> subjects_of(std::span<const AnyBuffer> buffers) {
  std::vector<Subject> subjects;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].is_read_only()) continue;
    const std::string name = fmt::format("buffer{}", i);
    subjects.push_back({name, i, {view_of_elements(name, buffers[i].element_type())}});
  }
  return subjects;
}

}  // namespace heddle::detail
