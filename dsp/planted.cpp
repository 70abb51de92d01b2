#include "dsp/planted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "dsp/fourier.hpp"
#include "kernels/backend.hpp"
#include "kernels/error.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

constexpr double kNoiseAmplitude = 0.1;
constexpr double kSignalAmplitude = kNoiseAmplitude / 2;

void fill_with_noise(std::vector<std::complex<float>>& samples) {
  constexpr std::size_t kPerSeed = 1 << 18;
  parallel_for(divide_up(samples.size(), kPerSeed), available_cores(), [&](std::size_t part, int /*worker*/) {
    std::mt19937 random(part + 1);
    std::normal_distribution<float> normal(0, kNoiseAmplitude / std::sqrt(2));
    for (std::size_t n = part * kPerSeed; n < std::min((part + 1) * kPerSeed, samples.size()); ++n) {
      samples[n] = {normal(random), normal(random)};
    }
  });
}

}  // namespace

PlantedRecording::PlantedRecording(std::int64_t count, int templates, int length) {
  constexpr std::int64_t kMostSamples = std::int64_t{1} << 31;
  constexpr std::int64_t kMostTaps = 1 << 26;
  if (length < 2 || length > std::min<std::int64_t>(count, kMaxTemplateLength)) {
    throw Error(
        fmt::format("the template's length must be from 2 to the number of samples, within the limit of {}",
                    kMaxTemplateLength));
  }
  if (count > kMostSamples || templates < 1 || std::int64_t{templates} * length > kMostTaps) {
    throw Error(fmt::format("a generated job has a limit of {} samples, and of {} for rows x length",
                            kMostSamples, kMostTaps));
  }
  std::mt19937_64 random(0);
  std::uniform_real_distribution<double> turns;
  for (int i = 0; i < templates; ++i) {
    Template& waveform = search.templates.emplace_back(Template{fmt::format("code{}", i), Signal(length)});
    std::ranges::generate(waveform.samples, [&] { return phasor(turns(random)); });
  }

  samples.resize(count);
  fill_with_noise(samples);
  const std::int64_t spacing = std::min<std::int64_t>(std::max(1'000'000, 2 * length), count);
  for (std::int64_t first = 0; first + spacing <= count; first += spacing) {
    const Occurrence planted{first + std::uniform_int_distribution<std::int64_t>(0, spacing - length)(random),
                             static_cast<int>(truth.size() % templates)};
    const std::complex<double> gain = kSignalAmplitude * phasor(turns(random));
    for (int k = 0; k < length; ++k)
      samples[planted.sample + k] += gain * search.templates[planted.waveform].samples[k];
    truth.push_back(planted);
  }
}

int PlantedRecording::found_in(std::span<const Detection> detections) const {
  return static_cast<int>(std::ranges::count_if(truth, [&](const Occurrence& planted) {
    return std::ranges::any_of(std::ranges::equal_range(detections, planted.sample, {}, &Detection::sample),
                               [&](const Detection& found) { return found.waveform == planted.waveform; });
  }));
}

ColdCopies::ColdCopies(std::span<const std::complex<float>> samples, Processor processor)
    : length_(std::ssize(samples)) {
  constexpr std::size_t kBeyondAnyCache = 256 << 20;
  constexpr std::size_t kMostCopies = 1024;
  copies_.resize(std::min(divide_up(kBeyondAnyCache, samples.size_bytes()), kMostCopies));
  for (auto& copy : copies_) copy = make_resident(processor, std::as_bytes(samples));
}

}  // namespace iqgrep
