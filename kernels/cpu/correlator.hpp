#pragma once

#include <memory>

#include "kernels/bank.hpp"

namespace iqgrep::cpu {

/// c[n] = sum of x[n + k] conj(g[k]), by one method. Every array holds the layout's points and is Aligned.
/// It has no state of its own, so threads may share it.
class Correlator {
 public:
  virtual ~Correlator() = default;

  /// The length of a replica's array.
  [[nodiscard]] virtual int replica_size() const = 0;
  /// Turns a row's taps, padded with zeros, into the form that correlate() takes. Spoils `taps`.
  virtual void prepare_replica(Complex* taps, Complex* replica) const = 0;
  /// Likewise for a segment's samples.
  virtual void prepare_segment(Complex* samples, Complex* segment) const = 0;
  virtual void correlate(const Complex* segment, const Complex* replica, int lags, Complex* scratch,
                         Complex* correlation) const = 0;
};

Layout direct_layout(const Bank& bank);
std::unique_ptr<Correlator> make_correlator(const Bank& bank);

}  // namespace iqgrep::cpu
