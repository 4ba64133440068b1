// One call of `parallel_for`. It traces the body every time, so that nothing captured can go stale,
// and the trace is the key to the kernel.
#include <fmt/core.h>

#include <heddle/parallel_for.hpp>

#include "glsl_writer.hpp"
#include "text_code.hpp"
#include "window.hpp"

namespace heddle {

struct Loop::Settings {
  std::string name;
  std::optional<Dim3> block;
  std::optional<Bounds> bounds;
  std::optional<Check> check;
  std::function<void(std::string_view)> source_sink;
};

Loop::Loop(const Device& device, std::source_location site)
    : runtime_(device.runtime()), device_(device), site_(site) {}

Loop::Loop(const Runtime& runtime, std::source_location site) : runtime_(runtime), site_(site) {}

Loop::Settings& Loop::edit() {
  const auto own =
      settings_ ? std::make_shared<Settings>(*settings_) : std::make_shared<Settings>();
  settings_ = own;
  return *own;
}

Loop& Loop::set_name(std::string name) {
  edit().name = std::move(name);
  return *this;
}

Loop& Loop::set_block(Dim3 size) {
  if (size.x == 0 || size.y == 0 || size.z == 0) {
    throw Error(ErrorCode::invalid_argument, "no axis of a block may be 0");
  }
  edit().block = size;
  return *this;
}

Loop& Loop::set_bounds(Bounds bounds) {
  edit().bounds = bounds;
  return *this;
}

Loop& Loop::set_check(Check check) {
  edit().check = check;
  return *this;
}

Loop& Loop::set_source_sink(std::function<void(std::string_view)> sink) {
  edit().source_sink = std::move(sink);
  return *this;
}

std::string Loop::name() const {
  if (settings_ && !settings_->name.empty()) return settings_->name;
  const std::string_view path = site_.file_name();
  return fmt::format("{}:{}", path.substr(path.rfind('/') + 1), site_.line());
}

Device Loop::device() const {
  if (device_) return *device_;
  return runtime_.device_for_kernel(name(), settings_ ? settings_->check : std::nullopt,
                                    language::glsl);
}

namespace detail {

int length_of(Range range) {
  if (range.end <= range.begin) return 0;
  if (range.begin < INT32_MIN || range.end > INT32_MAX || range.end - range.begin > INT32_MAX) {
    throw Error(
        ErrorCode::limit_exceeded,
        fmt::format("the range from {} to {} passes the limit: its ends and its length must "
                    "each fit an int",
                    range.begin, range.end));
  }
  return static_cast<int>(range.end - range.begin);
}

namespace {

void check_shape(const LoopParameter& parameter) {
  // Rounding cannot matter below the limit on the size.
  double product = 1;
  for (const std::size_t extent : std::span(parameter.extents).first(parameter.rank)) {
    product *= static_cast<double>(extent);
  }
  const bool suits = parameter.first_row ? holds_whole_rows(parameter)
                                         : product == static_cast<double>(parameter.size);
  if (parameter.size <= INT32_MAX && suits) return;
  if (parameter.size > INT32_MAX) {
    throw Error(ErrorCode::limit_exceeded,
                fmt::format("a buffer of {} elements passes the limit of {}; give it in slices",
                            parameter.size, INT32_MAX));
  }
  std::string shape;
  for (const std::size_t extent : std::span(parameter.extents).first(parameter.rank)) {
    shape += fmt::format("{}{}", shape.empty() ? "" : " x ", static_cast<std::int64_t>(extent));
  }
  if (parameter.first_row) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("a buffer of {} elements is not whole rows, from row {} on, of the shape {}",
                    parameter.size, static_cast<std::int64_t>(*parameter.first_row), shape));
  }
  throw Error(
      ErrorCode::invalid_argument,
      fmt::format("a buffer of {} elements cannot have the shape {}", parameter.size, shape));
}

/// The steps that a kernel starts with, and the launch's arguments that go with them.
class Prologue {
 public:
  Prologue(const LoopCall& call, std::pmr::memory_resource& memory)
      : arguments(&memory), starts(&memory), steps_(&memory) {
    std::size_t extents = 0;
    for (const LoopParameter& each : call.parameters) {
      extents += each.first_row ? each.rank + 2 : each.rank > 1 ? each.rank : 0;
    }
    arguments.reserve(2 * call.ranges.size() + call.parameters.size() + extents);
    // `starts` points into it.
    steps_.reserve(call.ranges.size() + call.parameters.size() + extents);
    starts.reserve(call.ranges.size() + call.parameters.size());
    for (const LoopParameter& each : call.parameters) {
      if (each.rank != 0) arguments.emplace_back(each.value);
    }
    add_indices(call.ranges);
    for (const LoopParameter& each : call.parameters) add_parameter(each);
  }

