#pragma once

#include <array>
#include <complex>

#include "dsp/replicas.hpp"

namespace iqgrep {

/// What a match leaves of its windows. A background reaches further than noise does if it lies along the
/// match's phase, as BPSK does, or in one short part of the window, as a click does; the residue shows both.
class Residue {
 public:
  /// Adds a window, already moved to the hit's offset, whose correlation with the template is `correlation`.
  void add(PlanesView window, std::complex<double> correlation, Replicas& replicas);

  /// The threshold that a hit with this residue must pass, in place of its cell's.
  [[nodiscard]] double raise(double threshold, double score) const;

 private:
  double along_ = 0;   ///< The energy in phase with the match.
  double across_ = 0;  ///< That in quadrature.
  double products_ = 0;
  double matched_ = 0;
  std::array<double, Replicas::kSections + 1> lumps_{};
};

}  // namespace iqgrep
