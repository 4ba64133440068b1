#include "compiler_thread.hpp"

#include <cfenv>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <utility>

#include <pthread.h>

#include <heddle/sdk/error.hpp>

namespace heddle::sdk::shader {
namespace {

/// Only the pages that are touched take memory.
constexpr std::size_t stack_size = std::size_t{64} << 20;

std::exception_ptr attempt(const std::function<void()>& work) noexcept {
  try {
    work();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// The two threads take turns, so only one of them touches this at a time.
class Exchange {
 public:
  explicit Exchange(const std::function<void(const OnCaller&)>& job) : job_(job) {}

  void run_job() noexcept {
    std::fesetenv(FE_DFL_ENV);
    failure_ = attempt([&] { job_([&](const std::function<void()>& errand) { send(errand); }); });
    pass_to(Turn::nobody);
  }

  void run_errands() noexcept {
    while (wait_while(Turn::compiler) == Turn::caller) {
      failure_ = attempt(*errand_);
      pass_to(Turn::compiler);
    }
  }

  void rethrow_failure() {
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  enum class Turn { compiler, caller, nobody };

  void send(const std::function<void()>& errand) {
    errand_ = &errand;
    pass_to(Turn::caller);
    wait_while(Turn::caller);
    rethrow_failure();
  }

  void pass_to(Turn turn) {
    const std::lock_guard lock(mutex_);
    turn_ = turn;
    turn_changed_.notify_one();
  }

  Turn wait_while(Turn turn) {
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return turn_ != turn; });
    return turn_;
  }

  const std::function<void(const OnCaller&)>& job_;
  const std::function<void()>* errand_ = nullptr;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable turn_changed_;
  Turn turn_ = Turn::compiler;
};

void* thread_main(void* exchange) {
  static_cast<Exchange*>(exchange)->run_job();
  return nullptr;
}

}  // namespace

void run_on_compiler_thread(const std::function<void(const OnCaller&)>& job) {
  Exchange exchange(job);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, thread_main, &exchange);
  pthread_attr_destroy(&attributes);
  if (failure != 0) {
    throw Error(HEDDLE_STATUS_OUT_OF_MEMORY,
                "cannot start the compiler's thread: " + std::generic_category().message(failure));
  }
  exchange.run_errands();
  pthread_join(thread, nullptr);
  exchange.rethrow_failure();
}

}  // namespace heddle::sdk::shader
