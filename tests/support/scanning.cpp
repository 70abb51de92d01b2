#include "tests/support/scanning.hpp"

#include <algorithm>
#include <cmath>

namespace iqgrep {

void PrintTo(const Detection& detection, std::ostream* out) {
  out->precision(17);
  *out << "{search " << detection.search << ", template " << detection.waveform << ", sample "
       << detection.sample << ", offset " << detection.offset << ", score " << detection.score
       << ", threshold " << detection.threshold << "}";
}

void PrintTo(const Engine& engine, std::ostream* out) {
  *out << (engine.backend == Processor::kCuda ? "cuda_" : "cpu_") << name_of(engine.method)
       << (engine.memory == Memory::kUnified ? "_unified" : "");
}

namespace testing {

std::optional<std::int64_t> MemorySource::length() const {
  return live_ ? std::nullopt : std::optional(std::ssize(samples_));
}

Source::Read MemorySource::read(std::int64_t first, std::int64_t count, std::byte* stored) {
  count = std::min({count, std::ssize(samples_) - first, live_ ? 7001 : count});
  std::copy_n(reinterpret_cast<const std::byte*>(samples_.data() + first), count * sizeof samples_[0],
              stored);
  return {count, live_ ? count == 0 : first + count == std::ssize(samples_)};
}

std::vector<std::int64_t> Outcome::samples() const {
  std::vector<std::int64_t> samples(detections.size());
  std::ranges::transform(detections, samples.begin(), &Detection::sample);
  return samples;
}

Outcome scan_with(Scanner& scanner, Source& source, Shard shard) {
  Outcome outcome;
  const Sink sink{[&](std::span<const Detection> more) {
    std::ranges::copy(more, std::back_inserter(outcome.detections));
  }};
  outcome.report = scanner.scan(source, sink, shard);
  return outcome;
}

void EngineTest::SetUp() {
  if (GetParam().backend != Processor::kCuda) return;
  if (const auto obstacle = cuda_obstacle()) GTEST_SKIP() << "no GPU: " << *obstacle;
}

Outcome EngineTest::scan(const Wave& x, const Search& search, const Engine& engine) {
  Scanner scanner({search}, {}, engine, std::ssize(x));
  MemorySource source(x);
  return scan_with(scanner, source);
}

std::vector<std::vector<float>> EngineTest::scores(const Wave& x, const Search& search,
                                                   const Engine& engine) {
  Scanner scanner({search}, {}, engine, std::ssize(x));
  const Stretch columns = scanner.score_columns(0, std::ssize(x));
  std::vector<std::vector<float>> rows;
  for (int waveform = 0; waveform < std::ssize(search.templates); ++waveform) {
    rows.resize(rows.size() + scanner.summary(0, waveform).rows.size(),
                std::vector<float>(columns.size(), NAN));
  }
  MemorySource source(x);
  scanner.scan(source,
               {.scores = [&](int /*search*/, int row, std::int64_t first, std::span<const float> values) {
                 for (const float value : values) {
                   EXPECT_TRUE(std::isnan(rows.at(row).at(first))) << "column " << first << " came twice";
                   rows[row][first++] = value;
                 }
               }});
  return rows;
}

std::vector<Engine> all_engines() {
  return {
#ifdef IQGREP_CPU
      {Processor::kCpu, Method::kFft},    {Processor::kCpu, Method::kDirect},
#endif
      {Processor::kCuda, Method::kFused}, {Processor::kCuda, Method::kFused, Memory::kUnified},
      {Processor::kCuda, Method::kFft},   {Processor::kCuda, Method::kDirect},
  };
}

}  // namespace testing
}  // namespace iqgrep
