#include <gmock/gmock.h>

#include <algorithm>
#include <numbers>

#include "tests/support/scanning.hpp"
#include "tests/support/tones.hpp"

namespace iqgrep::testing {
namespace {

using ::testing::IsEmpty;
using ::testing::SizeIs;

struct Truth {
  double bin;
  double moved;
  double snr_db;
};

class Carriers : public EngineTest {
 protected:
  Wave noise_with(const Dwelling& dwell, const std::vector<Truth>& carriers) {
    Wave x = signals.noise(dwell.length());
    for (const auto& [bin, moved, snr_db] : carriers)
      plant(x, dwell.carrier(bin, moved, snr_db), 0, signals.code(1)[0]);
    return x;
  }

  /// `carriers` are in order of frequency. Their starts and drifts must be right within `bins`.
  static void expect_exactly(const std::vector<Detection>& hits, const Dwelling& dwell,
                             const std::vector<Truth>& carriers, double bins) {
    ASSERT_THAT(hits, SizeIs(carriers.size()));
    for (std::size_t i = 0; i < hits.size(); ++i) {
      EXPECT_NEAR(dwell.start_bin(hits[i]), carriers[i].bin, bins) << "carrier " << i;
      EXPECT_NEAR(dwell.bins_moved(hits[i]), carriers[i].moved, 2 * bins) << "carrier " << i;
    }
  }

