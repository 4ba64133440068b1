#pragma once

#include <exception>

#include <heddle/abi/description.h>
#include <heddle/parameters.hpp>

namespace heddle::detail {

/// Builds `Parameters` from the description that a plugin streams.
class DescriptionSink {
 public:
  DescriptionSink();
  DescriptionSink(const DescriptionSink&) = delete;
  DescriptionSink& operator=(const DescriptionSink&) = delete;

  [[nodiscard]] const heddle_description_sink* get() const { return &sink_; }

  /// Nothing if the plugin does not reflect the language. Throws if the description was malformed.
  [[nodiscard]] std::optional<Parameters> take();

 private:
  template <class Item>
  static void receive(void* context, const Item* item) noexcept;

  void add(const heddle_binding& binding);
  void add(const heddle_view& view);
  void add(const heddle_field& field);
  void add(const heddle_constant& constant);

  heddle_description_sink sink_;
  bool begun_ = false;
  Parameters parameters_;
  std::exception_ptr failure_;
};

/// Throws `invalid_argument` unless the bindings are in the order that slots have, and every number
/// has a type.
void check_parameters(const Parameters& parameters);

}  // namespace heddle::detail
