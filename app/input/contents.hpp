#pragma once

#include "app/input/archive.hpp"
#include "app/input/bytes.hpp"
#include "app/input/recording.hpp"

namespace iqgrep {

constexpr std::string_view kFromOptions = "the options";
constexpr std::string_view kFromName = "the file name";

/// All of one recording, with what the options, the file and its name say of it, in that precedence.
/// Members mean what they do in Recording.
struct Contents {
  Path path;
  std::string label;
  std::string container;
  std::vector<Path> samples_files;
  Facts facts;                   ///< With a format.
  std::optional<Bytes> samples;  ///< Nothing for a pipe.
  std::shared_ptr<const File> pipe;
  std::optional<Path> metadata_file;
  std::optional<Stretch> stored_bytes;
  bool has_header = true;        ///< Or metadata. Without, it may be any piece of a longer file.
  bool has_firm_times = false;   ///< A recorder wrote them as SigMF.
  bool doubts_channels = false;  ///< Their count rests on the options alone.

  [[nodiscard]] Frame frame() const { return {facts.format.value(), facts.channels}; }
};

Contents open_contents(const Path& path, const ReadSettings& settings, int threads = 1,
                       Role role = Role::kRecording);

/// One of an archive's recordings. If it is the only one, it takes the archive's name.
Contents open_member(const Archive& archive, const Path& metadata, const ReadSettings& settings, int threads);

}  // namespace iqgrep
