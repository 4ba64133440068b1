// One rank's part of a `parallel_for`: the interior of its block, and then the edges.
//
// Heddle orders work by the bytes that it binds. The interior binds the block and no halo, so the
// copies into the halos do not wait for it, nor it for them.
#include <fmt/core.h>

#include <heddle/mpi/parallel_for.hpp>

#include "exchange.hpp"

namespace heddle::mpi::detail {
namespace {

class RankLoop {
 public:
  RankLoop(const JobLoop& loop, Range range, std::span<Operand> operands, const Launcher& launch)
      : loop_(loop.settings()),
        session_(JobAccess::session(loop.job())),
        link_(*session_.link),
        operands_(operands),
        launch_(launch),
        range_{range.begin, std::max(range.begin, range.end)} {
    link_.require_open();
    if (loop_.device() != session_.device) refuse("its Loop is not on the job's device");
    find_arrays();
    find_accesses();
  }

  void run() {
    if (range_.empty()) return;
    std::int64_t reach = 0;
    std::vector<Array*> with_halos;
    for (const Use& use : uses_) {
      reach = std::max(reach, use.reach);
      if (use.reach != 0 && std::ranges::count(with_halos, use.array) == 0) {
        with_halos.push_back(use.array);
      }
    }
    const Rows own = block_of(all_, link_.size(), link_.rank());
    const Rows interior = interior_of(own, reach, all_);
    link_.or_abort([&] {
      Exchange exchange(session_, with_halos);
      launch(interior);
      exchange.finish();
      launch({own.begin, interior.begin});
      launch({interior.end, own.end});
    });
    for (const Use& use : uses_) use.array->changed |= use.written;
  }

 private:
  /// A distributed buffer, as this loop uses it.
  struct Use {
    Operand* operand;
    Array* array;
    /// How far from its own row an index reads.
    std::int64_t reach = 0;
    bool written = false;
  };

  [[noreturn]] void refuse(const std::string& reason) const {
    throw Error(ErrorCode::invalid_argument, fmt::format("kernel '{}': {}", loop_.name(), reason));
  }

  void find_arrays() {
    for (Operand& operand : operands_) {
      if (operand.distributed == nullptr) continue;
      Array& array = JobAccess::array(*operand.distributed);
      if (&array.link() != &link_) refuse("a distributed buffer belongs to another job");
      if (!uses_.empty() && array.all != all_) {
        refuse(fmt::format("its distributed buffers have {} and {} rows, and so different owners",
                           all_.end, array.all.end));
      }
      all_ = array.all;
      uses_.push_back({&operand, &array});
    }
    if (uses_.empty()) {
      all_ = {range_.begin, range_.begin + heddle::detail::length_of({range_.begin, range_.end})};
    } else if (!range_.empty() && range_.within(all_) != range_) {
      refuse(fmt::format("the range from {} to {} is not within the {} rows of its buffers",
                         range_.begin, range_.end, all_.end));
    }
  }

  /// An empty launch gives the kernel's source and runs nothing. Ranks that have no rows make it
  /// too, so that all come to the same view of what is exchanged.
  std::span<const Access> probe() {
    std::span<const Access> accesses;
    Loop probing = loop_;
    probing.set_source_sink([&](std::string_view glsl) { accesses = session_.accesses_of(glsl); });
    try {
      for (const Use& use : uses_) bind(use, use.array->own);
      launch_(probing, {0, 0});
    } catch (const Error& error) {
      if (error.code() != ErrorCode::invalid_argument) link_.abort(error.what());
      throw;
    }
    return accesses;
  }

  void find_accesses() {
    const std::span<const Access> accesses = probe();
    auto access = accesses.begin();
    auto use = uses_.begin();
    for (std::size_t i = 0; i < operands_.size(); ++i) {
      if (!operands_[i].is_buffer) continue;
      if (access == accesses.end()) link_.abort("a kernel has fewer bindings than buffers");
      const bool read = *access == Access::read || *access == Access::read_write;
      const bool written = *access == Access::write || *access == Access::read_write;
      ++access;
      if (const AnyDistributedBuffer* buffer = operands_[i].distributed) {
        use->reach = read && buffer->halo().rows != 0 ? use->array->halo : 0;
        (use++)->written = written;
      } else if (written) {
        refuse(
            fmt::format("it writes argument {}, which is not a DistributedBuffer, so each "
                        "rank's copy would differ",
                        i + 1));
      }
    }
  }

  static void bind(const Use& use, Rows rows) {
    use.operand->part = use.array->slice(rows);
    use.operand->first_row = static_cast<std::size_t>(rows.begin);
  }

  void launch(Rows part) {
    const Rows rows = part.within(range_);
    if (rows.empty()) return;
    for (const Use& use : uses_) {
      // The block is aligned. Other rows may cost a copy, so an edge binds no more than it needs.
      const Rows needed = with_halo(rows, use.reach, all_);
      bind(use, needed.within(use.array->own) == needed ? use.array->own : needed);
    }
    link_.watch(launch_(loop_, {rows.begin, rows.end}));
  }

  const Loop& loop_;
  Session& session_;
  Link& link_;
  std::span<Operand> operands_;
  const Launcher& launch_;
  Rows range_;
  /// What the ranks divide: the rows of the arrays, or the range if there are none.
  Rows all_;
  std::vector<Use> uses_;
};

}  // namespace

void run_on_job(const JobLoop& loop, Range rows, std::span<Operand> operands,
                const Launcher& launch) {
  RankLoop(loop, rows, operands, launch).run();
}

}  // namespace heddle::mpi::detail
