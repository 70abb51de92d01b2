#include "dsp/measurer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "dsp/residue.hpp"
#include "dsp/rivals.hpp"

namespace iqgrep {
namespace {

/// A gain below this share of a score is rounding.
constexpr double kRounding = 1e-12;

IQGREP_VECTORISED void widen(const Complex* samples, int count, double* __restrict re,
                             double* __restrict im) {
  for (int i = 0; i < count; ++i) {
    re[i] = samples[i].re;
    im[i] = samples[i].im;
  }
}

double decibels(double ratio) { return 10 * std::log10(std::max(ratio, 1e-300)); }

/// Windows start on whole samples, so with a fractional period the repeats lie this much later in them, on
/// average.
double mean_lateness(const Dwells& dwells) {
  double sum = 0;
  for (int repeat = 0; repeat < dwells.repeats; ++repeat)
    sum += repeat * dwells.period - dwells.shift(repeat);
  return sum / dwells.repeats;
}

}  // namespace

Measurement Measurer::measure(const Specimen& specimen, const std::byte* stored, SampleFormat format) {
  constexpr int kPartsPerWindow = 32;
  const Candidate& cell = specimen.candidate;
  const Search& search = specimen.plan->settings;
  specimen_ = &specimen;
  length_ = specimen.waveform().length();
  part_ = divide_up(length_, kPartsPerWindow);
  parts_ = divide_up(length_, part_);
  load(stored, format);

  const auto in_range = [&](double offset) {
    return std::clamp(offset, search.offsets.low, search.offsets.high);
  };
  const double reach = specimen.waveform().between_rows;
  tune(in_range(cell.offset));
  tune(find_best_lag(in_range(cell.offset - reach), in_range(cell.offset + reach)));
  Match matched = match();

  Measurement hit{.judged_score = matched.score};
  Detection& detection = hit.detection;
  detection.waveform = cell.waveform;
  detection.sample = cell.start + lag_;
  detection.length = length_;
  detection.threshold = search.threshold ? *search.threshold : raised_threshold(matched.score);
  hit.passed = matched.score > detection.threshold * (1 - kRounding);
  if (hit.passed && search.refine_offset) matched = refine_offset(matched);
  detection.offset = std::remainder(offset_, 1);  // Past half the rate, a row wraps round.
  detection.score = matched.score;
  detection.phase_rad = matched.phase;
  if (!hit.passed) return hit;

  // The unit template takes the signal and one sample's worth of the noise.
  const auto [delay, taken] = refine_delay();
  const double noise = std::max(matched.energy - taken, kRounding * matched.energy) / (length_ - 1);
  const double signal = std::max(taken - noise, kRounding * matched.energy);
  detection.delay = delay - mean_lateness(specimen.dwells);
  detection.snr_db = decibels(signal / noise);
  detection.power_dbfs = decibels(signal / length_);
  return hit;
}

void Measurer::load(const std::byte* stored, SampleFormat format) {
  const int repeats = specimen_->dwells.repeats;
  samples_.resize(specimen_->sample_count());
  sums_.resize(static_cast<std::size_t>(repeats) * parts_);
  repeats_.clear();
  int filled = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const Range fresh = specimen_->fresh_samples(repeat);
    decoded_.resize(fresh.size());
    decode_samples(stored + fresh.begin * format.bytes(), format, fresh.size(), decoded_.data());
    clean_samples(decoded_.data(), specimen_->dc, fresh.begin, fresh.size(), decoded_.data());
    widen(decoded_.data(), fresh.size(), samples_.re.data() + filled, samples_.im.data() + filled);
    filled += fresh.size();
    const int size = specimen_->samples(repeat).size();
    repeats_.push_back(samples_.view().part(filled - size, size));
  }
  lag_ = specimen_->candidate.peak_lag;
  offset_ = 0;
}

void Measurer::tune(double offset) {
  if (offset == offset_) return;
  shift_frequency(samples_.view(), offset_ - offset, samples_);
  offset_ = offset;
}

PlanesView Measurer::window(int repeat) const { return repeats_[repeat].part(lag_, length_); }

void Measurer::correlate(PlanesView replica) {
  for (int repeat = 0; repeat < std::ssize(repeats_); ++repeat) {
    correlate_parts(window(repeat), replica, part_, &sums_[repeat * parts_]);
  }
}

std::complex<double> Measurer::correlation(int repeat) const {
  const auto first = sums_.begin() + repeat * parts_;
  return std::accumulate(first, first + parts_, std::complex<double>());
}

