#pragma once

#include "kernels/cuda/correlator.hpp"

namespace iqgrep::cuda {

/// A bank in GPU memory, which all lanes read.
struct DeviceBank {
  explicit DeviceBank(const Workload::Entry<Bank>& entry)
      : search(entry.search),
        host(*entry.bank),
        taps(to_device<Complex>(host.taps)),
        rows(to_device<Row>(host.rows)),
        levels(to_device<LevelRule>(host.levels)) {}

  [[nodiscard]] Slice slice(Range range) const {
    return {taps.data(), rows.data() + range.begin, range.size(), host.length, host.tile, host.layout};
  }

  int search;
  const Bank& host;
  DeviceArray<Complex> taps;
  DeviceArray<Row> rows;
  DeviceArray<LevelRule> levels;
  DeviceArray<Complex>
      replicas;  ///< Of every row; empty if those would not fit, and lanes make them slice by slice.
};

}  // namespace iqgrep::cuda
