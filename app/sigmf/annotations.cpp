#include "app/sigmf/annotations.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "app/output/pending_file.hpp"
#include "app/sigmf/annotated_recording.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

class Annotations : public Output {
 public:
  Annotations(const Path& path, const Settings& settings)
      : path_(path), read_(settings.input.read), file_(path) {
    const InputSettings& input = settings.input;
    if (input.paths.size() > 1 || is_directory(input.paths.front())) refuse_several();
    if (input.shard) {
      throw OutputError(
          fmt::format("{}: annotations cannot be joined from shards; search without --shard, or write .jsonl "
                      "or .csv files",
                      path_.string()));
    }
    for (const SearchSettings& search : settings.searches) {
      for (int waveform = 0; waveform < search.waveforms(); ++waveform)
        finders_.insert(finder_of(search.name, search.waveform_name(waveform)));
    }
  }

  /// Metadata is added to, and only if it describes the recording, which begin_recording() checks.
  void protect(const Path& input) const override {
    if (lowercase(input.extension().string()) != ".sigmf-meta") refuse_replacing(path_, input);
  }

  void begin_recording(const Recording& recording) override {
    if (recording_) refuse_several();
    recording_.emplace(path_, recording, read_);
    mirrored_ = read_.conjugate && recording.format.is_complex;
    searched_ = {recording.start, recording.start + recording.length().value_or(0)};
    const SigmfMetadata metadata = current_metadata();
    rate_hz_ = metadata.global.number("core:sample_rate");
    for (const JsonMembers& capture : metadata.captures)
      centers_hz_[capture.count("core:sample_start")] = capture.number("core:frequency");
  }

  void write(std::span<const Hit> hits) override {
    for (Hit hit : hits) {
      // Viewers show the samples as they are stored.
      if (mirrored_) hit.edges = {-hit.edges.end, -hit.edges.begin};
      const Tuning tuning{rate_hz_, std::prev(centers_hz_.upper_bound(hit.sample))->second};
      const Annotation& added = hits_.emplace_back(annotation_of(hit, tuning));
      finders_.insert(added.finder);
      check_metadata_size(path_, bytes_ += added.json.size());
    }
  }

  void end_recording(bool whole) override { whole_ = whole; }

  void commit() override {
    if (!whole_) return;
    // The file is read again, as a viewer or another search may have added to it meanwhile.
    const File lock = lock_folder(path_.parent_path());
    SigmfMetadata metadata = current_metadata();
    std::ranges::move(hits_, std::back_inserter(metadata.annotations));
    file_.append(metadata.text(path_));
    file_.commit();
    recording_->warn_if_apart(metadata);
  }

 private:
  [[noreturn]] void refuse_several() const {
    throw OutputError(
        fmt::format("{}: SigMF metadata describes one file of samples, not several or a folder; search each "
                    "alone, or use --cut, or write a .jsonl or .csv file",
                    path_.string()));
  }

  /// Without the earlier hits that this search looks for again.
  [[nodiscard]] SigmfMetadata current_metadata() const {
    return recording_->metadata([this](const Annotation& earlier) {
      return finders_.contains(earlier.finder) && searched_.begin <= earlier.samples.begin &&
             earlier.samples.end <= searched_.end;
    });
  }

  Path path_;
  const ReadSettings& read_;
  PendingFile file_;
  std::set<std::string> finders_;
  std::optional<AnnotatedRecording> recording_;
  Stretch searched_;
  std::optional<double> rate_hz_;
  std::map<std::int64_t, std::optional<double>> centers_hz_{{0, std::nullopt}};  ///< By first sample.
  std::vector<Annotation> hits_;
  std::size_t bytes_ = 0;
  bool mirrored_ = false;
  bool whole_ = false;
};

}  // namespace

std::unique_ptr<Output> make_annotations(const Path& path, const Settings& settings) {
  return std::make_unique<Annotations>(path, settings);
}

}  // namespace iqgrep
