#include "app/scan.hpp"

#include <spdlog/spdlog.h>

#include <bit>

#include "app/input/channel_files.hpp"
#include "app/input/recording.hpp"
#include "app/input/weights.hpp"
#include "app/output/outputs.hpp"
#include "app/output/score_rows.hpp"
#include "app/summary.hpp"
#include "app/templates/search_list.hpp"
#include "config/datatype.hpp"
#include "config/resolve.hpp"
#include "config/text.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

/// The recordings that a scanner can take.
struct Capacity {
  SampleFormat format;
  int channels = 1;
  Tuning tuning;
  std::optional<double> array_center_hz;
  std::optional<std::int64_t> longest;

  [[nodiscard]] bool covers(const Capacity& other) const {
    return format == other.format && channels == other.channels && tuning == other.tuning &&
           array_center_hz == other.array_center_hz &&
           (!longest || (other.longest && *other.longest <= *longest));
  }
};

/// The one centre of the samples searched, which sets an array's wavelength.
std::optional<double> steady_center_of(const Recording& recording) {
  const std::optional<double> center_hz = recording.capture_at(recording.start).center_hz;
  if (const Capture* retune = recording.first_retune()) {
    fail(
        "--array needs one centre frequency, but that is {} at sample {} and {} at sample {}; search one "
        "capture at a time with --start and --count, or give --center",
        hertz_text(center_hz), recording.start, hertz_text(retune->center_hz), retune->first_sample);
  }
  return center_hz;
}

Capacity capacity_for(const Recording& recording, const BeamSettings& beams) {
  Capacity capacity{recording.format, recording.channels, recording.tuning()};
  if (beams.array) capacity.array_center_hz = steady_center_of(recording);
  if (const auto length = recording.source->length()) {
    capacity.longest = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(*length)));
  }
  return capacity;
}

Receiver receiver_for(const Capacity& capacity, const BeamSettings& beams) {
  Receiver receiver{capacity.format, capacity.channels};
  if (!beams.wanted()) return receiver;
  receiver.beams =
      resolve_beams(beams, capacity.channels, {capacity.tuning.rate_hz, capacity.array_center_hz});
  if (beams.weights) receiver.beams->weights = read_weights(*beams.weights, capacity.channels);
  return receiver;
}

class ScanRun {
 public:
  explicit ScanRun(const Settings& settings)
      : settings_(settings),
        engine_(settings.engine),
        summary_(settings.searches),
        outputs_(settings),
        searches_(settings.searches) {
    if (settings.configuration) outputs_.protect(*settings.configuration);
    if (settings.beams.weights) outputs_.protect(*settings.beams.weights);
    for (const Path& path : settings.input.paths) outputs_.protect(path);
    for (const Path& path : searches_.template_files()) outputs_.protect(path);
  }

  ExitStatus run() {
    const InputSettings& input = settings_.input;
    bool trouble = false;
    for (const Path& path : std::span(input.paths).first(input.channel_files ? 1 : input.paths.size())) {
      try {
        scan(input.channel_files ? open_channel_files(input.paths, input.read, engine_.thread_count())
                                 : open_recording(path, input.read, engine_.thread_count()));
      } catch (const OutputError&) {
        throw;
      } catch (const Error& error) {
        spdlog::error("{}", error.what());
        trouble = true;
      } catch (const ClosedPipe&) {
        return trouble ? kTrouble : kFound;
      }
    }
    if (summary_.recordings() == 0) return kTrouble;
    outputs_.commit();
    summary_.log();
    if (trouble) return kTrouble;
    return summary_.found_any() ? kFound : kNothingFound;
  }

