#include "app/report/sheets.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <functional>

#include "app/report/packing.hpp"
#include "config/datatype.hpp"

namespace iqgrep {
namespace {

constexpr std::size_t kAllPixels = 1 << 20;
constexpr std::size_t kMostSheets = 4096;
constexpr std::size_t kDroppedAtOnce = 96;

std::string facts_of(const Recording& recording, const Overview& overview, const HitTally& tally) {
  const Stretch seen = overview.seen().empty() ? Stretch{recording.start, recording.start} : overview.seen();
  const Capture& capture = recording.capture_at(seen.begin);
  const bool retuned = std::ranges::any_of(recording.captures, [&](const Capture& other) {
    return seen.contains(other.first_sample) && other.center_hz != capture.center_hz;
  });
  return fmt::format(
      R"("name":{},"format":"{}","channels":{},"rate":{},"center":{},"retuned":{},"samples":[{},{}],{},)"
      R"("hits":{},"margin":{:.4g})",
      page_name(recording.label), datatype_name(recording.format), recording.channels,
      page_number(recording.rate_hz), page_number(capture.center_hz), retuned, seen.begin, seen.end,
      overview.levels().json(), tally.hits, std::min(tally.rank().second, 1e99));
}

}  // namespace

std::int64_t Sheets::pixels() const {
  const std::size_t sharing =
      std::clamp<std::size_t>(std::max<std::size_t>(expected_, count_ + 1), 1, kMostSheets);
  return static_cast<std::int64_t>(kAllPixels / std::bit_ceil(sharing));
}

bool Sheets::add(const Recording& recording, const Overview& overview, const HitTally& tally) {
  if (pixels() != shrunk_to_) {
    shrunk_to_ = pixels();
    for (auto& [number, sheet] : sheets_) sheet.picture.shrink_to(shrunk_to_);
  }
  sheets_[count_++] = {facts_of(recording, overview, tally), tally.rank(), overview.picture()};
  if (sheets_.size() <= kMostSheets) return false;
  drop_dullest();
  return true;
}

void Sheets::drop_dullest() {
  std::vector<std::pair<std::pair<bool, double>, int>> ranked;
  ranked.reserve(sheets_.size());
  for (const auto& [number, sheet] : sheets_) ranked.emplace_back(sheet.rank, number);
  std::ranges::nth_element(ranked, ranked.begin() + kDroppedAtOnce);
  for (const auto& [rank, number] : std::span(ranked).first(kDroppedAtOnce)) sheets_.erase(number);
}

std::string Sheets::json() const {
  std::string items;
  for (const auto& [number, sheet] : sheets_) {
    append_item(items,
                fmt::format(R"({{"number":{},{},"picture":{}}})", number, sheet.facts, sheet.picture.json()));
  }
  return fmt::format("[{}]", items);
}

}  // namespace iqgrep
