// An image pipeline of embedded GLSL: colours to grey, a blur and a histogram.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/heddle.hpp>

#include "expect.hpp"
#include "shaders.hpp"

namespace {

using Colour = std::array<float, 4>;
using Levels = std::vector<float>;
using Counts = std::vector<std::uint32_t>;

constexpr int width = 75, height = 43, radius = 2;
constexpr std::size_t pixels = std::size_t{width} * height, bins = 16;
constexpr std::array<int, 2> size{width, height};
constexpr std::array<float, 3> weights{0.25f, 0.625f, 0.125f};

/// The uniform block of tone.comp.
struct Tone {
  std::array<float, 3> weights;
  float exposure;
};

std::vector<Colour> picture(std::size_t seed) {
  std::vector<Colour> colours(pixels);
  for (std::size_t i = 0; i < pixels; ++i) {
    const auto channel = [&](std::size_t step) {
      return static_cast<float>((i * step + seed) % 251) / 250;
    };
    colours[i] = {channel(1), channel(3), channel(17), 1};
  }
  return colours;
}

Levels plain_tone(const std::vector<Colour>& colours, float exposure) {
  Levels grey;
  for (const Colour& c : colours) {
    grey.push_back(
        1 - std::min((c[0] * weights[0] + c[1] * weights[1] + c[2] * weights[2]) * exposure, 1.0f));
  }
  return grey;
}

Levels plain_blur(const Levels& source) {
  Levels target;
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      float total = 0;
      for (int y = row - radius; y <= row + radius; ++y) {
        for (int x = column - radius; x <= column + radius; ++x) {
          const int index = std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1);
          total += source[static_cast<std::size_t>(index)];
        }
      }
      target.push_back(total / ((2 * radius + 1) * (2 * radius + 1)));
    }
  }
  return target;
}

Counts plain_histogram(const Levels& levels) {
  Counts counts(bins);
  for (const float level : levels)
    ++counts[std::min(static_cast<std::size_t>(level * bins), bins - 1)];
  return counts;
}

bool close(std::span<const float> a, std::span<const float> b) {
  return std::ranges::equal(a, b, [](float x, float y) { return std::abs(x - y) < 1e-4f; });
}

heddle::KernelConfiguration blur_configuration() {
  return heddle::KernelConfiguration("box")
      .set_block({16, 4})
      .define("RADIUS", radius)
      .set_optimisation(heddle::Optimisation::o1);
}

void run_pipeline(const heddle::Runtime& runtime) {
  const heddle::PendingKernel pending =
      runtime.compile_async(shaders::blur_comp(), blur_configuration());
  const heddle::Kernel tone = runtime.compile(
      shaders::tone_comp(), heddle::KernelConfiguration().set_constant("invert", true));
  const heddle::Kernel histogram = runtime.compile(
      shaders::histogram_comp(),
      heddle::KernelConfiguration().set_constant(3, bins).set_grid({(pixels + 63) / 64}));
  const heddle::Kernel blur = pending.get().bind({{"frame.size", size}});
  expect(blur.name() == "blur" && blur.workgroup_size() == heddle::Dim3{16, 4, 1});
  expect(histogram.shared_memory_size() >= bins * sizeof(std::uint32_t));

  const heddle::Parameters parameters = runtime.device().reflect(shaders::tone_comp());
  expect(parameters.at("tone").binding->kind == heddle::Binding::Kind::uniform);
  expect(parameters.at("tone.exposure").member->offset == offsetof(Tone, exposure));
  expect(parameters.at("grey").binding->access == heddle::Access::write);
  expect(parameters.at("invert").constant->id == 0 && !parameters.find("gamma"));

  const std::vector<Colour> first = picture(0), second = picture(99);
  const heddle::Buffer<Colour> colours = runtime.buffer(first);
  const auto grey = runtime.buffer<float>(pixels, heddle::Contents::undefined);
  const auto blurred = runtime.buffer<float>(pixels);
  const auto counts = runtime.buffer<std::uint32_t>(bins);
  const heddle::Grid grid = heddle::threads(width, height);

  // By position, with a struct for the uniform block.
  tone.launch(grid, {colours, grey, Tone{weights, 0.5f}, size});
  expect(close(grey.map_read(), plain_tone(first, 0.5f)));
  expect(code_of([&] { tone.launch(grid, {{"colours", colours}}); }) ==
         heddle::ErrorCode::invalid_argument);

  const heddle::Placeholder<float> exposure(1.0f);
  const heddle::Graph pipeline = runtime.record([&] {
    expect(runtime.is_recording());
    tone.launch(grid, {{"colours", colours},
                       {"grey", grey},
                       {"weights", weights},
                       {"exposure", exposure},
                       {"size", {width, height}}});
    blur.launch(grid, {{"source", grey}, {"target", blurred}});
    counts.fill(0);
    histogram.launch({{"levels", blurred}, {"counts", counts}});
  });
  const auto expect_result = [&](const std::vector<Colour>& input, float exposed) {
    const Levels levels = blurred.read();
    expect(close(levels, plain_blur(plain_tone(input, exposed))));
    expect(counts.read() == plain_histogram(levels));
  };
  pipeline.launch({{exposure, 1.5f}});
  expect_result(first, 1.5f);
  pipeline.launch({{colours, runtime.buffer(second)}, {exposure, 0.75f}});
  expect_result(second, 0.75f);
  pipeline.launch().wait();
  expect_result(first, 1.0f);

  // One row, from a slice into the caller's memory, with a grid that a buffer holds.
  Counts of_row(bins);
  const auto borrowed = runtime.borrow(of_row);
  const auto row = blurred.slice(width, width);
  histogram.launch_indirect(runtime.buffer<std::uint32_t>({2, 1, 1}), {row, borrowed});
  borrowed.sync();
  expect(of_row == plain_histogram(row.read()));
}

