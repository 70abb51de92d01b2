#include "tests/system/command.hpp"

namespace iqgrep {
namespace {

using Errors = Program;

TEST_F(Errors, NameTheRecordingAndWhatWouldWork) {
  scratch_.write("empty.cu8", "");
  scratch_.write("air.bin", encode(air_));
  EXPECT_THAT(refused("absent.cu8 -t code.cf32 -o hits.jsonl"), mentions("absent.cu8", "No such file"));
  EXPECT_THAT(refused("empty.cu8 -t code.cf32"), mentions("empty.cu8", "empty"));
  EXPECT_THAT(refused("air.bin -t code.cf32"), mentions("air.bin", "--format"));
  EXPECT_THAT(refused("air.cf32 -t code.cf32 --offsets 5k"), mentions("air.cf32", "--offsets", "--rate"));
  EXPECT_THAT(refused("air.cf32 -t code.cf32 --start 1s"), mentions("air.cf32", "--start", "--rate"));
  EXPECT_THAT(refused("- --format cu8 -t code.cf32 -o hits.jsonl"), mentions("standard input", "empty"));
  EXPECT_THAT(refused("- --format cu8 -t code.cf32 --shard 0/2"), mentions("--shard needs a file"));
}

TEST_F(Errors, NameTheTemplatesFile) {
  scratch_.write("t/zero.cf32", encode(Samples(100)));
  scratch_.write("t/one.cf32", encode(Samples(1, 1)));
  scratch_.write("t/code.bin", encode(code_, "ci8"));
  EXPECT_THAT(refused("air.cf32 -t t/zero.cf32"), mentions("t/zero.cf32", "zero"));
  EXPECT_THAT(refused("air.cf32 -t t/one.cf32"), mentions("t/one.cf32"));
  EXPECT_THAT(refused("air.cf32 --format cf32 -t t/code.bin"), mentions("t/code.bin:format="));

  EXPECT_EQ(scan("air.cf32 --rate 2M -t t/code.bin:format=ci8,rate=2M").starts(), starts_);
}

TEST_F(Errors, NameTheOption) {
  const std::pair<std::string, const char*> cases[] = {
      {"--rate 2,4M", "--rate is '2,4M'; a comma"},
      {"--format ci17", "nearest is ci16"},
      {"--offsets -5k", "negative"},
      {"--rate 1M --offsets 600k", "half the sample rate"},
      {"--rate 1M --offsets=-500k:500k:0.1", "limit"},
      {"--period 1000", "--integrate"},
      {"--period 0.001 --integrate 2", "samples"},
      {"--threshold 45", "at most 1"},
      {"--threshold 0.5 --false-alarms 1/h", "--false-alarms"},
      {"--shard 2/2", "N - 1"},
      {"-o hits.txt", ".jsonl"},
      {"--ofsets 5k", "--ofsets"},
      {"-c absent.yaml", "absent.yaml"}};
  for (const auto& [options, cause] : cases)
    EXPECT_THAT(refused("air.cf32 -t code.cf32 " + options), mentions(cause));
  EXPECT_THAT(refused("air.cf32"), mentions("-t FILE"));
  EXPECT_THAT(refused("-t code.cf32"), mentions("no recording"));
  EXPECT_THAT(trouble("iqgrep"), mentions("iqgrep scan"));
}

TEST_F(Errors, AnOutputNeverReplacesAnInput) {
  const std::string bytes = encode(code_);
  scratch_.write("in.jsonl", bytes);
  EXPECT_THAT(refused("in.jsonl --format cf32 -t code.cf32 -o ./in.jsonl"), mentions("would replace"));
  EXPECT_THAT(refused("- --format cf32 -t code.cf32 -o in.jsonl < in.jsonl"), mentions("would replace"));
  EXPECT_THAT(refused("air.cf32 -t in.jsonl:format=cf32 -o in.jsonl"), mentions("would replace"));
  EXPECT_EQ(scratch_.read("in.jsonl"), bytes);
  scratch_.write("s.rows.json", "{}");
  EXPECT_THAT(refused("air.cf32 -t code.cf32 -c s.rows.json --scores s.npy"), mentions("would replace"));
}

TEST_F(Errors, AFailedWriteIsTrouble) {
  EXPECT_THAT(refused("air.cf32 -t code.cf32 -o hits.jsonl > /dev/full"),
              mentions("standard output", "No space"));
  EXPECT_THAT(trouble("ulimit -f 8 && iqgrep scan air.cf32 -t code.cf32 --scores s.npy"),
              mentions("s.npy: cannot write"));
}

TEST_F(Errors, AClosedPipeEndsQuietlyOrFinishesTheFiles) {
  // Descriptor 4 is a pipe whose only reader has gone.
  const std::string closed =
      "rm -f p && mkfifo p && exec 3<>p 4>p 3<&- && iqgrep scan air.cf32 -t code.cf32 >&4";
  const Outcome outcome = shell(closed);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::Not(testing::ContainsRegex("error|searched")));
  EXPECT_EQ(shell(closed + " -o hits.jsonl && cat hits.jsonl").starts(), starts_);
}

TEST_F(Errors, HelpAndVersionAreNone) {
  EXPECT_THAT(shell("iqgrep --version && iqgrep scan --help && echo fine").out,
              mentions("iqgrep 0.", "-t,", "--template", "--memory-limit", "fine"));
}

}  // namespace
}  // namespace iqgrep
