#pragma once

#include <map>

#include <heddle/mpi/distributed_buffer.hpp>

#include "link.hpp"

namespace heddle::mpi::detail {

/// What the copies of a `Job` share.
class Session {
 public:
  Session(MPI_Comm communicator, std::string_view selector, const Requirements& requirements,
          const RuntimeOptions& options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { link->leave(); }

  /// What a lambda kernel does with each of its buffers. Valid until the next call.
  std::span<const Access> accesses_of(std::string_view glsl);

  const std::shared_ptr<Link> link;
  int node_rank = 0;
  const Device device;
  Traffic traffic;

 private:
  Device take_place(std::string_view selector, const Requirements& requirements,
                    const RuntimeOptions& options);

  std::map<std::string, std::vector<Access>, std::less<>> accesses_;
};

/// The library's way into its own handles.
struct JobAccess {
  static Session& session(const Job& job) noexcept { return *job.state_; }
  static Array& array(const AnyDistributedBuffer& buffer) noexcept { return *buffer.state_; }
};

}  // namespace heddle::mpi::detail