 private:
  void scan(const Recording& recording) try {
    for (const Path& path : recording.samples_files) outputs_.protect(path);
    const std::optional<std::int64_t> length = recording.source->length();
    if (settings_.input.shard && !length) {
      fail("{}: --shard needs a file, as a pipe's length is unknown; save the samples first",
           recording.label);
    }
    spdlog::debug("{}: reading {}", recording.label, datatype_name(recording.format));
    prepare_scanner(recording);
    outputs_.begin_recording(recording);
    outputs_.begin_run(recording.start);

    if (length) lay_out_scores(recording, *length);
    const Report report =
        scanner_->scan(*recording.source, sink_for(recording), settings_.input.shard.value_or(Shard{}));
    if (!length) lay_out_scores(recording, report.samples);

    if (report.non_finite > 0) {
      spdlog::warn(
          "{}: {} of its samples are NaN or infinite, and count as 0; if they are many, check that it is {}",
          recording.label, report.non_finite, datatype_name(recording.format));
    }
    searches_.warn_of_length(recording, length.value_or(report.samples), report);
    summary_.add_recording(report, recording);
    for (const Detection& miss : report.near_misses)
      summary_.add_near_miss(miss.search, hit_of(miss, recording));
    outputs_.end_recording(true);
  } catch (const OutputError&) {
    throw;
  } catch (const Error&) {
    outputs_.end_recording(false);
    throw;
  }

  /// Making a scanner costs more than searching a short recording, so one is kept while it suits.
  void prepare_scanner(const Recording& recording) try {
    const Capacity needed = capacity_for(recording, settings_.beams);
    if (scanner_ && capacity_.covers(needed)) return;
    scanner_.reset();
    const Receiver receiver = receiver_for(needed, settings_.beams);
    const std::vector<Search> searches = searches_.for_recording(recording);
    engine_ = with_usable_backend(engine_);
    scanner_ = std::make_unique<Scanner>(searches, receiver, engine_, needed.longest);
    capacity_ = needed;
    summary_.add_scanner(*scanner_, receiver);
    searches_.warn_of_short_templates(*scanner_);
  } catch (const Error& error) {
    fail("cannot search {}: {}", recording.label, error.what());
  }

  void lay_out_scores(const Recording& recording, std::int64_t length) {
    if (ScoresFile* scores = outputs_.scores()) {
      scores->lay_out(score_rows(settings_, *scanner_, recording, length), recording.start);
    }
  }

  Sink sink_for(const Recording& recording) {
    Sink sink{[this, &recording](std::span<const Detection> detections) {
      hits_.clear();
      for (const Detection& detection : detections) {
        hits_.push_back(hit_of(detection, recording));
        summary_.add_hit(detection);
      }
      outputs_.write(hits_);
    }};
    sink.progress = [this](const Progress& progress) { outputs_.advance(progress); };
    sink.near_miss = [this, &recording](const Detection& miss) {
      outputs_.add_near_miss(hit_of(miss, recording));
    };
    if (ScoresFile* scores = outputs_.scores()) {
      sink.scores = [scores, first_rows = first_score_rows(settings_, *scanner_)](
                        int search, int row, std::int64_t first, std::span<const float> values) {
        scores->write(first_rows[search] + row, first, values);
      };
    }
    return sink;
  }

  [[nodiscard]] Hit hit_of(const Detection& detection, const Recording& recording) const {
    return describe(detection, recording, settings_.searches[detection.search]);
  }

  const Settings& settings_;
  Engine engine_;
  Summary summary_;
  Outputs outputs_;
  SearchList searches_;
  std::unique_ptr<Scanner> scanner_;
  Capacity capacity_;
  std::vector<Hit> hits_;
};

}  // namespace

ExitStatus run_scan(const Settings& settings) { return ScanRun(settings).run(); }

Engine with_usable_backend(Engine engine) {
  if (engine.backend != Processor::kAuto) return engine;
  if (const auto obstacle = cuda_obstacle()) {
    spdlog::info("running on the CPU: {}", *obstacle);
    engine.backend = Processor::kCpu;
  }
  return engine;
}

}  // namespace iqgrep
