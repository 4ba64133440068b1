#include "cli/data/views.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "cli/data/pack.hpp"

namespace heddle::cli {
namespace {

std::vector<Layout> layouts_of(const Binding& binding) {
  if (binding.views.empty()) throw UsageError("the kernel does not describe its layout");
  std::vector<Layout> layouts;
  layouts.reserve(binding.views.size());
  for (const View& view : binding.views) layouts.emplace_back(view.members);
  return layouts;
}

bool all_agree(std::span<const Layout> layouts) {
  return std::ranges::all_of(layouts, [&](const Layout& one) {
    return std::ranges::all_of(layouts,
                               [&](const Layout& other) { return one.agrees_with(other); });
  });
}

[[noreturn]] void refuse_to_choose(const Binding& binding, std::string_view question) {
  std::vector<std::string> choices;
  Binding alone = binding;
  alone.views.clear();
  const std::string number = alone.name();
  for (const View& view : binding.views) {
    alone.views = {view};
    if (alone.name() == number) continue;
    choices.push_back(
        fmt::format("'{}' ({})", alone.name(),
                    view.members.size() == 1 ? view.members[0].type_name() : "block"));
  }
  choices.emplace_back("a .bin file");
  throw UsageError("the blocks on that binding disagree on {}; use {}", question,
                   fmt::join(choices, " or "));
}

}  // namespace

const View& view_to_fill(const Parameter& parameter, const Data& data) {
  if (parameter.view) return *parameter.view;
  const Binding& binding = *parameter.binding;
  const std::vector<Layout> layouts = layouts_of(binding);
  const auto verbatim =
      std::ranges::count_if(layouts, [&](const Layout& each) { return is_verbatim(data, each); });
  const bool is_bytes = verbatim == std::ssize(layouts);
  if (!is_bytes && !is_all_zeros(data) && (verbatim > 0 || !all_agree(layouts))) {
    refuse_to_choose(binding, "what the numbers mean");
  }
  // Where none fits, packing for the first gives the reason.
  std::size_t best = 0;
  std::optional<std::uint64_t> best_size;
  for (std::size_t i = 0; i < layouts.size(); ++i) {
    std::uint64_t size = 0;
    try {
      size = packed_size(data, layouts[i]);
    } catch (const UsageError&) {
      continue;
    }
    if (!is_bytes && best_size.value_or(size) != size) refuse_to_choose(binding, "the size");
    // Bytes get no padding that they can do without.
    if (size >= best_size.value_or(UINT64_MAX)) continue;
    best = i;
    best_size = size;
  }
  return binding.views[best];
}

const View& view_to_show(const Parameter& parameter, std::uint64_t size) {
  if (parameter.view) return *parameter.view;
  const std::vector<Layout> layouts = layouts_of(*parameter.binding);
  if (!all_agree(layouts)) refuse_to_choose(*parameter.binding, "what the bytes mean");
  const auto fullest = std::ranges::max_element(layouts, {}, [&](const Layout& layout) {
    return layout.numbers_for(layout.elements_in(size));
  });
  return parameter.binding->views[fullest - layouts.begin()];
}

}  // namespace heddle::cli
