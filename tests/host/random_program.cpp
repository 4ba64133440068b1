#include "host/random_program.hpp"

#include <list>
#include <random>

namespace heddle::test {
namespace {

/// The same elements of a buffer and of its model.
struct Slice {
  Buffer<std::uint32_t> buffer;
  std::span<std::uint32_t> model;
};

class Program {
 public:
  Program(const Runtime& runtime, const std::vector<KernelPair>& devices, std::uint32_t seed,
          std::size_t longest, bool faults)
      : runtime_(runtime), devices_(devices), random_(seed), faults_(faults) {
    for (int i = 0; i < 4; ++i) {
      Words& model = memory_.emplace_back(1 + below(longest));
      if (i != 0) model = words(model.size());
      const auto buffer = i == 0   ? runtime.buffer<std::uint32_t>(model.size())
                          : i == 1 ? runtime.borrow(memory_.emplace_back(model))
                                   : runtime.buffer(model);
      buffers_.push_back({buffer, model});
    }
  }

  int run(int steps) {
    for (int i = 0; i < steps; ++i) {
      attempt([&] { step(); });
      if (faults_ && below(20) == 0)
        events_[events_.size() - 1 - below(std::min<std::size_t>(events_.size(), 8))].cancel();
    }
    for (const Slice& whole : buffers_) attempt([&] { check(whole); });
    for (const PendingRead& read : reads_) {
      attempt([&] {
        read.event.wait();
        EXPECT_TRUE(read.got == read.wanted);
        ++checked_;
      });
    }
    // Memory that is about to be freed may still be in use.
    for (const Slice& whole : buffers_) attempt([&] { whole.buffer.sync(); });
    return checked_;
  }

 private:
  void attempt(const std::function<void()>& action) const {
    try {
      action();
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      EXPECT_TRUE(faults_ && (code == ErrorCode::cancelled || code == ErrorCode::kernel_failed))
          << error.what();
    }
  }

  void step() {
    const Slice target = slice_of(buffers_[below(buffers_.size())]);
    switch (below(16)) {
      case 0: return fill(target);
      case 1: return fill_bytes(target);
      case 2: return copy(target);
      case 3: return write(target);
      case 4: return read_later(target);
      case 5: return below(3) == 0 ? check(target) : read_later(target);
      case 6: return below(3) == 0 ? map(target) : set(target);
      case 7: return set(target);
      case 8: return set_indirectly(target);
      case 9: return replay_graph();
      default: return launch_mix(target);
    }
  }

  /// Records some calls, which changes the model, and replays them twice. Making the same calls
  /// again, in a graph that is thrown away, changes the model for the second time.
  void replay_graph() {
    const std::mt19937 start = random_;
    const auto calls = [&] {
      random_ = start;
      for (std::size_t count = 1 + below(8); count > 0; --count) {
        const Slice target = slice_of(buffers_[below(buffers_.size())]);
        constexpr std::array kinds{&Program::fill, &Program::fill_bytes, &Program::copy,
                                   &Program::set,  &Program::launch_mix, &Program::set_indirectly};
        (this->*kinds[below(kinds.size())])(target);
      }
    };
    const Graph graph = runtime_.record(calls);
    static_cast<void>(runtime_.record(calls));
    events_.push_back(graph.launch());
    events_.push_back(graph.launch());
  }

  void set_indirectly(const Slice& target) {
    const std::uint32_t k = word();
    const auto counts = runtime_.buffer<std::uint32_t>(3);
    // A launch that does not run would leave the target of a failed one undefined.
    const bool runs = faults_ || below(4) != 0;
    if (runs) device().set.launch(groups(1), {counts, 1});
    events_.push_back(device().set.launch_indirect(counts, {target.buffer, k}));
    if (runs) std::ranges::fill(target.model, k);
  }

  struct PendingRead {
    Words wanted;
    Words got;
    Event event;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }
  std::uint32_t word() { return static_cast<std::uint32_t>(random_()); }
  const KernelPair& device() { return devices_[below(devices_.size())]; }

