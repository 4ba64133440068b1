// What parameters are called, and finding them by name.
#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include <heddle/error.hpp>
#include <heddle/parameters.hpp>

#include "kernels/layout.hpp"
#include "system/names.hpp"

namespace heddle {
namespace {

/// How well a name fits. The best is one that the kernel's own source uses for the thing.
enum class Fit { in_source, by_block, by_member, by_number, none };

std::string index_suffix(const Binding& binding) {
  return binding.array_length == 0 ? "" : fmt::format("[{}]", binding.element);
}

std::string number_of(const Binding& binding) {
  return (binding.set == 0 ? "" : fmt::format("{}.", binding.set)) + std::to_string(binding.number);
}

/// Takes expected pieces off the front of a name. After a mismatch it takes nothing more.
class Reader {
 public:
  explicit Reader(std::string_view name) : rest_(name) {}

  Reader& text(std::string_view expected) {
    good_ = good_ && !expected.empty() && rest_.starts_with(expected);
    if (good_) rest_.remove_prefix(expected.size());
    return *this;
  }

  Reader& number(std::uint32_t expected) {
    if (!good_) return *this;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    good_ = error == std::errc() && value == expected;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return *this;
  }

  Reader& index(const Binding& binding) {
    return binding.array_length == 0 ? *this : text("[").number(binding.element).text("]");
  }

  [[nodiscard]] bool ended() const { return good_ && rest_.empty(); }

 private:
  std::string_view rest_;
  bool good_ = true;
};

Fit fit_of_member(std::string_view name, const Binding& binding, const View& view,
                  const Field& member) {
  if (Reader(name).text(member.name).index(binding).ended()) {
    return view.instance_name.empty() ? Fit::in_source : Fit::by_member;
  }
  if (name.size() <= member.name.size() || !name.ends_with(member.name)) return Fit::none;
  const auto inside = [&](std::string_view block) {
    return Reader(name).text(block).index(binding).text(".").text(member.name).ended();
  };
  if (inside(view.instance_name)) return Fit::in_source;
  return inside(view.block_name) ? Fit::by_block : Fit::none;
}

/// Calls `offer(fit, parameter)` for all that the name could mean, without allocating.
template <class Offer>
void search(const Parameters& parameters, std::string_view name, const Offer& offer) {
  using Kind = Parameter::Kind;
  const bool numeric = !name.empty() && name.front() >= '0' && name.front() <= '9';
  for (const Binding& binding : parameters.bindings) {
    const bool storage = binding.kind == Binding::Kind::storage;
    const Kind whole = storage ? Kind::buffer : Kind::block;
    for (const View& view : binding.views) {
      if (Reader(name).text(view.instance_name).index(binding).ended()) {
        offer(Fit::in_source, {whole, &binding, &view});
      } else if (Reader(name).text(view.block_name).index(binding).ended()) {
        offer(Fit::by_block, {whole, &binding, &view});
      }
      if (storage && view.members.size() != 1) continue;
      for (const Field& member : view.members) {
        const Fit fit = fit_of_member(name, binding, view, member);
        if (fit == Fit::none) continue;
        offer(fit, {storage ? whole : Kind::member, &binding, &view, storage ? nullptr : &member});
      }
    }
    const auto offer_views = [&](Fit fit) {
      if (binding.views.empty()) offer(fit, {whole, &binding});
      for (const View& view : binding.views) offer(fit, {whole, &binding, &view});
    };
    const bool pushed = binding.kind == Binding::Kind::push_constants;
    if (pushed && name == "push constants") offer_views(Fit::by_number);
    if (pushed || !numeric) continue;
    if (Reader(name).number(binding.set).text(".").number(binding.number).index(binding).ended()) {
      offer_views(Fit::in_source);
    } else if (Reader(name).number(binding.number).index(binding).ended()) {
      offer_views(binding.set == 0 ? Fit::in_source : Fit::by_number);
    }
  }
  for (const Constant& constant : parameters.constants) {
    if (!name.empty() && constant.name == name) {
      offer(Fit::in_source, {.kind = Kind::constant, .constant = &constant});
    }
  }
}

/// Whether two parameters of one binding put the same numbers in the same places.
bool mean_the_same(const Parameter& first, const Parameter& second) {
  return first.view == second.view ||
         detail::same_layout(detail::fields_of(first), detail::fields_of(second));
}

/// A name that means only this parameter.
std::string full_name(const Parameter& parameter) {
  if (parameter.constant != nullptr) return fmt::format("the constant {}", parameter.constant->id);
  const Binding& binding = *parameter.binding;
  if (parameter.member == nullptr) {
    return fmt::format("{}.{}{}", binding.set, binding.number, index_suffix(binding));
  }
  const View& view = *parameter.view;
  return fmt::format("{}{}.{}", view.instance_name.empty() ? view.block_name : view.instance_name,
                     index_suffix(binding), parameter.member->name);
}

std::vector<std::string> usual_names(const Parameters& parameters) {
  std::vector<std::string> names;
  for (const Binding& binding : parameters.bindings) {
    if (binding.kind == Binding::Kind::storage || binding.views.empty()) {
      names.push_back(binding.name());
      continue;
    }
    for (const Field& member : binding.views.front().members) names.push_back(member.name);
  }
  for (const Constant& constant : parameters.constants) names.push_back(constant.name);
  std::erase(names, "");
  return names;
}

}  // namespace

std::string Binding::name() const {
  if (!views.empty()) {
    const View& view = views.front();
    const std::string_view member =
        view.members.size() == 1 ? std::string_view(view.members.front().name) : "";
    for (const std::string_view label :
         {std::string_view(view.instance_name), member, std::string_view(view.block_name)}) {
      if (!label.empty()) return std::string(label) + index_suffix(*this);
    }
  }
  return kind == Kind::push_constants ? "push constants" : number_of(*this) + index_suffix(*this);
}

std::optional<Parameter> Parameters::find(std::string_view name) const {
  Fit best_fit = Fit::none;
  std::optional<Parameter> best;
  std::optional<Parameter> rival;
  bool views_differ = false;
  search(*this, name, [&](Fit fit, const Parameter& parameter) {
    if (fit < best_fit) {
      best_fit = fit;
      best = parameter;
      rival.reset();
      views_differ = false;
    } else if (fit == best_fit) {
      if (parameter.binding != best->binding || parameter.constant != best->constant) {
        rival = parameter;
      } else if (!mean_the_same(parameter, *best)) {
        // A buffer serves every view alike, but a member takes numbers.
        if (parameter.member != nullptr || best->member != nullptr) rival = parameter;
        views_differ = true;
      }
    }
  });
  if (rival) {
    throw Error(ErrorCode::invalid_argument,
                fmt::format("the name '{}' is ambiguous: it could mean {} or {}", name,
                            full_name(*best), full_name(*rival)));
  }
  if (views_differ) best->view = nullptr;
  return best;
}

Parameter Parameters::at(std::string_view name) const {
  if (const std::optional<Parameter> found = find(name)) return *found;
  throw Error(ErrorCode::invalid_argument, fmt::format("there is no parameter '{}'; {}", name,
                                                       detail::suggest(name, usual_names(*this))));
}

}  // namespace heddle
