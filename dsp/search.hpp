#pragma once

#include <complex>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The library counts time in samples and frequency in cycles per sample. Seconds and hertz belong to its
// callers.

namespace iqgrep {

constexpr int kMaxTemplateLength = 1 << 20;
constexpr int kMaxRows = 1 << 20;
constexpr int kMaxRepeats = 1 << 16;
constexpr int kMaxPeriod = 1 << 28;

/// A waveform to look for, at the stream's sample rate. Its scale does not matter.
struct Template {
  std::string name;
  std::vector<std::complex<double>> samples;
};

/// Frequency offsets from `low` to `high`, both included.
struct Offsets {
  double low = 0;
  double high = 0;
  std::optional<double> step;  ///< Default: at most half the inverse of each template's length.
};

/// Averages the scores of `repeats` windows that start `period` samples apart.
struct Integration {
  double period = 0;
  int repeats = 1;
};

struct Search {
  std::string name;
  std::vector<Template> templates;
  Offsets offsets;
  bool refine_offset = true;  ///< False keeps each detection's offset within the range searched.
  std::optional<Integration> integration;
  double false_alarms = 1e-10;        ///< Per sample, for the whole bank.
  std::optional<double> threshold;    ///< A fixed score, in place of the automatic one.
  std::optional<std::int64_t> guard;  ///< A hit hides weaker hits of its template within this many samples.
  bool keep_dc = false;
};

/// How a stream failed to fill a search's dwells.
struct Shortfall {
  int search = 0;
  int repeats = 0;  ///< Those averaged: fewer than asked for, if the stream is shorter than one dwell.
  std::int64_t samples_left = 0;  ///< After the last whole dwell, and not searched.
};

/// One occurrence of a template. Every number is finite.
struct Detection {
  int search = 0;           ///< An index into the scanner's searches.
  int waveform = 0;         ///< An index into that search's templates.
  std::int64_t sample = 0;  ///< The best whole-sample start, counted from the stream's start.
  double delay = 0;         ///< The refined start, less `sample`.
  double offset = 0;
  double score = 0;  ///< At exactly `sample` and `offset`.
  double threshold = 0;
  double snr_db = 0;  ///< One repeat's energy over the noise density.
  double power_dbfs = 0;
  double phase_rad = 0;

  bool operator==(const Detection&) const = default;
};

}  // namespace iqgrep
