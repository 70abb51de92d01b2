#include "app/output/score_rows.hpp"

namespace iqgrep {
namespace {

Aim aim_of(int beam, const Settings& settings, const Scanner& scanner) {
  if (!scanner.azimuths().empty()) return {.beam = beam, .azimuth_deg = scanner.azimuths()[beam]};
  if (settings.beams.wanted()) return {.beam = beam};
  return scanner.beams() > 1 ? Aim{.channel = beam} : Aim{};
}

}  // namespace

std::vector<std::int64_t> first_score_rows(const Settings& settings, const Scanner& scanner) {
  std::vector<std::int64_t> firsts;
  std::int64_t rows = 0;
  for (int search = 0; search < std::ssize(settings.searches); ++search) {
    firsts.push_back(rows);
    for (int waveform = 0; waveform < settings.searches[search].waveforms(); ++waveform) {
      rows += scanner.beams() * std::ssize(scanner.summary(search, waveform).rows);
    }
  }
  return firsts;
}

std::vector<ScoreRow> score_rows(const Settings& settings, const Scanner& scanner, const Recording& recording,
                                 std::int64_t length) {
  const double rate_hz = recording.rate_hz.value_or(0);
  std::vector<ScoreRow> rows;
  for (int index = 0; index < std::ssize(settings.searches); ++index) {
    const SearchSettings& search = settings.searches[index];
    const Stretch columns = scanner.score_columns(index, length, settings.input.shard.value_or(Shard{}));
    const double unit = search.carrier ? rate_hz * rate_hz : rate_hz;
    for (int beam = 0; beam < scanner.beams(); ++beam) {
      for (int waveform = 0; waveform < search.waveforms(); ++waveform) {
        for (const double value : scanner.summary(index, waveform).rows) {
          rows.push_back({search.name, search.waveform_name(waveform), value * unit, columns,
                          search.carrier.has_value(), aim_of(beam, settings, scanner)});
        }
      }
    }
  }
  return rows;
}

}  // namespace iqgrep
