// A meter that the tests feed as the scheduler does.
#pragma once

#include <gmock/gmock.h>

#include <heddle/error.hpp>
#include <heddle/metrics.hpp>

#include "metrics/meter.hpp"

namespace heddle::test {

using namespace std::chrono_literals;
using detail::TimedBy;
using detail::TransferDirection;

class MeterTest : public testing::Test {
 protected:
  detail::KernelMeter& kernel(std::string_view name, const std::string& strategy = "avx2",
                              const std::string& lanes = "16") {
    return meter->kernel(cpu, name, {{"strategy", strategy}, {"lanes", lanes}, {"threads", "4"}});
  }

  /// A success that the device timed.
  static detail::LaunchRecord ran(std::int64_t nanoseconds, std::uint64_t invocations = 1000) {
    return {
        .span = {500, 500 + nanoseconds}, .timed_by = TimedBy::device, .invocations = invocations};
  }

  const DeviceInfo cpu{.id = "cpu:0", .name = "A processor"};
  const DeviceInfo gpu{.id = "vulkan:0", .name = "A \"card\""};
  const std::shared_ptr<detail::Meter> meter = std::make_shared<detail::Meter>();
  const Metrics metrics = detail::Meter::metrics(meter);
};

/// Matches a call that throws this code, with `part` in the message.
inline auto refused(ErrorCode code, const char* part) {
  return testing::Throws<Error>(
      testing::AllOf(testing::Property(&Error::code, code),
                     testing::Property(&Error::what, testing::HasSubstr(part))));
}

/// A name with all that needs care in an export, and what it is as UTF-8.
inline const std::string awkward_name = std::string("a\"b\\c\nd\r{é}") + '\0' + "\xFF!";
inline const std::string awkward_text = std::string("a\"b\\c\nd\r{é}") + '\0' + "\uFFFD!";

}  // namespace heddle::test
