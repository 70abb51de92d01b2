#pragma once

#include <gtest/gtest.h>

#include <ostream>

#include "dsp/scanner.hpp"
#include "tests/support/signals.hpp"

namespace iqgrep {

void PrintTo(const Detection& detection, std::ostream* out);
void PrintTo(const Engine& engine, std::ostream* out);

namespace testing {

/// cf32 samples from memory. A live one does not know its length, and delivers small pieces.
class MemorySource : public Source {
 public:
  explicit MemorySource(const Wave& x, bool live = false, int channels = 1)
      : samples_(x.begin(), x.end()), live_(live), channels_(channels) {}

  [[nodiscard]] std::optional<std::int64_t> length() const override;
  Read read(std::int64_t first, std::int64_t count, std::byte* stored) override;

  std::int64_t samples_read = 0;

 private:
  std::vector<std::complex<float>> samples_;
  bool live_;
  int channels_;
};

struct Outcome {
  std::vector<Detection> detections;
  Report report;

  [[nodiscard]] std::vector<std::int64_t> samples() const;
};

Outcome scan_with(Scanner& scanner, Source& source, Shard shard = {});

/// A test that runs once for each processor and method. Without a GPU, its CUDA runs say that they were
/// skipped.
class EngineTest : public ::testing::TestWithParam<Engine> {
 protected:
  void SetUp() override;

  [[nodiscard]] static bool is_direct() { return GetParam().method == Method::kDirect; }
  static Outcome scan(const Wave& x, const Search& search, const Engine& engine = GetParam(),
                      const Receiver& receiver = {});
  /// [row][column]; a column that was never delivered is NaN.
  static std::vector<std::vector<float>> scores(const Wave& x, const Search& search,
                                                const Engine& engine = GetParam(),
                                                const Receiver& receiver = {});
};

std::vector<Engine> all_engines();

/// Without direct sums.
std::vector<Engine> fast_engines();

#define IQGREP_ON(Suite, engines) \
  INSTANTIATE_TEST_SUITE_P(All, Suite, ::testing::ValuesIn(engines), ::testing::PrintToStringParamName())
#define IQGREP_ON_ALL_ENGINES(Suite) IQGREP_ON(Suite, all_engines())
#define IQGREP_ON_FAST_ENGINES(Suite) IQGREP_ON(Suite, fast_engines())

}  // namespace testing
}  // namespace iqgrep
