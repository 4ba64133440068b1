#pragma once

#include <list>
#include <map>

#include "plugins/accelerator.hpp"

namespace heddle::detail {

class Tuner;

/// The device that `auto` selects: it stands for several real ones.
struct AutoDevice {
  /// It offers what any candidate does, within the limits of all.
  DeviceInfo info;
  /// The likeliest to be fast first.
  std::vector<Accelerator*> candidates;
};

/// A runtime's `auto` devices, and what they have learnt. Safe to use from any thread.
class AutoDevices {
 public:
  /// The same object for the same candidates, of which there is at least one.
  [[nodiscard]] const AutoDevice& over(const std::vector<Accelerator*>& candidates);

  /// The same tuner for as long as `kernel`, one candidate's compiled kernel, lives.
  [[nodiscard]] std::shared_ptr<Tuner> tuner_for(const AutoDevice& device,
                                                 const std::shared_ptr<const void>& kernel);

 private:
  struct Learnt {
    const AutoDevice* device;
    std::weak_ptr<const void> kernel;
    std::shared_ptr<Tuner> tuner;
  };

  std::mutex mutex_;
  std::list<AutoDevice> devices_;
  std::vector<Learnt> learnt_;
};

}  // namespace heddle::detail
