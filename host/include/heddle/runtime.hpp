#pragma once

#include <heddle/device.hpp>
#include <heddle/runtime_options.hpp>

namespace heddle {

class Cache;
class Graph;
class Metrics;

namespace detail {
class Core;
}

/// The library's version, such as "1.0.0".
[[nodiscard]] HEDDLE_API std::string_view version() noexcept;

/// What an application needs of a device: `{.features = {Feature::float64}}`. Every member has an
/// initialiser, so that `-Wextra` does not warn of those left out.
struct Requirements {
  std::vector<Feature> features{};
  std::uint64_t memory_size = 0;    ///< At least this many bytes.
  std::uint32_t subgroup_size = 0;  ///< A size that kernels can require, or 0.
  std::string language{};           ///< A language that it takes, or empty.
  /// Any further test. It gives the reason to pass a device over, or nothing to accept it.
  std::function<std::optional<std::string>(const DeviceInfo&)> reject{};
};

/// A plugin's file that the runtime found.
struct PluginInfo {
  std::string path;
  std::string name;     ///< The backend's; empty if the file did not load.
  std::string version;  ///< Likewise.
  /// Why it is not used: it is broken, disabled, or has the name of an earlier one, or its backend
  /// failed to start. Empty for one in use.
  std::string skipped_because;
};

/// One setting in force.
struct Setting {
  std::string key;     ///< Dotted, such as "backends.cpu.threads".
  std::string value;   ///< As TOML spells it.
  std::string origin;  ///< Such as "default", "application", "FILE:LINE" or a variable's name.
};

/// The way in: it reads the configuration, finds plugins, and orders all work on its buffers. Cheap
/// to copy and safe to share between threads. Every handle keeps it alive, and work in flight
/// outlives them all. In a forked child, calls on what the parent made throw.
class HEDDLE_API Runtime {
 public:
  /// Throws `invalid_setting` for a wrong configuration. No backend starts until it is needed.
  Runtime();
  explicit Runtime(const RuntimeOptions& options);
  Runtime(const Runtime&) = default;
  Runtime& operator=(const Runtime&) = default;

  /// The first device of the `devices` setting that is present and meets the requirements. Throws
  /// `no_device`, with the reasons and the devices present, if there is none. With `check` set, it
  /// passes over those that lack `Feature::checking`.
  [[nodiscard]] Device device(const Requirements& requirements = {}) const;

  /// The same for one selector, whatever the settings say: "vulkan", "vulkan:1", "vulkan:nvidia",
  /// "gpu" or "auto", in any letter case. With "auto", each launch runs on the device, of all that
  /// meet the requirements, that has been fastest for that kernel and size.
  [[nodiscard]] Device device(std::string_view selector,
                              const Requirements& requirements = {}) const;

  /// The device that `compile` uses for a kernel of this name: its `[kernels.NAME]` device, or else
  /// `device()`. `check` is as in the kernel's configuration. Given a `language`, it passes over
  /// devices that do not take it.
  [[nodiscard]] Device device_for_kernel(std::string_view name,
                                         std::optional<Check> check = std::nullopt,
                                         std::string_view language = {}) const;

  /// As `device`, but it says why each candidate was passed over, and finding none is no error.
  [[nodiscard]] Selection select(const Requirements& requirements = {}) const;
  [[nodiscard]] Selection select(std::string_view selector,
                                 const Requirements& requirements = {}) const;

  /// Every device. It starts every backend.
  [[nodiscard]] std::vector<Device> devices() const;

  /// Every plugin found, in the order found. Ask after `devices` to learn of failures to start.
  [[nodiscard]] std::vector<PluginInfo> plugins() const;

  /// The configuration file that was read, if any.
  [[nodiscard]] std::optional<std::string> configuration_file() const;

  /// The settings in force, and where each came from.
  [[nodiscard]] std::vector<Setting> settings() const;

  /// Compiles for the `device_for_kernel` of the definition's name and language.
  [[nodiscard]] Kernel compile(const KernelDefinition& definition,
                               const KernelConfiguration& configuration = {}) const;

