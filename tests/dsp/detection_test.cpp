#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "tests/support/scanning.hpp"

namespace iqgrep::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::Gt;
using ::testing::IsEmpty;
using ::testing::Lt;

class Detecting : public EngineTest {
 protected:
  Signals signals{3};
};

TEST_P(Detecting, FalseAlarmsComeAtTheRateAskedFor) {
  constexpr int kCount = 2'000'000;
  constexpr int kAsked = 100;
  const Wave white = signals.noise(kCount);
  Wave coloured(kCount, {10, -5});  // A quarter of the band, with DC.
  for (int n = 3; n < kCount; ++n) coloured[n] += white[n] + white[n - 1] + white[n - 2] + white[n - 3];
  Wave white_with_dc = white;
  for (auto& sample : white_with_dc) sample += 10;
  for (const Wave* x : {&std::as_const(white_with_dc), &std::as_const(coloured)}) {
    for (const auto& [hold, repeats] : {std::pair{1, 1}, {2, 1}, {1, 4}}) {
      Search search = search_for({signals.code(256, hold)});
      search.false_alarms = 1.0 * kAsked / kCount;
      search.offsets = {-0.5 / 256, 0.5 / 256};
      if (repeats > 1) search.integration = {5000, repeats};
      // Neighbouring lags and rows cross together and count once, so fewer come than were allowed for.
      EXPECT_THAT(scan(*x, search).detections.size(), AllOf(Gt(kAsked / 5), Lt(kAsked * 3 / 2)))
          << (x == &coloured) << " " << hold << " " << repeats;
    }
  }
}

TEST_P(Detecting, TheThresholdInWhiteNoiseIsTheExactOne) {
  // Too few lags for a level, so the threshold is the quantile of Beta(1, L - 1).
  const Wave h = signals.code(1024);
  const Outcome outcome = scan(signals.noise(1040), search_for({h}));
  ASSERT_EQ(outcome.report.near_misses.size(), 1);
  EXPECT_NEAR(outcome.report.near_misses[0].threshold, 1 - std::pow(1e-10, 1.0 / 1023), 1e-6);
}

