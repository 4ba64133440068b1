// The peer of the algorithms. It is compiled for this very processor, as its user would.
#include "bench/contenders.hpp"

#if HEDDLE_HAS_TBB
#include <algorithm>
#include <execution>
#include <numeric>

#include <tbb/version.h>

namespace heddle::bench {
namespace {

template <class Values>
class StandardTrial final : public Trial {
 public:
  using Algorithm = void (*)(const Values& input, Values& output);

  StandardTrial(const Workload& workload, Algorithm algorithm)
      : input_(std::get<Values>(workload.buffers.front().values)),
        output_(workload.buffers.back()),
        algorithm_(algorithm) {}

  void run() override { algorithm_(input_, std::get<Values>(output_.values)); }
  std::vector<std::byte> output() override { return copy_of(output_.bytes()); }

 private:
  Values input_;
  Data output_;
  Algorithm algorithm_;
};

std::unique_ptr<Trial> standard_trial(const Workload& workload) {
  using std::execution::par_unseq;
  if (workload.kernel == "reduce") {
    return std::make_unique<StandardTrial<Floats>>(workload, [](const Floats& in, Floats& out) {
      out[0] = std::reduce(par_unseq, in.begin(), in.end());
    });
  }
  if (workload.kernel == "scan") {
    return std::make_unique<StandardTrial<Words>>(workload, [](const Words& in, Words& out) {
      std::inclusive_scan(par_unseq, in.begin(), in.end(), out.begin());
    });
  }
  return std::make_unique<StandardTrial<Words>>(workload, [](const Words& in, Words& out) {
    std::copy(par_unseq, in.begin(), in.end(), out.begin());
    std::sort(par_unseq, out.begin(), out.end());
  });
}

}  // namespace

Contender standard_library(const ContenderSettings&) {
  return {.description = std::string("par_unseq on oneTBB ") + TBB_runtime_version(),
          .prepare = standard_trial};
}

}  // namespace heddle::bench

#else

heddle::bench::Contender heddle::bench::standard_library(const ContenderSettings&) {
  throw Error(ErrorCode::no_device, "the benchmark was built without oneTBB");
}

#endif