  /// The same on another thread.
  [[nodiscard]] PendingKernel compile_async(const KernelDefinition& definition,
                                            const KernelConfiguration& configuration = {}) const;

  /// As `Device::compile_once`, on the device that `compile` would choose.
  [[nodiscard]] Kernel compile_once(std::string_view key,
                                    const std::function<KernelRecipe()>& make) const;

  /// Runs `calls`, and gives the launches, copies, fills and writes that it made on this thread, in
  /// place of carrying them out. Their events have already succeeded. A buffer of zeros that it
  /// makes is cleared by each replay. Reading, mapping or synchronising a buffer meanwhile throws.
  [[nodiscard]] Graph record(const std::function<void()>& calls) const;

  /// Whether this thread is inside `record`.
  [[nodiscard]] bool is_recording() const noexcept;

  /// What has run, and how long it took. See <heddle/metrics.hpp>.
  [[nodiscard]] Metrics metrics() const;

  /// The compiled kernels on disk. See <heddle/cache.hpp>.
  [[nodiscard]] Cache cache() const;

  /// A new buffer of `count` elements. It takes memory only where it comes to be used.
  template <Element T>
  [[nodiscard]] Buffer<T> buffer(std::size_t count, Contents contents = Contents::zeros) const {
    return Buffer<T>(buffer(element_type_of<T>, count, contents));
  }
  [[nodiscard]] AnyBuffer buffer(ElementType element, std::size_t count,
                                 Contents contents = Contents::zeros) const;

  /// A new buffer that holds a copy of a vector, array, span or list. `T` need not be given.
  template <class T = void, detail::ContiguousRange R>
    requires std::is_void_v<T> || std::same_as<T, detail::RangeElement<const R>>
  [[nodiscard]] auto buffer(const R& values) const {
    auto made = buffer<detail::RangeElement<const R>>(std::size(values), Contents::undefined);
    made.write(std::span(std::data(values), std::size(values)));
    return made;
  }
  template <Element T>
  [[nodiscard]] Buffer<T> buffer(std::initializer_list<T> values) const {
    return buffer(std::span(values));
  }

  /// A buffer over the caller's own vector, array or span, with no copy; read-only if its elements
  /// are const. Keep the memory valid while work uses it. Read it directly only after
  /// `Buffer::sync`, and change it only through the buffer.
  template <detail::ContiguousRange R>
  [[nodiscard]] auto borrow(R& memory) const {
    return borrow(std::span(std::data(memory), std::size(memory)));
  }
  template <Element T, std::size_t N>
  [[nodiscard]] Buffer<T> borrow(std::span<T, N> memory) const {
    return Buffer<T>(borrow_bytes(std::as_bytes(memory), std::is_const_v<T>, true));
  }

  /// The same for memory whose contents do not matter yet, so that no device is sent them.
  template <detail::ContiguousRange R>
  [[nodiscard]] auto borrow_for_output(R& memory) const {
    return borrow_for_output(std::span(std::data(memory), std::size(memory)));
  }
  template <Element T, std::size_t N>
  [[nodiscard]] Buffer<T> borrow_for_output(std::span<T, N> memory) const {
    return Buffer<T>(borrow_bytes(std::as_writable_bytes(memory), false, false));
  }

  /// Gives a message to the log sink, as Heddle's own go.
  void log(LogLevel level, std::string_view message) const;

  /// Gives back the memory that the pools keep for reuse, on every device and the host.
  void release_idle_memory() const;

  /// Waits for all work begun before the call, continuations and compiles too. Then throws the
  /// first failure since the last call that nobody was told of and whose events have all been
  /// dropped.
  void wait_idle() const;

  /// Whether the two are copies of one runtime.
  bool operator==(const Runtime& other) const noexcept = default;

 private:
  friend Device;
  explicit Runtime(std::shared_ptr<detail::Core> core) noexcept : core_(std::move(core)) {}
  [[nodiscard]] AnyBuffer borrow_bytes(std::span<const std::byte> memory, bool read_only,
                                       bool defined) const;
  std::shared_ptr<detail::Core> core_;
};

}  // namespace heddle
