#pragma once

#include <string>

namespace heddle::test {

/// A whole program for two ranks, in which rank 1 goes wrong in the way named. Gives its status.
int run_ending(const std::string& name);

}  // namespace heddle::test
