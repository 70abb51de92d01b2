#include "app/scan.hpp"

#include <spdlog/spdlog.h>

#include <bit>

#include "app/input/recording.hpp"
#include "app/input/template_file.hpp"
#include "app/output/outputs.hpp"
#include "app/summary.hpp"
#include "config/datatype.hpp"
#include "config/resolve.hpp"
#include "config/text.hpp"
#include "kernels/parallel.hpp"

namespace iqgrep {
namespace {

/// One template of one search.
struct Entry {
  int search;
  int waveform;
  TemplateFile file;
  bool warned_too_short = false;
};

/// The recordings that a scanner can take.
struct Capacity {
  SampleFormat format;
  Tuning tuning;
  std::optional<std::int64_t> longest;

  [[nodiscard]] bool covers(const Capacity& other) const {
    return format == other.format && tuning == other.tuning &&
           (!longest || (other.longest && *other.longest <= *longest));
  }
};

Capacity capacity_for(const Recording& recording) {
  Capacity capacity{recording.format, recording.tuning()};
  if (const auto length = recording.source->length()) {
    capacity.longest = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(*length)));
  }
  return capacity;
}

class ScanRun {
 public:
  explicit ScanRun(const Settings& settings)
      : settings_(settings),
        engine_(settings.engine),
        summary_(settings.searches),
        outputs_(settings.output) {
    if (settings.configuration) outputs_.protect(*settings.configuration);
    for (const Path& path : settings.input.paths) outputs_.protect(path);
    for (int search = 0; search < std::ssize(settings.searches); ++search) {
      first_entries_.push_back(entries_.size());
      for (int waveform = 0; const TemplateSettings& wanted : settings.searches[search].templates) {
        entries_.push_back({search, waveform++, TemplateFile(wanted)});
        outputs_.protect(entries_.back().file.samples_file());
      }
    }
  }