Peak Measurer::best_within(double low, double high) const {
  if (low < high) {
    const Peak peak = best_offset(sums_, parts_, part_, low - offset_, high - offset_);
    return {std::clamp(offset_ + peak.place, low, high), peak.height};
  }
  Peak peak{offset_, 0};
  for (int repeat = 0; repeat < std::ssize(repeats_); ++repeat) peak.height += std::norm(correlation(repeat));
  return peak;
}

double Measurer::find_best_lag(double low, double high) {
  Peak best = climb(low, high);
  if (low == high) return best.place;  // Then the cell's own peak has no rival.
  int best_lag = lag_;
  for (const int rival : rival_peaks(repeats_, *specimen_->replicas)) {
    if (rival == specimen_->candidate.peak_lag) continue;
    lag_ = rival;
    const Peak top = climb(low, high);
    if (top.height > best.height * (1 + kRounding)) std::tie(best, best_lag) = std::pair(top, lag_);
  }
  lag_ = best_lag;
  return best.place;
}

Peak Measurer::climb(double low, double high) {
  const auto score_at = [&](int lag) {
    lag_ = lag;
    correlate(specimen_->replicas->delayed(0));
    for (int repeat = 0; repeat < std::ssize(repeats_); ++repeat) {
      const double energy = energy_of(window(repeat));
      const double scale = energy > 0 ? 1 / std::sqrt(energy) : 0;
      for (int part = 0; part < parts_; ++part) sums_[repeat * parts_ + part] *= scale;
    }
    return best_within(low, high);
  };
  int best_lag = lag_;
  Peak best = score_at(best_lag);
  const auto walk = [&](int stride) {
    const int from = best_lag;
    while (Range{0, specimen_->lags()}.contains(best_lag + stride)) {
      const Peak next = score_at(best_lag + stride);
      if (next.height <= best.height * (1 + kRounding)) break;
      best = next;
      best_lag += stride;
    }
    return best_lag != from;
  };
  // A better offset moves a peak by less than the peak's own width.
  const auto widest = static_cast<unsigned>(specimen_->waveform().correlation_length / 4);
  for (auto stride = static_cast<int>(std::bit_floor(std::max(widest, 1U))); stride > 0; stride /= 2) {
    if (!walk(stride)) walk(-stride);
  }
  lag_ = best_lag;
  return best;
}

Measurer::Match Measurer::match() {
  correlate(specimen_->replicas->delayed(0));
  const auto count = static_cast<double>(repeats_.size());
  // Tuning turned the samples from the tile's start, but a phase counts from the window's.
  Match matched{.phase = std::arg(correlation(0) * phasor(offset_ * lag_))};
  for (int repeat = 0; repeat < std::ssize(repeats_); ++repeat) {
    const double energy = energy_of(window(repeat));
    if (energy > 0) matched.score += std::norm(correlation(repeat)) / energy / count;
    matched.energy += energy / count;
  }
  matched.score = std::min(matched.score, 1.0);
  return matched;
}

double Measurer::raised_threshold(double score) {
  Residue residue;
  for (int repeat = 0; repeat < std::ssize(repeats_); ++repeat) {
    residue.add(window(repeat), correlation(repeat), *specimen_->replicas);
  }
  return residue.raise(specimen_->candidate.threshold, score);
}

Measurer::Match Measurer::refine_offset(Match matched) {
  // Two turns per window span the main lobe from anywhere that a row can be lit.
  const double reach = std::min(specimen_->waveform().step, 2.0 / length_);
  const double row = specimen_->candidate.offset;
  const double judged = offset_;
  tune(best_within(row - reach, row + reach).place);
  const Match refined = match();
  if (refined.score > matched.score * (1 + kRounding)) return refined;
  tune(judged);
  match();
  return matched;
}

Peak Measurer::refine_delay() {
  constexpr int kMost = Replicas::kMostSteps;
  const double reach = 0.5 / length_;
  const auto height = [&] { return best_within(offset_ - reach, offset_ + reach).height; };
  const auto height_at = [&](int steps) {
    correlate(specimen_->replicas->delayed(steps));
    return height();
  };
  double middle = height();
  double behind = height_at(-1);
  double ahead = height_at(1);
  const int direction = ahead >= behind ? 1 : -1;
  if (direction < 0) std::swap(ahead, behind);
  int steps = 0;
  while (ahead > middle && steps + 1 < kMost) {
    behind = std::exchange(middle, ahead);
    ahead = height_at(direction * (++steps + 1));
  }
  const Peak peak = parabola_peak(behind, middle, ahead);
  return {direction * (steps + peak.place) / Replicas::kStepsPerSample,
          peak.height / static_cast<double>(repeats_.size())};
}

}  // namespace iqgrep
