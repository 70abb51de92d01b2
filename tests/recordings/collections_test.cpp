#include "tests/recordings/saved.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;
using testing::Not;

using Directories = Saved;
using Joins = Saved;

constexpr std::size_t kCut = 4 * std::size_t{30'250};  // Within the second planted code.

std::vector<std::string> recordings_in(const Outcome& outcome) {
  std::vector<std::string> names;
  for (const Fields& hit : outcome.hits()) {
    if (hit.number.at("sample") == 1000) names.push_back(hit.text.at("recording"));
  }
  return names;
}

TEST_F(Directories, AreSearchedInNameOrderWithoutWhatIsNoRecording) {
  scratch_.write("d/take10.C16", pcm_);
  scratch_.write("d/take10.TXT", "sample_rate=1000000");
  scratch_.write("d/take2.wav", wav16(pcm_));
  scratch_.write("d/dump.cs16", pcm_);
  scratch_.write("d/dump.sigmf-meta", metadata("", R"(, "core:dataset": "dump.cs16")"));
  save_sigmf("d/sub/pair", pcm_);
  for (const char* other :
       {"d/bare.bin", "d/.iqgrep-0.part", "d/._take2.wav", "d/x_AF.wav", "d/cuts/old.cs16.gz"})
    scratch_.write(other, pcm_);
  scratch_.write("d/README", "notes\n");
  create_symlink(scratch_ / "air.cf32", scratch_ / "d/link.cf32");
  create_directory_symlink(scratch_ / "d", scratch_ / "d/loop");

  const Outcome outcome = find("d -o d/hits.jsonl");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(recordings_in(outcome),
              ElementsAre("d/dump.sigmf-meta", "d/sub/pair.sigmf-meta", "d/take2.wav", "d/take10.C16"));
  EXPECT_THAT(outcome.err, mentions("skipped 7 files", "--format", "(2 of 4) from the SigMF metadata"));
  EXPECT_THAT(recordings_in(find("d/loop/ --format ci16")), testing::Contains("d/loop/bare.bin"));
  EXPECT_THAT(find("d --format ci16 -o d/hits.jsonl").err, mentions("skipped 7 files", "5 recordings"));
}

TEST_F(Directories, ScoresAreNeitherSearchedNorWrittenOverARecording) {
  scratch_.write("d/a.npy", npy("<c8", "60000,", encode(air_)));
  EXPECT_THAT(refused("d -t code.cf32 --scores d/a.npy"), mentions("would replace"));
  for (int again = 0; again < 2; ++again) EXPECT_EQ(find("d --scores d/s.npy").starts(), starts_);
  scratch_.write("d/b.cs16", pcm_);
  EXPECT_THAT(find("d --scores d/s.npy").err, mentions("one recording's scores"));
}

TEST_F(Directories, TemplatesCutsAndAnnotatedCopiesAreNoRecordings) {
  save_sigmf("d/day/one", pcm_);
  scratch_.write("d/sync.cf32", encode(code_));
  ASSERT_EQ(find("d/day/one.sigmf-meta -o d/day/hits.sigmf-meta").status, 0);
  for (const char* more : {"--cut d/day", "--cut d/cuts", "--join", ""}) {
    const Outcome outcome = scan(fmt::format("d -t d/sync.cf32 {}", more));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.starts(), starts_) << more;
  }
  EXPECT_EQ(find("d/cuts").hits().size(), starts_.size());
}

TEST_F(Directories, OneWithNoRecordingIsTrouble) {
  scratch_.write("d/a.bin", pcm_);
  EXPECT_THAT(refused("d -t code.cf32"), mentions("d/a.bin", "--format", "no recording"));
}

TEST_F(Joins, RawPartsMayBeCutAnywhereAndBeMany) {
  for (std::size_t at = 0; at < pcm_.size(); at += 201)
    scratch_.write(fmt::format("d/part{}.cs16", at / 201), pcm_.substr(at, 201));
  const Outcome outcome = shell("ulimit -n 128 && iqgrep scan d/* --join --rate 1M -t code.cf32");
  expect_plain_hits(outcome);
  EXPECT_THAT(outcome.err, Not(mentions("warning")));
  EXPECT_EQ(in_shards("d --join --rate 1M", 3), outcome.out);
}

