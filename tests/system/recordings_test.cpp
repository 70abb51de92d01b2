#include <csignal>
#include <limits>

#include "tests/app/file_forms.hpp"
#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;

using Recordings = Program;

class Datatype : public Program, public testing::WithParamInterface<std::string> {};

TEST_P(Datatype, GivesTheSameHits) {
  const std::string& datatype = GetParam();
  scratch_.write("air.bin", encode(air_, datatype));
  scratch_.write("plain.bin", encode(air_, datatype[0] + std::string("f32_le")));
  const Outcome outcome = scan("air.bin -t code.cf32 --format " + datatype);
  const Outcome plain = scan("plain.bin -t code.cf32 --format " + (datatype[0] + std::string("f32_le")));
  ASSERT_EQ(outcome.starts(), starts_) << outcome.err;
  for (std::size_t i = 0; i < starts_.size(); ++i) {
    const auto field = [i](const Outcome& of, const char* name) { return of.hits().at(i).number.at(name); };
    EXPECT_NEAR(field(outcome, "score"), field(plain, "score"), 0.005);
    EXPECT_NEAR(field(outcome, "power_dbfs"), field(plain, "power_dbfs"), 0.05);
  }
}

std::vector<std::string> all_datatypes() {
  std::vector<std::string> names;
  for (const std::string kind : {"c", "r"}) {
    for (const char* type : {"i8", "u8"}) names.push_back(kind + type);
    for (const char* type : {"i16", "u16", "i32", "u32", "f32", "f64"}) {
      for (const char* order : {"_le", "_be"}) names.push_back(kind + type + order);
    }
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(All, Datatype, testing::ValuesIn(all_datatypes()),
                         [](const auto& datatype) { return datatype.param; });

TEST_F(Recordings, SigmfGivesEachHitItsCapturesFrequencyAndTime) {
  scratch_.write("a.sigmf-data", encode(air_, "ci16_le"));
  scratch_.write("a.sigmf-meta", sigmf(R"("core:datatype": "ci16_le", "core:sample_rate": 1e6)",
                                       R"({"core:sample_start": 0, "core:frequency": 100e6},
                          {"core:sample_start": 40000, "core:frequency": 90e6,
                           "core:datetime": "2025-11-15T17:34:32.5Z"})"));
  for (const std::string name : {"a.sigmf-meta", "a.sigmf-data"}) {
    const Outcome outcome = scan(name + " -t code.cf32");
    ASSERT_EQ(outcome.starts(), starts_) << outcome.err;
    const std::vector<Fields> hits = outcome.hits();
    EXPECT_NEAR(hits[0].number.at("frequency_hz"), 100e6, 200);
    EXPECT_FALSE(hits[0].text.contains("utc"));
    EXPECT_NEAR(hits[2].number.at("frequency_hz"), 90e6, 200);
    EXPECT_NEAR(hits[2].number.at("time_s"), 0.050001, 2e-7);
    EXPECT_THAT(hits[2].text.at("utc"), testing::StartsWith("2025-11-15T17:34:32.51000"));
  }
}

TEST_F(Recordings, WavOfManyChunksEqualsItsSamples) {
  const std::string payload = encode(air_, "ci16_le");
  scratch_.write("a", payload);
  const Outcome raw = scan("a --format ci16_le --rate 48k -t code.cf32");
  scratch_.write("a", wav(wav_format(1, 16), many_data_chunks(payload, 2048)));
  EXPECT_EQ(scan("a -t code.cf32").out, raw.out);
  EXPECT_EQ(raw.starts(), starts_);
}

TEST_F(Recordings, APipeEqualsAFile) {
  const std::string options = "- --format cf32 -t code.cf32 --header-bytes 8 --start 2k --count 40k";
  const Outcome file = scan(options + " < air.cf32");
  EXPECT_THAT(file.starts(), ElementsAre(starts_[1] - 1));
  EXPECT_EQ(shell("dd if=air.cf32 bs=1001 2>/dev/null | iqgrep scan " + options).out, file.out);
}

TEST_F(Recordings, AHitAppearsWhileThePipeIsOpen) {
  const Input input = start("iqgrep scan - --format cf32 -t code.cf32 > hits 2> log");
  const std::string bytes = encode(air_);
  for (int i = 0; i < 5; ++i) std::fwrite(bytes.data(), 1, bytes.size(), input.get());
  std::fflush(input.get());
  ASSERT_TRUE(gains_a_line("hits"));
  EXPECT_THAT(scratch_.read("hits"), mentions(R"("sample":1000,)"));
}

TEST_F(Recordings, ASignalLeavesNoOutputBehind) {
  const auto before = scratch_.names();
  Input input = start(
      "echo $$ > pid && exec iqgrep scan - --format cf32 -t code.cf32 -v -o h.jsonl --scores s.npy 2> log");
  ASSERT_TRUE(gains_a_line("log"));  // The outputs are open by then.
  ASSERT_EQ(kill(std::stoi(scratch_.read("pid")), SIGTERM), 0);
  input.reset();
  remove(scratch_ / "pid");
  remove(scratch_ / "log");
  EXPECT_EQ(scratch_.names(), before);
}

TEST_F(Recordings, EachIsAStreamOfItsOwn) {
  scratch_.write("short.cf32", encode(code_));
  scratch_.write("other.cs8", encode(air_, "ci8"));
  std::string separately;
  for (const std::string name : {"short.cf32", "air.cf32", "short.cf32", "other.cs8"}) {
    separately += scan(name + " -t code.cf32").out;
  }
  const Outcome together =
      scan("short.cf32 air.cf32 absent.cf32 short.cf32 -t code.cf32 other.cs8 -o hits.jsonl");
  EXPECT_EQ(together.hits().size(), 8);
  EXPECT_EQ(together.out, separately);
  EXPECT_EQ(scratch_.read("hits.jsonl"), separately);
  EXPECT_EQ(together.status, 2);
  EXPECT_THAT(together.err, mentions("absent.cf32", "4 recordings", "code: 8 hits"));
}

TEST_F(Recordings, DamageIsToldAndTheRestSearched) {
  air_[5] = air_[40'000] = std::numeric_limits<double>::quiet_NaN();
  scratch_.write("air.cf32", encode(air_) + "abc");
  const Outcome outcome = scan("air.cf32 -t code.cf32");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.starts(), starts_);
  EXPECT_THAT(outcome.err, mentions("air.cf32: truncated", "3 byte", "2 of its samples are NaN"));
}

TEST_F(Recordings, OneShorterThanTheTemplateHoldsNothing) {
  const Outcome outcome = scan("air.cf32 --count 100 -t code.cf32");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, mentions("shorter than the template code"));
}

}  // namespace
}  // namespace iqgrep
