#include "app/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "config/text.hpp"

namespace iqgrep {

std::string system_error_text() { return std::generic_category().message(errno); }

File File::open(const Path& path) {
  const bool standard = path == kStandardInput;
  std::string name = standard ? "standard input" : path.string();
  const int descriptor = standard ? dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail("{}: {}; expected a file that can be read", name, system_error_text());
  File file(descriptor, std::move(name));

  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
    fail("{}: this is a directory; name the files in it, as in {}", file.name(), (path / "*").string());
  }
  if (isatty(descriptor) != 0) fail("{}: this is a terminal; pipe samples in, or name a file", file.name());
  return file;
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::int64_t> File::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) fail("{}: {}", name_, system_error_text());
  // Standard input may be a file whose beginning another program has consumed.
  if (!S_ISREG(status.st_mode) || lseek(descriptor_, 0, SEEK_CUR) != 0) return {};
  return status.st_size;
}

void File::read_at(std::int64_t position, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = pread(descriptor_, bytes.data(), bytes.size(), position);
    if (got < 0) fail("{}: cannot read byte {}: {}", name_, position, system_error_text());
    if (got == 0) fail("{}: the file shrank while it was read; search it again once it is complete", name_);
    position += got;
    bytes = bytes.subspan(got);
  }
}

std::string File::text_at(std::int64_t position, std::int64_t size) const {
  std::string text(size, '\0');
  read_at(position, std::as_writable_bytes(std::span(text)));
  return text;
}

}  // namespace iqgrep
