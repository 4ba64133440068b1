// Heat spreads through a plate from two discs, and the result is saved as a picture. Several
// devices share the plate as a group.
// Usage: heat PICTURE.png [DEVICE]...
#include "heat.hpp"

#include <heddle/group.hpp>

#include "heat_report.hpp"

int main(int argc, char** argv) try {
  if (argc < 2) throw std::invalid_argument("usage: heat PICTURE.png [DEVICE]...");
  const heddle::Runtime runtime;
  std::vector<heddle::Device> devices;
  for (int i = 2; i < argc; ++i) devices.push_back(runtime.device(argv[i]));
  if (devices.empty()) devices.push_back(runtime.device());
  const heddle::Device device = devices.front();
  const int rows = 180, columns = 320, steps = 400;

  if (devices.size() == 1) {
    auto plate = heat::on_device(device, rows, columns);
    const float before = heddle::reduce(device, plate.now.source);
    plate.advance(steps);
    heat::save_picture(device, plate.now.source.read(), columns, argv[1]);
    heat::print_summary(heddle::reduce(device, plate.now.source) / before,
                        heddle::reduce(device, plate.now.source, heddle::maximum));
  } else {
    const heddle::DeviceGroup group(devices);
    auto plate = heat::divided<heddle::SplitBuffer<float, 2>>(group, rows, columns);
    const float before = heddle::reduce(plate.now);
    plate.advance(steps);
    heat::save_picture(device, plate.now.read(), columns, argv[1]);
    heat::print_summary(heddle::reduce(plate.now) / before,
                        heddle::reduce(plate.now, heddle::maximum));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
