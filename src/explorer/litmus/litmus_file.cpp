// Reads a litmus test in herd's format: a title, initial values in braces, a table of code, and a condition.
#include "explorer/litmus/litmus_file.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace fastlock::explorer::litmus {
namespace {

constexpr std::size_t most_locations = 256;
constexpr unsigned deepest_condition = 64;

bool in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) || c == '_' || c == '-'; }
bool is_name(std::string_view word) {
  return !word.empty() && (std::isalpha(static_cast<unsigned char>(word[0])) || word[0] == '_') &&
         word.find('-') == std::string_view::npos;
}

std::optional<Type> type_named(const std::string& word) {
  for (const unsigned size : {1U, 2U, 4U, 8U}) {
    if (word == concat("int", 8 * size, "_t")) return Type{size, true};
    if (word == concat("uint", 8 * size, "_t")) return Type{size, false};
  }
  if (word == "int" || word == "long") return Type{word == "int" ? 4U : 8U, true};
  return std::nullopt;
}

class Parser {
 public:
  explicit Parser(std::string_view text) {
    for (const std::string_view line : trimmed_lines(text)) text_ += concat(line, "\n");
    blank_comments();
  }

  Test parse() {
    read_title();
    read_initial_values();
    read_code();
    read_condition();
    return std::move(test_);
  }

 private:
  [[noreturn]] void fail(const std::string& why) const { throw Error(concat("line ", line(), ": ", why)); }
  [[noreturn]] void expected(std::string_view what) {
    const std::string_view found = peek();
    fail(concat("expected ", what, ", but ",
                found.empty() ? "the file ends" : concat("found '", printable(found.substr(0, 40)), "'")));
  }
  std::size_t line() const {
    const std::size_t end = std::min(at_, text_.find_last_not_of(" \n") + 1);
    return 1 + static_cast<std::size_t>(std::count(text_.data(), text_.data() + end, '\n'));
  }

  void blank_comments() {
    for (at_ = text_.find("(*"); at_ != std::string::npos; at_ = text_.find("(*", at_)) {
      const std::size_t end = text_.find("*)", at_ + 2);
      if (end == std::string::npos) fail("this comment is never closed");
      for (; at_ < end + 2; ++at_) text_[at_] = text_[at_] == '\n' ? '\n' : ' ';
    }
    at_ = 0;
  }

  // The next word or sign. Empty at the end of the file.
  std::string_view peek() {
    at_ = std::min(text_.size(), text_.find_first_not_of(" \t\n", at_));
    const std::string_view rest = std::string_view(text_).substr(at_);
    if (rest.starts_with("/\\") || rest.starts_with("\\/")) return rest.substr(0, 2);
    return rest.substr(
        0, std::max<std::size_t>(1, static_cast<std::size_t>(std::ranges::find_if_not(rest, in_word) - rest.begin())));
  }
  std::string_view take() {
    const std::string_view token = peek();
    at_ += token.size();
    return token;
  }
  bool accept(std::string_view token) { return lower_case(peek()) == token && !take().empty(); }
  void require(std::string_view token) {
    if (!accept(token)) expected(concat("'", token, "'"));
  }
  std::string_view take_line() {
    peek();
    const std::string_view rest = std::string_view(text_).substr(at_, text_.find('\n', at_) - at_);
    at_ += rest.size();
    return trim(rest);
  }

  void read_title() {
    for (const Isa* isa : all_isas) {
      if (!test_.isa && accept(lower_case(isa->litmus_name))) test_.isa = isa;
    }
    if (!test_.isa) expected("X86_64, AArch64 or RISCV");
    const auto title = words(std::string_view(text_).substr(at_, text_.find('\n', at_) - at_));
    if (title.empty()) fail("the test has no name");
    test_.name = printable(title[0]);
    take_line();
    // A description and Key=value lines may follow.
    while (peek() != "{") {
      if (peek().empty()) expected("'{' and the initial values");
      const std::string_view line = take_line();
      if (!line.starts_with('"') && (line.find('=') == std::string_view::npos || line.ends_with(';')))
        fail("expected '{' and the initial values");
    }
  }

