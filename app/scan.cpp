#include "app/scan.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <map>

#include "app/input/inputs.hpp"
#include "app/input/runs.hpp"
#include "app/output/outputs.hpp"
#include "app/output/score_rows.hpp"
#include "app/scanner_pool.hpp"
#include "app/summary.hpp"
#include "app/templates/search_list.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"
#include "dsp/schedule.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

OwnFiles own_files(const Settings& settings) {
  OwnFiles own{.others = settings.output.files};
  for (const auto& path : {settings.beams.weights, settings.configuration}) {
    if (path) own.others.push_back(*path);
  }
  for (const SearchSettings& search : settings.searches) {
    for (const TemplateSettings& waveform : search.templates) {
      if (!waveform.built_in && !waveform.cut) own.templates.push_back(waveform.path);
    }
  }
  return own;
}

Detection moved_by(Detection detection, std::int64_t samples) {
  detection.sample += samples;
  return detection;
}

/// Adds a run's report to its recording's.
void add_to(Report& whole, const Report& run) {
  whole.samples += run.samples;
  whole.non_finite += run.non_finite;
  whole.shortfalls.insert(whole.shortfalls.end(), run.shortfalls.begin(), run.shortfalls.end());
}

class ScanRun {
 public:
  explicit ScanRun(const Settings& settings)
      : settings_(settings),
        summary_(settings.searches),
        outputs_(settings),
        searches_(settings.searches),
        scanners_(settings, searches_, summary_),
        inputs_(settings.input, own_files(settings), settings.engine.thread_count()) {
    if (settings.configuration) outputs_.protect(*settings.configuration);
    if (settings.beams.weights) outputs_.protect(*settings.beams.weights);
    for (const Path& path : inputs_.files()) outputs_.protect(path);
    for (const Path& path : searches_.template_files()) outputs_.protect(path);
  }

  ExitStatus run() {
    try {
      inputs_.for_each([this](const Recording& recording) { scan(recording); });
    } catch (const ClosedPipe&) {
      return inputs_.had_trouble() ? kTrouble : kFound;
    }
    if (summary_.recordings() == 0) return kTrouble;
    outputs_.commit();
    summary_.log();
    if (inputs_.had_trouble()) return kTrouble;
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
    const std::vector<Run> all_runs = runs_of(recording);
    const std::vector<Run> runs = runs_of(recording, settings_.input.shard.value_or(Shard{}));
    const std::int64_t longest =
        std::ranges::max(all_runs, {}, [](const Run& run) { return run.samples.size(); }).samples.size();
    scanners_.begin_recording(recording, length ? std::optional(longest) : std::nullopt);
    if (outputs_.scores() != nullptr) check_scores(recording, all_runs);
    // An array's run with no centre is refused before any hit is printed.
    for (const Run& run : runs) {
      if (!recording.capture_at(recording.start + run.samples.begin).center_hz)
        scanners_.suited_to(recording, run);
    }
    const Scanner& first = scanners_.suited_to(recording, runs.front());
    outputs_.begin_recording(recording);

    if (length) lay_out_scores(first, recording, *length, all_runs.size() > 1 ? runs : std::vector<Run>());
    Report whole;
    for (const Run& run : runs) add_to(whole, scan_run(scanners_.suited_to(recording, run), recording, run));
    if (!length) lay_out_scores(first, recording, whole.samples, {});

    if (whole.non_finite > 0) {
      spdlog::warn(
          "{}: {} of its samples are NaN or infinite, and count as 0; if they are many, check that it is {}",
          recording.label, whole.non_finite, datatype_name(recording.format));
    }
    if (all_runs.size() > 1) warn_of_runs(recording, std::exchange(whole.shortfalls, {}));
    searches_.warn_of_length(recording, length ? longest : whole.samples, whole);
    summary_.add_recording(recording);
    outputs_.end_recording(true);
  } catch (const OutputError&) {
    throw;
  } catch (const Error&) {
    outputs_.end_recording(false);
    throw;
  }

  Report scan_run(Scanner& scanner, const Recording& recording, const Run& run) {
    const std::int64_t origin = run.samples.begin;
    outputs_.begin_run(recording.start + origin);
    RunSource source(*recording.source, run.samples);
    Report report = scanner.scan(source, sink_for(scanner, recording, origin), run.shard);
    summary_.add_run(report, recording);
    for (const Detection& miss : report.near_misses)
      summary_.add_near_miss(miss.search, hit_of(moved_by(miss, origin), recording));
    return report;
  }

