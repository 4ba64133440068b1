#include "cli/host_rules.hpp"

#include <heddle/conformance/probe.hpp>
#include <heddle/runtime.hpp>

namespace heddle::cli {
namespace {

using conformance::count_from;
using conformance::Probe;
using WordBuffer = Buffer<std::uint32_t>;

Runtime runtime_for(Probe& probe) {
  RuntimeOptions options;
  options.set_isolated().add_plugin_path(probe.plan().plugin);
  for (const auto& [backend, key, value] : probe.plan().options) {
    options.set_backend_option(backend, key, value);
  }
  options.set_log_sink([&probe](LogLevel level, std::string_view message) {
    probe.log(static_cast<heddle_log_level>(level), message);
  });
  return Runtime(options);
}

/// The plugin's device as an application sees it.
struct Application {
  explicit Application(Probe& given) : probe(given), runtime(runtime_for(given)) {}

  [[nodiscard]] Kernel compile(std::string_view name) const {
    const conformance::Source source = probe.source(name);
    if (!probe.translate(source.request()).described) {
      probe.skip("the plugin does not reflect the language");
    }
    KernelDefinition definition(source.name, source.text, source.language);
    definition.set_entry_point(source.entry_point);
    for (const Device& device : runtime.devices()) {
      if (device.info().index == probe.index()) return device.compile(definition);
    }
    const std::string why = runtime.plugins().at(0).skipped_because;
    probe.skip("the host does not offer the device: " + why);
  }

  Probe& probe;
  Runtime runtime;
};

void check_launch_order(Probe& probe) {
  const Application app(probe);
  const Kernel add = app.compile("add");
  const WordBuffer a = app.runtime.buffer(count_from(0, 64)),
                   b = app.runtime.buffer(count_from(0, 64));
  for (int round = 0; round < 5; ++round) {
    add.launch(threads(64), {a, b, 64, 1});
    a.fill(0);
    add.launch(threads(64), {b, a, 64, 10});
    b.write(count_from(500, 64));
  }
  probe.require_equal("the end of a chain", a.read(), count_from(55, 64));
  probe.require_equal("what was written last", b.read(), count_from(500, 64));
}

void check_new_buffers(Probe& probe) {
  const Application app(probe);
  const Kernel add = app.compile("add");
  // Later rounds get the memory of earlier ones.
  for (int round = 0; round < 3; ++round) {
    const WordBuffer source = app.runtime.buffer<std::uint32_t>(8);
    const WordBuffer target = app.runtime.buffer<std::uint32_t>(8);
    add.launch(threads(8), {source, target, 8, 5});
    add.launch(threads(8), {target, source, 2, 1});
    add.launch(threads(8), {source, target, 3, 1});
    probe.require_equal("a new buffer", source.read(), {6, 6, 0, 0, 0, 0, 0, 0});
    probe.require_equal("a buffer that is only written", target.read(), {7, 7, 1, 5, 5, 5, 5, 5});
    app.runtime.wait_idle();
  }
}

void check_slices(Probe& probe) {
  const Application app(probe);
  const WordBuffer source = app.runtime.buffer(count_from(0, 8));
  const WordBuffer target = app.runtime.buffer<std::uint32_t>(8);
  app.compile("add").launch(threads(3), {source.slice(1, 3), target.slice(3, 3), 3, 10});
  probe.require_equal("the buffer around a slice", target.read(), {0, 0, 0, 11, 12, 13, 0, 0});
  if (!probe.has_kernel("length")) return;
  app.compile("length").launch(groups(1), {source.slice(3, 4), target.slice(1, 1)});
  probe.require_equal("a slice's length", target.slice(1, 1).read(), {4});
}

void check_empty_launches(Probe& probe) {
  const Application app(probe);
  const Kernel add = app.compile("add");
  const WordBuffer data = app.runtime.buffer(count_from(0, 4));
  const WordBuffer none = app.runtime.buffer<std::uint32_t>(0);
  add.launch(groups(1, 0), {data, data, 4, 10}).wait();
  add.launch(groups(1), {none, data, 0, 10}).wait();
  probe.require_equal("the buffer", data.read(), count_from(0, 4));
}

}  // namespace

std::vector<conformance::Rule> host_rules() {
  using conformance::Scope;
  return {
      {"meaning.order", Scope::device,
       "Launches, fills, reads and writes behave as if they ran one by one.", check_launch_order},
      {"meaning.new_buffers", Scope::device,
       "A new buffer holds zeros, and one that is only written keeps the rest of its contents.",
       check_new_buffers},
      {"meaning.slices", Scope::device, "A slice starts at any element, and has its own length.",
       check_slices},
      {"meaning.empty_launches", Scope::device,
       "An empty buffer is legal, and an empty launch runs nothing.", check_empty_launches}};
}

}  // namespace heddle::cli
