#include <cmath>
#include <numbers>

#include "tests/support/scanning.hpp"

namespace iqgrep::testing {
namespace {

using std::numbers::pi;

/// Random tones over part of the band, under a smooth envelope, so that it is known between its samples too.
class Multitone {
 public:
  static constexpr int kLength = 256;

  Multitone(Signals& signals, double band) : tones_(signals.code(static_cast<std::size_t>(band * kLength))) {}

  [[nodiscard]] Wave delayed(double delay) const {
    Wave h(kLength);
    for (int k = 0; k < kLength; ++k) {
      const double t = (k - delay) / kLength;
      const double envelope =
          std::pow(std::sin(pi / 2 * std::clamp(std::min(t, 1 - t) * 10 - 0.05, 0.0, 1.0)), 2);
      for (int i = 0; i < std::ssize(tones_); ++i) {
        h[k] += envelope * tones_[i] *
                std::polar(1.0, 2 * pi * t * (i - 0.5 * static_cast<double>(tones_.size())));
      }
    }
    return h;
  }

 private:
  Wave tones_;
};

double energy(const Wave& h) {
  double sum = 0;
  for (const auto tap : h) sum += std::norm(tap);
  return sum;
}

class Measuring : public EngineTest {
 protected:
  Signals signals{4};
};

TEST_P(Measuring, TheScoreIsTheFormulaAtItsSampleAndOffset) {
  const Wave h = signals.code(700, 2);
  Wave x = signals.noise(50'000);
  for (int i = 1; i < 10; ++i) plant(x, h, 5001 * i, 0.4 * i, (i - 5) * 3.1e-4);
  for (const std::optional<double> step : {std::optional<double>(), std::optional(5e-4)}) {
    Search search = search_for({h});
    search.offsets = {-2e-3, 2e-3, step};
    const Outcome outcome = scan(x, search);
    ASSERT_EQ(outcome.detections.size(), 9);
    for (const Detection& found : outcome.detections) {
      EXPECT_NEAR(found.score, reference_score(x, h, found.sample, found.offset), 1e-7);
      for (const double nudge : {-5e-6, 5e-6})
        EXPECT_GT(found.score, reference_score(x, h, found.sample, found.offset + nudge));
    }
  }
}

TEST_P(Measuring, TheBetterOfTwoPathsWinsThoughItLiesBetweenRows) {
  const Wave h = signals.code(1024);
  Wave x = signals.noise(20'000, 0.1);
  plant(x, h, 8200, 1, 0);
  plant(x, h, 8260, 1.07, 0.24 / 1024);
  ASSERT_GT(reference_score(x, h, 8200), reference_score(x, h, 8260));
  Search search = search_for({h});
  search.offsets = {-1.0 / 1024, 1.0 / 1024};
  EXPECT_EQ(scan(x, search).samples(), std::vector<std::int64_t>{8260});
}

TEST_P(Measuring, ATemplateWithAGapGetsItsOwnOffsetAndNotALobe) {
  Wave h = signals.code(800);
  std::fill_n(h.begin() + 100, 600, 0);
  Wave x = signals.noise(110'000, 0.01);
  const auto offset_of = [](int i) { return (i - 10) * 5.3e-4; };
  for (int i = 0; i < 20; ++i) plant(x, h, 3000 + 5000 * i, 1, offset_of(i));
  Search search = search_for({h});
  search.offsets = {-7.5e-3, 7.5e-3};
  const Outcome outcome = scan(x, search);
  ASSERT_EQ(outcome.detections.size(), 20);
  for (int i = 0; i < 20; ++i) EXPECT_NEAR(outcome.detections[i].offset, offset_of(i), 1e-5);
}

TEST_P(Measuring, AnOffsetStaysWithinHalfTheRate) {
  const Wave h = signals.code(64);
  Wave x = signals.noise(6000, 0.01);
  plant(x, h, 1000, 1, 0.499);
  plant(x, h, 4000, 1, -0.499);
  Search search = search_for({h});
  search.offsets = {-0.5, 0.5};
  const Outcome outcome = scan(x, search);
  ASSERT_EQ(outcome.detections.size(), 2);
  EXPECT_NEAR(outcome.detections[0].offset, 0.499, 1e-4);
  EXPECT_NEAR(outcome.detections[1].offset, -0.499, 1e-4);
}

TEST_P(Measuring, LevelPhaseAndSnr) {
  const Wave h = signals.code(1024);
  Wave x = signals.noise(20'000, 0.01);
  plant(x, h, 7077, std::polar(0.1, 2.0), 3e-4);
  Search search = search_for({h});
  search.offsets = {-1e-3, 1e-3};
  const Detection found = scan(x, search).detections.at(0);
  EXPECT_NEAR(found.power_dbfs, -20, 0.1);
  EXPECT_NEAR(found.phase_rad, 2, 0.02);
  EXPECT_NEAR(found.snr_db, 20 + 10 * std::log10(1024), 0.5);
  plant(x, h, 15'000, 3.1623);
  EXPECT_NEAR(scan(x, search).detections.at(1).snr_db, 50 + 10 * std::log10(1024), 0.5);
}

TEST_P(Measuring, AnOffsetStaysInRangeUnlessRefined) {
  const Wave h = signals.code(1024);
  Wave x = signals.noise(20'000, 0.1);
  plant(x, h, 7000, 1, 2e-4);
  Search search = search_for({h});
  EXPECT_NEAR(scan(x, search).detections.at(0).offset, 2e-4, 5e-6);
  search.refine_offset = false;
  EXPECT_EQ(scan(x, search).detections.at(0).offset, 0);
}

TEST_P(Measuring, DelayAndOffsetReachTheCramerRaoBound) {
  constexpr int kEvents = 150;
  constexpr int kLength = Multitone::kLength;
  for (const auto& [band, snr_db] : {std::pair{0.9, 25.0}, {0.9, 50.0}, {0.25, 25.0}, {0.25, 50.0}}) {
    const Multitone multitone(signals, band);
    const Wave h = multitone.delayed(0);
    const double snr = std::pow(10, snr_db / 10);
    Wave x = signals.noise(2000 * (kEvents + 1));
    std::vector<std::pair<double, double>> truth;
    for (int i = 0; i < kEvents; ++i) {
      const double delay = static_cast<double>(signals.between(-500, 500)) / 1000;
      const double offset = static_cast<double>(signals.between(-1000, 1000)) / 1000 / kLength;
      plant(x, multitone.delayed(delay), 1000 + 2001 * i, std::sqrt(snr / energy(h)), offset);
      truth.emplace_back(1000 + 2001 * i + delay, offset);
    }
    Search search = search_for({h});
    search.offsets = {-1.5 / kLength, 1.5 / kLength};
    const Outcome outcome = scan(x, search);
    ASSERT_EQ(outcome.detections.size(), kEvents) << band << " " << snr_db;

    double delay_error = 0;
    double offset_error = 0;
    double snr_error = 0;
    for (int i = 0; i < kEvents; ++i) {
      const Detection& found = outcome.detections[i];
      delay_error += std::pow(static_cast<double>(found.sample) + found.delay - truth[i].first, 2) / kEvents;
      offset_error += std::pow(found.offset - truth[i].second, 2) / kEvents;
      snr_error += (found.snr_db - snr_db) / kEvents;
    }
    const double delay_bound = 1 / (2 * pi * band / std::sqrt(12) * std::sqrt(2 * snr));
    const double offset_bound = std::sqrt(3 / (2 * snr)) / (pi * 0.87 * kLength);
    EXPECT_LT(std::sqrt(delay_error), 1.25 * delay_bound) << band << " " << snr_db;
    EXPECT_LT(std::abs(snr_error), 0.5) << band << " " << snr_db;
    // The offset is the best at the whole sample, so in a strong or wide signal the delay's remainder adds to
    // its error.
    EXPECT_LT(std::sqrt(offset_error), snr_db < 30 && band < 0.5 ? 1.4 * offset_bound : 0.08 / kLength)
        << band << " " << snr_db;
  }
}

IQGREP_ON_ALL_ENGINES(Measuring);

}  // namespace
}  // namespace iqgrep::testing
