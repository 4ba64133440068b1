// A kernel's launch over a group. Every device is given the whole buffers, and declares the bytes
// that its workgroups touch, so the runtime moves only those and lets the parts overlap.
#include <fmt/core.h>

#include "group.hpp"

namespace heddle {

struct GridSplit::Rule {
  std::string buffer;
  std::uint64_t elements;
  std::uint64_t halo;
  bool by_workgroup;
  std::shared_ptr<const Rule> earlier{};
};

struct GroupKernel::State {
  std::shared_ptr<detail::Group> group;
  /// One for each device.
  std::vector<Kernel> kernels;
};

namespace {

using namespace detail;

/// Past the end of any buffer. Products stop here, so that they cannot overflow.
constexpr std::uint64_t far_byte = std::uint64_t{1} << 62;

std::uint64_t capped_product(std::uint64_t a, std::uint64_t b) {
  return b != 0 && a > far_byte / b ? far_byte : a * b;
}

/// Where a buffer's rows lie.
struct RowLayout {
  std::string buffer;
  const Binding* binding;
  /// In bytes. Members before the array are read by all.
  std::uint64_t start;
  std::uint64_t row_size;
  std::uint64_t rows_per_workgroup;
  std::uint64_t halo;

  /// Adds what the workgroups from `first` up to `last` touch.
  void touch(std::uint64_t first, std::uint64_t last, std::vector<TouchedBytes>& touched) const {
    const auto add = [&](std::uint64_t from, std::uint64_t to, Access access) {
      const std::uint64_t offset = capped_product(from, row_size);
      touched.push_back({buffer, start + offset, capped_product(to, row_size) - offset, access});
    };
    const std::uint64_t begin = first * rows_per_workgroup;
    const std::uint64_t end = last * rows_per_workgroup;
    if (start != 0) touched.push_back({buffer, 0, start, Access::read});
    if (halo != 0) add(begin - std::min(begin, halo), end + halo, Access::read);
    add(begin, end, Access::read_write);
  }
};

[[noreturn]] void refuse_split(const Kernel& kernel, std::string_view buffer,
                               std::string_view reason) {
  throw Error(ErrorCode::invalid_argument,
              fmt::format("kernel '{}': the buffer '{}' {}", kernel.name(), buffer, reason));
}

/// With rows of one element. A binding that declares no block is an array of bytes.
RowLayout array_named(const Kernel& kernel, const std::string& name) {
  const std::optional<Parameter> parameter = kernel.parameters().find(name);
  if (!parameter || parameter->kind != Parameter::Kind::buffer) {
    refuse_split(kernel, name, "is split, and is none of the kernel's storage buffers");
  }
  const Binding& binding = *parameter->binding;
  if (binding.views.empty()) return {name, &binding, 0, 1};
  const View& view = parameter->view != nullptr ? *parameter->view : binding.views.front();
  if (view.members.empty() || view.members.back().stride == 0) {
    refuse_split(kernel, name, "is split, and its block does not end in an array");
  }
  return {name, &binding, view.members.back().offset, view.members.back().stride};
}

void require_one_split_each(const Kernel& kernel, std::span<const RowLayout> layouts) {
  for (const Binding& binding : kernel.parameters().bindings) {
    const auto count = std::ranges::count(layouts, &binding, &RowLayout::binding);
    if (count > 1) refuse_split(kernel, binding.name(), "is split twice");
    if (count == 0 && may_write(binding)) {
      refuse_split(kernel, binding.name(), "is written and has no declared split");
    }
  }
}

/// 0 for a grid that is empty or too large, which `Kernel::launch` knows what to do with.
Dim3 workgroups_in(const Grid& grid, Dim3 workgroup) {
  const auto [x, y, z] = grid.size();
  if (std::min({x, y, z}) == 0 || std::max({x, y, z}) > UINT32_MAX) return {0, 0, 0};
  const auto count = [&](std::uint64_t given, std::uint32_t size) {
    return static_cast<std::uint32_t>(grid.unit() == Grid::Unit::threads ? (given - 1) / size + 1
                                                                         : given);
  };
  return {count(x, workgroup.x), count(y, workgroup.y), count(z, workgroup.z)};
}

}  // namespace

GridSplit& GridSplit::add(Rule rule) {
  rule.earlier = rules_;
  rules_ = std::make_shared<const Rule>(std::move(rule));
  return *this;
}

GridSplit& GridSplit::by_row(std::string buffer, std::size_t elements, Halo halo) {
  return add({std::move(buffer), elements, halo.rows, false});
}

GridSplit& GridSplit::by_workgroup(std::string buffer, std::size_t elements, Halo halo) {
  return add({std::move(buffer), elements, halo.rows, true});
}

GroupKernel DeviceGroup::compile(const KernelDefinition& definition,
                                 const KernelConfiguration& configuration) const {
  std::vector<Kernel> kernels;
  for (const Device& device : devices()) {
    kernels.push_back(device.compile(definition, configuration));
    if (kernels.back().workgroup_size() == kernels.front().workgroup_size()) continue;
    throw Error(
        ErrorCode::unsupported,
        fmt::format("kernel '{}': its workgroup size differs between {} and {}; set a block",
                    definition.name(), devices().front().id(), device.id()));
  }
  return GroupKernel(
      std::make_shared<const GroupKernel::State>(GroupKernel::State{state_, std::move(kernels)}));
}

Event GroupKernel::launch(const Grid& grid, const GridSplit& split, ArgumentList arguments) const {
  const std::vector<Kernel>& kernels = state_->kernels;
  const Kernel& model = kernels.front();
  const auto axis_number = static_cast<std::size_t>(split.axis_);
  const auto axis = std::array{&Dim3::x, &Dim3::y, &Dim3::z}.at(axis_number);
  const std::uint32_t width = model.workgroup_size().*axis;
  std::vector<RowLayout> layouts;
  for (const auto* rule = split.rules_.get(); rule != nullptr; rule = rule->earlier.get()) {
    RowLayout& layout = layouts.emplace_back(array_named(model, rule->buffer));
    layout.row_size = capped_product(layout.row_size, rule->elements);
    layout.rows_per_workgroup = rule->by_workgroup ? 1 : width;
    layout.halo = std::min(rule->halo, far_byte);
  }
  require_one_split_each(model, layouts);
  const Dim3 all = workgroups_in(grid, model.workgroup_size());
  if (all.x == 0) return model.launch(grid, arguments);

  // Shares are in invocations, so that kernels with different workgroups split a buffer alike.
  Group& group = *state_->group;
  const auto held = group.lock_for_work();
  const std::int64_t padded = std::int64_t{all.*axis} * width;
  const std::int64_t length = grid.unit() == Grid::Unit::threads
                                  ? static_cast<std::int64_t>(grid.size()[axis_number])
                                  : padded;
  GroupLaunch launch = group.begin_on_grid(length, model.id());
  std::vector<std::pair<std::size_t, GridPart>> parts;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    const RowSpan indices = indices_of(launch.shares, i).within({0, padded});
    const auto first = static_cast<std::uint32_t>((indices.begin + width / 2) / width);
    const auto last = static_cast<std::uint32_t>((indices.end + width / 2) / width);
    if (first == last) continue;
    GridPart part{.count = all};
    part.first.*axis = first;
    part.count.*axis = last - first;
    for (const RowLayout& layout : layouts) layout.touch(first, last, part.touched);
    launch.rows[i] = std::int64_t{last - first} * width;
    parts.emplace_back(i, std::move(part));
  }
  // Fetching for all first keeps one part's halo from queueing behind another part's kernel, and
  // has any refusal come before a part has run.
  for (auto& [device, part] : parts) {
    if (parts.size() == 1) break;
    const std::uint32_t count = std::exchange(part.count.*axis, 0);
    kernels[device].launch_part(grid, part, arguments);
    part.count.*axis = count;
  }
  for (const auto& [device, part] : parts) {
    launch.events[device] = kernels[device].launch_part(grid, part, arguments);
  }
  return group.finish(std::move(launch));
}

}  // namespace heddle
