// Adds the harness to a class path, with the small classes through which it calls each test.
//
// Reflection would run far more instructions than a test does. A stub has no branch, so it needs no stack map.
#include "explorer/jcstress/stubs.hpp"

#include "explorer/hotspot/java_runtime.hpp"
#include "explorer/jcstress/harness/classes.hpp"

namespace fastlock::explorer::jcstress {
namespace {

namespace opcode {
constexpr char push_null = '\x01';
constexpr char load = '\x19';
constexpr char duplicate = '\x59';
constexpr char return_object = '\xb0';
constexpr char return_nothing = '\xb1';
constexpr char call_virtual = '\xb6';
constexpr char call_special = '\xb7';
constexpr char call_static = '\xb8';
constexpr char allocate = '\xbb';
constexpr char cast = '\xc0';
}  // namespace opcode

std::string two_bytes(std::size_t value) { return {static_cast<char>(value >> 8), static_cast<char>(value)}; }
std::string four_bytes(std::size_t value) { return two_bytes(value >> 16) + two_bytes(value); }

// A subclass of harness/Step.java. It is in the package of the class that it serves, which need not be public.
class Stub {
 public:
  Stub(const std::string& served, std::string_view job) : name_(concat(served, hotspot::stub_infix, job)) {}

  std::string load_as(JavaTest::Role role, const std::string& type) {
    return concat(opcode::load, static_cast<char>(1 + static_cast<int>(role)), opcode::cast, class_constant(type));
  }
  std::string call(char kind, const std::string& type, const std::string& name, const std::string& descriptor) {
    const std::string name_and_type = constant(concat('\x0c', text_constant(name), text_constant(descriptor)));
    return kind + constant(concat('\x0a', class_constant(type), name_and_type));
  }
  std::string make(const std::string& type) {
    return concat(opcode::allocate, class_constant(type), opcode::duplicate,
                  call(opcode::call_special, type, "<init>", "()V"));
  }

  // Its method returns what `code` leaves on the stack.
  std::string add_to(ClassPath& classes, const std::string& code) {
    constexpr std::size_t java_8 = 52;
    constexpr std::size_t is_public = 1;
    constexpr std::size_t is_static = 8;
    const std::string step = concat(hotspot::harness_package, "Step");
    std::string body = two_bytes(is_public) + class_constant(name_);
    body += class_constant(step) + two_bytes(0) + two_bytes(0) + two_bytes(3);  // No interface, no field.
    body += method(is_static, "<clinit>", "()V", make(name_) + opcode::return_nothing);
    body +=
        method(is_public, "<init>", "()V",
               concat(opcode::load, '\0', call(opcode::call_special, step, "<init>", "()V"), opcode::return_nothing));
    body += method(is_public, "run",
                   "(Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Object;Ljava/lang/Thread;)Ljava/lang/Object;",
                   code + opcode::return_object);
    classes.add(name_ + ".class", concat("\xca\xfe\xba\xbe", four_bytes(java_8), two_bytes(constants_.size() + 1),
                                         join(constants_, ""), body, two_bytes(0)));
    return replace_all(name_, "/", ".");
  }

 private:
  // Each gives the constant's number, in two bytes.
  std::string constant(const std::string& bytes) {
    if (!contains(constants_, bytes)) constants_.push_back(bytes);
    return two_bytes(static_cast<std::size_t>(std::ranges::find(constants_, bytes) - constants_.begin()) + 1);
  }
  std::string text_constant(const std::string& text) { return constant(concat('\x01', two_bytes(text.size()), text)); }
  std::string class_constant(const std::string& name) { return constant('\x07' + text_constant(name)); }

  std::string method(std::size_t flags, const std::string& name, const std::string& descriptor,
                     const std::string& code) {
    constexpr std::size_t locals = 5;
    const std::size_t stack = 3 + code.size() / 5;
    const std::string attribute = two_bytes(stack) + two_bytes(locals) + four_bytes(code.size()) + code + four_bytes(0);
    return concat(two_bytes(flags), text_constant(name), text_constant(descriptor), two_bytes(1), text_constant("Code"),
                  four_bytes(attribute.size()), attribute);
  }

  std::string name_;
  Strings constants_;
};

// A result's stub serves every test that has its class, so that they can share more of their start-up.
std::string add_maker(ClassPath& classes, const std::string& type) {
  if (type.empty()) return "-";
  Stub stub(type, "new");
  return stub.add_to(classes, stub.make(type));
}

std::string add_caller(ClassPath& classes, const JavaTest& test, const JavaTest::Call& call, std::string_view job) {
  const JavaMethod& method = call.method;
  Stub stub(test.test_class, job);
  std::string code = method.is_static ? "" : stub.load_as(JavaTest::Role::test, test.test_class);
  for (const auto& [role, type] : call.parameters) code += stub.load_as(role, type);
  code += stub.call(method.is_static ? opcode::call_static : opcode::call_virtual, test.test_class, method.name,
                    method.descriptor);
  return stub.add_to(classes, code + opcode::push_null);
}

}  // namespace

void add_harness(ClassPath& classes) {
  const HarnessClasses files = harness_classes();
  if (files.empty()) {
    throw Error(
        "this build has no Java harness, because there was no javac. Install one (Debian package "
        "default-jdk-headless), and run CMake and the build again");
  }
  for (const auto& [name, bytes] : files) classes.add(name, std::string(bytes));
}

Stubs add_stubs(ClassPath& classes, const JavaTest& test) {
  Stubs stubs{add_maker(classes, test.test_class == test.state_class ? "" : test.test_class),
              add_maker(classes, test.state_class),
              add_maker(classes, test.result_class),
              test.arbiter ? add_caller(classes, test, *test.arbiter, "arbiter") : "-",
              {}};
  for (const JavaTest::Call& actor : test.actors)
    stubs.actors.push_back(add_caller(classes, test, actor, concat("actor", stubs.actors.size() + 1)));
  return stubs;
}

}  // namespace fastlock::explorer::jcstress
