// Times iqgrep beside its hand-written peers: the same cold samples on the card, the same wall clock, results
// on the host. A contender that misses a planted hit is an error, not a time.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "dsp/planted.hpp"
#include "tests/benchmarks/peers.hpp"

namespace iqgrep {
namespace {

constexpr int kLength = 1024;
constexpr float kPeerThreshold = 0.025F;  // About what iqgrep chooses for these jobs.

struct Job {
  std::int64_t samples = 0;
  int rows = 0;

  bool operator==(const Job&) const = default;
};

/// A job's samples, followed by zeros for the peers' last batch.
struct Input {
  explicit Input(Job of)
      : job(of), recording({job.samples, job.rows, kLength}), copies(padded(), Processor::kCuda) {}

  const PlantedRecording& padded() {
    recording.samples.resize(job.samples + 256 * peers::kCufftHop);
    return recording;
  }

  Job job;
  PlantedRecording recording;
  ColdCopies copies;
};

using Scan = std::function<std::vector<Detection>(ResidentSamples)>;

void time_scans(benchmark::State& state, Job job, const std::function<Scan(const Search&)>& prepare) {
  constexpr int kRuns = 21;
  static std::optional<Input> input;
  if (!input || input->job != job) input.emplace(job);
  const Scan scan = prepare(input->recording.search);
  while (state.KeepRunning()) {
    std::vector<double> seconds;
    for (int run = 0; run < kRuns; ++run) {
      const Stopwatch stopwatch;
      const std::vector<Detection> found = scan({input->copies.next().stored, job.samples});
      seconds.push_back(stopwatch.seconds());
      if (input->recording.found_in(found) < std::ssize(input->recording.truth))
        state.SkipWithError("missed a hit");
    }
    std::ranges::sort(seconds);
    state.SetIterationTime(seconds[kRuns / 2]);
  }
}

void add(Job job, const std::string& contender, const std::function<Scan(const Search&)>& prepare) {
  const std::string name = fmt::format("{}Mx{}/{}", job.samples / 1'000'000, job.rows, contender);
  benchmark::RegisterBenchmark(name.c_str(), time_scans, job, prepare)
      ->UseManualTime()
      ->Iterations(1)
      ->Unit(benchmark::kMicrosecond);
}

void add_iqgrep(Job job, Method method) {
  add(job, fmt::format("iqgrep-{}", name_of(method)), [=](const Search& search) -> Scan {
    const auto scanner = std::make_shared<Scanner>(std::vector{search}, Receiver{},
                                                   Engine{Processor::kCuda, method}, job.samples);
    return [scanner](ResidentSamples samples) {
      std::vector<Detection> found;
      scanner->scan(samples, {[&](std::span<const Detection> more) {
                      found.insert(found.end(), more.begin(), more.end());
                    }});
      return found;
    };
  });
}

Scan scan_by(const std::shared_ptr<peers::Peer>& peer) {
  return [peer](ResidentSamples samples) { return peer->scan(samples); };
}

void add_job(Job job, bool with_direct) {
  add_iqgrep(job, Method::kAuto);
  add_iqgrep(job, Method::kFft);
  // The baseline is the best of these: batches that stay in the cache, and ones that fill the card.
  const auto segments = static_cast<int>(divide_up(job.samples, peers::kCufftHop));
  for (const int transforms : {512, 1024, 8192, 1 << 18}) {
    const int batch = divide_up(segments, divide_up(segments, std::max(transforms / job.rows, 1)));
    add(job, fmt::format("cufft-batch-{}", batch), [=](const Search& search) {
      return scan_by(peers::make_cufft_peer(search.templates, kPeerThreshold, batch));
    });
    if (batch == segments) break;
  }
  if (!with_direct) return;
  add_iqgrep(job, Method::kDirect);
  add(job, "one-thread-per-output",
      [](const Search& search) { return scan_by(peers::make_naive_peer(search.templates, kPeerThreshold)); });
}

}  // namespace
}  // namespace iqgrep

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (const auto obstacle = iqgrep::cuda_obstacle()) {
    fmt::print("skipped: {}\n", *obstacle);
    return 0;
  }
  iqgrep::add_job({3'000'000, 8}, true);
  iqgrep::add_job({48'000'000, 1}, false);
  iqgrep::add_job({48'000'000, 8}, false);
  iqgrep::add_job({3'000'000, 256}, false);
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
