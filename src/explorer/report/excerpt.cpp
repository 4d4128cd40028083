// Cuts an account down to what the results keep, and adds the lines of source that its events ran.
#include "explorer/report/excerpt.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"

namespace fastlock::explorer {
namespace {

// A schedule can have half a million events, and a run hundreds of failures.
constexpr std::size_t most_shown_steps = 500;
constexpr std::size_t most_hidden_steps = 500;

enum class Fate : std::uint8_t { left_out, hidden, shown };

// The rows that the cause cites, the last of the others that are shown, and the stores that any of those missed.
void choose_shown(const std::vector<Row>& rows, std::vector<Fate>& fates) {
  std::size_t count = 0;
  for (std::size_t i = rows.size(); i-- > 0;) {
    if (!rows[i].cited && (!rows[i].shown || ++count > most_shown_steps)) continue;
    fates[i] = Fate::shown;
    if (const auto store = rows[i].missed; store && *store < i) fates[*store] = Fate::shown;
  }
}

// Those nearest to a row that is shown.
void choose_hidden(std::vector<Fate>& fates) {
  std::vector<std::size_t> kept;
  for (std::size_t i = fates.size(); i-- > 0;) {
    if (fates[i] == Fate::shown) kept.push_back(i);
  }
  const std::size_t most = kept.size() + most_hidden_steps;
  for (std::size_t next = 0; next < kept.size(); ++next) {
    for (const std::size_t neighbour : {kept[next] - 1, kept[next] + 1}) {
      if (neighbour >= fates.size() || fates[neighbour] != Fate::left_out || kept.size() == most) continue;
      fates[neighbour] = Fate::hidden;
      kept.push_back(neighbour);
    }
  }
}

class Excerpt {
 public:
  Excerpt(const Account& account, fs::path program)
      : program_(std::move(program)), result_{account.cause, account.blamed, account.ending_place, account.details} {}

  Explanation of(const std::vector<Row>& rows) {
    std::vector<Fate> fates(rows.size());
    choose_shown(rows, fates);
    choose_hidden(fates);
    auto& steps = result_.steps;
    std::map<std::size_t, std::size_t> step_of_shown_row;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Row& row = rows[i];
      if (fates[i] == Fate::left_out) {
        if (steps.empty() || steps.back().left_out == 0) steps.push_back({.hidden = true});
        ++steps.back().left_out;
        continue;
      }
      steps.push_back({row.thread, row.text, place_of(row), fates[i] == Fate::hidden, row.cited});
      if (fates[i] == Fate::hidden) continue;
      if (row.missed && step_of_shown_row.contains(*row.missed)) steps.back().missed = step_of_shown_row[*row.missed];
      step_of_shown_row[i] = steps.size() - 1;
    }
    return result_;
  }

 private:
  std::size_t place_of(const Row& row) {
    const std::string line = concat(row.source.file, ":", row.source.line);
    const auto [known, is_new] = places_.try_emplace(row.where + line, result_.places.size());
    if (is_new) {
      const auto names_it = [&](const std::string& place) { return place == line || place == row.where; };
      result_.places.push_back({row.where, code_at(row.source), std::ranges::any_of(result_.blamed, names_it)});
    }
    return known->second;
  }

  std::string code_at(const SourcePlace& place) {
    constexpr std::size_t longest_code = 200;
    const auto [file, is_new] = files_.try_emplace(place.file);
    if (is_new) file->second = lines_of(place.file);
    if (place.line == 0 || place.line > file->second.size()) return "";
    const std::string& code = file->second[place.line - 1];
    return printable(code.substr(0, longest_code)) + (code.size() > longest_code ? "..." : "");
  }

  Strings lines_of(const fs::path& file) {
    constexpr std::size_t largest_source = 16U << 20U;
    try {
      const std::string text = read_file(file, largest_source);
      std::error_code unknown;
      if (!program_.empty() && fs::last_write_time(file, unknown) > fs::last_write_time(program_, unknown))
        result_.newer_sources.push_back(printable(file.filename().string()));
      const std::vector<std::string_view> lines = trimmed_lines(text);
      return {lines.begin(), lines.end()};
    } catch (const Error&) {
      return {};  // The program was built elsewhere. Its events still name their files and lines.
    }
  }

  fs::path program_;
  Explanation result_;
  std::map<std::string, std::size_t> places_;
  std::map<std::string, Strings> files_;
};

}  // namespace

Explanation excerpt_of(const Account& account, const fs::path& program) {
  return Excerpt(account, program).of(account.rows);
}

}  // namespace fastlock::explorer
