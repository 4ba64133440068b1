// A backend over a driver that takes SPIR-V and nothing else. All that it knows of GLSL comes from
// the two calls into the shader front end. The option "driver" names another plugin's file, which
// stands in for that driver: it is handed only SPIR-V, and none of its extensions is used.
#include <dlfcn.h>

#include <heddle/sdk/plugin.hpp>
#include <heddle/sdk/shader/front_end.hpp>

namespace {

namespace sdk = heddle::sdk;

constexpr std::uint32_t max_invocations = 128;
constexpr std::uint32_t max_shared_memory_size = 1 << 14;
constexpr std::uint32_t max_push_constant_size = 128;

void check_limit(const std::string& what, std::uint64_t wanted, std::uint32_t limit) {
  if (wanted <= limit) return;
  throw sdk::Error(HEDDLE_STATUS_LIMIT_EXCEEDED,
                   "the kernel has more than " + std::to_string(limit) + " " + what);
}

heddle_string lend(std::string_view text) { return {text.data(), text.size()}; }

heddle_sink sink_into(std::string& text) {
  return {&text, [](void* context, const void* data, std::uint64_t size) {
            static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
          }};
}

/// Calls the driver with an error sink after the arguments.
template <class Function, class... Argument>
void call(Function function, Argument... arguments) {
  std::string reason;
  const heddle_sink error = sink_into(reason);
  if (const heddle_status status = function(arguments..., &error)) throw sdk::Error(status, reason);
}

template <class Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

/// `create` takes the arguments, a place for the handle and an error sink.
template <class Handle, class Create, class... Argument>
Owned<Handle> make(Create create, void (*destroy)(Handle*), Argument... arguments) {
  Handle* handle = nullptr;
  call(create, arguments..., &handle);
  return {handle, destroy};
}

struct Buffer : sdk::Buffer {
  Buffer(Owned<heddle_buffer> made, void* address) : handle(std::move(made)), pointer(address) {}
  void* host_pointer() noexcept override { return pointer; }

  Owned<heddle_buffer> handle;
  void* pointer;
};

heddle_buffer* handle_of(sdk::Buffer* buffer) {
  return buffer != nullptr ? static_cast<Buffer*>(buffer)->handle.get() : nullptr;
}

struct Kernel : sdk::Kernel {
  Kernel(Owned<heddle_kernel> made, const heddle_kernel_info& given)
      : handle(std::move(made)), known(given) {}
  sdk::KernelInfo info() const override {
    return {std::to_array(known.workgroup_size), 0, known.shared_memory_size};
  }

  Owned<heddle_kernel> handle;
  heddle_kernel_info known;
};

/// One command in the driver's form, which starts with a `heddle_command`.
struct Lowered {
  void operator()(const sdk::Dispatch& from) {
    for (const sdk::Slot& slot : from.slots) {
      slots.push_back({handle_of(slot.buffer), slot.offset, slot.size});
    }
    const auto [x, y, z] = from.grid;
    dispatch = {.command = {sizeof dispatch, HEDDLE_COMMAND_DISPATCH},
                .kernel = static_cast<Kernel*>(from.kernel)->handle.get(),
                .slots = slots.data(),
                .slot_count = slots.size(),
                .scalars = {from.scalars.data(), from.scalars.size()},
                .group_count = {x, y, z},
                .grid = {x, y, z}};
  }

  void operator()(const sdk::Copy& from) {
    copy = {{sizeof copy, HEDDLE_COMMAND_COPY},
            handle_of(from.source),
            from.source_offset,
            handle_of(from.target),
            from.target_offset,
            from.size};
  }

  void operator()(const sdk::Fill& from) {
    fill = {{sizeof fill, HEDDLE_COMMAND_FILL},
            handle_of(from.target),
            from.offset,
            from.size,
            from.pattern};
  }

  union {
    heddle_dispatch dispatch;
    heddle_copy copy;
    heddle_fill fill;
  };
  std::vector<heddle_slot> slots;
};

class Queue : public sdk::Queue {
 public:
  Queue(const heddle_queue_calls& calls, heddle_device* device)
      : calls_(calls), handle_(make(calls.create, calls.destroy, device)) {}

  heddle_ticket submit(std::span<const sdk::Command> given, sdk::Completion completion) override {
    std::vector<Lowered> lowered(given.size());
    std::vector<const heddle_command*> commands;
    for (std::size_t i = 0; i < given.size(); ++i) {
      std::visit(lowered[i], given[i]);
      commands.push_back(&lowered[i].dispatch.command);
    }
    auto kept = std::make_unique<sdk::Completion>(completion);
    const heddle_batch batch{sizeof batch, 0, commands.data(), commands.size(), {kept.get(), end}};
    heddle_ticket ticket = 0;
    call(calls_.submit, handle_.get(), &batch, &ticket);
    static_cast<void>(kept.release());
    return ticket;
  }

  bool wait(heddle_ticket ticket, std::optional<std::chrono::nanoseconds> timeout) override {
    std::string ignored;
    const heddle_sink error = sink_into(ignored);
    return calls_.wait(handle_.get(), ticket, timeout ? timeout->count() : HEDDLE_WAIT_FOREVER,
                       &error) == HEDDLE_STATUS_OK;
  }

  void cancel(heddle_ticket ticket) noexcept override { calls_.cancel(handle_.get(), ticket); }

