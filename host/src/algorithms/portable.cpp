#include "portable.hpp"

#include <fmt/core.h>

namespace heddle::detail {
namespace {

constexpr std::string_view combine_source =
#include "combine.glsl.inc"
    ;
constexpr std::string_view compact_source =
#include "compact.glsl.inc"
    ;
constexpr std::string_view sort_source =
#include "sort.glsl.inc"
    ;

/// Enough workgroups to fill a large GPU, and few enough for one to combine their results.
constexpr std::size_t most_stretches = 1024;

/// A length, cut up among workgroups.
struct Stretches {
  explicit Stretches(std::size_t elements) {
    // Whole tiles of the scan's, at either size of workgroup.
    constexpr std::size_t unit = std::size_t{5} * 256 * 2;
    length =
        std::max<std::size_t>(1, (elements + unit * most_stretches - 1) / (unit * most_stretches)) *
        unit;
    count = std::max<std::size_t>(1, (elements + length - 1) / length);
  }

  std::size_t length;
  std::size_t count;
};

std::string identity_text(Combiner combiner, ScalarType type) {
  const std::uint64_t bits = identity_of(combiner, type).bits();
  switch (type) {
    case ScalarType::float32: return fmt::format("uintBitsToFloat({}u)", bits);
    case ScalarType::float64: return fmt::format("packDouble2x32(uvec2(0u, {}u))", bits >> 32);
    default: return fmt::format("{}({}u{})", to_string(type), bits, size_of(type) == 8 ? "l" : "");
  }
}

class Portable {
 public:
  Portable(const Device& device, const heddle_primitive_request& request)
      : device_(device), request_(request), type_(static_cast<ScalarType>(request.number)) {}

  void reduce(const AnyBuffer& input, const AnyBuffer& result) const {
    const Stretches stretches(input.size());
    const AnyBuffer totals = stretches.count == 1 ? input : totals_of(input, stretches);
    combiner_kernel(std::nullopt).launch(groups(1), {totals, result, stretches.length});
  }

  void scan(const AnyBuffer& input, const AnyBuffer& output) const {
    const Stretches stretches(input.size());
    const AnyBuffer totals = stretches.count == 1 ? AnyBuffer() : totals_of(input, stretches);
    combiner_kernel(request_.kind == HEDDLE_PRIMITIVE_INCLUSIVE_SCAN)
        .launch(groups(stretches.count), {input, output, totals, stretches.length});
  }

  void compact(std::span<const AnyBuffer> buffers) const {
    const AnyBuffer& flags = buffers[1];
    sum_words(flags, HEDDLE_PRIMITIVE_INCLUSIVE_SCAN);
    kernel('c', compact_source, [this] { return item_macros(); })
        .launch(threads(std::max<std::size_t>(flags.size(), 1)),
                {buffers[0].as({}), flags, buffers[2].as({}), buffers[3]});
  }

  void sort(std::span<const AnyBuffer> buffers) const {
    const std::size_t key_size = size_of(type_);
    const auto key_macros = [&] {
      const bool real = type_ == ScalarType::float32 || type_ == ScalarType::float64;
      return fmt::format("#define KEY_WORDS {}\n#define REAL {}\n#define SIGNED {}\n", key_size / 4,
                         real, type_ != ScalarType::uint32 && type_ != ScalarType::uint64);
    };
    const Kernel count = kernel('n', sort_source, key_macros);
    const Kernel move = kernel('m', sort_source, [&] { return key_macros() + item_macros(); });
    const Stretches stretches(buffers[0].size());
    const auto places =
        device_.runtime().buffer<std::uint32_t>(256 * stretches.count, Contents::undefined);
    // An even number of passes ends where it began.
    for (std::size_t pass = 0; pass < key_size; ++pass) {
      const auto from = buffers.subspan(pass % 2 * 2);
      const auto to = buffers.subspan(2 - pass % 2 * 2);
      count.launch(groups(stretches.count), {from[0].as({}), places, stretches.length, 8 * pass});
      sum_words(places, HEDDLE_PRIMITIVE_EXCLUSIVE_SCAN);
      move.launch(groups(stretches.count), {from[0].as({}), places, to[0].as({}), from[1].as({}),
                                            to[1].as({}), stretches.length, 8 * pass});
    }
  }

 private:
  template <class Macros>
  [[nodiscard]] Kernel kernel(char part, std::string_view source, const Macros& macros) const {
    return kernel_for(device_, request_, part, [&] {
      const DeviceInfo& info = device_.info();
      // Vulkan promises only 128.
      const bool roomy = std::min(info.max_workgroup_invocations, info.max_workgroup_size.x) >= 256;
      return KernelRecipe{{name_of(request_), fmt::format("#version 450\n{}#define GROUP {}\n{}",
                                                          macros(), roomy ? 256 : 128, source)},
                          KernelConfiguration().set_check(Check::off)};
    });
  }

  /// To reduce, unless it is told which kind of scan.
  [[nodiscard]] Kernel combiner_kernel(std::optional<bool> inclusive) const {
    return kernel(inclusive ? 's' : 'r', combine_source, [&] {
      constexpr std::array formulas{"a + b", "a * b", "min(a, b)", "max(a, b)"};
      const bool long_integer = type_ == ScalarType::int64 || type_ == ScalarType::uint64;
      return fmt::format("{}#define T {}\n#define COMBINE(a, b) {}\n#define IDENTITY {}\n{}",
                         long_integer ? sized_types : "", to_string(type_),
                         formulas.at(request_.combiner),
                         identity_text(static_cast<Combiner>(request_.combiner), type_),
                         inclusive ? fmt::format("#define INCLUSIVE {}\n", *inclusive) : "");
    });
  }

  [[nodiscard]] std::string item_macros() const {
    const std::uint32_t size = request_.item_size;
    if (size % 4 == 0) return fmt::format("#define WORD uint\n#define WORDS {}u\n", size / 4);
    return fmt::format("{}#define WORD uint8_t\n#define WORDS {}u\n", sized_types, size);
  }

  [[nodiscard]] AnyBuffer totals_of(const AnyBuffer& input, Stretches stretches) const {
    AnyBuffer totals =
        device_.runtime().buffer(input.element_type(), stretches.count, Contents::undefined);
    combiner_kernel(std::nullopt)
        .launch(groups(stretches.count), {input, totals, stretches.length});
    return totals;
  }

  void sum_words(const AnyBuffer& words, heddle_primitive_kind kind) const {
    Portable(device_, {.kind = kind, .number = HEDDLE_SCALAR_UINT32}).scan(words, words);
  }

  static constexpr const char* sized_types =
      "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

  const Device& device_;
  heddle_primitive_request request_;
  ScalarType type_;
};

}  // namespace

void run_portable(const Device& device, const heddle_primitive_request& request,
                  std::span<const AnyBuffer> buffers) {
  const Portable portable(device, request);
  switch (request.kind) {
    case HEDDLE_PRIMITIVE_REDUCE: return portable.reduce(buffers[0], buffers[1]);
    case HEDDLE_PRIMITIVE_COMPACT: return portable.compact(buffers);
    case HEDDLE_PRIMITIVE_SORT: return portable.sort(buffers);
    default: return portable.scan(buffers[0], buffers[1]);
  }
}

}  // namespace heddle::detail
