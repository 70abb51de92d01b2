#include "kernels/cpu/correlator.hpp"

#include <algorithm>

#include "kernels/cpu/transform.hpp"

namespace iqgrep::cpu {
namespace {

IQGREP_VECTORISED void multiply(const Complex* a, const Complex* b, int count, Complex* __restrict product) {
  for (int i = 0; i < count; ++i) {
    const Complex value = Complex{a[i].re, a[i].im} * Complex{b[i].re, b[i].im};
    product[i].re = value.re;
    product[i].im = value.im;
  }
}

class FftCorrelator : public Correlator {
 public:
  explicit FftCorrelator(int points)
      : points_(points), forward_(points, FFTW_FORWARD), inverse_(points, FFTW_BACKWARD) {}

  [[nodiscard]] int replica_size() const override { return points_; }

  /// The replica carries the 1 / N that the inverse transform leaves out.
  void prepare_replica(Complex* taps, Complex* replica) const override {
    forward_(taps, replica);
    for (int k = 0; k < points_; ++k) replica[k] = conj(replica[k]) * (1.0F / points_);
  }

  void prepare_segment(Complex* samples, Complex* segment) const override { forward_(samples, segment); }

  void correlate(const Complex* segment, const Complex* replica, int /*lags*/, Complex* scratch,
                 Complex* correlation) const override {
    multiply(segment, replica, points_, scratch);
    inverse_(scratch, correlation);
  }

 private:
  int points_;
  Transform forward_;
  Transform inverse_;
};

constexpr int kLagsInRegisters = 32;

IQGREP_VECTORISED void sum_directly(const float* re, const float* im, const Complex* taps, int length,
                                    int lags, Complex* __restrict correlation) {
  constexpr int kTapsPerSum = 256;  // Summing in two levels keeps a long template's rounding small.
  for (int first = 0; first < lags; first += kLagsInRegisters) {
    std::fill_n(correlation + first, kLagsInRegisters, Complex{});
    for (int first_tap = 0; first_tap < length; first_tap += kTapsPerSum) {
      float sum_re[kLagsInRegisters] = {};
      float sum_im[kLagsInRegisters] = {};
      for (int k = first_tap; k < std::min(first_tap + kTapsPerSum, length); ++k) {
#pragma GCC unroll 4
        for (int i = 0; i < kLagsInRegisters; ++i) {
          const Complex sum =
              multiply_add({sum_re[i], sum_im[i]}, {re[first + k + i], im[first + k + i]}, taps[k]);
          sum_re[i] = sum.re;
          sum_im[i] = sum.im;
        }
      }
      for (int i = 0; i < kLagsInRegisters; ++i) {
        correlation[first + i].re += sum_re[i];
        correlation[first + i].im += sum_im[i];
      }
    }
  }
}

class DirectCorrelator : public Correlator {
 public:
  DirectCorrelator(int length, int points) : length_(length), points_(points) {}

  [[nodiscard]] int replica_size() const override { return length_; }

  void prepare_replica(Complex* taps, Complex* replica) const override {
    std::transform(taps, taps + length_, replica, [](Complex tap) { return conj(tap); });
  }

  /// All real parts, then all imaginary parts.
  void prepare_segment(Complex* samples, Complex* segment) const override {
    auto* planes = reinterpret_cast<float*>(segment);
    for (int i = 0; i < points_; ++i) {
      planes[i] = samples[i].re;
      planes[points_ + i] = samples[i].im;
    }
  }

  void correlate(const Complex* segment, const Complex* replica, int lags, Complex* /*scratch*/,
                 Complex* correlation) const override {
    const auto* planes = reinterpret_cast<const float*>(segment);
    sum_directly(planes, planes + points_, replica, length_, lags, correlation);
  }

 private:
  int length_;
  int points_;
};

}  // namespace

Layout direct_layout(const Bank& bank) {
  const int lags = bank.dwell_lags > 0 ? std::min(bank.dwell_lags, 1024) : 1024;
  return bank.layout_for(Method::kDirect,
                         round_up(lags, std::max(bank.tile, kLagsInRegisters)) + bank.length - 1);
}

std::unique_ptr<Correlator> make_correlator(const Bank& bank) {
  if (bank.layout.method == Method::kFft) return std::make_unique<FftCorrelator>(bank.layout.points);
  return std::make_unique<DirectCorrelator>(bank.length, bank.layout.points);
}

}  // namespace iqgrep::cpu
