#include <iostream>

#include <heddle/runtime.hpp>

#include "direct3d.hpp"
#include "kernels.hpp"
#include "others.hpp"

int main() {
  const heddle::Runtime runtime;
#include "installing/embedding-kernels.inc"
  const auto out = runtime.buffer<int>(2);
  blur.launch(heddle::groups(1), {out});
  runtime.compile(direct3d::seven_hlsl()).launch(heddle::groups(1), {out.slice(1)});
  const heddle::KernelDefinition odd = others::_3_comp();
  std::cout << blur.name() << " gives " << out.read()[0] << " and " << out.read()[1] << "; "
            << runtime.compile(odd).name() << " has " << odd.source().size() << " bytes\n";
  try {
    static_cast<void>(
        runtime.compile(kernels::blur_comp(), heddle::KernelConfiguration().define("RADIUS", "9")));
  } catch (const heddle::Error& error) {
    std::cout << error.what() << '\n';
  }
}
