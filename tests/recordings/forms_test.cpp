#include "tests/recordings/saved.hpp"

namespace iqgrep {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Not;
using testing::StartsWith;

using Forms = Saved;

std::string binary_auxi(int hour, std::uint32_t center_hz) {
  std::string time;
  for (const int field : {2018, 2, 0, 25, hour, 43, 54, 250}) time += little_endian(field, 2);
  return chunk("auxi", time + time + little_endian(center_hz, 4) + std::string(128, '\0'));
}

TEST_F(Forms, WavOfEveryWidthGivesTheSameHits) {
  std::string packed;
  const std::string wide_values = encode(air_, "ci32_le");
  for (std::size_t at = 0; at < wide_values.size(); at += 4) packed.append(wide_values, at + 1, 3);
  const std::tuple<int, int, std::string> cases[] = {{1, 8, encode(air_, "cu8")},
                                                     {1, 16, pcm_},
                                                     {1, 24, packed},
                                                     {1, 32, wide_values},
                                                     {3, 32, encode(air_)}};
  for (const auto& [tag, bits, samples] : cases) {
    SCOPED_TRACE(bits);
    const std::string format = wav_format(tag, bits, 2, 1'000'000);
    const std::string unknown = little_endian(0xFFFFFFFF, 4);
    scratch_.write("whole.WAV", wav(format, many_data_chunks(samples, 1000)));
    scratch_.write("crashed.wav", wav(format, chunk("data", "")) + samples);
    const std::string sizes = little_endian(0, 8) + little_endian(samples.size(), 8) + std::string(12, '\0');
    scratch_.write("long.wav", fmt::format("RF64{0}WAVE{1}{2}data{0}{3}", unknown, chunk("ds64", sizes),
                                           chunk("fmt ", format), samples));
    for (const char* name : {"whole.WAV", "crashed.wav", "long.wav"})
      expect_plain_hits(find(name), bits == 8 ? 5e-3 : 1e-4);
    EXPECT_EQ(in_shards("whole.WAV", 2), find("whole.WAV").out);
  }
}

TEST_F(Forms, AuxiGivesTheCentreAndATimeThatIsKnownToBeUtc) {
  const std::string xml =
      R"(<?xml version="1.0"?><SDR-XML-Root><Definition RadioCenterFreq="7255123" UTCSeconds="1519580634"/>)";
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"HDSDR_20180225_174354Z_7255kHz_RF.wav", binary_auxi(17, 7'255'123), "2018-02-25T17:43:54.27999"},
      {"local_20180225_174354Z.wav", binary_auxi(18, 7'255'123), "2018-02-25T17:43:54.02999"},
      {"console.wav", chunk("auxi", wide(xml)), "2018-02-25T17:43:54.02999"},
      {"narrow.wav", chunk("auxi", xml), "2018-02-25T17:43:54.02999"}};
  for (const auto& [name, auxi, utc] : cases) {
    scratch_.write(name, wav16(pcm_, auxi));
    const Outcome outcome = find(name);
    expect_plain_hits(outcome);
    EXPECT_THAT(outcome.each("frequency_hz"), Each(DoubleNear(7'255'123, 100)));
    EXPECT_THAT(outcome.hits().at(1).text.at("utc"), StartsWith(utc));
    EXPECT_THAT(outcome.err, mentions("rate 1000000 Hz from the WAV header; centre 7255123 Hz", "auxi"));
  }
  scratch_.write("zoneless.wav", wav16(pcm_, binary_auxi(17, 1)));
  const Outcome zoneless = find("zoneless.wav");
  EXPECT_THAT(zoneless.out, Not(mentions("utc")));
  EXPECT_THAT(zoneless.err, mentions("zone is unknown", "--start-time"));
}

TEST_F(Forms, OptionsComeBeforeTheHeaderAndThatBeforeTheName) {
  scratch_.write("a_5MHz_250k.wav", wav16(pcm_));
  expect_plain_hits(find("a_5MHz_250k.wav"));
  const Outcome given = find("a_5MHz_250k.wav --rate 2M --start-time 2020-01-01T01:00:00+01:00");
  EXPECT_THAT(given.err, mentions("rate 2000000 Hz, time 2020-01-01T00:00:00Z from the options",
                                  "centre 5000000 Hz from the file name"));
  EXPECT_THAT(given.hits().at(1).text.at("utc"), StartsWith("2020-01-01T00:00:00.014999"));
}

TEST_F(Forms, NamesAndSidecarsNeedNoOptions) {
  scratch_.write("GQRX_20240305_140930_433920000_1000000_FC.RAW", encode(air_));
  scratch_.write("g001_433.92M_1000k.cs16", pcm_);
  scratch_.write("BBD_0001.C16", pcm_);
  scratch_.write("BBD_0001.txt", "sample_rate=1000000\r\ncenter_frequency=433920000\r\n");
  for (const char* name : {"GQRX*", "g001*", "BBD_0001.C16"}) {
    const Outcome outcome = find(name);
    expect_plain_hits(outcome);
    EXPECT_THAT(outcome.each("frequency_hz"), Each(DoubleNear(433.92e6, 100)));
  }
}