  Signals signals{31};
};

TEST_P(Carriers, ScoresAreTheReferencePowerOverTheWideLevel) {
  // An odd size, one that has a first stage of its own on the GPU, and blocks that do not fill equal parts.
  for (const Dwelling dwell : {Dwelling{64, 1}, Dwelling{1001, 3}, Dwelling{8208, 6}}) {
    Wave x = signals.noise(2 * dwell.length());
    plant(x, dwell.carrier(-20.3, 1.5, 25, 2), 0);
    x = rounded(x);
    Search search = dwell.search(2);
    search.keep_dc = true;
    const auto rows = scores(x, search);
    ASSERT_THAT(rows, SizeIs(5));
    const int group = dwell.size == 64 ? 1 : std::clamp(dwell.size / 256, 4, 16);
    const int groups = (dwell.size + group - 1) / group;
    for (const auto [row, number, bin] : {std::array{0, 0, 17}, {3, 1, dwell.size - 19}}) {
      const auto power_at = [&, row = row, number = number](int at) {
        return dwell.track_power(x, number * dwell.length(), at, row - 2);
      };
      double level = 0;
      for (const int direction : {-1, 1}) {
        std::vector<double> means(16);
        for (int i = 0; i < 16 * group; ++i)
          means[i / group] +=
              power_at((bin / group + direction * (3 + i / group) + groups) % groups * group + i % group) /
              group;
        std::ranges::sort(means);
        level = std::max(level, means[8]);
      }
      const double expected = power_at(bin) / level;
      EXPECT_NEAR(rows[row].at(number * dwell.size + (bin + dwell.size / 2) % dwell.size), expected,
                  1e-4 * expected)
          << dwell.size;
    }
  }
}

TEST_P(Carriers, ThreeThatAre300HzApartGiveThreeHitsInANarrowOrAWideRange) {
  const Dwelling dwell{32768, 8};
  for (const double rate : {250e3, 1e6, 2.4e6}) {
    const double apart = 300 / (rate / dwell.size);
    const std::vector<Truth> carriers{
        {1000.3 - apart, -4.4, 20}, {1000.3, 6.5, 30}, {1000.3 + apart, 2.3, 20}};
    const Wave x = noise_with(dwell, carriers);
    for (const double reach : {7, 7 * 16}) {
      SCOPED_TRACE(::testing::Message() << rate << " S/s, drifts to " << reach);
      expect_exactly(scan(x, dwell.search(reach)).detections, dwell, carriers,
                     apart < 5 ? 0.2 : 0.1);  // At the highest rate, two of them cross.
    }
  }
}

TEST_P(Carriers, WeakOnesFourBinsFromAStrongerAreNotLost) {
  const Dwelling dwell{2048, 8};
  for (int trial = 0; trial < 10; ++trial) {
    const double middle = 300 + 0.1 * trial;
    const std::vector<Truth> carriers{{middle - 4.1, 0.2, 12}, {middle, -0.1, 22}, {middle + 4.1, 0.15, 12}};
    expect_exactly(scan(noise_with(dwell, carriers), dwell.search(1)).detections, dwell, carriers, 0.3);
  }
}

TEST_P(Carriers, RandomTriosAreAllFoundOnce) {
  const Dwelling dwell{2048, 8};
  const auto uniform = [&](int low, int high) { return signals.between(1000 * low, 1000 * high) / 1e3; };
  for (int trial = 0; trial < 40; ++trial) {
    const double middle = uniform(-900, -100);
    const double apart = uniform(8, 40);
    const double snr_db = uniform(16, 45);
    const std::vector<Truth> carriers{{middle - apart, uniform(-6, 6), snr_db},
                                      {middle, uniform(-6, 6), snr_db + 10},
                                      {middle + apart, uniform(-6, 6), snr_db}};
    SCOPED_TRACE(::testing::Message() << "trial " << trial << ", " << snr_db << " dB, " << apart << " apart");
    expect_exactly(scan(noise_with(dwell, carriers), dwell.search(trial % 4 == 0 ? 96 : 6)).detections, dwell,
                   carriers, 0.25);
  }
}

TEST_P(Carriers, OneOfAnyStrengthGivesOneHitThatTheReferenceConfirms) {
  for (const Dwelling dwell :
       {Dwelling{64, 16}, Dwelling{1000, 1}, Dwelling{4096, 2}, Dwelling{12000, 5}, Dwelling{512, 200}}) {
    for (const double snr_db : {22, 45, 70, 110}) {
      SCOPED_TRACE(::testing::Message() << dwell.size << " x " << dwell.blocks << ", " << snr_db << " dB");
      const Wave x = rounded(noise_with(dwell, {{-20.4, 3.6, snr_db}}));
      const auto hits = scan(x, dwell.search(10)).detections;
      ASSERT_THAT(hits, SizeIs(1));
      expect_exactly(hits, dwell, {{-20.4, 3.6}}, snr_db > 40 ? 0.04 : 0.5);
      const double best = dwell.track_power(x, 0, dwell.start_bin(hits[0]), dwell.bins_moved(hits[0]));
      EXPECT_GT(best, 0.9999 * dwell.track_power(x, 0, -20.4, 3.6));
      EXPECT_NEAR(hits[0].power_dbfs, snr_db - 10 * std::log10(dwell.size), snr_db > 40 ? 0.1 : 1.5);
      if (snr_db < 50 && dwell.size > 64) {
        EXPECT_NEAR(10 * std::log10(hits[0].score / best), 0, 1.2);
        EXPECT_NEAR(hits[0].snr_db, snr_db, 2);
      }
    }
  }
}

TEST_P(Carriers, EachDwellGetsAHitWithTheOffsetAndPhaseAtItsStart) {
  const Dwelling dwell{1024, 4};
  Wave x = signals.noise(5 * dwell.length() + 1500);
  const Wave carrier = dwell.carrier(505.2, 2.7, 45, 5);  // It wraps round past half the rate.
  plant(x, carrier, 0);
  const Outcome outcome = scan(x, dwell.search(4));
  ASSERT_THAT(outcome.detections, SizeIs(5));
  for (int number = 0; const Detection& hit : outcome.detections) {
    EXPECT_EQ(hit.sample, number * dwell.length());
    EXPECT_EQ(hit.length, dwell.length());
    EXPECT_NEAR(dwell.start_bin(hit), std::remainder(505.2 + 2.7 * number++, 1024), 0.02);
    EXPECT_NEAR(std::arg(std::polar(1.0, hit.phase_rad) / carrier[hit.sample]), 0, 0.05);
  }
  ASSERT_THAT(outcome.report.shortfalls, SizeIs(1));
  EXPECT_EQ(outcome.report.shortfalls[0].samples_left, 1500);
}

TEST_P(Carriers, IntegrationFindsOneUnderTheNoiseOfItsBin) {
  const Dwelling dwell{1024, 600};
  const Wave x = noise_with(dwell, {{100.5, -7.5, -1}});
  expect_exactly(scan(x, dwell.search(10)).detections, dwell, {{100.5, -7.5}}, 0.3);
  EXPECT_THAT(scan(x, Dwelling{1024, 10}.search(1)).detections, IsEmpty());
}

TEST_P(Carriers, AWeakOneIsFoundBesideAndAcrossALoudOne) {
  const Dwelling dwell{8192, 8};
  for (const std::vector<Truth>& carriers :
       {std::vector<Truth>{{500.5, 1, 70}, {525.2, 1, 20}}, {{485.2, 30.3, 20}, {500.5, 0.4, 50}}}) {
    expect_exactly(scan(noise_with(dwell, carriers), dwell.search(32)).detections, dwell, carriers, 0.2);
  }
}

TEST_P(Carriers, OneThatFadesStartsLateOrWandersIsStillOneHit) {
  const Dwelling dwell{4096, 16};
  const auto length = static_cast<double>(dwell.length());
  for (int kind = 0; kind < 3; ++kind) {
    Wave carrier = dwell.carrier(700.3, 4.2, 50);
    double phase = 0;
    for (std::size_t t = 0; t < carrier.size(); ++t) {
      phase += signals.noise(1)[0].real() / std::sqrt(dwell.size);  // About 0.7 radians in a block.
      const double fade = 1 + 0.9 * std::sin(30 * static_cast<double>(t) / length);
      carrier[t] *= kind == 0   ? fade
                    : kind == 1 ? (static_cast<double>(t) > 0.53 * length ? 1.0 : 0.0)
                                : std::polar(1.0, phase);
    }
    Wave x = signals.noise(carrier.size());
    plant(x, carrier, 0);
    SCOPED_TRACE(kind);
    expect_exactly(scan(x, dwell.search(20)).detections, dwell, {{700.3, 4.2}}, 0.3);
  }
}

TEST_P(Carriers, ALoudOnesModulationGivesNoFurtherHit) {
  const Dwelling dwell{4096, 8};
  const Wave x = noise_with(dwell, {{300.2, 2, 60}, {298.9, 2, 45}, {301.5, 2, 45}});
  expect_exactly(scan(x, dwell.search(4)).detections, dwell, {{300.2, 2}}, 0.1);
}

TEST_P(Carriers, ADriftJustOutsideTheRangeIsMeasuredAndNotSplit) {
  for (const Dwelling dwell : {Dwelling{4096, 8}, Dwelling{4096, 2}, Dwelling{4096, 1}}) {
    for (const double moved : {5.0, -9.0}) {
      expect_exactly(scan(noise_with(dwell, {{300, moved, 50}}), dwell.search(2)).detections, dwell,
                     {{300, moved}}, 0.05);
    }
  }
}

TEST_P(Carriers, OffsetsKeepOutACarrierAndTheTracksThatCrossIt) {
  const Dwelling dwell{4096, 8};
  Search search = dwell.search(40);
  search.carrier->offsets = {310.0 / dwell.size, 900.0 / dwell.size};
  expect_exactly(scan(noise_with(dwell, {{300, 3, 50}, {800, 0, 20}, {1500, 0, 20}}), search).detections,
                 dwell, {{800, 0}}, 0.2);
}

TEST_P(Carriers, DcIsACarrierOnlyIfKept) {
  const Dwelling dwell{8192, 8};
  for (const double dc_db : {15, 40, 90}) {
    const Wave x = noise_with(dwell, {{0, 0, dc_db}, {40.5, -3, 20}});
    Search search = dwell.search(8);
    expect_exactly(scan(x, search).detections, dwell, {{40.5, -3}}, 0.2);
    search.keep_dc = true;
    expect_exactly(scan(x, search).detections, dwell, {{0, 0}, {40.5, -3}}, 0.3);
  }
}

TEST_P(Carriers, DcThatWandersIsNoCarrier) {
  const Dwelling dwell{16384, 1};
  Wave x = signals.noise(64 * dwell.length());
  for (std::size_t n = 0; n < x.size(); ++n) x[n] += std::sin(static_cast<double>(n) / 50'000);
  EXPECT_THAT(scan(x, dwell.search(3)).detections, IsEmpty());
}

TEST_P(Carriers, ScaleSilenceAndBadValuesDoNoHarm) {
  const Dwelling dwell{2048, 4};
  Wave x = noise_with(dwell, {{77.7, 1.2, 30}});
  x[5] = NAN;
  x[3000] = {0, INFINITY};
  const Outcome usual = scan(x, dwell.search(3));
  EXPECT_EQ(usual.report.non_finite, 2);
  expect_exactly(usual.detections, dwell, {{77.7, 1.2}}, 0.1);
  for (const double factor : {1e-22, 1e22}) {
    const auto hits = scan(scaled(x, factor), dwell.search(3)).detections;
    ASSERT_THAT(hits, SizeIs(1));
    EXPECT_NEAR(hits[0].score / usual.detections.at(0).score, 1, 1e-4);
  }
  EXPECT_THAT(scan(Wave(dwell.length()), dwell.search(3)).detections, IsEmpty());
  EXPECT_THAT(scan(Wave(100, 1), dwell.search(3)).detections, IsEmpty());
  for (const double bin : {512.0, 77.7})
    expect_exactly(scan(dwell.carrier(bin, 0, 30), dwell.search(3)).detections, dwell, {{bin, 0}}, 0.01);
}

TEST_P(Carriers, AShortStreamUsesTheBlocksThatFit) {
  const Dwelling fits{1024, 5};
  const Outcome outcome = scan(noise_with(fits, {{50, 1, 25}}), Dwelling{1024, 20}.search(8));
  expect_exactly(outcome.detections, fits, {{50, 1}}, 0.2);
  EXPECT_EQ(outcome.report.shortfalls.at(0).repeats, 5);
}

TEST_P(Carriers, APipeThatEndsJustPastAGroupOfDcGivesTheFilesHits) {
  const Dwelling dwell{1024, 1};
  Wave x = dwell.carrier(3.3, 0, 30, 130);
  plant(x, signals.noise(x.size()), 0);
  plant(x, Wave(x.size(), 30), 0);
  Engine engine = GetParam();
  engine.block_size = 1 << 16;
  Scanner scanner({dwell.search(0)}, {}, engine);
  MemorySource pipe(x, true);
  const auto hits = scan(x, dwell.search(0)).detections;
  EXPECT_GE(hits.size(), 120);
  EXPECT_TRUE(scan_with(scanner, pipe).detections == hits);
}

TEST_P(Carriers, AFixedThresholdIsAPowerOverTheLevel) {
  const Dwelling dwell{4096, 8};
  const Wave x = noise_with(dwell, {{-900, 0, 15}, {900, 1, 25}});
  Search search = dwell.search(2);
  search.threshold = 100;
  const auto hits = scan(x, search).detections;
  expect_exactly(hits, dwell, {{900, 1}}, 0.1);
  EXPECT_EQ(hits.at(0).threshold, 100);
  search.threshold = 1000;
  EXPECT_NEAR(dwell.start_bin(scan(x, search).report.near_misses.at(0)), 900, 0.01);
}

TEST_P(Carriers, MoreLitTracksThanTheListHoldsLoseNothing) {
  const Dwelling dwell{16384, 2};
  const Wave x = signals.noise(12 * dwell.length());
  Search search = dwell.search(2);
  search.carrier->offsets = {0.1, 0.11};
  search.threshold = 1.5;
  Engine small = GetParam();
  small.block_size = 1;
  search.keep_dc = true;  // So that blocks can be short.
  Engine large = GetParam();
  large.block_size = 1 << 22;
  const auto hits = scan(x, search, large).detections;
  EXPECT_GT(hits.size(), 100);
  EXPECT_TRUE(hits == scan(x, search, small).detections);
}

class CarrierFalseAlarms : public Carriers {};

TEST_P(CarrierFalseAlarms, InNoiseStayWithinThreeTimesTheRateAskedFor) {
  constexpr double kAsked = 100;
  const Wave x = signals.noise(1 << 22);
  for (const auto& [dwell, reach] :
       {std::pair{Dwelling{256, 1}, 0}, {{4096, 1}, 2}, {{32768, 8}, 7}, {{1000, 4}, 0}, {{8192, 64}, 3}}) {
    Search search = dwell.search(reach);
    search.false_alarms = kAsked / static_cast<double>(x.size());
    EXPECT_THAT(scan(x, search).detections.size(),
                ::testing::AllOf(::testing::Gt(kAsked / 3), ::testing::Lt(1.5 * kAsked)))
        << dwell.size << " x " << dwell.blocks;
  }
}

TEST_P(CarrierFalseAlarms, NoneComeFromSlopesDcLoudNeighboursOrBursts) {
  constexpr std::size_t kLength = 1 << 20;
  Wave x = signals.noise(kLength);
  for (std::size_t n = 1; n < kLength; ++n) x[n] += 0.9 * x[n - 1];  // 25 dB from the middle to the ends.
  for (auto& sample : x) sample += std::complex(30.0, -10.0);
  for (const auto [low, high, gain_db] :
       {std::array{0.1, 0.2, 50.0}, {-0.3, -0.29, 40.0}, {0.3, 0.305, 20.0}, {-0.2, -0.18, 5.0}})
    plant(x, band_noise(signals, kLength, low, high, gain_db), 0);
  for (std::int64_t at = 10'000; at < std::ssize(x) - 20'000; at += 90'001) {
    plant(x, at % 2 == 0 ? signals.noise(5000, 10) : band_noise(signals, 15'000, -0.42, -0.41, 30), at);
  }
  for (const Dwelling dwell : {Dwelling{8192, 1}, Dwelling{8192, 8}, Dwelling{16384, 64}})
    EXPECT_THAT(scan(x, dwell.search(7)).detections, IsEmpty()) << dwell.blocks;
}

IQGREP_ON_FAST_ENGINES(Carriers);
IQGREP_ON_FAST_ENGINES(CarrierFalseAlarms);

}  // namespace
}  // namespace iqgrep::testing
