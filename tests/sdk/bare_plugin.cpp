// The least that a plugin can be: no options and no devices.
#include <heddle/sdk/archive.hpp>
#include <heddle/sdk/build_id.hpp>
#include <heddle/sdk/plugin.hpp>

namespace {

using namespace heddle::sdk;

class BareBackend : public Backend {
 public:
  BareBackend(Log log, const Pairs&) { log(HEDDLE_LOG_INFO, build_id()); }

  std::vector<DeviceInfo> devices() override { return {}; }
  std::unique_ptr<Device> open(std::uint32_t) override { return nullptr; }
};

}  // namespace

HEDDLE_DEFINE_PLUGIN(BareBackend, "bare", "0.5")
