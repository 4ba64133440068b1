// Three coroutines on one thread feed blocks of samples through a device. While one waits for its
// upload, kernel or read-back, the others go on.
// Usage: pipeline [DEVICE]
#include <iostream>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include <heddle/asio.hpp>

namespace asio = boost::asio;

constexpr int block_count = 12;
constexpr int block_length = 50'000;

/// Takes blocks until none is left, and notes the steepest rise in each.
asio::awaitable<void> work(heddle::Device device, int& next_block, std::vector<int>& rises) {
  const auto samples = device.runtime().buffer<int>(block_length);
  const auto steepest = device.runtime().buffer<int>(1);
  std::vector<int> block(block_length);
  while (next_block < block_count) {
    const int number = next_block++;
    for (int i = 0; i < block_length; ++i) block[i] = i % 100 * number;

    co_await heddle::async_write(samples, block, asio::use_awaitable);
    const heddle::Event found =
        heddle::transform_reduce_async(device, {1, block_length}, steepest, heddle::maximum,
                                       samples, [](auto i, auto s) { return s[i] - s[i - 1]; });
    co_await heddle::async_wait(found, asio::use_awaitable);
    const std::vector<int> result = co_await heddle::async_read(steepest, asio::use_awaitable);
    rises[number] = result.front();
  }
}

int main(int argc, char** argv) try {
  const heddle::Runtime runtime;
  const heddle::Device device = argc > 1 ? runtime.device(argv[1]) : runtime.device();
  asio::io_context context;
  int next_block = 0;
  std::vector<int> rises(block_count);
  std::exception_ptr failure;
  for (int worker = 0; worker < 3; ++worker) {
    asio::co_spawn(context, work(device, next_block, rises), [&](const std::exception_ptr& error) {
      if (error) failure = error;
    });
  }
  context.run();
  if (failure) std::rethrow_exception(failure);

  std::cout << "The steepest rises are";
  for (const int rise : rises) std::cout << ' ' << rise;
  std::cout << ".\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
