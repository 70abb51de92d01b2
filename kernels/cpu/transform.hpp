#pragma once

#include <fftw3.h>

#include <mutex>
#include <string>

#include "kernels/cpu/aligned.hpp"
#include "kernels/error.hpp"
#include "kernels/portable.hpp"

namespace iqgrep::cpu {

/// An FFTW plan from one array to another, which may spoil the first.
class Transform {
 public:
  Transform(int points, int sign) {
    const Aligned<fftwf_complex> from(points);
    const Aligned<fftwf_complex> to(points);
    const std::lock_guard lock(planner());
    // A measured plan can differ from run to run, and with it the rounding of a shard's scores.
    plan_ = fftwf_plan_dft_1d(points, from.data(), to.data(), sign, FFTW_ESTIMATE | FFTW_DESTROY_INPUT);
    if (plan_ == nullptr) throw Error("FFTW has no plan for " + std::to_string(points) + " points");
  }
  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;
  ~Transform() {
    const std::lock_guard lock(planner());
    fftwf_destroy_plan(plan_);
  }

  void operator()(Complex* from, Complex* to) const {
    fftwf_execute_dft(plan_, reinterpret_cast<fftwf_complex*>(from), reinterpret_cast<fftwf_complex*>(to));
  }

 private:
  /// Only executing a plan is thread-safe.
  static std::mutex& planner() {
    static std::mutex mutex;
    return mutex;
  }

  fftwf_plan plan_;
};

}  // namespace iqgrep::cpu
