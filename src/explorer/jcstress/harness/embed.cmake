# A script. It writes the class files under CLASSES to OUTPUT, as the source that classes.hpp declares.
file(GLOB_RECURSE files RELATIVE ${CLASSES} ${CLASSES}/*.class)
set(text "")
foreach(file IN LISTS files)
  file(READ ${CLASSES}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND text "{\"${file}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"${CMAKE_CURRENT_LIST_DIR}/classes.hpp\"
using namespace std::string_view_literals;
auto fastlock::explorer::jcstress::harness_classes() -> HarnessClasses { return {${text}}; }
")
