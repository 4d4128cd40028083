# Writes the commit of the tree `source` to the file `output`, for the results of later runs. Uncommitted changes add
# a digest of their own, so that results of different changes do not merge. FASTLOCK_COMMIT overrides all of that.
cmake_minimum_required(VERSION 3.22)

function(ask_git answer)
  execute_process(COMMAND git --no-optional-locks ${ARGN} WORKING_DIRECTORY ${source}
                  OUTPUT_VARIABLE text OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${answer} "${text}" PARENT_SCOPE)
endfunction()

set(commit "$ENV{FASTLOCK_COMMIT}")
if(commit STREQUAL "" AND EXISTS ${source}/.git)
  ask_git(commit rev-parse --verify HEAD)
  ask_git(changes diff --no-ext-diff --no-color --full-index HEAD)
  if(NOT changes STREQUAL "")
    string(SHA1 digest "${changes}")
    string(SUBSTRING ${digest} 0 8 digest)
    string(APPEND commit -dirty-${digest})
  endif()
endif()
if(commit STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${output} CONTENT "@commit@\n" @ONLY)
