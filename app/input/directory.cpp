#include "app/input/directory.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "app/input/archive.hpp"
#include "app/input/names.hpp"
#include "app/input/npy.hpp"
#include "app/input/paths.hpp"
#include "app/input/sigmf.hpp"
#include "app/output/scores_file.hpp"
#include "config/datatype.hpp"
#include "config/text.hpp"

namespace iqgrep {
namespace {

/// What recorders and `split` give a file of samples, though it says nothing of their type.
bool is_bare_extension(const std::string& extension) {
  constexpr std::string_view kBare[] = {".bin", ".dat", ".iq", ".raw", ".pcm", ".cap", ".sigmf-data"};
  return std::ranges::count(kBare, extension) > 0 ||
         extension.find_first_not_of(".0123456789") == std::string::npos;
}

bool is_text(std::string_view head) {
  return std::ranges::all_of(
      head, [](unsigned char byte) { return std::isprint(byte) != 0 || std::isspace(byte) != 0; });
}

bool is_array_of_samples(const Path& path, const File& file, std::int64_t size) try {
  read_npy_recording(file, size);
  return !is_plain_file(ScoresFile::rows_path(path));
} catch (const Error&) {
  return false;
}

/// Of any file but SigMF metadata.
bool is_recording(const Path& path, const ReadSettings& settings) try {
  constexpr std::int64_t kHeadBytes = 512;
  const std::string extension = extension_of(path);
  if (is_named_as_audio(path)) return false;
  if (is_sigmf_archive(path) || extension == ".wav" || datatype_of_extension(extension)) return true;
  if (extension == ".raw" && facts_in_name(path).format) return true;
  if (extension != ".npy" && !is_bare_extension(extension) && extension != ".rf64") return false;

  const File file = File::open(path);
  const std::int64_t size = file.size().value_or(0);
  const std::string head = file.text_at(0, std::min(size, kHeadBytes));
  if (signature_of(head) == Signature::kNumpy) return is_array_of_samples(path, file, size);
  return signature_of(head) == Signature::kWav || (settings.format && !is_text(head));
} catch (const Error&) {
  return true;  // It cannot be read, which the search will report.
}

class Walker {
 public:
  Walker(const ReadSettings& settings, const std::vector<Path>& own, Listing& listing)
      : settings_(settings), own_(own), listing_(listing) {}

  void walk(const Path& folder) {
    const std::vector<Path> entries = entries_of(folder);
    std::set<Path> described;  // The files of samples that metadata here stands for.
    std::set<Path> metadata;
    for (const Path& path : entries) {
      if (extension_of(path) == ".sigmf-meta" && is_plain_file(path) && describes_samples(path, described))
        metadata.insert(path);
    }
    for (const Path& path : entries) {
      if (described.contains(path)) continue;
      if (is_folder(path)) {
        walk(path);
      } else if (metadata.contains(path) || (is_plain_file(path) && is_recording(path, settings_))) {
        listing_.recordings.push_back(path);
      } else if (!is_sidecar(path)) {
        listing_.skipped.push_back(path);
      }
    }
  }

 private:
  /// In name order, without links and what is not the user's.
  std::vector<Path> entries_of(const Path& folder) {
    std::vector<Path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      const Path& path = entry->path();
      const std::string name = path.filename().string();
      if (name.starts_with(".iqgrep-")) continue;
      std::error_code gone;
      const bool skipped = entry->is_symlink(gone) || name.starts_with("._") ||
                           (is_own(path) && extension_of(path) != ".sigmf-meta");
      (skipped ? listing_.skipped : entries).push_back(path);
    }
    if (error)
      listing_.errors.push_back(
          fmt::format("{}: {}; expected a directory that can be read", folder.string(), error.message()));
    std::ranges::sort(entries, in_name_order);
    return entries;
  }

  [[nodiscard]] bool is_own(const Path& path) const {
    std::error_code absent;
    return std::ranges::any_of(own_, [&](const Path& own) { return equivalent(own, path, absent); });
  }

  bool describes_samples(const Path& metadata, std::set<Path>& described) const try {
    const Sigmf sigmf = read_sigmf(metadata, settings_);
    // A recording's own metadata stands for it even if it is to be annotated.
    if (is_own(metadata) && sigmf.dataset.stem() != metadata.stem()) return false;
    return !sigmf.metadata_only && described.insert(sigmf.dataset).second;
  } catch (const Error&) {
    described.insert(partner_of(metadata, ".sigmf-data"));
    return true;  // The search will report it.
  }

  static bool is_sidecar(const Path& path) {
    return extension_of(path) == ".txt" &&
           (is_plain_file(partner_of(path, ".c16")) || is_plain_file(partner_of(path, ".c8")));
  }

  const ReadSettings& settings_;
  const std::vector<Path>& own_;
  Listing& listing_;
};

}  // namespace

Listing list_recordings(const InputSettings& input, const std::vector<Path>& own) {
  Listing listing;
  Walker walker(input.read, own, listing);
  for (const Path& path : input.paths) {
    if (is_folder(path)) {
      walker.walk(path);
    } else {
      listing.recordings.push_back(path);
    }
  }
  std::ranges::sort(listing.skipped, in_name_order);
  return listing;
}

}  // namespace iqgrep