  std::pmr::vector<Argument> arguments;
  /// For each of the body's parameters, its steps.
  std::pmr::vector<const TraceId*> starts;

 private:
  TraceId argument(const TracedType* type, const Value& value) {
    arguments.emplace_back(value);
    return trace(TraceOp::argument, type);
  }

  void add_indices(std::span<const Range> ranges) {
    std::array<TraceId, 3> positions;
    TraceId outside;
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      positions[i] = trace(TraceOp::invocation, type_of<unsigned>, {}, ranges.size() - 1 - i);
      const TraceId past = trace(TraceOp::less_equal, type_of<bool>,
                                 {argument(type_of<unsigned>, length_of(ranges[i])), positions[i]});
      outside = i == 0 ? past : trace(TraceOp::logical_or, type_of<bool>, {outside, past});
    }
    trace(TraceOp::begin_if, nullptr, {outside});
    trace(TraceOp::leave);
    trace(TraceOp::end_block);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      const std::int64_t begin = length_of(ranges[i]) != 0 ? ranges[i].begin : 0;
      const TraceId position = trace(TraceOp::copy, type_of<int>, {positions[i]});
      starts.push_back(&steps_.emplace_back(
          trace(TraceOp::add, type_of<int>, {position, argument(type_of<int>, begin)})));
    }
  }

  void add_parameter(const LoopParameter& parameter) {
    starts.push_back(&steps_.emplace_back(parameter.rank == 0
                                              ? argument(parameter.type, parameter.value)
                                              : trace(TraceOp::buffer, parameter.type)));
    if (parameter.rank != 0) check_shape(parameter);
    if (parameter.rank < 2 && !parameter.first_row) return;
    for (std::size_t i = 0; i < parameter.rank; ++i) {
      steps_.push_back(argument(type_of<int>, parameter.extents[i]));
    }
    if (!parameter.first_row) return;
    steps_.push_back(argument(type_of<int>, *parameter.first_row));
    steps_.push_back(whole_fits_int(parameter) ? TraceId()
                                               : argument(type_of<unsigned>, rows_held(parameter)));
  }

  std::pmr::vector<TraceId> steps_;
};

/// Rows of 32 are a warp, or whole vectors. Longer ones would share fewer of their neighbours'
/// loads and branches.
Dim3 default_block(const DeviceInfo& device, std::size_t rank) {
  Dim3 block = rank == 1 ? Dim3{256} : rank == 2 ? Dim3{32, 8} : Dim3{32, 4, 2};
  const Dim3 most = device.max_workgroup_size;
  block = {std::min(block.x, most.x), std::min(block.y, most.y), std::min(block.z, most.z)};
  while (block.x * block.y * block.z > std::max(device.max_workgroup_invocations, 1U)) {
    (block.z > 1 ? block.z : block.y > 1 ? block.y : block.x) /= 2;
  }
  return block;
}

/// True once, for the trace that fills the history.
bool keeps_changing(LoopHistory& history, std::string_view trace_bytes) {
  const std::size_t hash = std::hash<std::string_view>()(trace_bytes) | 1;
  for (std::atomic<std::size_t>& slot : history.traces) {
    std::size_t seen = 0;
    if (slot.compare_exchange_strong(seen, hash)) return &slot == &history.traces.back();
    if (seen == hash) break;
  }
  return false;
}

