#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "app/file.hpp"
#include "app/input/channel_files.hpp"
#include "app/input/recording.hpp"
#include "app/templates/template_file.hpp"
#include "config/datatype.hpp"
#include "tests/app/file_forms.hpp"
#include "tests/config/scratch.hpp"

namespace iqgrep {
namespace {

std::string random_bytes(std::size_t count, int seed = 1) {
  std::mt19937 random(seed);
  std::string bytes(count, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

std::string read_some(const Recording& recording, std::int64_t first, std::int64_t count) {
  const std::size_t sample_bytes = recording.format.bytes() * recording.channels;
  std::string bytes(count * sample_bytes, '\0');
  const Source::Read read = recording.source->read(first, count, reinterpret_cast<std::byte*>(bytes.data()));
  return bytes.substr(0, read.samples * sample_bytes);
}

std::string read_all(const Recording& recording) {
  return read_some(recording, 0, recording.source->length().value_or(0) + 1);
}

class Input : public testing::Test {
 protected:
  Recording open(const std::string& name, const std::string& bytes, const ReadSettings& settings = {}) {
    return open_recording(scratch_.write(name, bytes), settings, 3);
  }
  std::string mistake(const std::string& name, const std::string& bytes, const ReadSettings& settings = {}) {
    return refusal([&] { open(name, bytes, settings); });
  }

  Scratch scratch_;
  const std::string payload_ = random_bytes(4000);
  const std::string pcm16_ = wav_format(1, 16);
};

TEST_F(Input, RawPresentsOnlyTheStretchWanted) {
  const Recording recording =
      open("a.CS16", "abc" + payload_,
           {.rate_hz = 1000, .header_bytes = 3, .start = {0.1, true}, .count = Duration{50}});
  EXPECT_EQ(recording.start, 100);
  EXPECT_EQ(read_all(recording), payload_.substr(400, 200));
}

TEST_F(Input, StoredBytesAreGivenOnlyIfTheyHoldTheSamples) {
  EXPECT_EQ(open("a.wav", wav(pcm16_, chunk("data", payload_))).stored_bytes.value_or(Stretch{}).begin, 44);
  EXPECT_FALSE(open("a.wav", wav(wav_format(1, 24), chunk("data", payload_))).stored_bytes);
  EXPECT_FALSE(
      open_channel_files({scratch_.write("a.cs16", payload_), scratch_.write("b.cs16", payload_)}, {})
          .stored_bytes);
}

TEST_F(Input, ConjugatingKeepsTheExtremesInRange) {
  EXPECT_EQ(read_all(open("a.cs8", "\x80\x80\x01\x7F", {.conjugate = true})), "\x80\x7F\x01\x81");
  EXPECT_EQ(read_all(open("a.cu8", "\x80\x80\x01\x01", {.conjugate = true})), "\x80\x7F\x01\xFE");
}

TEST_F(Input, ThreadsShareALargeRead) {
  const std::string bytes = random_bytes(3'500'000);
  EXPECT_TRUE(read_all(open("a.cu8", bytes)) == bytes);
}

TEST_F(Input, AFileThatShrinksIsAnError) {
  const Recording recording = open("a.cu8", payload_);
  resize_file(scratch_ / "a.cu8", 100);
  EXPECT_THAT(refusal(read_all, recording), mentions("a.cu8", "shrank"));
}

TEST_F(Input, WhatIsNotSamplesIsRefused) {
  const ReadSettings typed{.format = SampleFormat{}};
  EXPECT_THAT(mistake("a.bin", payload_), mentions("a.bin", "--format"));
  EXPECT_THAT(mistake("a.cu8", ""), mentions("a.cu8", "empty"));
  EXPECT_THAT(mistake("a.cu8", "x"), mentions("a.cu8", "at least one cu8 sample"));
  EXPECT_THAT(mistake("a.cu8", payload_, {.start = {2000}}), mentions("--start", "only 2000"));
  EXPECT_THAT(mistake("a.npy", "\x93NUMPY" + payload_, typed), mentions("a.npy", "NumPy header"));
  EXPECT_THAT(mistake("a.cf32.GZ", payload_, typed), mentions("unpack"));
  EXPECT_THAT(mistake("a.sigmf-data", payload_), mentions("a.sigmf-meta", "--format"));
  EXPECT_THAT(refusal([&] { open_recording(scratch_ / "", typed); }), mentions("directory"));
}

TEST_F(Input, WavGivesItsTypeAndRate) {
  const std::string extensible =
      wav_format(0xFFFE, 32) + std::string(8, '\0') + little_endian(3, 2) + std::string(14, '\0');
  const std::pair<std::string, const char*> cases[] = {
      {wav_format(1, 8), "cu8"},      {pcm16_, "ci16_le"},     {wav_format(1, 32), "ci32_le"},
      {wav_format(3, 32), "cf32_le"}, {extensible, "cf32_le"}, {wav_format(1, 16, 1), "ri16_le"}};
  for (const auto& [format, name] : cases) {
    const Recording recording =
        open("a.wav", wav(format, chunk("JUNK", "odd") + chunk("data", payload_) + chunk("LIST", "text")));
    EXPECT_EQ(datatype_name(recording.format), name);
    EXPECT_EQ(recording.rate_hz, 48000);
    EXPECT_EQ(read_all(recording), payload_);
  }
}

TEST_F(Input, WavJoinsItsDataChunksFromAnyStart) {
  const Recording recording = open("a.wav", wav(pcm16_, many_data_chunks(payload_, 64)));
  EXPECT_EQ(read_some(recording, 501, 100), payload_.substr(2004, 400));
  EXPECT_EQ(read_all(recording), payload_);
}

TEST_F(Input, WavWithAWrongSizeIsReadToItsEnd) {
  for (const std::uint32_t size : {0U, 400U, 5000U, 0xFFFFFFFFU}) {
    EXPECT_EQ(read_all(open("a.wav", wav(pcm16_, "data" + little_endian(size, 4) + payload_))), payload_)
        << size;
  }
}

TEST_F(Input, WavCutBetweenItsDataChunksGainsNoSamples) {
  const std::string whole = wav(pcm16_, many_data_chunks(payload_, 2000));
  for (std::size_t kept = 0; kept <= 26; ++kept) {
    EXPECT_EQ(read_all(open("a.wav", whole.substr(0, whole.size() - 2026 + kept))), payload_.substr(0, 2000))
        << kept;
  }
}

TEST_F(Input, Rf64GivesItsSizeInItsFirstChunk) {
  const std::string unknown = little_endian(0xFFFFFFFF, 4);
  const std::string sizes = little_endian(0, 8) + little_endian(payload_.size(), 8) + std::string(12, '\0');
  EXPECT_EQ(read_all(open("a.wav", "RF64" + unknown + "WAVE" + chunk("ds64", sizes) + chunk("fmt ", pcm16_) +
                                       "data" + unknown + payload_ + chunk("LIST", "text"))),
            payload_);
}

TEST_F(Input, WavThatCannotBeReadSaysWhy) {
  const std::string data = chunk("data", payload_);
  EXPECT_THAT(mistake("a.wav", wav(wav_format(3, 24), data)), mentions("a.wav", "24-bit", "convert"));
  EXPECT_THAT(mistake("a.wav", wav(wav_format(1, 16, 3), data)), mentions("a.wav", "3 channels", "even"));
  EXPECT_THAT(mistake("a.wav", wav(wav_format(1, 16, 130), data)), mentions("limit"));
  EXPECT_THAT(mistake("a.wav", wav(pcm16_, data).substr(0, 30)), mentions("cut short"));
  EXPECT_THAT(mistake("a.wav", wav(pcm16_, "")), mentions("empty"));
  EXPECT_THAT(mistake("a.wav", payload_), mentions("WAV header", "--format"));
}

TEST_F(Input, SigmfSkipsWhatIsNotSamples) {
  scratch_.write("dump.bin", "head" + payload_.substr(0, 400) + "gap" + payload_.substr(400) + "tail!");
  const Recording recording =
      open("a.sigmf-meta",
           "\xEF\xBB\xBF" +
               sigmf(R"("core:datatype": "ci16_be", "core:dataset": "dump.bin", "core:trailing_bytes": 5)",
                     R"({"core:sample_start": 0, "core:header_bytes": 4, "core:frequency": 1e6},
               {"core:sample_start": 100, "core:header_bytes": 3},
               {"core:sample_start": 5000, "core:frequency": 9e9})"));
  EXPECT_EQ(read_all(recording), payload_);
  EXPECT_EQ(recording.capture_at(99).center_hz, 1e6);
  EXPECT_FALSE(recording.capture_at(100).center_hz);
  EXPECT_EQ(recording.tuning(), Tuning{.center_hz = 1e6});
}

TEST_F(Input, OptionsOverrideSigmf) {
  scratch_.write("a.sigmf-meta", sigmf(R"("core:datatype": "wrong", "core:sample_rate": 5)"));
  const Recording recording = open(
      "a.sigmf-data", payload_, {.format = SampleFormat{}, .rate_hz = 6, .center_hz = 7, .header_bytes = 8});
  EXPECT_EQ(recording.tuning(), (Tuning{6, 7}));
  EXPECT_EQ(read_all(recording), payload_.substr(8));
}

TEST_F(Input, SigmfThatCannotBeReadSaysWhy) {
  const std::string type = R"("core:datatype": "cu8")";
  const std::pair<std::string, const char*> cases[] = {
      {sigmf(type), "a.sigmf-data: No such file"},
      {sigmf(type).substr(0, 60), "JSON"},
      {"[]", "JSON object"},
      {sigmf(R"("core:datatype": "ci12")"), "core:datatype is 'ci12'"},
      {sigmf(type + R"(, "core:num_channels": 0)"), "core:num_channels in global is 0"},
      {sigmf(type + R"(, "core:num_channels": 65)"), "limit"},
      {sigmf(type + R"(, "core:sample_rate": "2M")"), "without quotes"},
      {sigmf(type + R"(, "core:dataset": "../b")"), "same folder"},
      {sigmf(type + R"(, "core:metadata_only": true)"), "no samples"},
      {sigmf(type, R"({"core:sample_start": 5}, {"core:sample_start": 2})"), "out of order"},
      {std::string(65, '[') + std::string(65, ']'), "limit"}};
  for (const auto& [metadata, cause] : cases)
    EXPECT_THAT(mistake("a.sigmf-meta", metadata), mentions("a.sigmf-", cause));
}

TEST_F(Input, ASampleHoldsEveryChannel) {
  scratch_.write("a.sigmf-meta", sigmf(R"("core:datatype": "ci16_le", "core:num_channels": 5)",
                                       R"({"core:sample_start": 12, "core:header_bytes": 3})"));
  ReadSettings settings{.start = {10}, .count = Duration{4}};
  const std::string wanted = payload_.substr(200, 80);
  EXPECT_EQ(read_all(open("a.sigmf-data", std::string(payload_).insert(240, "gap"), settings)), wanted);
  EXPECT_EQ(read_all(open("a.wav", wav(wav_format(1, 16, 10), chunk("data", payload_)), settings)), wanted);
  settings.channels = 5;
  EXPECT_EQ(read_all(open("a.cs16", payload_, settings)), wanted);
}

TEST_F(Input, TheChannelsGivenOverrideARecordings) {
  scratch_.write("a.sigmf-meta", sigmf(R"("core:datatype": "cu8", "core:num_channels": 500)"));
  EXPECT_EQ(open("a.sigmf-data", payload_, {.channels = 4}).source->length(), 500);
  EXPECT_EQ(open("a.wav", wav(pcm16_, chunk("data", payload_)), {.channels = 4}).source->length(), 250);
}

TEST_F(Input, SpareValuesAreTakenForAWrongChannelCount) {
  EXPECT_THAT(mistake("a.cs16", payload_, {.channels = 3, .start = {3}}),
              mentions("a.cs16", "1000 ci16_le values", "3 channels", "--channels", "--count 330"));
  EXPECT_EQ(open("a.cs16", payload_, {.channels = 3, .start = {3}, .count = Duration{330}}).source->length(),
            330);
  EXPECT_EQ(open("a.cs16", payload_ + "x", {.channels = 3}).source->length(), 333);
}

TEST_F(Input, ChannelFilesAreWovenFromAnyStart) {
  constexpr std::size_t kBytes = 1'600'000;  // Several batches.
  const std::vector<std::string> channels{random_bytes(kBytes, 1), random_bytes(kBytes, 2),
                                          random_bytes(kBytes, 3)};
  const std::vector<Path> paths{scratch_.write("a", channels[0]), scratch_.write("b", channels[1]),
                                scratch_.write("c", wav(pcm16_, many_data_chunks(channels[2], 4096)))};
  for (const char* type : {"ru8", "cu8", "ci16", "cf32", "cf64"}) {
    const SampleFormat format = parse_datatype(type);
    const std::string whole = woven(channels, format.bytes());
    const std::size_t sample_bytes = 3 * format.bytes();
    const Recording recording = open_channel_files(paths, {.format = format, .rate_hz = 1, .start = {7}}, 3);
    EXPECT_EQ(read_some(recording, 5, 2), whole.substr(12 * sample_bytes, 2 * sample_bytes)) << type;
    EXPECT_TRUE(read_all(recording) == whole.substr(7 * sample_bytes)) << type;
  }
}

class Pipe : public Input {
 protected:
  Recording open_pipe(const ReadSettings& settings) {
    const Path path = scratch_ / "pipe.cs16";
    EXPECT_EQ(mkfifo(path.c_str(), 0600), 0);
    writer_ = std::make_unique<File>(::open(path.c_str(), O_RDWR), path);
    return open_recording(path, settings);
  }
  void send(const std::string& bytes) {
    ASSERT_EQ(write(writer_->descriptor(), bytes.data(), bytes.size()), bytes.size());
  }

  std::unique_ptr<File> writer_;
};

TEST_F(Pipe, CarriesAPartialSampleToTheNextRead) {
  const Recording recording = open_pipe({});
  EXPECT_FALSE(recording.source->length());
  EXPECT_EQ(read_some(recording, 0, 10), "");
  send("aaaabb");
  EXPECT_EQ(read_some(recording, 0, 10), "aaaa");
  send("bbcccc");
  EXPECT_EQ(read_some(recording, 1, 10), "bbbbcccc");
}

TEST_F(Pipe, WaitsForEveryChannelOfASample) {
  const Recording recording = open_pipe({.channels = 2});
  send("aaaaAAAAbbbb");
  EXPECT_EQ(read_some(recording, 0, 10), "aaaaAAAA");
  send("BBBB");
  EXPECT_EQ(read_some(recording, 1, 10), "bbbbBBBB");
}

TEST_F(Pipe, EndsAfterTheStretchWanted) {
  const Recording recording = open_pipe({.header_bytes = 3, .start = {1}, .count = Duration{2}});
  send("hhhaaaabbbbccccdddd");
  EXPECT_EQ(read_some(recording, 0, 10), "");
  std::string bytes(40, '\0');
  EXPECT_TRUE(recording.source->read(0, 10, reinterpret_cast<std::byte*>(bytes.data())).ended);
  EXPECT_STREQ(bytes.c_str(), "bbbbcccc");
}

TEST_F(Pipe, RefusesAWavHeader) {
  const Recording recording = open_pipe({});
  send(wav(pcm16_, chunk("data", "aaaa")));
  EXPECT_THAT(refusal(read_some, recording, 0, 100), mentions("WAV", "--header-bytes"));
}

TEST_F(Pipe, ThatEndsEmptyIsAnError) {
  const Recording recording = open_pipe({});
  writer_.reset();
  EXPECT_THAT(refusal(read_some, recording, 0, 100), mentions("pipe.cs16", "empty"));
}

TEST_F(Input, ATemplateIsDecodedAndKeepsItsRate) {
  const TemplateFile file({.path = scratch_.write("t.cs8", "\x40\xC0\x20\x10"), .read = {.rate_hz = 2e6}});
  EXPECT_THAT(file.at_rate(2e6).samples,
              testing::ElementsAre(std::complex(0.5, -0.5), std::complex(0.25, 0.125)));
  EXPECT_THAT(refusal([&] { return file.at_rate(1e6); }), mentions("t.cs8", "2000000", "resample"));
}

TEST_F(Input, ATemplateHasALimit) {
  const Path path = scratch_.write("t.u8", std::string(kMaxTemplateLength, 'x'));
  EXPECT_EQ(TemplateFile({.path = path}).length(), kMaxTemplateLength);
  resize_file(path, kMaxTemplateLength + 1);
  EXPECT_THAT(refusal([&] { return TemplateFile({.path = path}); }), mentions("t.u8", "limit"));
}

}  // namespace
}  // namespace iqgrep