  ExitStatus run() {
    bool trouble = false;
    for (const Path& path : settings_.input.paths) {
      try {
        scan(open_recording(path, settings_.input.read, engine_.thread_count()));
        outputs_.keep_recording();
      } catch (const OutputError&) {
        throw;
      } catch (const Error& error) {
        spdlog::error("{}", error.what());
        outputs_.discard_recording();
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
  void scan(const Recording& recording) {
    outputs_.protect(recording.samples_file);
    const std::optional<std::int64_t> length = recording.source->length();
    if (settings_.input.shard && !length) {
      fail("{}: --shard needs a file, as a pipe's length is unknown; save the samples first",
           recording.label);
    }
    spdlog::debug("{}: reading {}", recording.label, datatype_name(recording.format));
    prepare_scanner(recording);

    ScoresFile* scores = outputs_.scores();
    if (scores != nullptr && length) scores->lay_out(score_rows(recording, *length), recording.start);
    const Report report = scanner_->scan(*recording.source, sink_for(recording), shard());
    if (scores != nullptr && !length) scores->lay_out(score_rows(recording, report.samples), recording.start);

    warn_of_samples(recording, length.value_or(report.samples), report);
    summary_.add_recording(report, recording.rate_hz);
    for (const Detection& miss : report.near_misses)
      summary_.add_near_miss(miss.search, hit_of(miss, recording));
  }

  /// Making a scanner costs more than searching a short recording, so one is kept while it suits.
  void prepare_scanner(const Recording& recording) {
    const Capacity needed = capacity_for(recording);
    if (scanner_ && capacity_.covers(needed)) return;
    scanner_.reset();
    try {
      const std::vector<Search> searches = searches_for(needed.tuning);
      engine_ = with_usable_backend(engine_);
      scanner_ = std::make_unique<Scanner>(searches, Receiver{needed.format}, engine_, needed.longest);
    } catch (const Error& error) {
      fail("cannot search {}: {}", recording.label, error.what());
    }
    capacity_ = needed;
    summary_.add_scanner(*scanner_);
    warn_of_short_templates();
  }

  [[nodiscard]] std::vector<Search> searches_for(Tuning tuning) const {
    std::vector<std::vector<Template>> templates(settings_.searches.size());
    for (const Entry& entry : entries_) templates[entry.search].push_back(entry.file.at_rate(tuning.rate_hz));
    std::vector<Search> searches;
    for (const SearchSettings& search : settings_.searches) {
      try {
        searches.push_back(resolve_search(search, std::move(templates[searches.size()]), tuning));
      } catch (const Error& error) {
        fail("{}{}", search.origin, error.what());
      }
    }
    return searches;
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
    if (ScoresFile* scores = outputs_.scores()) {
      sink.scores = [scores, first_rows = first_rows()](int search, int row, std::int64_t first,
                                                        std::span<const float> values) {
        scores->write(first_rows[search] + row, first, values);
      };
    }
    return sink;
  }

  [[nodiscard]] Hit hit_of(const Detection& detection, const Recording& recording) const {
    const Entry& entry = entries_[first_entries_[detection.search] + detection.waveform];
    return describe(detection, recording, settings_.searches[detection.search], entry.file.length());
  }

  /// Where each search's rows begin among the rows of all.
  [[nodiscard]] std::vector<std::int64_t> first_rows() const {
    std::vector<std::int64_t> firsts;
    for (std::int64_t rows = 0; const Entry& entry : entries_) {
      if (entry.waveform == 0) firsts.push_back(rows);
      rows += std::ssize(scanner_->summary(entry.search, entry.waveform).rows);
    }
    return firsts;
  }

  [[nodiscard]] std::vector<ScoreRow> score_rows(const Recording& recording, std::int64_t length) const {
    std::vector<ScoreRow> rows;
    for (const Entry& entry : entries_) {
      const Stretch columns = scanner_->score_columns(entry.search, length, shard());
      for (const double offset : scanner_->summary(entry.search, entry.waveform).rows) {
        rows.push_back({settings_.searches[entry.search].name, name_of(entry),
                        offset * recording.rate_hz.value_or(0), columns});
      }
    }
    return rows;
  }

  void warn_of_short_templates() {
    for (Entry& entry : entries_) {
      if (entry.warned_too_short || settings_.searches[entry.search].threshold) continue;
      entry.warned_too_short = scanner_->summary(entry.search, entry.waveform).too_short;
      if (!entry.warned_too_short) continue;
      spdlog::warn(
          "the template {} is too short for the automatic threshold: weak occurrences will be missed, and "
          "look-alikes may be reported. Check its datatype, use a longer one, subtract its mean if it is "
          "on/off keyed, or give --threshold",
          name_of(entry));
    }
  }

  void warn_of_samples(const Recording& recording, std::int64_t length, const Report& report) const {
    if (report.non_finite > 0) {
      spdlog::warn(
          "{}: {} of its samples are NaN or infinite, and count as 0; if they are many, check that it is {}",
          recording.label, report.non_finite, datatype_name(recording.format));
    }
    for (const auto& [search, repeats, samples_left] : report.shortfalls) {
      const std::string& name = settings_.searches[search].name;
      if (samples_left > 0) {
        spdlog::warn(
            "{}: its last {} samples do not fill a dwell of {}, and were not searched; a dwell takes "
            "--integrate periods, and one template more",
            recording.label, samples_left, name);
      } else {
        spdlog::warn("{}: it is shorter than one dwell of {}, so only {} repeat(s) were averaged",
                     recording.label, name, repeats);
      }
    }
    for (const Entry& entry : entries_) {
      if (entry.file.length() <= length) continue;
      spdlog::warn("{}: its {} samples are shorter than the template {}, of {}, which cannot be found there",
                   recording.label, length, name_of(entry), entry.file.length());
    }
  }

  [[nodiscard]] const std::string& name_of(const Entry& entry) const {
    return settings_.searches[entry.search].templates[entry.waveform].name;
  }
  [[nodiscard]] Shard shard() const { return settings_.input.shard.value_or(Shard{}); }

  const Settings& settings_;
  Engine engine_;
  Summary summary_;
  Outputs outputs_;
  std::vector<Entry> entries_;              ///< Search by search.
  std::vector<std::size_t> first_entries_;  ///< Of each search.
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
