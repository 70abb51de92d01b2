#pragma once

#include <cstdint>

#include "kernels/engine.hpp"

namespace iqgrep {

struct BenchSettings {
  std::int64_t samples = 48'000'000;
  int rows = 8;  ///< Each is a template of its own.
  int length = 1024;
  int runs = 15;
  bool json = false;
  Engine engine;
};

/// `iqgrep bench`: times the scanner on generated samples, prints the figures and returns the exit status.
int run_bench(const BenchSettings& settings);

}  // namespace iqgrep
