#include "app/command_line.hpp"

#include <CLI/CLI.hpp>
#include <sstream>

#include "config/options.hpp"
#include "config/text.hpp"
#include "config/yaml.hpp"

namespace iqgrep {
namespace {

int parse_int(const Given& given, int least, int most) {
  return static_cast<int>(parse_count(given.text, least, most));
}

constexpr Option<BenchSettings> kBench[] = {
    {"samples", "N", "The length of the generated stream. Default: 48M",
     [](BenchSettings& bench, const Given& given) { bench.samples = parse_count(given.text, 1); }},
    {"rows", "N", "The number of templates. Default: 8",
     [](BenchSettings& bench, const Given& given) { bench.rows = parse_int(given, 1, kMaxRows); }},
    {"length", "SAMPLES", "The length of each template. Default: 1024",
     [](BenchSettings& bench, const Given& given) {
       bench.length = parse_int(given, 2, kMaxTemplateLength);
     }},
    {"runs", "N", "The number of timed runs. Default: 15",
     [](BenchSettings& bench, const Given& given) { bench.runs = parse_int(given, 1, 1'000'000); }},
    {"json", "", "Print the figures as one JSON object",
     [](BenchSettings& bench, const Given& given) { bench.json = parse_switch(given.text); }},
};

template <class Target>
std::string long_name(const Option<Target>& option) {
  return fmt::format("{}{}", option.positional ? "" : "--", option.name);
}

/// CLI11 only gathers each option's text; apply() gives it meaning.
template <class Target>
void declare(CLI::App& command, const std::string& heading, Options<Target> options) {
  for (const Option<Target>& option : options) {
    const std::string names =
        option.letter.empty() ? long_name(option) : fmt::format("-{},{}", option.letter, long_name(option));
    CLI::Option* declared = option.value.empty() ? command.add_flag(names) : command.add_option(names);
    declared->description(std::string(option.help))
        ->type_name(std::string(option.value))
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
        ->group(heading);
    if (option.positional) declared->expected(0, -1)->allow_extra_args();
    if (!option.rival.empty()) declared->excludes(fmt::format("--{}", option.rival));
  }
}

/// Lays what was typed over `target`. A list is replaced, and of a repeated option the last counts.
template <class Target>
void apply(const CLI::App& command, Options<Target> options, Target& target) {
  for (const Option<Target>& option : options) {
    const std::vector<std::string>& texts = command.get_option(long_name(option))->results();
    if (option.clear && !texts.empty()) option.clear(target);
    for (const std::string& text : texts) {
      parse_named(long_name(option), text, [&](std::string_view value) { option.set(target, {value}); });
    }
  }
}

Settings scan_settings(const CLI::App& scan) {
  const CLI::Option* configuration = scan.get_option("--config");
  Settings settings =
      configuration->empty() ? Settings{} : load_configuration(configuration->results().front());
  if (settings.searches.empty()) settings.searches.emplace_back();
  apply(scan, input_options(), settings.input);
  for (SearchSettings& search : settings.searches) apply(scan, search_options(), search);
  apply(scan, output_options(), settings.output);
  apply(scan, engine_options(), settings.engine);
  return completed(std::move(settings));
}

BenchSettings bench_settings(const CLI::App& bench) {
  BenchSettings settings;
  apply<BenchSettings>(bench, kBench, settings);
  apply(bench, engine_options(), settings.engine);
  return settings;
}

}  // namespace

Command parse_command_line(int argc, const char* const* argv) {
  CLI::App app("Finds known waveforms in IQ recordings.", "iqgrep");
  app.set_version_flag("--version", "iqgrep " IQGREP_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& scan = *app.add_subcommand("scan", "Search recordings for templates, and print each hit as JSON");
  scan.add_option("-c,--config")
      ->description("Read settings from this file; options override it")
      ->type_name("FILE.yaml");
  declare(scan, "Input", input_options());
  declare(scan, "Search", search_options());
  declare(scan, "Output", output_options());
  scan.footer(
      "Example: iqgrep scan capture.cu8 --rate 1.6M -t sync.cf32 --offsets 40k\n"
      "Exit status: 0 found, 1 nothing found, 2 trouble.");

  CLI::App& bench = *app.add_subcommand("bench", "Time the search on generated samples");
  declare<BenchSettings>(bench, "Job", kBench);

  for (CLI::App* command : {&scan, &bench}) declare(*command, "Engine", engine_options());
  for (CLI::App* command : {&app, &scan, &bench}) {
    command->add_flag("-v,--verbose")->description("Print the time of each stage");
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return {Printout{text.str()}};
  } catch (const CLI::ParseError& error) {
    fail("{}; see iqgrep {}--help", error.what(), scan ? "scan " : bench ? "bench " : "");
  }
  if (!scan && !bench)
    fail("expected a command, as in: iqgrep scan RECORDING -t TEMPLATE; see iqgrep --help");

  const bool verbose = app.count("--verbose") + scan.count("--verbose") + bench.count("--verbose") > 0;
  const auto command_of = [verbose](auto settings) {
    settings.engine.time_stages = verbose;
    return Command{std::move(settings), verbose};
  };
  return scan ? command_of(scan_settings(scan)) : command_of(bench_settings(bench));
}

}  // namespace iqgrep
