#include <gmock/gmock.h>

#include <cmath>

#include "dsp/thresholds.hpp"
#include "kernels/error.hpp"
#include "tests/support/arrays.hpp"
#include "tests/support/scanning.hpp"

namespace iqgrep::testing {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

std::string refusal(const Search& search, const Engine& engine = {}, const Receiver& receiver = {}) {
  try {
    const Scanner scanner({search}, receiver, engine);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Plan, TailFactorsAreGammaQuantiles) {
  EXPECT_NEAR(tail_factor(1e-10, 1), -std::log(1e-10), 1e-9);
  // Half of the chi-square quantiles for 20 and 200 degrees of freedom, over the count.
  EXPECT_NEAR(tail_factor(0.001, 10), 45.3147 / 20, 1e-5);
  EXPECT_NEAR(tail_factor(0.001, 100), 267.5405 / 200, 1e-5);
  EXPECT_NEAR(tail_factor(7, 1), std::log(2), 1e-9);
}

TEST(Plan, RowsSpanTheOffsets) {
  Search search = search_for({Signals(1).code(100)});
  const auto offsets = [&] { return Scanner({search}, {}, {}, 1000).summary(0, 0).rows; };
  search.offsets = {0.09, 0.111};
  EXPECT_THAT(offsets(), Pointwise(DoubleNear(1e-12), {0.0905, 0.0955, 0.1005, 0.1055, 0.1105}));
  search.offsets = {-0.1, 0.2, 0.1};
  EXPECT_THAT(offsets(), Pointwise(DoubleNear(1e-12), {-0.1, 0.0, 0.1, 0.2}));
}

TEST(Plan, ATemplateWithFewDegreesOfFreedomIsFlagged) {
  Signals signals(2);
  const Scanner scanner({search_for({signals.code(52, 4), signals.code(1024, 4)})}, {}, {}, 1000);
  EXPECT_TRUE(scanner.summary(0, 0).too_short);
  EXPECT_FALSE(scanner.summary(0, 1).too_short);
}

TEST(Plan, TheGpuChoosesItsMethodByTheJob) {
  if (const auto obstacle = cuda_obstacle()) GTEST_SKIP() << "no GPU: " << *obstacle;
  const auto method = [](int length, std::optional<Integration> integration = {}) {
    Search search = search_for({Signals(4).code(length)});
    search.integration = integration;
    return Scanner({search}, {}, {}, 100'000).summary(0, 0).method;
  };
  EXPECT_EQ(method(16), Method::kFused);
  EXPECT_EQ(method(2048), Method::kFused);
  EXPECT_EQ(method(2049), Method::kFft);
  EXPECT_EQ(method(1024, Integration{1024, 10}), Method::kFused);
  EXPECT_EQ(method(52, Integration{64, 10}), Method::kFft);
  EXPECT_EQ(method(16, Integration{500, 10}), Method::kDirect);
}

TEST(Plan, ABadTemplateIsNamed) {
  EXPECT_THAT(refusal(search_for({Wave(8)})), AllOf(HasSubstr("code0"), HasSubstr("all zeros")));
  EXPECT_THAT(refusal(search_for({Wave(8, 1), Wave(8, NAN)})), AllOf(HasSubstr("code1"), HasSubstr("NaN")));
  EXPECT_THAT(refusal(search_for({Wave(1, 1)})), HasSubstr("at least 2"));
  EXPECT_THAT(refusal(search_for({Wave(kMaxTemplateLength + 1, 1)})), HasSubstr("limit"));
}

TEST(Plan, AReceiverThatCannotBeIsRefusedWithTheCause) {
  const auto refusal_of = [](int channels, Beamforming beams) {
    return refusal(search_for({Wave(8, 1)}), {}, {.channels = channels, .beams = std::move(beams)});
  };
  EXPECT_THAT(refusal_of(65, {line(65)}), HasSubstr("limit of 64"));
  EXPECT_THAT(refusal_of(4, {line(5)}), HasSubstr("5 antenna positions for 4"));
  EXPECT_THAT(refusal_of(4, {line(4, 0)}), HasSubstr("different"));
  EXPECT_THAT(refusal_of(4, {line(4), Span{0, 360, 0.1}}), HasSubstr("limit of 1024"));
  EXPECT_THAT(refusal_of(4, {line(4), Span{0, 400}}), HasSubstr("360"));
  EXPECT_THAT(refusal_of(4, {.positions = line(4), .corrections = Wave(3, 1)}), HasSubstr("3 corrections"));
  EXPECT_THAT(refusal_of(4, {.weights = {Wave(3, 1)}}), HasSubstr("3 weights"));
  EXPECT_THAT(refusal_of(4, {.weights = {Wave(4, 1), Wave(4)}}), HasSubstr("beam 1"));
  EXPECT_THAT(refusal_of(4, {}), HasSubstr("positions or weights"));
}

TEST(Plan, DefaultBeamsCoverWhatTheArrayCanTellApart) {
  const auto azimuths = [](const std::vector<Position>& positions) {
    return Scanner({search_for({Wave(8, 1)})}, receiver_with(positions), {}, 1000).azimuths();
  };
  const std::vector<double> ahead = azimuths(line(8));
  ASSERT_EQ(ahead.size(), 27);
  EXPECT_DOUBLE_EQ(ahead.front(), -90);
  EXPECT_DOUBLE_EQ(ahead.back(), 90);
  const std::vector<double> all_round = azimuths(circle(5, 0.4));
  EXPECT_EQ(all_round.front(), 0);
  EXPECT_DOUBLE_EQ(all_round.back() + all_round[1], 360);
}

TEST(Plan, ACarrierSearchThatCannotRunIsRefusedWithTheCause) {
  const auto refusal_of = [](CarrierSearch carrier) { return refusal({.carrier = carrier}); };
  EXPECT_THAT(refusal_of({63}), HasSubstr("from 64"));
  EXPECT_THAT(refusal_of({1024, 0}), HasSubstr("blocks"));
  EXPECT_THAT(refusal_of({1024, 1, {0, 0.001}}), HasSubstr("half the band"));
  EXPECT_THAT(refusal_of({1 << 20, 100, {0, 1e-7}}), HasSubstr("limit"));
  EXPECT_THAT(refusal_of({1 << 20, 1000}), HasSubstr("limit"));
  EXPECT_THAT(refusal({.carrier = CarrierSearch{1024}, .threshold = 0.5}), HasSubstr("above 1"));
}

TEST(Plan, JobsPastALimitAreRefused) {
  Search search = search_for({Signals(3).code(1024)});
  EXPECT_THAT(refusal(search, {.memory_limit = 1 << 20}), HasSubstr("--memory-limit"));
  search.integration = {1e6, 1000};
  EXPECT_THAT(refusal(search), HasSubstr("limit"));
  search.integration.reset();
  search.offsets = {-0.5, 0.5, 1e-12};
  EXPECT_THAT(refusal(search), HasSubstr("limit"));
}

}  // namespace
}  // namespace iqgrep::testing