TEST_P(Detecting, TheNearMissIsTheHighestScore) {
  const std::vector<Wave> codes{signals.code(512), signals.code(512)};
  Wave x = signals.noise(200'000);
  plant(x, codes[1], 150'001, 0.25);
  Search search = search_for(codes);
  search.false_alarms = 1e-30;
  const Outcome outcome = scan(x, search);
  EXPECT_THAT(outcome.detections, IsEmpty());
  ASSERT_THAT(outcome.report.near_misses,
              ElementsAre(AllOf(Field(&Detection::sample, 150'001), Field(&Detection::waveform, 1))));
  EXPECT_NEAR(outcome.report.near_misses[0].score, reference_score(x, codes[1], 150'001), 1e-5);
}

TEST_P(Detecting, OneEventGivesOneHit) {
  Wave chirp(839);
  for (int k = 0; k < 839; ++k) chirp[k] = std::polar(1.0, -std::numbers::pi * 129 * k * (k + 1) / 839);
  Wave preamble = signals.code(128);
  for (int k = 128; k < 1024; ++k) preamble.push_back(preamble[k - 128]);
  const Wave code = signals.code(1024, 4);
  for (const double gain : {0.6, 3.0, 100.0}) {
    for (const Wave* h : {&std::as_const(chirp), &std::as_const(preamble), &code}) {
      Wave x = signals.noise(16'000);
      plant(x, *h, 6000, gain, 1.3e-3);
      if (h == &code) {
        plant(x, *h, 6060, gain * 0.5, 1.3e-3);  // An echo, and a payload.
        plant(x, signals.code(3000, 4), 7024, gain, 1.3e-3);
      }
      Search search = search_for({*h});
      search.offsets = {-3e-3, 3e-3};
      EXPECT_THAT(scan(x, search).samples(), ElementsAre(6000)) << gain << " " << h->size();
    }
  }
}

TEST_P(Detecting, EventsThatOverlapAreEachFound) {
  const std::vector<Wave> codes{signals.code(1024), signals.code(700)};
  Wave x = signals.noise(30'000);
  plant(x, codes[0], 3000, 3);  // Two templates at once.
  plant(x, codes[1], 3001, 3);
  plant(x, codes[0], 10'000, 3, -2.5 / 1024);  // Two frequencies at once.
  plant(x, codes[0], 10'000, 3, 2.5 / 1024);
  plant(x, codes[0], 20'000, 3);  // Half over each other.
  plant(x, codes[0], 20'512, 2);
  Search search = search_for(codes);
  search.offsets = {-3e-3, 3e-3};
  EXPECT_THAT(scan(x, search).samples(), ElementsAre(3000, 3001, 10'000, 10'000, 20'000, 20'512));
}

TEST_P(Detecting, ALookAlikeTemplateIsNotReportedToo) {
  std::vector<Wave> codes{signals.code(1024), signals.code(1024)};
  std::copy_n(codes[0].begin(), 400, codes[1].begin());
  Wave x = signals.noise(20'000);
  plant(x, codes[1], 9000, 10);
  EXPECT_THAT(scan(x, search_for(codes)).detections, ElementsAre(Field(&Detection::waveform, 1)));
}

TEST_P(Detecting, AClickIsNoMatch) {
  Wave h = signals.code(256);
  h[100] *= 6;
  Wave x = signals.noise(60'000);
  x[30'000] = 1000;
  ASSERT_GT(reference_score(x, h, 29'900), 0.12);
  const Outcome outcome = scan(x, search_for({h}));
  EXPECT_THAT(outcome.detections, IsEmpty());
  EXPECT_EQ(outcome.report.near_misses.at(0).sample, 29'900);
}

TEST_P(Detecting, IntegrationFindsWhatOneRepeatCannot) {
  constexpr double kPeriod = 1023.4;
  const Wave h = signals.code(1023, 3);
  Wave x = signals.noise(83'000);
  for (int m = 0; m < 80; ++m)
    plant(x, h, 1021 + std::llrint(m * kPeriod), std::polar(0.07, 1.0 * m * m), 4e-4);
  Search search = search_for({h});
  search.offsets = {-1e-3, 1e-3};
  EXPECT_THAT(scan(x, search).detections, IsEmpty());
  search.integration = {kPeriod, 39};
  const Outcome outcome = scan(x, search);
  ASSERT_EQ(outcome.detections.size(), 2);
  EXPECT_NEAR(outcome.detections[0].sample, 1021, 1);
  EXPECT_NEAR(outcome.detections[1].sample, 1021 + 39 * kPeriod, 1.5);
  EXPECT_NEAR(outcome.detections[0].offset, 4e-4, 1e-4);
  search.integration->repeats = 1000;  // The only dwell takes the repeats that there are.
  EXPECT_EQ(scan(x, search).detections.size(), 1);
}

TEST_P(Detecting, WhatIntegrationLeavesOutIsReported) {
  const Wave h = signals.code(100);
  Search search = search_for({h, signals.code(30'000)});  // One that cannot fit must not hide the other.
  search.integration = {200, 50};
  for (const auto& [count, repeats, left] : {std::tuple{20'000, 50, 10'000}, {4099, 20, 0}, {20'099, 0, 0}}) {
    Wave x = signals.noise(count);
    for (int m = 0; m < 20; ++m) plant(x, h, 7 + 200 * m);
    const Outcome outcome = scan(x, search);
    EXPECT_THAT(outcome.samples(), ElementsAre(7));
    ASSERT_EQ(outcome.report.shortfalls.size(), repeats > 0 ? 1 : 0);
    if (repeats == 0) continue;
    EXPECT_EQ(outcome.report.shortfalls[0].repeats, repeats);
    EXPECT_EQ(outcome.report.shortfalls[0].samples_left, left);
  }
}

TEST_P(Detecting, AFixedThresholdAndAGuard) {
  const Wave h = signals.code(256);
  Wave x = signals.noise(30'000);
  for (const auto& [at, gain] : {std::pair{1000, 2.0}, {2000, 4.0}, {3001, 2.0}, {9000, 0.5}})
    plant(x, h, at, gain);
  Search search = search_for({h});
  search.threshold = 0.5;
  EXPECT_THAT(scan(x, search).samples(), ElementsAre(1000, 2000, 3001));
  search.guard = 1000;
  EXPECT_THAT(scan(x, search).samples(), ElementsAre(2000, 3001));
}

TEST_P(Detecting, AFixedThresholdHoldsBetweenRows) {
  const Wave h = signals.code(256);
  Wave x = signals.noise(9000, 0.01);
  plant(x, h, 4000, 1, 0.25 / 256);
  Search search = search_for({h});
  search.offsets = {-1.0 / 256, 1.0 / 256};
  search.threshold = 0.99;
  EXPECT_THAT(scan(x, search).samples(), ElementsAre(4000));
}

TEST_P(Detecting, EveryCellCanBeLit) {
  const Wave h = signals.code(16);
  Search search = search_for({h});
  search.offsets = {-0.4, 0.4, 0.05};
  search.threshold = 1e-6;
  search.guard = 0;
  const Wave x = signals.noise(16 * 9000 + 15);  // 153,000 cells, which is more than a GPU lists at once.
  EXPECT_EQ(scan(x, search).detections.size(), 9000);
}

TEST_P(Detecting, TheLongestTemplate) {
  if (is_direct()) GTEST_SKIP() << "too slow by direct sums";
  const Wave h = signals.code(kMaxTemplateLength);
  Wave x = signals.noise(3'300'000);
  plant(x, h, 2'222'222, 0.02);
  EXPECT_THAT(scan(x, search_for({h})).samples(), ElementsAre(2'222'222));
}

IQGREP_ON_ALL_ENGINES(Detecting);

}  // namespace
}  // namespace iqgrep::testing
