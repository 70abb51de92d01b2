#include "tests/sigmf/sigmf_program.hpp"

namespace iqgrep {
namespace {

using testing::ElementsAre;

class Annotations : public SigmfProgram {
 protected:
  Annotations() {
    save_sigmf(R"({"global": {"core:datatype": "cf32_le", "core:version": "1.0.0", "core:sample_rate": 1e6,
        "core:author": "Zoë", "lab:rig": {"gains": [1, 2.5], "id": 18446744073709551615},
        "core:extensions": [{"name": "lab", "version": "2.0.0", "optional": true}]},
      "captures": [{"core:sample_start": 0, "core:frequency": 1e8, "lab:gain": 30},
                   {"core:sample_start": 40000, "core:frequency": 2e8}],
      "annotations": [{"core:sample_start": 45000, "core:label": "late"},
                      {"core:sample_start": 7, "core:sample_count": 9, "core:label": "code", "lab:by": "me"}]})");
  }

  const std::string in_place_ = "iqgrep scan rec.sigmf-meta -o rec.sigmf-meta --offsets 0 ";
  const std::string raw_ = "iqgrep scan air.cf32 -t code.cf32 ";
};

TEST_F(Annotations, JoinAllThatTheMetadataHeld) {
  const Outcome outcome = succeed("chmod 600 rec.sigmf-meta && " + in_place_ + "-t code.cf32");
  const Meta written = meta("rec.sigmf-meta");
  ASSERT_THAT(written.numbers("core:sample_start"), ElementsAre(7, 1000, 29'999, 45'000, 50'001));
  EXPECT_EQ(written.global.text.at("core:author"), "Zoë");
  EXPECT_EQ(written.global.text.at("core:version"), "1.0.0");
  EXPECT_EQ(written.global.text.at("lab:rig"), R"({"gains":[1,2.5],"id":18446744073709551615})");
  EXPECT_THAT(written.global.text.at("core:extensions"), mentions("lab", "2.0.0"));
  EXPECT_EQ(written.captures.at(0).number.at("lab:gain"), 30);
  EXPECT_EQ(written.annotations[0].text.at("lab:by"), "me");
  const Fields& last = written.annotations[4];
  EXPECT_EQ(last.number.at("core:sample_count"), kCodeLength);
  EXPECT_EQ(last.number.at("iqgrep:score"), outcome.each("score").at(2));
  EXPECT_NEAR(last.number.at("core:freq_lower_edge"), 2e8 - 490e3, 10e3);
  EXPECT_NEAR(last.number.at("core:freq_upper_edge"), 2e8 + 490e3, 10e3);
  EXPECT_EQ(scratch_.read("rec.sigmf-data"), encode(air_));
  EXPECT_EQ(shell("stat -c %a rec.sigmf-meta").out, "600\n");
}

TEST_F(Annotations, ReplaceOnlyTheSameSearchInTheSameStretch) {
  succeed(in_place_ + "-t code.cf32");
  const std::string once = scratch_.read("rec.sigmf-meta");
  succeed(in_place_ + "-t code.cf32");
  EXPECT_EQ(scratch_.read("rec.sigmf-meta"), once);

  succeed(in_place_ + "-t code.cf32:name=ééééééééééééééééééééé --count 2000");
  EXPECT_EQ(shell(in_place_ + "-t code.cf32 --start 20000 --count 30100 --threshold 0.99").status, 1);
  EXPECT_THAT(meta("rec.sigmf-meta").labels(),
              ElementsAre("code", "code", "éééééééééééééééééééé", "late", "code"));
}

TEST_F(Annotations, FromSearchesAtOnceAreAllKept) {
  succeed("for n in a b c d; do " + in_place_ + "-t code.cf32:name=$n & done; wait");
  EXPECT_EQ(meta("rec.sigmf-meta").annotations.size(), 2 + 4 * 3);
}

TEST_F(Annotations, AddGivenFactsButNeverContradictTheMetadata) {
  succeed(in_place_ + "-t code.cf32 --rate 2M --center 5M");
  const Meta written = meta("rec.sigmf-meta");
  EXPECT_EQ(written.global.number.at("core:sample_rate"), 1e6);
  EXPECT_EQ(written.global.number.at("iqgrep:sample_rate"), 2e6);
  EXPECT_EQ(written.captures.at(0).number.at("core:frequency"), 1e8);
  EXPECT_EQ(written.captures.at(0).number.at("iqgrep:frequency"), 5e6);
  EXPECT_NEAR(written.annotations.at(1).number.at("core:freq_upper_edge"), 1e8 + 490e3, 10e3);
  EXPECT_NEAR(written.annotations.at(1).number.at("iqgrep:frequency_hz"), 5e6, 500);
  EXPECT_THAT(trouble(in_place_ + "-t code.cf32 --format ci16"), mentions("core:datatype", "ci16_le"));
  EXPECT_THAT(trouble(in_place_ + "-t code.cf32 --header-bytes 8"), mentions("core:header_bytes"));
}

TEST_F(Annotations, KeepBasebandEdgesTrueWhenACentreIsGiven) {
  save_sigmf(R"({"global": {"core:datatype": "cf32_le", "core:extensions": {"lab": "0.1"}}, "annotations":
    [{"core:sample_start": 0, "core:freq_lower_edge": -5, "core:freq_upper_edge": 5}]})");
  succeed(in_place_ + "-t code.cf32 --rate 1M --center 5M");
  const Meta written = meta("rec.sigmf-meta");
  EXPECT_EQ(written.global.number.at("core:sample_rate"), 1e6);
  EXPECT_FALSE(written.captures.at(0).number.contains("core:frequency"));
  EXPECT_NEAR(written.annotations.at(1).number.at("core:freq_upper_edge"), 490e3, 10e3);
}

TEST_F(Annotations, MakeARawFileARecordingWhoseFactsCanBeCorrected) {
  scratch_.write("air.cf32", "header" + encode(air_));
  succeed(raw_ + "--header-bytes 6 --rate 1M --center 43M -o air.sigmf-meta");
  succeed("iconv -t UTF-16 air.sigmf-meta >saved && mv saved air.sigmf-meta");
  const Outcome direct = succeed(raw_ + "--header-bytes 6 --rate 1M --center 433M -o air.sigmf-meta");
  const Meta written = meta("air.sigmf-meta");
  EXPECT_EQ(written.global.text.at("core:dataset"), "air.cf32");
  EXPECT_EQ(written.annotations.size(), 3);
  const Outcome again = scan("air.sigmf-meta -t code.cf32");
  EXPECT_EQ(again.starts(), starts_);
  EXPECT_EQ(again.each("frequency_hz"), direct.each("frequency_hz"));
}

TEST_F(Annotations, OfAMirroredFileHoldTheHitsAsSearched) {
  for (double n = 0; auto& sample : air_) sample = std::conj(sample * std::polar(1.0, 0.1 * n++));
  save_air();
  succeed(raw_ + "--rate 1M --conjugate --offsets 20k -o air.sigmf-meta");
  const Meta written = meta("air.sigmf-meta");
  ASSERT_THAT(written.numbers("core:sample_start"), ElementsAre(1000, 29'999, 50'001));
  EXPECT_NEAR(written.numbers("iqgrep:offset_hz").front(), 15'915, 100);
}

TEST_F(Annotations, SkipWhatSurroundsTheSamplesOfAWav) {
  using namespace std::string_literals;
  scratch_.write(
      "air.wav",
      "RIFF\x30\x53\7\0WAVEfmt \x10\0\0\0\3\0\2\0\x80\xBB\0\0\0\xDC\5\0\x08\0\x20\0data\0\x53\7\0"s +
          encode(air_) + "LIST\4\0\0\0INFO"s);
  succeed("iqgrep scan air.wav -t code.cf32 -o air.sigmf-meta");
  const Meta written = meta("air.sigmf-meta");
  EXPECT_EQ(written.captures.at(0).number.at("core:header_bytes"), 44);
  EXPECT_EQ(written.global.number.at("core:trailing_bytes"), 12);
  EXPECT_EQ(written.global.number.at("core:sample_rate"), 48'000);
}

TEST_F(Annotations, UnderAnotherNameSayHowToReachTheSamples) {
  const std::string own = scratch_.read("rec.sigmf-meta");
  const std::string line = "iqgrep scan rec.sigmf-meta -t code.cf32 -o \"it's/hits.sigmf-meta\"";
  succeed("mkdir \"it's\" && " + line);
  const std::string said = succeed(line).err;
  EXPECT_EQ(scratch_.read("rec.sigmf-meta"), own);
  EXPECT_EQ(meta("it's/hits.sigmf-meta").annotations.size(), 5);
  const std::size_t advice = said.find("ln -s");
  succeed(said.substr(advice, said.find('\n', advice) - advice));
  EXPECT_EQ(scan("\"it's/hits.sigmf-meta\" -t code.cf32").starts(), starts_);
}

TEST_F(Annotations, UnderAnotherNameKeepWhatEitherFileGained) {
  const std::string copy = "iqgrep scan rec.sigmf-meta -t code.cf32 -o hits.sigmf-meta";
  succeed(copy + " && sed -i 's/\\<late/edited/' hits.sigmf-meta");
  succeed(in_place_ + "-t code.cf32:name=more --count 2000 && " + copy);
  EXPECT_THAT(meta("hits.sigmf-meta").labels(),
              ElementsAre("code", "more", "code", "code", "edited", "late", "code"));
}

TEST_F(Annotations, OfAPipeHaveNoSamples) {
  succeed("cat air.cf32 | iqgrep scan - --format cf32 --start 2000 -t code.cf32 -o live.sigmf-meta");
  const Meta written = meta("live.sigmf-meta");
  EXPECT_EQ(written.global.text.at("core:metadata_only"), "true");
  EXPECT_THAT(written.numbers("core:sample_start"), ElementsAre(29'999, 50'001));
}

TEST_F(Annotations, RefuseWhatWouldLoseOrMislead) {
  const std::string own = scratch_.read("rec.sigmf-meta");
  EXPECT_THAT(trouble(raw_ + "-o rec.sigmf-meta"), mentions("another recording"));
  EXPECT_THAT(trouble("cat air.cf32 | iqgrep scan - --format cf32 -t code.cf32 -o rec.sigmf-meta"),
              mentions("another recording"));
  EXPECT_THAT(trouble(in_place_ + "air.cf32 -t code.cf32"), mentions("several"));
  EXPECT_THAT(trouble(in_place_ + "-t code.cf32 --shard 0/2"), mentions("--shard"));
  EXPECT_THAT(trouble("ulimit -f 1; " + in_place_ + "-t code.cf32 >/dev/null"), mentions("cannot write"));
  EXPECT_EQ(scratch_.read("rec.sigmf-meta"), own);
  scratch_.write("broken.sigmf-meta", own.substr(0, 100));
  EXPECT_THAT(trouble(raw_ + "-o broken.sigmf-meta"), mentions("broken.sigmf-meta", "would be lost"));
  scratch_.write("other.sigmf-data", "samples");
  EXPECT_THAT(trouble(raw_ + "-o other.sigmf-meta"), mentions("other.sigmf-data"));
  succeed("ln -s air.cf32 link.sigmf-meta");
  EXPECT_THAT(trouble(raw_ + "-o link.sigmf-meta"), mentions("replace the input"));
}

TEST_F(Annotations, CutsAndTruthPassTheSchema) {
  if (!std::filesystem::exists(IQGREP_SIGMF_SCHEMA)) GTEST_SKIP() << "there is no " IQGREP_SIGMF_SCHEMA;
  succeed(in_place_ + "-t code.cf32 --cut .");
  succeed(raw_ + "-o bare.sigmf-meta");
  succeed(
      "iqgrep synth -o made.sigmf-meta --length 20k -t code.cf32:azimuth=9 --carrier 256 --array 0:0,1:0 "
      "--center 1G --start-time 2025-11-15T17:34:32Z");
  EXPECT_EQ(succeed("/usr/bin/python3 -c 'import json, jsonschema, sys\n"
                    "schema, *files = [json.load(open(name, \"rb\")) for name in sys.argv[1:]]\n"
                    "print(len([jsonschema.validate(file, schema) for file in files]))' '" IQGREP_SIGMF_SCHEMA
                    "' *.sigmf-meta")
                .out,
            "6\n");
}

}  // namespace
}  // namespace iqgrep
