#include "rig.hpp"

#include <fmt/core.h>

namespace heddle::cpu {
namespace {

void call_body(const Rig::Body* body, const EntryArguments* arguments, std::byte* scratch,
               std::uint32_t begin, std::uint32_t end, std::uint32_t y, std::uint32_t z) {
  for (std::uint32_t x = begin; x != end; ++x) (*body)({*arguments, scratch, {x, y, z}});
}

}  // namespace

Kernel* Rig::kernel(Body body, KernelImage image) {
  const Body& kept = bodies_.emplace_back(std::move(body));
  image.object = assemble(
      "", fmt::format("call void inttoptr (i64 {} to ptr)(ptr inttoptr (i64 {} to ptr), "
                      "ptr %arguments, ptr %scratch, i32 %begin, i32 %end, i32 %y, i32 %z)",
                      reinterpret_cast<std::uintptr_t>(call_body),
                      reinterpret_cast<std::uintptr_t>(&kept)));
  return &kernels_.emplace_back(image);
}

Kernel* Rig::endless(std::atomic<bool>& started) {
  return kernel([&started](const Group& group) {
    started = true;
    await([&] { return *group.arguments.stop != 0; });
  });
}

sdk::Completion Rig::recorder(std::span<heddle_interval> intervals) {
  return sdk::Completion(
      {this,
       [](void* context, const heddle_status* statuses, std::uint64_t count, heddle_string) {
         Rig& rig = *static_cast<Rig*>(context);
         const std::lock_guard lock(rig.mutex_);
         rig.completions_.emplace_back(statuses, statuses + count);
       }},
      intervals);
}

Statuses Rig::run(const std::vector<sdk::Command>& commands) {
  queue.wait(submit(commands), std::nullopt);
  return completions().back();
}

std::vector<Statuses> Rig::completions() {
  const std::lock_guard lock(mutex_);
  return completions_;
}

}  // namespace heddle::cpu
