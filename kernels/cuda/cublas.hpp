#pragma once

#include <memory>

#include "kernels/cuda/beams.hpp"

struct cublasContext;

namespace iqgrep::cuda {

/// A cuBLAS handle on one stream. The library is opened on first need, as linking it would cost every run
/// 65 ms and 160 MiB.
class Cublas {
 public:
  explicit Cublas(const Stream& stream);

  /// One strided product of [chunk][channel][sample] with the weights, on the channels where they lie.
  void form_beams(const BeamJob& job) const;

 private:
  struct Destroy {
    void operator()(cublasContext* handle) const;
  };

  std::unique_ptr<cublasContext, Destroy> handle_;
};

}  // namespace iqgrep::cuda