template <class T>
void append_bytes(std::pmr::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

KernelRecipe LoopCall::recipe(std::span<const TraceStep> steps, const Device& device) const {
  const Loop::Settings settings = loop.settings_ ? *loop.settings_ : Loop::Settings();
  const Dim3 block = settings.block.value_or(default_block(device.info(), ranges.size()));
  if ((ranges.size() < 2 && block.y > 1) || (ranges.size() < 3 && block.z > 1)) {
    throw Error(ErrorCode::invalid_argument, "its block has more dimensions than its ranges");
  }
  const std::string_view bytes(reinterpret_cast<const char*>(steps.data()), steps.size_bytes());
  if (keeps_changing(history, bytes)) {
    loop.runtime_.log(
        LogLevel::warning,
        fmt::format(
            "kernel '{}' has been compiled in {} different forms. A value that it captures, "
            "or a global, keeps changing; pass that to parallel_for as an argument",
            loop.name(), history.traces.size()));
  }
  KernelDefinition definition(loop.name(), write_glsl(steps, block));
  definition.set_metadata(std::string(call_site_key),
                          fmt::format("{}:{}", loop.site_.file_name(), loop.site_.line()));
  return {definition, KernelConfiguration().set_bounds(settings.bounds).set_check(settings.check)};
}

/// With no device, the settings choose one.
template <class Use>
auto LoopCall::with_launch(const Device* device, const Use& use) const {
  // Enough for some hundreds of steps. More go on to the heap.
  std::array<std::byte, 48 << 10> stack;
  std::pmr::monotonic_buffer_resource memory(stack.data(), stack.size());
  const auto naming_errors = [this](const auto& action) {
    try {
      return action();
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("kernel '{}': {}", loop.name(), error.what()),
                  error.reports());
    }
  };

  Trace recorded(memory);
  std::optional<Prologue> prologue;
  const std::span<const TraceStep> steps = naming_errors([&] {
    trace_body(body, prologue.emplace(*this, memory).starts.data());
    return recorded.finish();
  });

  const Loop::Settings* settings = loop.settings_.get();
  std::pmr::string key("heddle.parallel_for", &memory);
  key.reserve(steps.size_bytes() + 128);
  append_bytes(key, steps.size());
  key.append(reinterpret_cast<const char*>(steps.data()), steps.size_bytes());
  append_bytes(key, loop.site_.file_name());
  append_bytes(key, loop.site_.line());
  if (settings != nullptr) {
    append_bytes(key, settings->block.value_or(Dim3{0, 0, 0}));
    append_bytes(key, settings->bounds ? static_cast<int>(*settings->bounds) : -1);
    append_bytes(key, settings->check ? static_cast<int>(*settings->check) : -1);
    key.append(settings->name);
  }
  const auto make = [&] {
    return naming_errors(
        [&] { return recipe(steps, device != nullptr ? *device : loop.device()); });
  };
  const Kernel kernel = device != nullptr ? device->compile_once(key, std::cref(make))
                                          : loop.runtime_.compile_once(key, std::cref(make));
  if (settings != nullptr && settings->source_sink) settings->source_sink(kernel.source());

  std::array<std::uint64_t, 3> size{1, 1, 1};
  for (std::size_t i = 0; i < ranges.size(); ++i)
    size[ranges.size() - 1 - i] = length_of(ranges[i]);
  return use(kernel, threads(size[0], size[1], size[2]),
             std::span<const Argument>(prologue->arguments));
}

Event LoopCall::run() const {
  return with_launch(loop.device_ ? &*loop.device_ : nullptr,
                     [](const Kernel& kernel, const Grid& grid, ArgumentList arguments) {
                       return kernel.launch(grid, arguments);
                     });
}

PreparedLoop LoopCall::prepare(const Device& device) const {
  return with_launch(&device, [](const Kernel& kernel, const Grid& grid, ArgumentList arguments) {
    return PreparedLoop{kernel, grid, std::vector(arguments.begin(), arguments.end())};
  });
}

}  // namespace detail
}  // namespace heddle
