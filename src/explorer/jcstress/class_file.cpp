// Reads the declarations and annotations of a Java class file, as chapter 4 of the JVM Specification has them.
#include "explorer/jcstress/class_file.hpp"

#include <array>
#include <utility>

#include "base/error.hpp"

namespace fastlock::explorer::jcstress {
namespace {

class ClassReader {
 public:
  explicit ClassReader(std::string_view bytes) : rest_(bytes) {}

  ClassFile read() {
    if (!rest_.starts_with("\xca\xfe\xba\xbe")) throw Error("it is not a class file");
    take(8);
    read_constants();
    take(2);
    ClassFile file{class_named(number(2)), class_named(number(2)), {}, {}};
    take(2 * number(2));                                            // Interfaces.
    for (std::size_t left = number(2); left > 0; --left) member();  // Fields.
    for (std::size_t left = number(2); left > 0; --left) file.methods.push_back(member());
    file.annotations = annotations_among_attributes();
    return file;
  }

 private:
  struct Constant {
    std::string_view text{};
    std::size_t class_name = 0;
  };

  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw Error("the class file is cut off");
    const std::string_view part = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return part;
  }

  std::size_t number(std::size_t size) {
    std::size_t value = 0;
    for (const char byte : take(size)) value = value * 256 + static_cast<std::uint8_t>(byte);
    return value;
  }

  void read_constants() {
    // By an entry's tag. Those of text and of classes are read apart, and 0 marks a tag that does not exist.
    constexpr std::array<std::uint8_t, 21> sizes{0, 0, 0, 4, 4, 8, 8, 0, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
    constants_.resize(number(2));
    for (std::size_t i = 1; i < constants_.size(); ++i) {
      const std::size_t tag = number(1);
      if (tag == 1) {
        constants_[i].text = take(number(2));
      } else if (tag == 7) {
        constants_[i].class_name = number(2);
      } else if (tag >= sizes.size() || sizes.at(tag) == 0) {
        throw Error(concat("the class file has a constant of the unknown kind ", tag));
      } else if (take(sizes.at(tag)).size() == 8) {
        ++i;  // It takes two places.
      }
    }
  }

  const Constant& constant(std::size_t index) const {
    if (index >= constants_.size()) throw Error("the class file is damaged: it names a constant that it lacks");
    return constants_[index];
  }
  std::string text(std::size_t index) const { return std::string(constant(index).text); }
  std::string class_named(std::size_t index) const { return text(constant(index).class_name); }
  std::string type(std::size_t index) const {
    const std::string descriptor = text(index);
    return descriptor.starts_with('L') ? descriptor.substr(1, descriptor.size() - 2) : descriptor;
  }

  JavaMethod member() {
    const std::size_t flags = number(2);
    return {text(number(2)),    text(number(2)),       (flags & 0x8) != 0,
            (flags & 0x2) != 0, (flags & 0x1000) != 0, annotations_among_attributes()};
  }

  std::vector<Annotation> annotations_among_attributes() {
    std::vector<Annotation> found;
    for (std::size_t left = number(2); left > 0; --left) {
      const std::string name = text(number(2));
      const std::string_view body = take(number(4));
      if (name != "RuntimeVisibleAnnotations" && name != "RuntimeInvisibleAnnotations") continue;
      const std::string_view after = std::exchange(rest_, body);
      for (std::size_t count = number(2); count > 0; --count) found.push_back(value('@', 0));
      rest_ = after;
    }
    return found;
  }

  Annotation value(std::size_t tag, unsigned depth) {
    if (depth > 16) throw Error("the class file's annotations are nested more deeply than the limit of 16");
    if (tag == 'e') take(2);
    Annotation read;
    if (tag != '[') read.text = tag == '@' || tag == 'c' ? type(number(2)) : text(number(2));
    for (std::size_t left = tag == '@' || tag == '[' ? number(2) : 0; left > 0; --left) {
      const std::string name = tag == '@' ? text(number(2)) : "";
      read.parts.push_back(value(number(1), depth + 1));
      read.parts.back().name = name;
    }
    return read;
  }

  std::string_view rest_;
  std::vector<Constant> constants_;
};

}  // namespace

const Annotation* Annotation::element(std::string_view wanted) const {
  const auto found = std::ranges::find(parts, wanted, &Annotation::name);
  return found == parts.end() ? nullptr : &*found;
}

const Annotation* find_annotation(const std::vector<Annotation>& all, std::string_view type) {
  const auto found = std::ranges::find(all, type, &Annotation::text);
  return found == all.end() ? nullptr : &*found;
}

ClassFile parse_class(std::string_view bytes) { return ClassReader(bytes).read(); }

}  // namespace fastlock::explorer::jcstress
