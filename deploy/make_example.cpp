// Writes a generated recording and its templates into the current folder, for a first search.

#include <fmt/core.h>

#include <fstream>

#include "dsp/planted.hpp"

namespace {

void write_cf32(const std::string& path, std::span<const std::complex<float>> samples) {
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(samples.data()),
             static_cast<std::streamsize>(samples.size_bytes()));
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}

}  // namespace

int main() try {
  const iqgrep::PlantedRecording recording({3'000'000, 1, 1024});
  const auto& taps = recording.search.templates[0].samples;
  write_cf32("recording.cf32", recording.samples);
  write_cf32("preamble.cf32", std::vector<std::complex<float>>(taps.begin(), taps.end()));
  for (const auto& planted : recording.truth)
    fmt::print("planted at sample {}, 6 dB under the noise\n", planted.sample);
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "iqgrep-example: {}\n", error.what());
  return 2;
}
