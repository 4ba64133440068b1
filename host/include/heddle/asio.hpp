// Heddle's work as Boost.Asio operations. It needs Boost 1.77 or later, and is not part of
// <heddle/heddle.hpp>.
//
// Each takes any completion token. The handler gets a `std::exception_ptr`, which is null or holds
// the `heddle::Error`, so futures and `co_await` throw that. A wrong call is reported the same way.
// The handler is posted to its own executor, which counts as having work until then and must
// outlive the operation. No thread waits meanwhile. Terminal cancellation acts as `Event::cancel`.
#pragma once

#include <exception>
#include <tuple>

#include <boost/asio/associated_allocator.hpp>
#include <boost/asio/associated_cancellation_slot.hpp>
#include <boost/asio/associated_executor.hpp>
#include <boost/asio/async_result.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <heddle/heddle.hpp>

namespace heddle {
namespace detail {

/// Runs a handler on its executor, with the outcome of an event and what `result` gives, if any.
template <class Handler, class... Result>
struct AsioCompletion {
  using allocator_type = boost::asio::associated_allocator_t<Handler>;
  [[nodiscard]] allocator_type get_allocator() const noexcept {
    return boost::asio::get_associated_allocator(handler);
  }

  void operator()() {
    boost::asio::get_associated_cancellation_slot(handler).clear();
    std::apply([this](Result&... each) { std::move(handler)(error, take(each)...); }, result);
  }

  template <class Take>
  auto take(Take& source) const {
    return error ? std::invoke_result_t<Take&>() : source();
  }

  Handler handler;
  std::tuple<Result...> result;
  std::exception_ptr error;
};

/// `start` gives the work's event. Each `result`, called once that has succeeded, gives one more
/// argument for the handler.
template <class Token, class Start, class... Result>
auto initiate_asio(Token&& token, Start start, Result... result) {
  namespace asio = boost::asio;
  const auto initiation = []<class Handler>(Handler handler, const Start& begin, Result... take) {
    auto work = asio::make_work_guard(asio::get_associated_executor(handler));
    auto slot = asio::get_associated_cancellation_slot(handler);
    AsioCompletion<Handler, Result...> completion{std::move(handler), {std::move(take)...}, {}};
    Event event;
    try {
      event = begin();
    } catch (...) {
      completion.error = std::current_exception();
    }
    if (slot.is_connected()) {
      slot.assign([event](asio::cancellation_type type) {
        if (!!(type & asio::cancellation_type::terminal)) event.cancel();
      });
    }
    event.then([guard = std::move(work),
                pending = std::move(completion)](const std::optional<Error>& error) mutable {
      if (error) pending.error = std::make_exception_ptr(*error);
      asio::post(guard.get_executor(), std::move(pending));
      guard.reset();
    });
  };
  return asio::async_initiate<Token, void(std::exception_ptr, std::invoke_result_t<Result&>...)>(
      initiation, token, std::move(start), std::move(result)...);
}

}  // namespace detail

/// Completes when work that has begun ends: a fill, a copy, a graph's replay, or any other.
/// Signature: `void(std::exception_ptr)`.
template <class Token>
auto async_wait(const Event& event, Token&& token) {
  return detail::initiate_asio(std::forward<Token>(token), [event] { return event; });
}

/// `Kernel::launch`. The arguments are copied. Signature: `void(std::exception_ptr)`.
template <class Token>
auto async_launch(const Kernel& kernel, const Grid& grid, ArgumentList arguments, Token&& token) {
  return detail::initiate_asio(
      std::forward<Token>(token),
      [kernel, grid, held = std::vector(arguments.begin(), arguments.end())] {
        return kernel.launch(grid, held);
      });
}

/// The same for a kernel whose arguments are all bound.
template <class Token>
auto async_launch(const Kernel& kernel, const Grid& grid, Token&& token) {
  return async_launch(kernel, grid, ArgumentList(), std::forward<Token>(token));
}

/// `Buffer::read`. Signature: `void(std::exception_ptr, std::vector<T>)`.
template <Element T, class Token>
auto async_read(const Buffer<T>& buffer, Token&& token) {
  const auto values = std::make_shared<std::vector<std::remove_cv_t<T>>>();
  return detail::initiate_asio(
      std::forward<Token>(token),
      [buffer, values] {
        values->resize(buffer.size());
        return buffer.read_async(*values);
      },
      [values] { return std::move(*values); });
}

/// `Buffer::read_async`. Keep `target` valid until the handler runs.
/// Signature: `void(std::exception_ptr)`.
template <Element T, class Token>
auto async_read(const Buffer<T>& buffer, std::span<typename Buffer<T>::value_type> target,
                Token&& token) {
  return detail::initiate_asio(std::forward<Token>(token),
                               [buffer, target] { return buffer.read_async(target); });
}

/// `Buffer::write_async`. Keep `source` valid until the handler runs.
/// Signature: `void(std::exception_ptr)`.
template <Element T, class Token>
auto async_write(const Buffer<T>& buffer, std::span<const typename Buffer<T>::value_type> source,
                 Token&& token) {
  return detail::initiate_asio(std::forward<Token>(token),
                               [buffer, source] { return buffer.write_async(source); });
}

/// `compile_async`, on a `Device` or a `Runtime`. Signature: `void(std::exception_ptr, Kernel)`.
template <class Compiler, class Token>
  requires std::same_as<Compiler, Device> || std::same_as<Compiler, Runtime>
auto async_compile(const Compiler& compiler, const KernelDefinition& definition,
                   const KernelConfiguration& configuration, Token&& token) {
  const auto pending = std::make_shared<PendingKernel>();
  return detail::initiate_asio(
      std::forward<Token>(token),
      [=] {
        *pending = compiler.compile_async(definition, configuration);
        return pending->event();
      },
      [pending] { return pending->get(); });
}

/// The same with the default configuration.
template <class Compiler, class Token>
auto async_compile(const Compiler& compiler, const KernelDefinition& definition, Token&& token) {
  return async_compile(compiler, definition, KernelConfiguration(), std::forward<Token>(token));
}

}  // namespace heddle
