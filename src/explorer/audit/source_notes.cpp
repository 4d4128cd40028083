// Reads what the comments beside a line of source say to the audit.
#include "explorer/audit/source_notes.hpp"

#include <algorithm>
#include <cctype>

#include "base/files.hpp"
#include "base/text.hpp"
#include "explorer/isa/isa.hpp"

namespace fastlock::explorer {
namespace {

constexpr std::string_view audit_mark = "audit(";
constexpr std::string_view scenario_mark = "scenario:";

// The next mark that is not the end of a longer name.
std::size_t find_audit_mark(std::string_view text, std::size_t from) {
  const auto is_in_name = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  std::size_t at = text.find(audit_mark, from);
  while (at != std::string_view::npos && at > 0 && is_in_name(static_cast<unsigned char>(text[at - 1])))
    at = text.find(audit_mark, at + 1);
  return at;
}

// `text` follows "audit(".
void add_reason(std::string_view text, Note& note) {
  const std::size_t close = text.find(')');
  std::string list = lower_case(text.substr(0, close));
  std::ranges::replace(list, ',', ' ');
  if (trim(list) == "wrapper") {
    note.is_wrapper = true;
    return;
  }
  Note::Reason reason;
  for (const std::string_view word : words(list)) {
    if (std::ranges::count(all_isas, word, &Isa::name) != 0) {
      reason.architectures.emplace_back(word);
    } else if (word == "unreached" || word == "lone" || std::ranges::count(ordering_names, word) != 0) {
      reason.subjects.emplace_back(word);
    } else {
      throw Error(concat("audit(...) has the unknown word '", printable(word),
                         "'. It takes acquire, release, fence, lock, unreached, lone, x86_64, aarch64 and riscv64"));
    }
  }
  const std::string_view rest = close == std::string_view::npos ? "" : trim(text.substr(close + 1));
  if (rest.starts_with(':')) reason.text = trim(rest.substr(1));
  if (reason.subjects.empty() || reason.text.empty())
    throw Error("a note needs an ordering and a reason, as in 'audit(acquire): the reason'");
  note.reasons.push_back(std::move(reason));
}

}  // namespace

std::string Note::reason_for(std::string_view subject, std::string_view architecture) const {
  for (const Reason& reason : reasons) {
    if (std::ranges::count(reason.subjects, subject) != 0 &&
        (reason.architectures.empty() || std::ranges::count(reason.architectures, architecture) != 0))
      return reason.text;
  }
  return "";
}

Note parse_note(std::string_view comment) {
  Note note;
  const std::string lower = lower_case(comment);
  for (std::size_t at = lower.find(scenario_mark); at != std::string::npos; at = lower.find(scenario_mark, at + 1)) {
    const std::string_view rest = comment.substr(at + scenario_mark.size());
    for (const std::string_view name : split(rest.substr(0, rest.find('.')), ','))
      note.scenarios.emplace_back(trim(name));
  }
  for (std::size_t at = find_audit_mark(lower, 0); at != std::string::npos;) {
    const std::size_t start = at + audit_mark.size();
    at = find_audit_mark(lower, start);
    add_reason(comment.substr(start, at - start), note);
  }
  return note;
}

const std::vector<SourceLine>& SourceNotes::lines_of(const std::string& file) {
  if (!files_.contains(file)) {
    try {
      files_[file] = source_lines(read_file(file, limits::source_file));
    } catch (const Error& error) {
      throw Error(concat("the audit reads the program's sources, where they were compiled: ", error.what()));
    }
  }
  return files_[file];
}

Note SourceNotes::at(const std::string& file, unsigned line) {
  const std::vector<SourceLine>& all = lines_of(file);
  if (line == 0 || line > all.size()) return {};
  std::size_t first = line - 1;
  while (first > 0 && all[first - 1].is_all_comment()) --first;
  std::string comment;
  for (std::size_t index = first; index < line; ++index) {
    if (!all[index].comment.empty()) comment += all[index].comment + " ";
  }
  try {
    return parse_note(comment);
  } catch (const Error& error) {
    throw Error(concat(file, ":", line, ": ", error.what()));
  }
}

unsigned SourceNotes::line_in_asm(const std::string& file, unsigned line, std::string_view instruction) {
  const std::vector<SourceLine>& all = lines_of(file);
  if (line == 0 || line > all.size() ||
      !(all[line - 1].code.starts_with("asm") || all[line - 1].code.starts_with("__asm")))
    return line;
  std::vector<unsigned> matches;
  for (std::size_t index = line - 1; index < all.size(); ++index) {
    const std::string_view code = all[index].code;
    const std::string_view text = trim(code.substr(std::min(code.find('"') + 1, code.size())));
    if (text.starts_with(concat(instruction, " ")) || text.starts_with(concat(instruction, "\\")))
      matches.push_back(static_cast<unsigned>(index + 1));
    if (code.ends_with(';')) break;
  }
  return matches.size() == 1 ? matches[0] : line;
}

}  // namespace fastlock::explorer