void find_faults(const heddle::Runtime& runtime) {
  const heddle::Device device = runtime.device("cpu", {.features = {heddle::Feature::checking}});
  const Levels levels = plain_tone(picture(5), 1);
  const auto input = runtime.borrow(levels);
  const auto counts = runtime.buffer<std::uint32_t>(bins);
  auto checked = heddle::KernelConfiguration().set_constant("bins", bins).set_check();
  const auto reports_of = [&](const heddle::Buffer<std::uint32_t>& output) {
    try {
      device.compile(shaders::histogram_comp(), checked)
          .launch(heddle::threads(pixels), {input, output})
          .wait();
    } catch (const heddle::Error& error) {
      expect(error.code() == heddle::ErrorCode::kernel_failed && !error.is_usage_error());
      return error.reports();
    }
    return std::vector<heddle::Report>();
  };
  expect(reports_of(counts).empty() && counts.read() == plain_histogram(levels));

  const heddle::Report overrun = reports_of(counts.slice(0, bins - 1)).at(0);
  expect(overrun.kind() == heddle::ReportKind::out_of_bounds);
  expect(overrun.index() == std::int64_t{bins - 1} && overrun.length() == bins - 1);
  const heddle::ReportSite& site = overrun.sites().at(0);
  expect(site.file().ends_with("histogram.comp") && site.line() == 19 &&
         site.local()[0] == bins - 1);

  // What a failed launch wrote cannot be read until it is replaced.
  expect(code_of([&] { (void)counts.read(); }) == heddle::ErrorCode::kernel_failed);
  counts.fill(0);
  checked.define("NO_BARRIER");
  expect(std::ranges::any_of(reports_of(counts), [](const heddle::Report& report) {
    return report.kind() == heddle::ReportKind::race && report.sites().size() == 2;
  }));
}

void compare_devices(const heddle::Runtime& runtime) {
  const Levels levels = plain_tone(picture(7), 1);
  const auto target = runtime.buffer<float>(pixels);
  const heddle::Comparison result = heddle::compare(
      {runtime.device("cpu"), runtime.device()}, shaders::blur_comp(), blur_configuration(),
      heddle::threads(width, height),
      {{"source", runtime.buffer(levels)}, {"target", target}, {"size", size}},
      heddle::CompareOptions().set_absolute_tolerance(1e-4).set_ulp_tolerance(4).set_repeats(2));
  expect(result.agrees() && result.reference() != nullptr && result.devices().size() == 2);
  for (const heddle::DeviceComparison& device : result.devices()) {
    expect(!device.error() && device.runs() == 3);
    const heddle::BufferDifference& difference = device.differences().at(0);
    expect(difference.name() == "target" && difference.elements() == pixels &&
           difference.beyond_tolerance() == 0);
    expect(close(heddle::Buffer<float>(runtime.buffer(device.contents(0))).read(),
                 plain_blur(levels)));
  }
  expect(target.read() == Levels(pixels));
}

}  // namespace

int main() try {
  const heddle::Runtime runtime;
  run_pipeline(runtime);
  find_faults(runtime);
  compare_devices(runtime);
  runtime.wait_idle();
  return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