 private:
  static void end(void* context, const heddle_status* statuses, std::uint64_t count,
                  heddle_string reason) {
    const std::unique_ptr<sdk::Completion> completion(static_cast<sdk::Completion*>(context));
    (*completion)({statuses, count}, {reason.data, reason.size});
  }

  const heddle_queue_calls& calls_;
  Owned<heddle_queue> handle_;
};

class Device : public sdk::Device {
 public:
  Device(const heddle_plugin& driver, heddle_instance* instance)
      : driver_(driver), handle_(make(driver.device->open, driver.device->close, instance, 0U)) {}

  sdk::Translation translate(const sdk::TranslateRequest& request) override {
    return sdk::shader::translate(request);
  }

  sdk::Bytes compile(const sdk::CompileRequest& request) override {
    const sdk::shader::Shader shader = sdk::shader::specialise(request);
    if (request.subgroup_size) throw sdk::Error(HEDDLE_STATUS_UNSUPPORTED, "it has no subgroups");
    const auto [x, y, z] = shader.workgroup_size;
    check_limit("invocations", std::uint64_t{x} * y * z, max_invocations);
    check_limit("bytes of shared memory", shader.shared_memory_size, max_shared_memory_size);
    for (const sdk::Binding& binding : shader.description.bindings) {
      if (binding.kind != HEDDLE_BINDING_PUSH_CONSTANTS) continue;
      check_limit("bytes of push constants", binding.views.at(0).size, max_push_constant_size);
    }
    const std::string code = generate(shader.spirv, shader.entry_point);
    const auto bytes = std::as_bytes(std::span(code));
    return {bytes.begin(), bytes.end()};
  }

  std::unique_ptr<sdk::Kernel> load(std::span<const std::byte> code) override {
    heddle_kernel* kernel = nullptr;
    heddle_kernel_info info{sizeof info};
    call(driver_.kernel->load, handle_.get(), heddle_bytes{code.data(), code.size()}, &kernel,
         &info);
    return std::make_unique<Kernel>(Owned<heddle_kernel>(kernel, driver_.kernel->destroy), info);
  }

  std::unique_ptr<sdk::Buffer> create_buffer(std::uint64_t size, heddle_memory_kind kind) override {
    const heddle_buffer_request request{.struct_size = sizeof request, .size = size, .kind = kind};
    heddle_buffer* buffer = nullptr;
    void* pointer = nullptr;
    call(driver_.buffer->create, handle_.get(), &request, &buffer, &pointer);
    return std::make_unique<Buffer>(Owned<heddle_buffer>(buffer, driver_.buffer->destroy), pointer);
  }

  std::unique_ptr<sdk::Queue> create_queue() override {
    return std::make_unique<Queue>(*driver_.queue, handle_.get());
  }

 private:
  std::string generate(std::span<const std::uint32_t> spirv, std::string_view entry_point) {
    std::string module;
    const heddle_sink module_sink = sink_into(module);
    const heddle_description_sink unheard{.struct_size = sizeof unheard};
    const heddle_translate_request source{.struct_size = sizeof source,
                                          .language = lend("spirv"),
                                          .source = {spirv.data(), spirv.size_bytes()},
                                          .entry_point = lend(entry_point)};
    call(driver_.compiler->translate, handle_.get(), &source, &module_sink, &unheard);

    std::string code;
    const heddle_sink code_sink = sink_into(code);
    const heddle_compile_request request{.struct_size = sizeof request,
                                         .module = {module.data(), module.size()},
                                         .optimisation = HEDDLE_OPTIMISE_NONE};
    call(driver_.compiler->compile, handle_.get(), &request, &code_sink);
    return code;
  }

  const heddle_plugin& driver_;
  Owned<heddle_device> handle_;
};

const heddle_plugin& load_driver(const sdk::Pairs& options) {
  const std::string path(sdk::find(options, "driver").value_or(""));
  void* library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, HEDDLE_PLUGIN_ENTRY_NAME) : nullptr;
  if (entry == nullptr) throw sdk::Error(HEDDLE_STATUS_INVALID_ARGUMENT, "driver must be a plugin");
  return *reinterpret_cast<heddle_plugin_entry_function*>(entry)(HEDDLE_ABI_LEVEL);
}

class Backend : public sdk::Backend {
 public:
  Backend(sdk::Log, const sdk::Pairs& options)
      : driver_(load_driver(options)),
        handle_(make(driver_.instance->create, driver_.instance->destroy, &plain)) {}

  std::vector<sdk::DeviceInfo> devices() override {
    return {{.name = "SPIR-V alone",
             .languages = sdk::shader::languages(),
             .memory_size = 1 << 30,
             .max_buffer_size = 1 << 28,
             .max_storage_binding_size = 1 << 27,
             .max_uniform_binding_size = 1 << 14,
             .binding_alignment = 256,
             .max_push_constant_size = max_push_constant_size,
             .max_shared_memory_size = max_shared_memory_size,
             .max_workgroup_invocations = max_invocations,
             .max_workgroup_size = {max_invocations, max_invocations, max_invocations},
             .max_group_count = {65535, 65535, 65535}}};
  }

  std::unique_ptr<sdk::Device> open(std::uint32_t) override {
    return std::make_unique<Device>(driver_, handle_.get());
  }

 private:
  static constexpr heddle_instance_request plain{sizeof(heddle_instance_request)};

  const heddle_plugin& driver_;
  Owned<heddle_instance> handle_;
};

}  // namespace

HEDDLE_DEFINE_PLUGIN(Backend, "spirv-only", "1.0", "driver")
