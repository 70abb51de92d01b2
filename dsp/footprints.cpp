#include "dsp/footprints.hpp"

#include <algorithm>
#include <cmath>

#include "dsp/planes.hpp"
#include "kernels/parallel.hpp"
#include "kernels/window_energy.hpp"

namespace iqgrep {
namespace {

/// The layout of one pair's table.
struct Table {
  Table(const TemplatePlan& cause, const TemplatePlan& victim)
      : step(0.5 / std::min(cause.length(), victim.length())),
        echo_tiles(divide_up(victim.length(), 4 * victim.tile)),
        lead((echo_tiles + 1 + victim.length() / victim.tile) * victim.tile + victim.tile / 2),
        tiles((lead + cause.length()) / victim.tile + echo_tiles + 1) {}

  double step;     ///< Between rows.
  int echo_tiles;  ///< How far a peak is spread each way.
  int lead;        ///< The lag at which the cause starts: the middle of a tile.
  int tiles;
};

/// The energy of `cause` in each window of `length` that overlaps it.
std::vector<double> overlap_energies(const Signal& cause, int length) {
  std::vector<double> power(cause.size() + 2 * (length - 1));
  std::ranges::transform(cause, power.begin() + length - 1, [](auto tap) { return std::norm(tap); });
  std::vector<double> energies(cause.size() + length - 1);
  window_energies(power.data(), length, energies);
  return energies;
}

}  // namespace

float Footprints::at(int cause, int victim, std::int64_t lags, double offset) {
  const TemplatePlan& plan = plan_.templates[victim];
  const Table table(plan_.templates[cause], plan);
  if (lags + table.lead < 0 || (lags + table.lead) / plan.tile >= table.tiles) return 0;
  const std::int64_t tile = (lags + table.lead) / plan.tile;
  const std::int64_t row = std::llrint(offset / table.step);
  float most = 0;
  for (std::int64_t near = row - 1; near <= row + 1; ++near) {
    auto found = rows_.find({cause, victim, near});
    if (found == rows_.end()) {
      tabulate(cause, victim, near);
      found = rows_.find({cause, victim, near});
    }
    most = std::max(most, found->second[tile]);
  }
  return most;
}

void Footprints::tabulate(int cause, int victim, std::int64_t row) {
  constexpr std::size_t kMostBytes = 64 << 20;
  constexpr double kSilence = 1e-22;  // Below this energy a float64 FFT gives only rounding noise.
  if (bytes_ > kMostBytes) {
    rows_.clear();
    bytes_ = 0;
  }
  // Neighbouring rows are mostly wanted next, and idle threads make them for nothing.
  std::vector<std::int64_t> missing;
  const int reach = std::max(threads_ / 2, 1);
  for (std::int64_t near = row + 1 - reach; near <= row + 1 + reach; ++near) {
    if (!rows_.contains({cause, victim, near})) missing.push_back(near);
  }

  const TemplatePlan& plan = plan_.templates[victim];
  const Table table(plan_.templates[cause], plan);
  const std::vector<double> energies = overlap_energies(plan_.templates[cause].taps, plan.length());
  const Signal alone = spectrum_of(plan_.templates[cause].taps, energies.size());
  std::vector<Peaks> made(missing.size(), Peaks(table.tiles));
  parallel_for(missing.size(), threads_, [&](std::size_t i, int /*worker*/) {
    Planes replica(plan.taps);
    shift_frequency(replica.view(), static_cast<double>(missing[i]) * table.step, replica);
    Signal product = spectrum_of(replica.signal(), alone.size());
    for (std::size_t k = 0; k < product.size(); ++k) product[k] = alone[k] * std::conj(product[k]);
    const Signal correlation = signal_of(product);

    std::vector<double> peaks(table.tiles);
    for (int window = 0; window < std::ssize(energies); ++window) {
      const int lag = window - (plan.length() - 1);
      if (energies[window] < kSilence) continue;
      double& peak = peaks[(lag + table.lead) / plan.tile];
      peak = std::max(peak, std::norm(correlation[lag & (correlation.size() - 1)]) / energies[window]);
    }
    for (int tile = 0; tile < table.tiles; ++tile) {
      made[i][tile] = static_cast<float>(*std::max_element(peaks.begin() + std::max(tile - table.echo_tiles, 0),
                                                           peaks.begin() + std::min(tile + table.echo_tiles + 1, table.tiles)));
    }
  });
  for (std::size_t i = 0; i < missing.size(); ++i) {
    bytes_ += sizeof(*rows_.begin()) + table.tiles * sizeof(float);
    rows_[{cause, victim, missing[i]}] = std::move(made[i]);
  }
}

}  // namespace iqgrep