  void warn_of_runs(const Recording& recording, const std::vector<Shortfall>& shortfalls) const {
    std::map<int, std::pair<std::int64_t, std::int64_t>>
        totals;  // By search: the runs, and the samples left.
    for (const Shortfall& shortfall : shortfalls) {
      ++totals[shortfall.search].first;
      totals[shortfall.search].second += shortfall.samples_left;
    }
    for (const auto& [search, total] : totals) {
      spdlog::warn(
          "{}: in {} between retunes and gaps, the last dwell of {} is not whole; {} samples were not "
          "searched, and a run shorter than one dwell averages what it has",
          recording.label, counted(total.first, "run"), settings_.searches[search].name, total.second);
    }
  }

  /// The file has one set of rows, and one rule that turns a column into a sample.
  void check_scores(const Recording& recording, const std::vector<Run>& runs) {
    const bool several_files =
        inputs_.files().size() > recording.samples_files.size() && !settings_.input.join;
    if (std::exchange(scored_, true) || several_files) {
      throw OutputError("--scores holds one recording's scores, but there are several; search each alone");
    }
    const bool has_dwells = std::ranges::any_of(
        settings_.searches, [](const SearchSettings& search) { return search.integrate || search.carrier; });
    for (const Run& run : std::span(runs).subspan(1)) {
      const std::int64_t at = recording.start + run.samples.begin;
      const bool retuned =
          recording.capture_at(at).center_hz != recording.capture_at(recording.start).center_hz;
      if (!has_dwells && !(retuned && scanners_.follows_center())) continue;
      fail(
          "{}: --scores cannot hold {} across the retune or gap at sample {}; search one run at a time, with "
          "--start and --count",
          recording.label,
          has_dwells              ? "dwells"
          : settings_.beams.array ? "an array's beams"
                                  : "a built-in's offsets",
          at);
    }
  }

  /// `runs` are the shard's, or empty if the recording is one run.
  void lay_out_scores(const Scanner& scanner, const Recording& recording, std::int64_t length,
                      const std::vector<Run>& runs) {
    ScoresFile* scores = outputs_.scores();
    if (scores == nullptr) return;
    if (runs.empty())
      return scores->lay_out(score_rows(settings_, scanner, recording, length), recording.start);
    Settings unsharded = settings_;
    unsharded.input.shard.reset();
    std::vector<ScoreRow> rows = score_rows(unsharded, scanner, recording, length);
    const Run& first = runs.front();
    const Run& last = runs.back();
    const Stretch owned{first.samples.begin + shard_samples(first.samples.size(), first.shard).begin,
                        last.samples.begin + shard_samples(last.samples.size(), last.shard).end};
    for (ScoreRow& row : rows)
      row.columns = {std::min(owned.begin, row.columns.end), std::min(owned.end, row.columns.end)};
    scores->lay_out(rows, recording.start);
  }

  /// `origin` is the run's first sample, counted from the recording's `start`.
  Sink sink_for(const Scanner& scanner, const Recording& recording, std::int64_t origin) {
    Sink sink{[this, &recording, origin](std::span<const Detection> detections) {
      hits_.clear();
      for (const Detection& detection : detections) {
        hits_.push_back(hit_of(moved_by(detection, origin), recording));
        summary_.add_hit(detection);
      }
      outputs_.write(hits_);
    }};
    sink.progress = [this](const Progress& progress) { outputs_.advance(progress); };
    sink.near_miss = [this, &recording, origin](const Detection& miss) {
      outputs_.add_near_miss(hit_of(moved_by(miss, origin), recording));
    };
    if (ScoresFile* scores = outputs_.scores()) {
      sink.scores = [scores, origin, first_rows = first_score_rows(settings_, scanner)](
                        int search, int row, std::int64_t first, std::span<const float> values) {
        scores->write(first_rows[search] + row, origin + first, values);
      };
    }
    return sink;
  }

  [[nodiscard]] Hit hit_of(const Detection& detection, const Recording& recording) const {
    return describe(detection, recording, settings_.searches[detection.search]);
  }

  const Settings& settings_;
  Summary summary_;
  Outputs outputs_;
  SearchList searches_;
  ScannerPool scanners_;
  Inputs inputs_;
  bool scored_ = false;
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