TEST_F(Joins, PartsWithHeadersLoseNothingAtTheCut) {
  scratch_.write("a_20200908_152020Z.wav", wav16(pcm_.substr(0, kCut) + "xy"));
  scratch_.write("a_20200908_152021Z.wav", wav16(pcm_.substr(kCut)));
  const Outcome waves = find("a_*.wav --join");
  expect_plain_hits(waves);
  EXPECT_THAT(waves.err, mentions("152020Z.wav: truncated"));
  EXPECT_THAT(waves.hits().at(2).text.at("utc"), testing::StartsWith("2020-09-08T15:20:20.05000"));

  const std::string start = R"({"core:global_index": 0, "core:datetime": "2025-01-01T00:00:00.000Z"})";
  save_sigmf("p9", pcm_.substr(0, kCut), start);
  save_sigmf("p10", pcm_.substr(kCut), start);
  expect_plain_hits(find("p*.sigmf-* --join"));

  save_archive("both.sigmf.gz", {{"p10.sigmf-data", pcm_.substr(kCut)},
                                 {"p10.sigmf-meta", metadata()},
                                 {"p9.sigmf-data", pcm_.substr(0, kCut)},
                                 {"p9.sigmf-meta", metadata()}});
  expect_plain_hits(find("both.sigmf.gz --join"));
}

TEST_F(Joins, AreTheSameOnceTheirPartsAreAnnotated) {
  scratch_.write("d/a_20200908_152020Z.cs16", pcm_.substr(0, kCut));
  scratch_.write("d/a_20200908_152021Z.cs16", pcm_.substr(kCut));
  const Outcome before = find("d --join --rate 1M");
  ASSERT_EQ(find("d/*20Z.cs16 --rate 1M -o d/zz.sigmf-meta").status, 0);
  ASSERT_EQ(find("d/*21Z.cs16 --rate 1M -o d/b.sigmf-meta").status, 0);
  for (const char* paths : {"d", "d/*"}) {
    const Outcome after = find(fmt::format("{} --join", paths));
    expect_plain_hits(after);
    EXPECT_EQ(after.hits().back().text.at("utc"), before.hits().back().text.at("utc"));
  }
}

TEST_F(Directories, ATemplateMayBeCutFromAnArchivesMember) {
  save_archive("all.sigmf", {{"d/one.sigmf-meta", metadata()}, {"d/one.sigmf-data", pcm_}});
  EXPECT_EQ(scan("air.cf32 -t all.sigmf/d/one.sigmf-meta@1000+512").starts(), starts_);
}

TEST_F(Joins, HaveTheScoresOfTheWhole) {
  scratch_.write("whole.cs16", pcm_);
  scratch_.write("p1.cs16", pcm_.substr(0, kCut));
  scratch_.write("p2.cs16", pcm_.substr(kCut));
  expect_plain_hits(find("whole.cs16 --rate 1M --scores whole.npy"));
  expect_plain_hits(find("p?.cs16 --join --rate 1M --scores joined.npy"));
  EXPECT_TRUE(scratch_.read("joined.npy") == scratch_.read("whole.npy"));
}

TEST_F(Joins, NeverLoseAPartsMetadata) {
  save_sigmf("p1", pcm_.substr(0, kCut));
  save_sigmf("p2", pcm_.substr(kCut));
  const std::string before = scratch_.read("p1.sigmf-meta");
  EXPECT_THAT(refused("p?.sigmf-meta --join -t code.cf32 -o p1.sigmf-meta"), mentions("p1.sigmf-meta"));
  EXPECT_EQ(scratch_.read("p1.sigmf-meta"), before);
}

TEST_F(Joins, AGapBetweenPartsIsTold) {
  save_sigmf("p1", pcm_.substr(0, kCut), R"({"core:datetime": "2025-01-01T00:00:00Z"})");
  save_sigmf("p2", pcm_.substr(kCut), R"({"core:datetime": "2025-01-01T00:01:00Z"})");
  const Outcome outcome = find("p?.sigmf-meta --join");
  ASSERT_THAT(outcome.starts(), ElementsAre(starts_[0], starts_[2]));
  EXPECT_THAT(outcome.err, mentions("p2.sigmf-meta", "no part is missing"));
  EXPECT_THAT(outcome.hits()[1].text.at("utc"), testing::StartsWith("2025-01-01T00:01:00.01975"));
}

TEST_F(Joins, PartsThatDoNotMatchAreRefused) {
  scratch_.write("a_1M_250k.cs16", pcm_);
  const std::pair<std::string, const char*> cases[] = {{"b_1M_250k.cu8", "datatypes"},
                                                       {"b_1M_500k.cs16", "sample rates"},
                                                       {"b_2M_250k.cs16", "centre frequencies"}};
  for (const auto& [name, cause] : cases) {
    scratch_.write(name, pcm_);
    EXPECT_THAT(refused("a_1M_250k.cs16 --join -t code.cf32 " + name),
                mentions(cause, "a_1M_250k.cs16", name));
  }
  scratch_.write("0_1M_250k.cs16", pcm_ + "x");
  EXPECT_THAT(refused("[0a]_1M_250k.cs16 --join -t code.cf32"),
              mentions("0_1M_250k.cs16", "within a sample"));
  EXPECT_THAT(refused("- air.cf32 --format cf32 --join -t code.cf32"), mentions("pipe"));
}

}  // namespace
}  // namespace iqgrep
