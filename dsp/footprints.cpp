#include "dsp/footprints.hpp"

#include <algorithm>
#include <bit>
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

Footprints::Footprints(const SearchPlan& plan, int threads)
    : plan_(plan),
      threads_(threads),
      page_rows_(static_cast<int>(std::bit_floor(std::clamp(2U * threads, 4U, 32U)))) {}

float Footprints::at(int cause, int victim, std::int64_t lags, double offset) {
  const TemplatePlan& plan = plan_.templates[victim];
  const Table table(plan_.templates[cause], plan);
  if (lags + table.lead < 0 || (lags + table.lead) / plan.tile >= table.tiles) return 0;
  const std::int64_t tile = (lags + table.lead) / plan.tile;
  const std::int64_t row = std::llrint(offset / table.step);
  float most = 0;
  for (std::int64_t near = row - 1; near <= row + 1; ++near) {
    const std::int64_t within = near & (page_rows_ - 1);
    most = std::max(most, page({cause, victim, near - within})[within * table.tiles + tile]);
  }
  return most;
}

const Footprints::Page& Footprints::page(Key key) {
  constexpr std::size_t kMostBytes = 64 << 20;
  if (const auto found = pages_.find(key); found != pages_.end()) return found->second;
  if (bytes_ > kMostBytes) {
    pages_.clear();
    bytes_ = 0;
  }
  const Page& made = pages_[key] = tabulate(key);
  bytes_ += sizeof(*pages_.begin()) + made.size() * sizeof(float);
  return made;
}

Footprints::Page Footprints::tabulate(Key key) const {
  constexpr double kSilence = 1e-22;  // Below this energy a float64 FFT gives only rounding noise.
  const int cause = std::get<0>(key);
  const int victim = std::get<1>(key);
  const TemplatePlan& plan = plan_.templates[victim];
  const Table table(plan_.templates[cause], plan);
  const std::vector<double> energies = overlap_energies(plan_.templates[cause].taps, plan.length());
  const Signal alone = spectrum_of(plan_.templates[cause].taps, energies.size());
  Page made(static_cast<std::size_t>(page_rows_) * table.tiles);
  parallel_for(page_rows_, threads_, [&](std::size_t i, int /*worker*/) {
    Planes replica(plan.taps);
    shift_frequency(replica.view(), static_cast<double>(std::get<2>(key) + static_cast<int>(i)) * table.step,
                    replica);
    const Signal correlation = circular_correlation(alone, spectrum_of(replica.signal(), alone.size()));

    std::vector<double> peaks(table.tiles);
    for (int window = 0; window < std::ssize(energies); ++window) {
      const int lag = window - (plan.length() - 1);
      if (energies[window] < kSilence) continue;
      double& peak = peaks[(lag + table.lead) / plan.tile];
      peak = std::max(peak, std::norm(correlation[lag & (correlation.size() - 1)]) / energies[window]);
    }
    for (int tile = 0; tile < table.tiles; ++tile) {
      made[i * table.tiles + tile] = static_cast<float>(
          *std::max_element(peaks.begin() + std::max(tile - table.echo_tiles, 0),
                            peaks.begin() + std::min(tile + table.echo_tiles + 1, table.tiles)));
    }
  });
  return made;
}

}  // namespace iqgrep
