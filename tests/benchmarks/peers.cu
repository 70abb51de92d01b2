#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "kernels/cuda/cufft_plan.hpp"
#include "tests/benchmarks/peers.hpp"

namespace iqgrep::peers {
namespace {

using namespace cuda;

constexpr int kPoints = 4096;
constexpr int kLength = kPoints - kCufftHop;
constexpr int kThreads = 256;

struct Crossing {
  std::int64_t sample;
  int row;
  float score;
};

struct CrossingList {
  static constexpr unsigned kCapacity = 1 << 16;
  Crossing* crossings;
  unsigned* count;

  __device__ void add(Crossing crossing) const {
    const unsigned place = atomicAdd(count, 1U);
    if (place < kCapacity) crossings[place] = crossing;
  }
};

__global__ void one_thread_per_output(const Complex* x, const Complex* taps, int length, int lags, int row,
                                      float threshold, CrossingList list) {
  const int n = blockIdx.x * blockDim.x + threadIdx.x;
  if (n >= lags) return;
  Complex sum{};
  float energy = 0;
  for (int k = 0; k < length; ++k) {
    sum = multiply_add(sum, x[n + k], conj(taps[k]));
    energy += power(x[n + k]);
  }
  if (power(sum) > threshold * energy) list.add({n, row, power(sum) / energy});
}

/// Reads each segment's spectrum once, and writes it once per row, two bins at a time.
__global__ void multiply_bank(const float4* __restrict__ spectra, const float4* __restrict__ bank, int rows,
                              float4* __restrict__ products) {
  constexpr int kPairs = kPoints / 2;
  const int pair = blockIdx.y * kThreads + threadIdx.x;
  const float4 x = spectra[blockIdx.x * kPairs + pair];
  for (int row = 0; row < rows; ++row) {
    const float4 h = bank[row * kPairs + pair];
    const Complex a = Complex{x.x, x.y} * Complex{h.x, -h.y};
    const Complex b = Complex{x.z, x.w} * Complex{h.z, -h.w};
    products[(static_cast<std::size_t>(blockIdx.x) * rows + row) * kPairs + pair] = {a.re, a.im, b.re, b.im};
  }
}

/// One block per segment. Window energies come from a prefix sum, once for all rows.
__global__ void __launch_bounds__(kThreads)
    find_crossings(const Complex* __restrict__ x, const Complex* __restrict__ sums, int rows,
                   std::int64_t first, std::int64_t lags, float threshold, CrossingList list) {
  constexpr int kEach = kPoints / kThreads;
  constexpr int kLagsEach = kCufftHop / kThreads;
  using Scan = cub::BlockScan<float, kThreads>;
  __shared__ Scan::TempStorage storage;
  __shared__ float prefix[kPoints + kPoints / kEach];
  const auto at = [&](int index) -> float& { return prefix[index + index / kEach]; };
  const std::int64_t start = first + blockIdx.x * kCufftHop;
  for (int i = 0; i < kEach; ++i)
    at(threadIdx.x + i * kThreads) = power(x[start + threadIdx.x + i * kThreads]);
  __syncthreads();
  float run[kEach];
  for (int i = 0; i < kEach; ++i) run[i] = at(threadIdx.x * kEach + i);
  Scan(storage).ExclusiveSum(run, run);
  for (int i = 0; i < kEach; ++i) at(threadIdx.x * kEach + i) = run[i];
  __syncthreads();
  float energy[kLagsEach];
  for (int i = 0; i < kLagsEach; ++i)
    energy[i] = at(threadIdx.x + i * kThreads + kLength) - at(threadIdx.x + i * kThreads);
  for (int row = 0; row < rows; ++row) {
    const Complex* own = sums + (static_cast<std::size_t>(blockIdx.x) * rows + row) * kPoints + threadIdx.x;
    float powers[kLagsEach];
    for (int i = 0; i < kLagsEach; ++i) powers[i] = power(own[i * kThreads]);
    for (int i = 0; i < kLagsEach; ++i) {
      const std::int64_t sample = start + threadIdx.x + i * kThreads;
      if (powers[i] > threshold * energy[i] && sample < lags) list.add({sample, row, powers[i] / energy[i]});
    }
  }
}

/// [row][size], each of energy gain^2.
DeviceArray<Complex> upload(const std::vector<Template>& templates, std::size_t size, double gain) {
  std::vector<Complex> taps;
  for (const Template& waveform : templates) {
    double energy = 0;
    for (const auto tap : waveform.samples) energy += std::norm(tap);
    const double scale = gain / std::sqrt(energy);
    for (const auto tap : waveform.samples)
      taps.push_back({static_cast<float>(tap.real() * scale), static_cast<float>(tap.imag() * scale)});
    taps.resize(round_up(taps.size(), size));
  }
  return to_device<Complex>(taps);
}

class ListingPeer : public Peer {
 public:
  std::vector<Detection> scan(ResidentSamples samples) final {
    check(cudaMemsetAsync(count_.data(), 0, sizeof(unsigned), stream.get()), "clearing the count");
    queue(reinterpret_cast<const Complex*>(samples.stored), samples.length,
          {crossings_.data(), count_.data()});
    stream.copy(host_count_.data(), count_.data(), 1);
    stream.wait();
    std::vector<Detection> found;
    for (const Crossing& crossing :
         std::span(crossings_.data(), std::min(*host_count_.data(), +CrossingList::kCapacity))) {
      found.push_back({.waveform = crossing.row, .sample = crossing.sample, .score = crossing.score});
    }
    std::sort(found.begin(), found.end(),
              [](const Detection& a, const Detection& b) { return a.sample < b.sample; });
    return found;
  }

