// Finds the jcstress tests on a class path, and reads from their annotations what they run and may come to.
#include "explorer/jcstress/annotated_tests.hpp"

namespace fastlock::explorer::jcstress {
namespace {

std::string jcstress_type(std::string_view name) { return concat("org/openjdk/jcstress/annotations/", name); }
std::string dotted(const std::string& name) { return replace_all(replace_all(name, "/", "."), "$", "."); }

std::string text_of(const Annotation& annotation, std::string_view element, const std::string& otherwise = "") {
  const Annotation* found = annotation.element(element);
  return found ? found->text : otherwise;
}

class TestReader {
 public:
  TestReader(ClassPath& classes, const ClassFile& file, JavaTest& test) : classes_(classes), file_(file), test_(test) {}

  void read(const Annotation& marker) {
    test_.mode = text_of(marker, "value", test_.mode);
    if (!contains({"Continuous", "Termination", "Deadlock"}, test_.mode))
      throw Error(concat("it has the unknown mode ", test_.mode));
    if (const auto meta = inherited(file_.name, "JCStressMeta")) add_outcomes(text_of(*meta, "value"));
    add_outcomes(file_.name);
    test_.actors = calls_marked("Actor");
    const std::vector<JavaTest::Call> arbiters = calls_marked("Arbiter");
    const std::vector<JavaTest::Call> signals = calls_marked("Signal");
    if (inherited(file_.name, "State")) take_as(test_.state_class, file_.name, "@State");

    if (test_.actors.empty()) throw Error("it has no @Actor method");
    if (arbiters.size() > 1) throw Error("it has several @Arbiter methods");
    if (test_.mode == "Termination") {
      if (test_.actors.size() != 1 || signals.size() != 1)
        throw Error("a termination test needs one @Actor method and one @Signal method");
      test_.actors.push_back(signals.front());
    } else if (!arbiters.empty()) {
      test_.arbiter = arbiters.front();
    }
    if (test_.mode == "Continuous" && test_.result_class.empty())
      throw Error("none of its methods takes a @Result class");
    if (test_.mode == "Continuous" && test_.state_class.empty()) throw Error("it has no @State class");
    if (test_.actors.size() > limits::actors)
      throw Error(concat("it has more actors than the limit of ", limits::actors));
  }

 private:
  std::optional<ClassFile> find(const std::string& name) const {
    const std::optional<std::string> bytes = classes_.read(name + ".class");
    return bytes ? std::optional(parse_class(*bytes)) : std::nullopt;
  }

  // jcstress's annotations of classes are inherited. A superclass that is not on the class path is the JDK's.
  std::optional<Annotation> inherited(const std::string& name, std::string_view type) const {
    constexpr unsigned deepest = 64;
    std::optional<ClassFile> each = find(name);
    if (!each) throw Error(concat("the class path lacks ", dotted(name)));
    for (unsigned depth = 0; each && depth < deepest; ++depth, each = find(each->super)) {
      if (const Annotation* found = find_annotation(each->annotations, jcstress_type(type))) return *found;
    }
    return std::nullopt;
  }

  void add_outcomes(const std::string& name) {
    const std::optional<Annotation> several = inherited(name, "Outcome$Outcomes");
    if (const Annotation* list = several ? several->element("value") : nullptr) {
      for (const Annotation& outcome : list->parts) add_rows(outcome);
    }
    if (const auto one = inherited(name, "Outcome")) add_rows(*one);
  }

  void add_rows(const Annotation& outcome) {
    const std::string word = text_of(outcome, "expect");
    Expect expect = word.starts_with("ACCEPTABLE") ? Expect::acceptable : Expect::forbidden;
    if (word == "ACCEPTABLE_INTERESTING") expect = Expect::interesting;
    const Annotation* ids = outcome.element("id");
    for (const Annotation& id : ids ? ids->parts : std::vector<Annotation>(1)) {
      check_pattern(id.text);
      test_.outcomes.push_back({id.text, expect, text_of(outcome, "desc")});
    }
  }

  static void take_as(std::string& known, const std::string& name, std::string_view kind) {
    if (!known.empty() && known != name)
      throw Error(concat("it has two ", kind, " classes, ", dotted(known), " and ", dotted(name)));
    known = name;
  }

  JavaTest::Role role_of(const std::string& type, const JavaMethod& method) {
    if (type == "java/lang/Thread" && test_.mode == "Termination") return JavaTest::Role::thread;
    const bool is_jdks = type.empty() || type.starts_with("java/");
    if (!is_jdks && inherited(type, "State")) {
      take_as(test_.state_class, type, "@State");
      return JavaTest::Role::state;
    }
    if (is_jdks || !inherited(type, "Result"))
      throw Error(concat(method.name, " has a parameter that is neither a @State class nor a @Result class"));
    take_as(test_.result_class, type, "@Result");
    return JavaTest::Role::result;
  }

  std::vector<JavaTest::Call> calls_marked(std::string_view annotation) {
    std::vector<JavaTest::Call> calls;
    for (const JavaMethod& method : file_.methods) {
      if (method.is_synthetic || !find_annotation(method.annotations, jcstress_type(annotation))) continue;
      if (method.is_private) throw Error(concat("the @", annotation, " method ", method.name, " is private"));
      JavaTest::Call& call = calls.emplace_back(JavaTest::Call{method});
      const std::string list = method.descriptor.substr(0, method.descriptor.find(')'));
      for (std::size_t at = 1; at < list.size(); at = std::min(list.find(';', at), list.size()) + 1) {
        const std::string type = list[at] == 'L' ? list.substr(at + 1, list.find(';', at) - at - 1) : "";
        call.parameters.emplace_back(role_of(type, method), type);
      }
    }
    return calls;
  }

  ClassPath& classes_;
  const ClassFile& file_;
  JavaTest& test_;
};

// A class that cannot be read might have been a test, so it counts as one that cannot run.
std::optional<JavaTest> read_test(ClassPath& classes, const std::string& name) {
  JavaTest test{dotted(name), name};
  try {
    const ClassFile file = parse_class(classes.read(name + ".class").value_or(""));
    const Annotation* marker = find_annotation(file.annotations, jcstress_type("JCStressTest"));
    if (!marker) return std::nullopt;
    if (file.name != name)
      throw Error(concat("it is the class ", dotted(file.name),
                         ", so the class path must name the folder that its package starts in"));
    TestReader(classes, file, test).read(*marker);
  } catch (const Error& error) {
    test.problem = printable(error.what());
  }
  return test;
}

}  // namespace

std::vector<JavaTest> find_tests(ClassPath& classes, const Strings& wanted) {
  std::vector<JavaTest> tests;
  std::set<std::string> unmatched(wanted.begin(), wanted.end());
  for (const std::string& name : classes.class_names()) {
    Strings matches;
    std::ranges::copy_if(wanted, std::back_inserter(matches), [&](const std::string& each) {
      return contains(concat(".", dotted(name), "."), concat(".", dotted(each), "."));
    });
    std::optional<JavaTest> test = wanted.empty() || !matches.empty() ? read_test(classes, name) : std::nullopt;
    if (!test) continue;
    tests.push_back(std::move(*test));
    for (const std::string& each : matches) unmatched.erase(each);
  }
  if (!unmatched.empty())
    throw Error(
        concat("no class with @JCStressTest on the class path is named ", shell_word(printable(*unmatched.begin()))));
  if (tests.empty()) throw Error("no class on the class path has @JCStressTest");
  return tests;
}

}  // namespace fastlock::explorer::jcstress
