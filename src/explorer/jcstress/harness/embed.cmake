# A script. It writes the class files under CLASSES to OUTPUT, as the initialisers of pairs of a path and its bytes.
file(GLOB_RECURSE files RELATIVE ${CLASSES} ${CLASSES}/*.class)
set(text "")
foreach(file IN LISTS files)
  file(READ ${CLASSES}/${file} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  string(APPEND text "{\"${file}\", \"${bytes}\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")
