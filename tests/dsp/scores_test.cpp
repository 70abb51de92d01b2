#include <cmath>

#include "tests/support/scanning.hpp"

namespace iqgrep::testing {
namespace {

constexpr double kTolerance = 1e-5;

class Scores : public EngineTest {
 protected:
  /// The worst error at every `stride`-th start. DC is kept, unless `cleaned` gives the samples without it.
  static double worst_error(const Wave& x, const Wave& h, int stride = 1, const Wave& cleaned = {}) {
    const std::vector<double> offsets{-0.0123, 0.2};
    Search search = search_for({h});
    search.offsets = {offsets[0], offsets[1], offsets[1] - offsets[0]};
    search.keep_dc = cleaned.empty();
    const auto rows = scores(x, search);
    EXPECT_EQ(rows.size(), offsets.size());
    EXPECT_EQ(rows[0].size(), x.size() - h.size() + 1);
    const Wave truth = cleaned.empty() ? rounded(x) : cleaned;
    double worst = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::int64_t start = std::ssize(rows[row]) - 1; start >= 0; start -= stride) {
        const double error = std::abs(rows[row][start] - reference_score(truth, h, start, offsets[row]));
        worst = std::isnan(error) ? 1 : std::max(worst, error);
      }
    }
    return worst;
  }

  Signals signals{1};
};

TEST_P(Scores, MatchADirectSumForAnyLength) {
  for (const int length : {2, 3, 15, 16, 17, 31, 100, 511, 512, 545, 1024, 1025, 2047, 2048, 2049, 5000}) {
    const Wave h = signals.noise(length);
    Wave x = signals.noise(9000 + length);
    plant(x, h, 8000, 3, 0.2);
    EXPECT_LT(worst_error(x, h, length < 1024 ? 1 : 5), kTolerance) << length;
  }
}

TEST_P(Scores, MatchBesideMuchLouderBursts) {
  for (const int length : {16, 300, 1024}) {
    for (const double loudness : {30.0, 100.0, 300.0, 1e3, 1e4, 1e6, 1e12}) {
      const Wave h = signals.code(length);
      Wave x = signals.noise(6000);
      plant(x, h, 700, loudness, 0.2);
      plant(x, h, 1900, 1, 0.2);
      EXPECT_LT(worst_error(x, h, 3), kTolerance) << length << " " << loudness;
    }
  }
}

TEST_P(Scores, MatchThroughADecayIntoSilence) {
  Wave x = signals.noise(5000);
  for (std::size_t n = 0; n < x.size(); ++n)
    x[n] *= n < 3000 ? std::pow(10, 20 - static_cast<double>(n) / 60) : 0;
  EXPECT_LT(worst_error(x, signals.code(64)), kTolerance);
}

TEST_P(Scores, AreThoseOfTheRecordingLessItsDc) {
  // These parts all have a mean of exactly 0, so the DC is known.
  Wave cleaned = signals.noise(140'000);
  for (std::size_t n = 0; n < cleaned.size(); n += 2) cleaned[n + 1] = -cleaned[n];
  Wave x = cleaned;
  for (std::size_t n = 0; n < x.size(); ++n)
    x[n] += n < 65536 ? std::complex(2.0, -1.0) : std::complex(-0.5, 0.0);
  EXPECT_LT(worst_error(x, signals.code(48), 1, cleaned), kTolerance);
}

TEST_P(Scores, AverageOverAFractionalPeriod) {
  for (const auto& [length, period, repeats] :
       {std::tuple{200, 333.3, 4}, {52, 20.5, 7}, {1024, 5000.25, 3}, {2500, 2500.0, 2}}) {
    const Wave h = signals.code(length);
    Wave x = signals.noise(36'000);
    plant(x, h, 2000, 1e4);
    x = rounded(x);
    Search search = search_for({h});
    search.offsets = {0, 0.04, 0.005};
    search.integration = {period, repeats};
    search.keep_dc = true;
    const auto rows = scores(x, search);
    const auto lags = static_cast<int>(std::ceil(period));
    const auto start_of = [&, step = period, count = repeats](std::int64_t column, int repeat) {
      const std::int64_t dwell = column / lags;
      return std::llrint(static_cast<double>(dwell * count) * step) + std::llrint(repeat * step) +
             column % lags;
    };
    const auto columns = std::ssize(rows[0]);
    EXPECT_GT(start_of(columns + lags - 1, repeats - 1) + length, std::ssize(x))
        << "a whole dwell was left out";
    for (std::int64_t column = columns - 1; column >= 0; column -= 7) {
      const auto row = static_cast<int>(column % 9);
      double mean = 0;
      for (int repeat = 0; repeat < repeats; ++repeat)
        mean += reference_score(x, h, start_of(column, repeat), 0.005 * row) / repeats;
      ASSERT_NEAR(rows.at(row)[column], mean, kTolerance) << length << " " << column;
    }
  }
}

TEST_P(Scores, AreTheSameInSlicesAndSmallBlocks) {
  Search search = search_for({signals.code(100), signals.code(300)});
  search.offsets = {-0.1, 0.1, 0.01};
  const Wave x = signals.noise(210'000);
  Engine cramped = GetParam();
  cramped.block_size = 1;
  cramped.threads = 1;
  cramped.memory_limit = (GetParam().backend == Processor::kCpu ? 12
                          : GetParam().method == Method::kFft   ? 80
                                                                : 24)
                         << 20;
  const auto roomy_rows = scores(x, search);
  const auto cramped_rows = scores(x, search, cramped);
  for (std::size_t row = 0; row < roomy_rows.size(); ++row) {
    const std::size_t starts = x.size() - (row < 21 ? 100 : 300) + 1;
    ASSERT_TRUE(
        std::equal(roomy_rows[row].begin(), roomy_rows[row].begin() + starts, cramped_rows[row].begin()))
        << row;
  }
}

IQGREP_ON_ALL_ENGINES(Scores);

}  // namespace
}  // namespace iqgrep::testing
