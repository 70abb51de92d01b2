#include "tests/recordings/saved.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

/// The second planted code spans sample 30250.
class Runs : public Saved {
 protected:
  void cut(const std::string& before, const std::string& after) {
    save_sigmf(
        "a", pcm_,
        fmt::format(R"({{"core:sample_start": 0, {}}}, {{"core:sample_start": 30250, {}}})", before, after));
  }
  static std::string at(const std::string& seconds) {
    return R"("core:datetime": "2025-01-01T00:00:)" + seconds + "Z\"";
  }
  void hop(int captures) {
    std::string list;
    for (int i = 0; i < captures; ++i) {
      list += fmt::format(R"({}{{"core:sample_start": {}, "core:frequency": {}}})", i > 0 ? "," : "",
                          i * 60'000 / captures, 1000 + i % 3);
    }
    save_sigmf("a", pcm_, list);
  }
};

TEST_F(Runs, NothingIsMatchedAcrossARetuneOrAGap) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("core:frequency": 1e8)", R"("core:frequency": 2e8)"},
      {R"("core:global_index": 1700000000000000000)", R"("core:global_index": 1700000000000030251)"},
      {R"("core:frequency": 1)", R"("core:frequency": 1, "core:global_index": 40000)"},
      {at("00.000"), at("00.050")},
      {at("00"), at("00.500")},
      {at("00"), at("02")}};
  for (const auto& [before, after] : cases) {
    cut(before, after);
    const Outcome outcome = find("a.sigmf-meta --center 5M");
    EXPECT_THAT(outcome.starts(), ElementsAre(starts_[0], starts_[2])) << after;
    EXPECT_THAT(outcome.err, mentions("2 runs"));
  }
}

TEST_F(Runs, CapturesThatAgreeAreOne) {
  const std::pair<std::string, std::string> cases[] = {
      {R"("core:frequency": 1e8)", R"("core:frequency": 100000000)"},
      {R"("core:global_index": 1700000000000000001)", R"("core:global_index": 1700000000000030251)"},
      {at("00.000000"), at("00.031900")},
      {at("00"), at("01")}};
  for (const auto& [before, after] : cases) {
    SCOPED_TRACE(after);
    cut(before, after);
    expect_plain_hits(find("a.sigmf-meta"));
  }
}

TEST_F(Runs, SamplesCountFromTheRecordingsStart) {
  hop(3);
  const Outcome outcome = find("a.sigmf-meta --start 10k --count 45k");
  EXPECT_THAT(outcome.starts(), ElementsAre(starts_[1], starts_[2]));
  EXPECT_THAT(outcome.err, mentions("45000 samples", "1 recording"));
  EXPECT_THAT(find("a.sigmf-meta --start 35k --threshold 0.99").err, mentions("at sample 50001"));
}

TEST_F(Runs, ShardsJoinedEqualTheWhole) {
  for (const int captures : {2, 7}) {
    hop(captures);
    const Outcome whole = find("a.sigmf-meta --threshold 0.015");
    ASSERT_GT(whole.starts().size(), 5);
    for (const int count : {2, 5, 11})
      EXPECT_EQ(in_shards("a.sigmf-meta --threshold 0.015", count), whole.out);
  }
}

TEST_F(Runs, ScoresKeepTheirColumnsAndAreZeroAcrossTheCut) {
  cut(at("00"), at("09"));
  ASSERT_EQ(find("a.sigmf-meta --scores s.npy").status, 0);
  const std::vector<float> scores = read_scores("s.npy");
  ASSERT_EQ(scores.size(), air_.size() - kCodeLength + 1);
  EXPECT_GT(scores[starts_[2]], 0.5);
  EXPECT_GT(scores[30'250 - kCodeLength], 0);
  EXPECT_THAT(std::vector(&scores[30'251 - kCodeLength], &scores[30'250]), testing::Each(0));
  std::vector<float> joined;
  for (int shard = 0; shard < 3; ++shard) {
    ASSERT_LT(find(fmt::format("a.sigmf-meta --scores s.npy --shard {}/3", shard)).status, 2);
    std::ranges::copy(read_scores("s.npy"), std::back_inserter(joined));
  }
  EXPECT_TRUE(joined == scores);
  EXPECT_THAT(refused("a.sigmf-meta --carrier 1024 --scores c.npy"), mentions("sample 30250", "--count"));
}

TEST_F(Runs, AWarningComesOnceForAll) {
  hop(2000);
  const Outcome outcome = find("a.sigmf-meta");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, mentions("shorter than the template", "2000 runs"));
  EXPECT_LT(std::ranges::count(outcome.err, '\n'), 8);
  hop(20);
  const Outcome dwells = find("a.sigmf-meta --period 1000 --integrate 4");
  EXPECT_THAT(dwells.err, mentions("in 20 runs", "dwell"));
  EXPECT_LT(std::ranges::count(dwells.err, '\n'), 8);
}

TEST_F(Runs, AStartTimeMovesEveryCapture) {
  const std::string options = "a.sigmf-meta --start-time 2030-06-01T12:00:00Z";
  cut(at("10"), at("17"));
  EXPECT_THAT(find(options).hits().at(1).text.at("utc"), StartsWith("2030-06-01T12:00:07.01975"));
  cut(R"("core:global_index": 0)", R"("core:global_index": 1030250)");
  EXPECT_THAT(find(options).hits().at(1).text.at("utc"), StartsWith("2030-06-01T12:00:01.05000"));
}

TEST_F(Runs, AGapInOneChannelFileIsAGapInAll) {
  cut(at("00"), at("09"));
  save_sigmf("b", pcm_);
  EXPECT_THAT(find("b.sigmf-meta a.sigmf-meta --channel-files").starts(),
              ElementsAre(starts_[0], starts_[0], starts_[2], starts_[2]));
}

}  // namespace
}  // namespace iqgrep
