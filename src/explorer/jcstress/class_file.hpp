// Reads the declarations and annotations of a Java class file, as chapter 4 of the JVM Specification has them.
#pragma once

#include <cstdint>
#include <vector>

#include "base/text.hpp"

namespace fastlock::explorer::jcstress {

// An annotation, or the value of one of its elements.
struct Annotation {
  std::string name{};               // Of the element.
  std::string text{};               // A string, an enum's constant, or the name of a class or of the annotation's type.
  std::vector<Annotation> parts{};  // An annotation's elements, or an array's items.

  const Annotation* element(std::string_view wanted) const;
};

const Annotation* find_annotation(const std::vector<Annotation>& all, std::string_view type);

struct JavaMethod {
  std::string name;
  std::string descriptor;
  bool is_static = false;
  bool is_private = false;
  bool is_synthetic = false;
  std::vector<Annotation> annotations{};
};

// Classes are named as in "java/lang/Object".
struct ClassFile {
  std::string name;
  std::string super;  // Empty for Object.
  std::vector<JavaMethod> methods;
  std::vector<Annotation> annotations;
};

ClassFile parse_class(std::string_view bytes);  // Throws Error.

}  // namespace fastlock::explorer::jcstress
