#include "session.hpp"

#include "cores.hpp"
#include "device_choice.hpp"

namespace heddle::mpi::detail {
namespace {

/// As many as a device remembers.
constexpr std::size_t most_known_kernels = 1024;

Runtime runtime_with_threads(RuntimeOptions options, unsigned threads) {
  // No backend has started, so a second runtime costs little.
  Runtime as_given(options);
  if (std::ranges::count(as_given.settings(), "backends.cpu.threads", &Setting::key) != 0) {
    return as_given;
  }
  return Runtime(options.set_backend_option("cpu", "threads", std::to_string(threads),
                                            "this rank's share of the node"));
}

}  // namespace

Session::Session(MPI_Comm communicator, std::string_view selector, const Requirements& requirements,
                 const RuntimeOptions& options)
    : link(Link::open(communicator)),
      device(link->or_abort([&] { return take_place(selector, requirements, options); })) {}

Device Session::take_place(std::string_view selector, const Requirements& requirements,
                           const RuntimeOptions& options) {
  MPI_Comm node = MPI_COMM_NULL;
  int node_size = 0;
  MPI_Comm_split_type(link->communicator(), MPI_COMM_TYPE_SHARED, link->rank(), MPI_INFO_NULL,
                      &node);
  MPI_Comm_rank(node, &node_rank);
  MPI_Comm_size(node, &node_size);
  const Allowance own = own_allowance();
  std::vector<Allowance> all(static_cast<std::size_t>(node_size));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
  MPI_Comm_free(&node);

  const unsigned threads = share_cores(all)[static_cast<std::size_t>(node_rank)];
  return device_for_rank(runtime_with_threads(options, threads), selector, requirements, node_rank);
}

std::span<const Access> Session::accesses_of(std::string_view glsl) {
  if (const auto known = accesses_.find(glsl); known != accesses_.end()) return known->second;
  const Parameters parameters = device.reflect(KernelDefinition("parallel_for", std::string(glsl)));
  std::vector<Access> accesses;
  for (const Binding& binding : parameters.bindings) {
    if (binding.kind == Binding::Kind::storage) accesses.push_back(binding.access);
  }
  if (accesses_.size() == most_known_kernels) accesses_.clear();
  return accesses_.emplace(glsl, std::move(accesses)).first->second;
}

}  // namespace heddle::mpi::detail