  Words words(std::size_t count) {
    Words values(count);
    for (std::uint32_t& value : values) value = word();
    return values;
  }

  static Slice part(const Slice& whole, std::size_t first, std::size_t count) {
    return {whole.buffer.slice(first, count), whole.model.subspan(first, count)};
  }

  Slice slice_of(const Slice& whole) {
    if (below(4) == 0) return whole;
    std::size_t first = below(whole.model.size() + 1);
    if (below(2) == 0) first -= first % 16;
    return part(whole, first, below(whole.model.size() - first + 1));
  }

  void set(const Slice& target) {
    const std::uint32_t k = word();
    events_.push_back(device().set.launch(groups(1), {target.buffer, k}));
    std::ranges::fill(target.model, k);
  }

  void launch_mix(const Slice& target) {
    Slice source = slice_of(buffers_[below(buffers_.size())]);
    // A kernel that reads what it writes elsewhere has a race.
    if (std::less()(source.model.data(), target.model.data() + target.model.size()) &&
        std::less()(target.model.data(), source.model.data() + source.model.size())) {
      source = target;
    }
    const std::uint32_t k = word();
    events_.push_back(device().mix.launch(groups(1), {source.buffer, target.buffer, k}));
    mix(source.model, target.model, k);
  }

  void fill(const Slice& target) {
    const std::uint32_t k = word();
    events_.push_back(target.buffer.fill(k));
    std::ranges::fill(target.model, k);
  }

  /// A pattern of any length, at any byte.
  void fill_bytes(const Slice& target) {
    const auto model = std::as_writable_bytes(target.model);
    const Words source = words(3);
    const auto pattern = std::as_bytes(std::span(source)).first(1 + below(12));
    const std::size_t first = below(model.size() + 1);
    const std::size_t size = (model.size() - first) / pattern.size() * pattern.size();
    events_.push_back(target.buffer.as<std::byte>().slice(first, size).any().fill(pattern));
    for (std::size_t i = 0; i < size; ++i) model[first + i] = pattern[i % pattern.size()];
  }

  void copy(const Slice& target) {
    const Slice source = slice_of(buffers_[below(buffers_.size())]);
    const std::size_t count = std::min(source.model.size(), target.model.size());
    events_.push_back(part(target, 0, count).buffer.copy_from(part(source, 0, count).buffer));
    std::ranges::copy(Words(source.model.begin(), source.model.begin() + count),
                      target.model.begin());
  }

  void write(const Slice& target) {
    Words& values = memory_.emplace_back(words(target.model.size()));
    std::ranges::copy(values, target.model.begin());
    if (below(2) == 0) {
      events_.push_back(target.buffer.write_async(values));
    } else {
      target.buffer.write(values);
      std::ranges::fill(values, 0);
    }
  }

  void read_later(const Slice& source) {
    PendingRead& read = reads_.emplace_back();
    read.wanted.assign(source.model.begin(), source.model.end());
    read.got.resize(read.wanted.size());
    read.event = source.buffer.read_async(read.got);
    events_.push_back(read.event);
  }

  void map(const Slice& target) {
    const Mapping<std::uint32_t> view = target.buffer.map();
    EXPECT_TRUE(std::ranges::equal(view, target.model));
    for (std::size_t i = 0; i < view.size(); i += 3) view[i] = target.model[i] = word();
  }

  void check(const Slice& source) {
    EXPECT_TRUE(std::ranges::equal(source.buffer.read(), source.model));
    ++checked_;
  }

  const Runtime& runtime_;
  const std::vector<KernelPair>& devices_;
  std::mt19937 random_;
  bool faults_;
  int checked_ = 0;
  std::vector<Event> events_{1};
  std::list<Words> memory_;
  std::vector<Slice> buffers_;
  std::list<PendingRead> reads_;
};

}  // namespace

int check_random_program(const Runtime& runtime, const std::vector<KernelPair>& devices,
                         std::uint32_t seed, int steps, std::size_t longest_buffer, bool faults) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  return Program(runtime, devices, seed, longest_buffer, faults).run(steps);
}

}  // namespace heddle::test
