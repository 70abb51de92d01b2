#include "tests/report/browser.hpp"

#include <fmt/core.h>

#include "tests/config/scratch.hpp"

namespace iqgrep {
namespace {

std::string text_of(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

std::string from_hex(const std::string& hex) {
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2)
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  return bytes;
}

}  // namespace

bool has_browser() { return std::system("command -v chromium >/dev/null") == 0; }

Seen browse(const std::filesystem::path& page, const std::string& script, int width) {
  const Scratch folder;
  folder.write("page.html", fmt::format("{}<script>{}\nvisit(seen => {{{}}});</script>", text_of(page),
                                        text_of(IQGREP_VISITOR), script));
  const std::string command = fmt::format(
      "cd '{}' && chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
      "--user-data-dir=profile --window-size={},1200 --dump-dom \"file://$PWD/page.html\" >dom 2>log",
      (folder / "").string(), width);
  if (std::system(command.c_str()) != 0) throw std::runtime_error("chromium failed: " + folder.read("log"));

  Seen seen;
  std::istringstream lines(folder.read("dom"));
  for (std::string line; std::getline(lines, line);) {
    std::string mark;
    std::string name;
    std::string hex;
    std::istringstream(line) >> mark >> name >> hex;
    if (mark == "seen:") seen.text[name] = from_hex(hex);
  }
  if (!seen["errors"].empty()) throw std::runtime_error("the page has errors: " + seen["errors"]);
  return seen;
}

}  // namespace iqgrep
