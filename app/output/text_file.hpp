#pragma once

#include <memory>

#include "app/output/hit_format.hpp"
#include "app/output/output.hpp"
#include "app/output/pending_file.hpp"

namespace iqgrep {

/// Hits as lines of a file.
class TextFile : public Output {
 public:
  TextFile(const Path& path, std::unique_ptr<HitFormat> format)
      : path_(path), file_(path), format_(std::move(format)) {
    file_.append(format_->heading());
    kept_bytes_ = file_.size();
  }

  void protect(const Path& input) const override { refuse_replacing(path_, input); }
  void write(std::span<const Hit> hits) override { file_.append(format_->format(hits)); }
  void commit() override { file_.commit(); }

  void end_recording(bool whole) override {
    if (!whole) file_.resize(kept_bytes_);
    kept_bytes_ = file_.size();
  }

 private:
  Path path_;
  PendingFile file_;
  std::unique_ptr<HitFormat> format_;
  std::int64_t kept_bytes_ = 0;
};

}  // namespace iqgrep
