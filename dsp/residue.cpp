#include "dsp/residue.hpp"

#include <algorithm>
#include <cmath>

#include "dsp/lanes.hpp"
#include "kernels/cells.hpp"

namespace iqgrep {
namespace {

enum Sum { kAlong, kAcross, kProducts, kFallingRe, kFallingIm, kRisingRe, kRisingIm, kSums };

/// Sums over some samples of r[k] = (x[k] conj(h[k]) - c |h[k]|^2) conj(c) / |c|.
IQGREP_VECTORISED std::array<double, kSums> sum_residue(PlanesView x, PlanesView h,
                                                        const Replicas::Tapers& tapers, Range samples,
                                                        std::complex<double> unit, double magnitude) {
  return sum_in_lanes<kSums>(samples.begin, samples.end, [&](auto at, auto& sums) IQGREP_INLINE {
    const auto product_re = at(x.re) * at(h.re) + at(x.im) * at(h.im);
    const auto product_im = at(x.im) * at(h.re) - at(x.re) * at(h.im);
    const auto expected = magnitude * (at(h.re) * at(h.re) + at(h.im) * at(h.im));
    const auto re = product_re * unit.real() + product_im * unit.imag() - expected;
    const auto im = product_im * unit.real() - product_re * unit.imag();
    sums[kAlong] += re * re;
    sums[kAcross] += im * im;
    sums[kProducts] += product_re * product_re + product_im * product_im;
    sums[kFallingRe] += re * at(tapers.falling.data());
    sums[kFallingIm] += im * at(tapers.falling.data());
    sums[kRisingRe] += re * at(tapers.rising.data());
    sums[kRisingIm] += im * at(tapers.rising.data());
  });
}

}  // namespace

void Residue::add(PlanesView window, std::complex<double> correlation, Replicas& replicas) {
  constexpr int kSections = Replicas::kSections;
  const double magnitude = std::abs(correlation);
  const std::complex<double> unit = magnitude > 0 ? correlation / magnitude : 1;
  const PlanesView taps = replicas.delayed(0);
  const Replicas::Tapers& tapers = replicas.tapers();
  std::complex<double> risen = 0;
  for (int section = 0; section < kSections; ++section) {
    const Range samples{divide_up(section * window.size, kSections),
                        divide_up((section + 1) * window.size, kSections)};
    const auto sums = sum_residue(window, taps, tapers, samples, unit, magnitude);
    along_ += sums[kAlong];
    across_ += sums[kAcross];
    products_ += sums[kProducts];
    lumps_[section] += std::norm(risen + std::complex(sums[kFallingRe], sums[kFallingIm]));
    risen = {sums[kRisingRe], sums[kRisingIm]};
  }
  lumps_[kSections] += std::norm(risen);
  matched_ += magnitude * magnitude;
}

double Residue::raise(double threshold, double score) const {
  constexpr double kTiny = 1e-300;
  const double alignment = (along_ - across_) / (along_ + across_ + 1e-12 * products_ + kTiny);
  const double lump = score * std::ranges::max(lumps_) / (matched_ + kTiny);
  const double raised = std::max(1 - std::pow(1 - threshold, 1 + alignment), 4 * lump);
  return std::max(threshold, std::min<double>(raised, kThresholdCap));
}

}  // namespace iqgrep
