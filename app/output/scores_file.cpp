#include "app/output/scores_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "app/output/json_lines.hpp"
#include "app/output/json_text.hpp"

namespace iqgrep {
namespace {

static_assert(std::endian::native == std::endian::little, "The header promises little-endian floats.");

constexpr std::int64_t kHeaderBytes = 128;
constexpr std::int64_t kScoreBytes = sizeof(float);

/// Precedes each batch of scores that waits.
struct Batch {
  std::int64_t row;
  std::int64_t first_column;
  std::int64_t count;
};

/// Version 1.0: a signature, the 16-bit size of the rest, and a Python dictionary padded with spaces.
std::string npy_header(std::int64_t rows, std::int64_t columns) {
  constexpr char kSize = kHeaderBytes - 10;
  const std::string signature{'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, kSize, 0};
  const std::string dictionary =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}", rows, columns);
  return signature + dictionary + std::string(kSize - 1 - dictionary.size(), ' ') + '\n';
}

}  // namespace

void ScoresFile::lay_out(std::span<const ScoreRow> rows, std::int64_t first_start) {
  std::string json = fmt::format(R"({{"first_start":{},"rows":[)", first_start);
  for (const ScoreRow& row : rows) {
    json += columns_.empty() ? "\n" : ",\n";
    json +=
        fmt::format(R"({{"search":{},"template":{},"{}":{})", json_string(row.search),
                    json_string(row.waveform), row.of_carriers ? "drift_hz_per_s" : "offset_hz", row.value);
    append_json(json, row.aim);
    json += fmt::format(R"(,"first_column":{}}})", row.columns.begin);
    columns_.push_back(row.columns);
    width_ = std::max(width_, row.columns.size());
  }
  rows_file_.append(json + "\n]}\n");
  array_.append(npy_header(std::ssize(rows), width_));
  array_.resize(kHeaderBytes + std::ssize(rows) * width_ * kScoreBytes);
  if (waiting_) write_waiting_scores(*waiting_);
  waiting_.reset();
}

void ScoresFile::write(std::int64_t row, std::int64_t first_column, std::span<const float> scores) {
  if (columns_.empty()) {
    if (!waiting_) waiting_.emplace(path_);
    const Batch batch{row, first_column, std::ssize(scores)};
    waiting_->append(std::as_bytes(std::span(&batch, 1)));
    waiting_->append(std::as_bytes(scores));
    return;
  }
  const Stretch columns = columns_.at(row);
  const Stretch kept{std::max(first_column, columns.begin),
                     std::min(first_column + std::ssize(scores), columns.end)};
  if (kept.empty()) return;
  array_.write_at(kHeaderBytes + (row * width_ + kept.begin - columns.begin) * kScoreBytes,
                  std::as_bytes(scores.subspan(kept.begin - first_column, kept.size())));
}

void ScoresFile::write_waiting_scores(const PendingFile& waiting) {
  std::vector<float> scores;
  for (std::int64_t position = 0; position < waiting.size(); position += std::ssize(scores) * kScoreBytes) {
    Batch batch{};
    waiting.file().read_at(position, std::as_writable_bytes(std::span(&batch, 1)));
    position += sizeof batch;
    scores.resize(batch.count);
    waiting.file().read_at(position, std::as_writable_bytes(std::span(scores)));
    write(batch.row, batch.first_column, scores);
  }
}

void ScoresFile::commit() {
  array_.commit();
  rows_file_.commit();
}

}  // namespace iqgrep