 protected:
  virtual void queue(const Complex* x, std::int64_t count, CrossingList list) = 0;
  Stream stream;

 private:
  PinnedArray<Crossing> crossings_{CrossingList::kCapacity};
  DeviceArray<unsigned> count_{1};
  PinnedArray<unsigned> host_count_{1};
};

class NaivePeer : public ListingPeer {
 public:
  NaivePeer(const std::vector<Template>& templates, float threshold)
      : rows_(static_cast<int>(templates.size())),
        length_(static_cast<int>(templates[0].samples.size())),
        threshold_(threshold),
        taps_(upload(templates, length_, 1)) {}

 private:
  void queue(const Complex* x, std::int64_t count, CrossingList list) override {
    const auto lags = static_cast<int>(count - length_ + 1);
    for (int row = 0; row < rows_; ++row) {
      one_thread_per_output<<<divide_up(lags, kThreads), kThreads, 0, stream.get()>>>(
          x, taps_.data() + row * length_, length_, lags, row, threshold_, list);
      check_launch("one_thread_per_output");
    }
  }

  int rows_;
  int length_;
  float threshold_;
  DeviceArray<Complex> taps_;
};

class CufftPeer : public ListingPeer {
 public:
  CufftPeer(const std::vector<Template>& templates, float threshold, int batch)
      : rows_(static_cast<int>(templates.size())),
        threshold_(threshold),
        bank_(upload(templates, kPoints, 1.0 / kPoints)),
        spectra_(static_cast<std::size_t>(batch) * kPoints),
        products_(spectra_.size() * rows_),
        forward_(kPoints, batch, kCufftHop, stream),
        inverse_(kPoints, batch * rows_, kPoints, stream) {
    const CufftPlan plan(kPoints, rows_, kPoints, stream);
    plan.run(bank_.data(), bank_.data(), CUFFT_FORWARD);
    stream.wait();
  }

 private:
  void queue(const Complex* x, std::int64_t count, CrossingList list) override {
    const int batch = forward_.batch();
    const std::int64_t lags = count - kLength + 1;
    for (std::int64_t first = 0; first < lags; first += batch * kCufftHop) {
      forward_.run(const_cast<Complex*>(x + first), spectra_.data(), CUFFT_FORWARD);
      multiply_bank<<<dim3(batch, kPoints / 2 / kThreads), kThreads, 0, stream.get()>>>(
          reinterpret_cast<float4*>(spectra_.data()), reinterpret_cast<float4*>(bank_.data()), rows_,
          reinterpret_cast<float4*>(products_.data()));
      check_launch("multiply_bank");
      inverse_.run(products_.data(), products_.data(), CUFFT_INVERSE);
      find_crossings<<<batch, kThreads, 0, stream.get()>>>(x, products_.data(), rows_, first, lags,
                                                           threshold_, list);
      check_launch("find_crossings");
    }
  }

  int rows_;
  float threshold_;
  DeviceArray<Complex> bank_;
  DeviceArray<Complex> spectra_;
  DeviceArray<Complex> products_;
  CufftPlan forward_;
  CufftPlan inverse_;
};

}  // namespace

std::unique_ptr<Peer> make_cufft_peer(const std::vector<Template>& templates, float threshold, int batch) {
  return std::make_unique<CufftPeer>(templates, threshold, batch);
}

std::unique_ptr<Peer> make_naive_peer(const std::vector<Template>& templates, float threshold) {
  return std::make_unique<NaivePeer>(templates, threshold);
}

}  // namespace iqgrep::peers