  Location& location(std::string_view name) {
    const auto found = std::ranges::find_if(test_.locations, [&](const Location& each) { return each.name == name; });
    if (found != test_.locations.end()) return *found;
    if (test_.locations.size() == most_locations)
      fail(concat("a test may have at most ", most_locations, " locations"));
    test_.locations.push_back({std::string(name), first_location + test_.locations.size() * location_spacing});
    return test_.locations.back();
  }

  // THREAD:REGISTER, LOCATION or [LOCATION].
  Observed read_place() {
    const bool bracket = accept("[");
    const std::string_view word = peek();
    const std::size_t start = at_;
    take();
    if (!bracket && accept(":")) {
      const std::uint64_t thread = parse_integer(word.substr(word.starts_with('P') ? 1 : 0)).value_or(nobody);
      if (thread >= limits::litmus_threads)
        fail(concat("'", printable(word), "' is not a thread from 0 to ", limits::litmus_threads - 1));
      const unsigned slot = test_.isa->parse_register(lower_case(peek()));
      if (slot == no_register) expected(concat("an integer register of ", test_.isa->litmus_name));
      take();
      return {static_cast<ThreadId>(thread), slot};
    }
    at_ = start;
    if (!is_name(word)) expected("a register such as 0:X1, or a location");
    take();
    if (bracket) require("]");
    return {.location = location(word).name};
  }

  std::uint64_t read_value() {
    accept("&");
    if (is_name(peek())) return location(take()).address;
    const auto number = parse_integer(peek());
    if (!number) expected("a number or a location");
    take();
    return *number;
  }

  void read_initial_value() {
    std::optional<Type> type = type_named(lower_case(peek()));
    if (type) take();
    if (accept("*")) type = Type{8, false};
    const Observed place = read_place();
    const bool assigned = accept("=");
    if (assigned && !type && is_name(peek())) type = Type{8, false};
    const std::uint64_t value = assigned ? read_value() : 0;
    if (place.thread == nobody) {
      Location& named = location(place.location);
      named.type = type.value_or(named.type);
      if (assigned) named.initial = value;
      return;
    }
    if (test_.threads.size() <= place.thread) test_.threads.resize(place.thread + 1U);
    Register& named = test_.threads[place.thread].registers[place.slot];
    if (type) named.type = type;
    if (assigned) named.initial = value;
  }

  void read_initial_values() {
    require("{");
    while (!accept("}")) {
      if (accept(";")) continue;
      read_initial_value();
      if (peek() != "}" && !accept(";")) expected("';' or '}'");
    }
    accept(";");
  }

  std::vector<std::string_view> read_row() {
    std::string_view row = take_line();
    if (!row.ends_with(';'))
      fail("a row of code must end in ';', and a condition must start with exists, ~exists or forall");
    row.remove_suffix(1);
    std::vector<std::string_view> cells = split(row, '|');
    for (std::string_view& cell : cells) cell = trim(cell);
    return cells;
  }

  // The assembler would obey a directive, such as one that includes a file.
  void check_cell(std::string_view cell) const {
    for (const std::string_view part : split(cell, ':')) {
      if (trim(part).starts_with('.')) fail(concat("'", printable(cell), "' is a directive, not an instruction"));
    }
    const auto allowed = [](char c) {
      return in_word(c) || std::string_view(" \t,.:#$%+!()[]{}").find(c) != std::string_view::npos;
    };
    if (!std::ranges::all_of(cell, allowed)) fail(concat("'", printable(cell), "' is not one instruction"));
  }

  // x86 code names its locations, as in movl $1,(x).
  std::string with_addresses(std::string_view cell) {
    std::string code;
    for (const std::string_view part : split(cell, '(')) {
      const std::string_view inside = trim(part.substr(0, part.find(')')));
      const bool named = !code.empty() && part.find(')') != std::string_view::npos && is_name(inside);
      code += concat(code.empty() ? " " : "(",
                     named ? concat(location(inside).address, part.substr(part.find(')'))) : std::string(part));
    }
    return code;
  }

