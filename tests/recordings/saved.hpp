#pragma once

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include "tests/app/file_forms.hpp"
#include "tests/system/command.hpp"

namespace iqgrep {

/// Saves one signal, `air_`, in the ways that recorders do.
class Saved : public Program {
 protected:
  using Members = std::vector<std::pair<std::string, std::string>>;

  static std::string metadata(const std::string& captures = "", const std::string& more = "") {
    return sigmf(R"("core:datatype": "ci16_le", "core:sample_rate": 1e6)" + more, captures);
  }
  static std::string wav16(const std::string& samples, const std::string& before = "") {
    return wav(wav_format(1, 16, 2, 1'000'000), before + chunk("data", samples));
  }
  /// ASCII text as UTF-16, with no byte-order mark.
  static std::string wide(const std::string& text, bool big_endian = false) {
    std::string bytes;
    for (const char letter : text)
      bytes += big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
    return bytes;
  }

  void save_sigmf(const std::string& stem, const std::string& samples, const std::string& captures = "") {
    scratch_.write(stem + ".sigmf-data", samples);
    scratch_.write(stem + ".sigmf-meta", metadata(captures));
  }

  /// The name's ending picks the compression.
  void save_archive(const std::string& name, const Members& members) {
    const std::unique_ptr<archive, int (*)(archive*)> writer(archive_write_new(), archive_write_free);
    name.ends_with(".zip") ? archive_write_set_format_zip(writer.get())
                           : archive_write_set_format_pax(writer.get());
    if (name.ends_with(".gz")) archive_write_add_filter_gzip(writer.get());
    if (name.ends_with(".xz")) archive_write_add_filter_xz(writer.get());
    ASSERT_EQ(archive_write_open_filename(writer.get(), (scratch_ / name).c_str()), ARCHIVE_OK);
    for (const auto& [path, bytes] : members) {
      const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                           archive_entry_free);
      archive_entry_set_pathname(entry.get(), path.c_str());
      archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
      archive_entry_set_size(entry.get(), std::ssize(bytes));
      archive_write_header(writer.get(), entry.get());
      archive_write_data(writer.get(), bytes.data(), bytes.size());
    }
  }

  [[nodiscard]] Outcome find(const std::string& arguments) const {
    return scan(arguments + " -t code.cf32 --offsets 0");
  }
  [[nodiscard]] std::string in_shards(const std::string& arguments, int count) const {
    std::string joined;
    for (int i = 0; i < count; ++i) joined += find(fmt::format("{} --shard {}/{}", arguments, i, count)).out;
    return joined;
  }
  /// The same hits as the plain file gives, as far as rounding the samples allows.
  void expect_plain_hits(const Outcome& outcome, double tolerance = 1e-4) const {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    ASSERT_EQ(outcome.starts(), starts_) << outcome.err;
    EXPECT_THAT(outcome.each("score"),
                testing::Pointwise(testing::DoubleNear(tolerance), plain_.each("score")));
    EXPECT_THAT(outcome.each("power_dbfs"),
                testing::Pointwise(testing::DoubleNear(0.05), plain_.each("power_dbfs")));
    EXPECT_THAT(outcome.each("time_s"), testing::Pointwise(testing::DoubleNear(1e-7), plain_.each("time_s")));
  }

  const std::string pcm_ = encode(air_, "ci16_le");
  const Outcome plain_ = find("air.cf32 --rate 1M");
};

}  // namespace iqgrep
