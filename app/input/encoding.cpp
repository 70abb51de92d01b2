#include "app/input/encoding.hpp"

#include <iconv.h>

#include <memory>

namespace iqgrep {
namespace {

std::string converted(std::string bytes, const char* encoding) {
  std::string text(bytes.size() * 3 / 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", encoding), iconv_close);
  iconv(converter.get(), &in, &in_left, &out, &out_left);
  text.resize(text.size() - out_left);
  return text;
}

}  // namespace

std::string as_utf8(std::string bytes) {
  if (bytes.size() < 2) return bytes;
  if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') {
    bytes = converted(std::move(bytes), "UTF-16BE");
  } else if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') {
    bytes = converted(std::move(bytes), "UTF-16LE");
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return bytes;
}

}  // namespace iqgrep
