#pragma once

#include <deque>
#include <vector>

#include "kernels/backend.hpp"
#include "kernels/cuda/carriers.hpp"
#include "kernels/cuda/cufft_plan.hpp"
#include "kernels/cuda/stage_timer.hpp"

namespace iqgrep::cuda {

/// Runs a workload's carrier banks on one stream, in batches that stay in the cache where that is large.
class CarrierStage {
 public:
  static Method choose_method(const CarrierBank& bank, Method wanted);
  static std::int64_t bytes(const Workload& workload);

  /// Borrows all three.
  CarrierStage(const Workload& workload, const Stream& stream, StageTimer& timer);

  /// Lists the tracks of one of the block's carrier sweeps in one beam. With `drained`, it waits after each
  /// slice and moves them there, so that the list cannot overflow.
  void queue_sweep(const Block& block, int index, int beam, const Complex* samples, const DcView& dc,
                   std::vector<JudgedTrack>* drained);
  /// Tells the host how long the list is, and starts a new one.
  void queue_publishing();
  /// Appends the published list, once the stream is idle. Returns false, and adds nothing, if it overflowed.
  bool take_listed(std::vector<JudgedTrack>& tracks) const;

  /// Returns when they are written, with the stream idle.
  void cut_snippets(const CarrierSweep& sweep, const ChannelView& channels, const DcView& dc,
                    std::span<const Probe> probes, Complex* snippets);

 private:
  struct PreparedBank {
    PreparedBank(const CarrierBank& bank, const Stream& stream);

    const CarrierBank& host;
    BinOrder order;
    int terms;  ///< In a batch.
    CufftPlan plan;
    DeviceArray<float> taper;
    DeviceArray<Turns> rates;
  };

  void sum_slice(const PreparedBank& bank, const DechirpJob& job, const TrackJudge& judge);
  void drain(const TrackJudge& judge, Range groups, std::vector<JudgedTrack>& tracks);
  void deliver(TrackJudge judge, const CarrierScores& scores) const;
  [[nodiscard]] TrackList list() const;

  const Stream& stream_;
  StageTimer& timer_;
  std::deque<PreparedBank> banks_;
  DeviceArray<TwiddleTable> twiddles_;
  DeviceArray<Complex> batch_;
  DeviceArray<float> largest_;
  DeviceArray<float> sums_;
  DeviceArray<GroupSummary> groups_;
  PinnedArray<JudgedTrack> list_;
  DeviceArray<unsigned> count_;
  PinnedArray<unsigned> host_count_;
  DeviceArray<Probe> transforms_;
  DeviceArray<Cut> cuts_;
  PinnedArray<Complex> snippets_;
};

}  // namespace iqgrep::cuda
