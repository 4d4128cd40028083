// The list of subcommands, and their command lines. This is the only file that sees CLI11.
#include "command/subcommand.hpp"

#include <CLI/CLI.hpp>
#include <charconv>

#include "base/suggestion.hpp"

namespace fastlock::cli {
namespace {

// Stricter than CLI11's own conversion, which takes 010 for 8, an empty word for 0, and lets NaN through a range.
template <typename Number>
auto number_reader(const std::string& name, const std::string& kind, Number& value, Number least, Number most) {
  return [=, &value](const std::string& text) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error == std::errc{} && stop == end && value >= least && value <= most) return;
    std::ostringstream message;
    message << name << " needs " << kind << " from " << least << " to " << most << ", not '" << text << "'";
    throw Error(message.str());
  };
}

// In lines that fit beside the column of the options' names.
std::string values_paragraph(const Strings& values) {
  constexpr std::size_t width = 88;
  Strings lines{"Values:"};
  for (const auto& value : values) {
    const auto item = printable(value) + (&value == &values.back() ? "" : ",");
    if (lines.back().size() + item.size() >= width) lines.emplace_back(" ");
    lines.back() += " " + item;
  }
  return join(lines, "\n");
}

}  // namespace

Subcommand::Subcommand(std::string a_name, std::string a_summary, ExitStatus (*a_run)(CommandLine&))
    : name(std::move(a_name)), summary(std::move(a_summary)), run(a_run) {
  all().push_back(this);
}

std::vector<const Subcommand*>& Subcommand::all() {
  static std::vector<const Subcommand*> subcommands;
  return subcommands;
}

CommandLine::CommandLine(std::string program, const Subcommand& subcommand, Strings arguments)
    : program_(std::move(program)),
      arguments_(std::move(arguments)),
      app_(std::make_unique<CLI::App>(subcommand.summary, "fastlock " + subcommand.name)) {}

CommandLine::~CommandLine() = default;

void CommandLine::flag(const std::string& name, const std::string& help, bool& value) {
  app_->add_flag(name, value, help)->disable_flag_override();
}

void CommandLine::option(const std::string& name, const std::string& placeholder, const std::string& help,
                         std::string& value) {
  const auto store = [name, &value](const std::string& text) {
    if (text.empty()) throw Error(name + " must not be empty");
    value = text;
  };
  app_->add_option_function<std::string>(name, store, help)->type_name(placeholder);
}

void CommandLine::option(const std::string& name, const std::string& placeholder, const std::string& help,
                         Strings& values) {
  app_->add_option(name, values, help)->type_name(placeholder)->allow_extra_args(!name.starts_with('-'));
}

void CommandLine::option(const std::string& name, const std::string& placeholder, const std::string& help,
                         double& value, double least, double most) {
  app_->add_option_function<std::string>(name, number_reader(name, "a number", value, least, most), help)
      ->type_name(placeholder);
}

void CommandLine::option(const std::string& name, const std::string& placeholder, const std::string& help,
                         std::int64_t& value, std::int64_t least, std::int64_t most) {
  app_->add_option_function<std::string>(name, number_reader(name, "a whole number", value, least, most), help)
      ->type_name(placeholder);
}

void CommandLine::require(const std::string& name) { app_->get_option(name)->required(); }

void CommandLine::list_values(const std::string& name, std::function<Strings()> values) {
  values_[name] = std::move(values);
}

void CommandLine::example(const std::string& arguments, const std::string& purpose) {
  examples_ += concat("\n  # ", purpose, "\n  ", trim(app_->get_name() + " " + arguments));
}

Strings CommandLine::take_words_after_dashes() {
  const auto dashes = std::ranges::find(arguments_, "--");
  if (dashes == arguments_.end()) return {};
  Strings words(dashes + 1, arguments_.end());
  arguments_.erase(dashes, arguments_.end());
  return words;
}

std::string CommandLine::text() const { return app_->get_name() + " " + shell_words(arguments_); }

void CommandLine::parse() {
  try {
    app_->parse(Strings(arguments_.rbegin(), arguments_.rend()));
  } catch (const CLI::CallForHelp&) {
    std::cout << help();
    throw HelpShown{};
  } catch (const CLI::ParseError& error) {
    refuse_unknown_option();  // It may be why a required one is missing.
    throw Error(std::string(error.what()) + ". See " + app_->get_name() + " --help");
  }
}

std::string CommandLine::help() {
  for (const auto& [name, find_values] : values_) {
    CLI::Option* option = app_->get_option(name);
    try {
      if (const Strings values = find_values(); !values.empty())
        option->description(option->get_description() + "\n" + values_paragraph(values));
    } catch (const Error&) {
      option->description(option->get_description() + "\nIts values come from the build tree, which cannot be read");
    }
  }
  if (!examples_.empty()) app_->footer("Examples:" + examples_);
  return app_->help();
}

void CommandLine::refuse_unknown_option() const {
  Strings names;
  for (const CLI::Option* option : app_->get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  const Strings before_dashes(arguments_.begin(), std::ranges::find(arguments_, "--"));
  for (const auto& word : app_->remaining()) {
    if (!word.starts_with('-') || !contains(before_dashes, word)) continue;
    const auto name = word.substr(0, word.find_first_of("=0123456789"));  // Without the value, as in -j4.
    throw Error(concat("unknown option '", word, "'.", did_you_mean(likely_names(name, names)), " See ",
                       app_->get_name(), " --help"));
  }
}

}  // namespace fastlock::cli
