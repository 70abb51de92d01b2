#include "app/output/pending_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <random>

namespace iqgrep {
namespace {

/// A list that only grows, so that a signal handler can walk it at any moment.
struct Leftover {
  std::string path;
  const Leftover* next;
};
std::atomic<const Leftover*> leftovers;

void remove_leftovers_and_die(int signal) {
  for (const Leftover* file = leftovers; file != nullptr; file = file->next) unlink(file->path.c_str());
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

/// Follows a link, so that the rename replaces the file behind it.
Path target_of(const Path& path) {
  std::error_code unreachable;  // Creating the file will report it.
  const auto status = std::filesystem::status(path, unreachable);
  if (!exists(status)) return path;
  if (!is_regular_file(status)) {
    throw OutputError(
        fmt::format("{}: this is not a plain file; give the output another name", path.string()));
  }
  return canonical(path);
}

int create(const Path& aside) {
  leftovers = new Leftover{aside.string(), leftovers};
  return open(aside.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

}  // namespace

PendingFile::PendingFile(const Path& path)
    : target_(target_of(path)),
      aside_(target_.parent_path() / fmt::format(".iqgrep-{:08x}.part", std::random_device()())),
      file_(create(aside_), path.string()) {
  check(file_.descriptor() >= 0);
}

PendingFile::~PendingFile() { unlink(aside_.c_str()); }

void PendingFile::write_at(std::int64_t position, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_.descriptor(), bytes.data(), bytes.size(), position);
    check(written > 0);
    position += written;
    bytes = bytes.subspan(written);
    size_ = std::max(size_, position);
  }
}

void PendingFile::resize(std::int64_t size) {
  check(ftruncate(file_.descriptor(), size) == 0);
  size_ = size;
}

void PendingFile::commit() {
  check(fsync(file_.descriptor()) == 0);
  check(std::rename(aside_.c_str(), target_.c_str()) == 0);
}

void PendingFile::check(bool succeeded) const {
  if (succeeded) return;
  throw OutputError(
      fmt::format("{}: cannot write: {}; an output needs a folder that exists, is writable and has room",
                  file_.name(), system_error_text()));
}

void install_signal_handlers() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM}) {
    // One that was ignored, as under nohup, stays so.
    if (std::signal(signal, remove_leftovers_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace iqgrep