  void read_code() {
    if (lower_case(peek()) != "p0") expected("the row 'P0 | P1 ... ;'");
    const std::vector<std::string_view> heads = read_row();
    if (heads.size() > limits::litmus_threads)
      fail(concat("a test may have at most ", limits::litmus_threads, " threads"));
    if (heads.size() < test_.threads.size())
      fail(concat("thread ", test_.threads.size() - 1, " has initial values but no column"));
    for (std::size_t i = 0; i < heads.size(); ++i) {
      if (lower_case(heads[i]) != concat("p", i)) fail(concat("column ", i + 1, " must be headed P", i));
    }
    test_.threads.resize(heads.size());
    constexpr std::array<std::string_view, 6> after_code{"exists", "~", "forall", "locations", "filter", ""};
    std::size_t copied = 0;
    while (std::ranges::count(after_code, lower_case(peek())) == 0) {
      const auto newlines = static_cast<std::size_t>(std::count(text_.data() + copied, text_.data() + at_, '\n'));
      copied = at_;
      const std::vector<std::string_view> cells = read_row();
      if (cells.size() != heads.size())
        fail(concat("this row has ", count_of(cells.size(), "cell"), ", and the test has ",
                    count_of(heads.size(), "thread")));
      for (std::size_t i = 0; i < cells.size(); ++i) {
        check_cell(cells[i]);
        test_.threads[i].source.append(newlines, '\n');
        test_.threads[i].source += test_.isa == &x86_64 ? with_addresses(cells[i]) : std::string(cells[i]);
      }
    }
  }

  Observed read_observed() {
    Observed place = read_place();
    if (place.thread != nobody && place.thread >= test_.threads.size())
      fail(concat("the test has no thread ", place.thread));
    test_.observed.emplace(place, 0);
    return place;
  }

  Condition read_term(unsigned depth) {
    if (depth > deepest_condition) fail("the condition is nested too deeply");
    if (accept("~") || accept("not")) return {.kind = Condition::Kind::negation, .parts = {read_term(depth + 1)}};
    if (accept("true")) return {.kind = Condition::Kind::all};
    if (accept("false")) return {.kind = Condition::Kind::any};
    if (accept("(")) {
      Condition inner = read_alternatives(depth + 1);
      require(")");
      return inner;
    }
    Condition term{.kind = Condition::Kind::equals, .what = read_observed()};
    require("=");
    term.value = read_value();
    return term;
  }

  Condition read_alternatives(unsigned depth) {
    Condition any{.kind = Condition::Kind::any};
    do {
      Condition& all = any.parts.emplace_back();
      do {
        all.parts.push_back(read_term(depth));
      } while (accept("/\\"));
    } while (accept("\\/"));
    return any;
  }

  void read_condition() {
    if (accept("locations")) {
      require("[");
      while (!accept("]")) {
        if (!accept(";")) read_observed();
      }
    }
    peek();
    for (const std::string_view word : words(std::string_view(text_).substr(at_)))
      test_.condition_text += concat(test_.condition_text.empty() ? "" : " ", word);
    if (accept("forall")) {
      test_.quantifier = Test::Quantifier::always;
    } else {
      if (accept("~")) test_.quantifier = Test::Quantifier::never;
      if (!accept("exists")) expected("exists, ~exists or forall");
    }
    test_.condition = read_alternatives(0);
    accept(";");
    if (!peek().empty()) expected("the end of the test");
  }

  std::string text_;
  std::size_t at_ = 0;
  Test test_;
};

}  // namespace

bool Condition::holds(const State& state) const {
  const auto part_holds = [&](const Condition& part) { return part.holds(state); };
  if (kind == Kind::equals) return state.at(what) == value;
  if (kind == Kind::all) return std::ranges::all_of(parts, part_holds);
  return std::ranges::any_of(parts, part_holds) == (kind == Kind::any);
}

const Location* Test::find_location(std::string_view wanted) const {
  const auto found = std::ranges::find_if(locations, [&](const Location& each) { return each.name == wanted; });
  return found == locations.end() ? nullptr : &*found;
}

Test parse_test(std::string_view text) { return Parser(text).parse(); }

}  // namespace fastlock::explorer::litmus