TEST_F(Forms, ArchivesAreReadWhereTheyLie) {
  const std::string stem = "deep/" + std::string(120, 'n');
  Members members{{"README", "text"}, {stem + ".sigmf-data", pcm_}, {stem + ".sigmf-meta", metadata()}};
  for (const std::string name : {"a.SIGMF", "a.sigmf.gz", "a.sigmf.xz", "a.sigmf.zip"}) {
    for (int order = 0; order < 2; ++order) {
      SCOPED_TRACE(name);
      std::swap(members[1], members[2]);
      save_archive(name, members);
      const Outcome outcome = find(name);
      expect_plain_hits(outcome);
      EXPECT_EQ(outcome.hits().at(0).text.at("recording"), name);
      EXPECT_EQ(in_shards(name, 2), outcome.out);
    }
    resize_file(scratch_ / name, 100'000);
    EXPECT_THAT(refused(name + " -t code.cf32"), mentions(name, "cannot read this archive"));
  }
}

TEST_F(Forms, EachRecordingInAnArchiveHasItsOwnName) {
  save_archive("a.sigmf.gz", {{"x.sigmf-meta", metadata()},
                              {"lost.sigmf-meta", metadata()},
                              {"t.sigmf-meta", metadata()},
                              {"t.sigmf-data", encode(code_, "ci16_le")},
                              {"x.sigmf-data", pcm_}});
  const Outcome all = find("a.sigmf.gz");
  ASSERT_THAT(all.starts(), testing::ElementsAre(starts_[0], starts_[1], starts_[2], 0));
  EXPECT_EQ(all.hits()[0].text.at("recording"), "a.sigmf.gz/x.sigmf-meta");
  EXPECT_THAT(all.err, mentions("a.sigmf.gz/lost.sigmf-data", "no such file"));
  EXPECT_EQ(scan("a.sigmf.gz/x.sigmf-meta -t a.sigmf.gz/t.sigmf-meta").starts(), starts_);
}

TEST_F(Forms, NumpyArraysAreRecordings) {
  scratch_.write("a.npy", npy("<c8", "60000,", encode(air_)));
  scratch_.write("b.NPY", npy(">c16", "1, 60000", encode(air_, "cf64_be"), false, 2));
  for (const std::string name : {"a.npy", "b.NPY"}) expect_plain_hits(find(name + " --rate 1M"));

  const std::string other = encode(noise(air_.size()));
  scratch_.write("a.npy", npy("<c8", "60000, 2", woven({other, encode(air_)}, 8)));
  scratch_.write("b.npy", npy("<c8", "2, 60000", other + encode(air_)));
  scratch_.write("c.npy", npy("<c8", "60000, 2", other + encode(air_), true));
  for (const std::string name : {"a.npy", "b.npy", "c.npy"}) {
    const Outcome outcome = find(name + " --rate 1M");
    expect_plain_hits(outcome);
    EXPECT_THAT(outcome.each("channel"), Each(1));
  }
  scratch_.write("pairs.npy", npy("<f4", "60000, 2", encode(air_)));
  EXPECT_THAT(refused("pairs.npy -t code.cf32"), mentions("pairs.npy", "i + 1j * q"));
}

TEST_F(Forms, AMirroredSpectrumIsTurnedBack) {
  Samples mirrored = air_;
  for (auto& sample : mirrored) sample = std::conj(sample);
  for (const std::string type : {"cf32_le", "cf64_be", "ci16_be", "cu16_le", "ci32_le"}) {
    scratch_.write("m.bin", encode(mirrored, type));
    expect_plain_hits(find("m.bin --rate 1M --conjugate --format " + type));
  }
  EXPECT_EQ(find("m.bin --format ci32_le").status, 1);
  expect_plain_hits(shell("cat m.bin | iqgrep scan - --format ci32 --rate 1M --conjugate -t code.cf32"));
}

TEST_F(Forms, TextAsWindowsEditorsSaveItReadsTheSame) {
  const auto savings = [](const std::string& text) {
    return std::vector{text, "\xEF\xBB\xBF" + text, "\xFF\xFE" + wide(text), "\xFE\xFF" + wide(text, true),
                       wide(text)};
  };
  scratch_.write("a.Sigmf-Data", pcm_);
  for (const std::string& saved : savings(metadata("\r\n") + "\r\n")) {
    scratch_.write("a.Sigmf-Meta", saved);
    expect_plain_hits(find("a.Sigmf-Meta"));
  }
  for (const std::string& saved : savings("input:\r\n  paths:\r\n    - air.cf32\r\n  rate: "
                                          "1M\r\nsearches:\r\n  - templates: [code.cf32]\r\n")) {
    scratch_.write("site.yaml", saved);
    expect_plain_hits(scan("-c site.yaml"));
  }
  // An e with an accent, and a satellite, which takes a surrogate pair.
  scratch_.write("\u00E9\U0001F6F0.bin", pcm_);
  std::string named = wide(metadata("", R"(, "core:dataset": "###.bin")"));
  named.replace(named.find('#'), 6, std::string("\xE9\0\x3D\xD8\xF0\xDE", 6));
  scratch_.write("b.sigmf-meta", "\xFF\xFE" + named);
  expect_plain_hits(find("b.sigmf-meta"));
}

}  // namespace
}  // namespace iqgrep
