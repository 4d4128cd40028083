# The project's own tests that are shell scripts, because they drive other tools. script_test.sh is what they share.
function(fastlock_add_script_test name script)
  add_test(NAME host.${name} COMMAND ${PROJECT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(host.${name} PROPERTIES LABELS host TIMEOUT 600 SKIP_RETURN_CODE 77)
endfunction()

fastlock_add_script_test(Install.ChoosesPackagesForTheMachine ci/install_test.sh)
fastlock_add_script_test(Lint.ChecksTheDirectionOfIncludes ci/includes_test.sh)
fastlock_add_script_test(Nightly.RunsEveryStepAndKeepsEachFailure ci/nightly_test.sh)
fastlock_add_script_test(Sysroot.IsMadeWholeOrNotAtAll ci/sysroot_test.sh)
fastlock_add_script_test(Field.AcceptsOnlyTheExpectedVerdicts ci/field_test.sh)
fastlock_add_script_test(Targets.AreReadAlikeByCMakeAndTheScripts toolchains/cmake/targets_test.sh)

fastlock_add_script_test(Bench.Driver stress/bench/driver/driver_test.py)
fastlock_add_script_test(Faults.Driver conformance/faults/driver/driver_test.py)
fastlock_add_script_test(Faults.PatchesApply ci/faults --check)

set(protocol src/fastlock/model/protocol_test.sh)
fastlock_add_script_test(Protocol.HoldsInLightweightMode ${protocol} holds)
fastlock_add_script_test(Protocol.HoldsInHeavyMode ${protocol} holds -DHEAVY=1)
fastlock_add_script_test(Protocol.FailsWithoutAnyOfItsRules ${protocol} traps)

if(riscv64 IN_LIST FASTLOCK_TARGETS)
  fastlock_add_script_test(Atomics.KeepTheirOrderOnRiscv src/fastlock/tests/atomics_test.sh ${riscv64_compiler}
                           ${PROJECT_BINARY_DIR}/targets/riscv64/src/fastlock/libfastlock.a)
endif()
# It reads QEMU's log. On an Arm host, the suite `modes` checks the same choice on the real CPU.
if(aarch64 IN_LIST FASTLOCK_TARGETS AND aarch64_emulator)
  fastlock_add_script_test(Atomics.AreTheTargetsOwnOnAnyArmCpu conformance/support/select_atomics_test.sh
                           ${PROJECT_BINARY_DIR}/targets/aarch64/bin ${aarch64_emulator})
endif()

if(aarch64 IN_LIST FASTLOCK_TARGETS)
  fastlock_add_script_test(Page.DrawsAFailureInChromium src/runner/render/tests/page_test.sh
                           ${PROJECT_BINARY_DIR}/bin/fastlock ${aarch64_compiler})
endif()

set(packaging src/fastlock/package/test/packaging_test.sh)
foreach(kind static shared lto)
  fastlock_add_script_test(Packaging.${kind}.gcc ${packaging} ${kind} gcc g++)
  fastlock_add_script_test(Packaging.${kind}.clang ${packaging} ${kind} clang-19 clang++-19)
endforeach()
fastlock_add_script_test(Packaging.subproject ${packaging} subproject gcc g++)

foreach(target IN LISTS FASTLOCK_TARGETS)
  # The others have the same code as one of these.
  if(${target}_sanitizers OR ${target}_only_scenarios OR NOT ${target}_build STREQUAL target)
    continue()
  endif()
  set(bin ${PROJECT_BINARY_DIR}/targets/${target}/bin)
  foreach(mode IN LISTS fastlock_modes)
    fastlock_add_script_test(Gdb.${target}.${mode} gdb/gdb_test.sh ${mode} ${bin}/deadlock ${${target}_emulator})
  endforeach()
  if(${target}_explorable AND NOT ${target}_port STREQUAL "portable")
    fastlock_add_script_test(Gdb.${target}.replay gdb/replay_test.sh ${PROJECT_BINARY_DIR}/bin/fastlock ${${target}_compiler}
                             ${PROJECT_BINARY_DIR}/targets/${target}/src/fastlock/libfastlock.a)
  endif()
  fastlock_add_script_test(Harness.${target} conformance/support/harness_test.sh ${${target}_emulator} ${bin}/states)
  if(${target}_toolchain)
    fastlock_add_script_test(Packaging.cross.${target} ${packaging} cross ${${target}_toolchain} ${${target}_emulator})
  endif()
endforeach()

set(peers conformance/peers/peers_test.sh ${PROJECT_BINARY_DIR}/bin)
fastlock_add_script_test(OtherLocks.MistakesAreNamed ${peers} mistakes)
set(projects conformance/peers/projects_test.sh ${PROJECT_BINARY_DIR}/bin)
fastlock_add_script_test(YourTests.MistakesAreNamed ${projects} mistakes ${CMAKE_HOST_SYSTEM_PROCESSOR})
if(CMAKE_HOST_SYSTEM_PROCESSOR IN_LIST FASTLOCK_TARGETS)
  fastlock_add_script_test(YourTests.EachCaseHasItsVerdict ${projects} cases ${CMAKE_HOST_SYSTEM_PROCESSOR})
  fastlock_add_script_test(OtherLocks.PeersPass ${peers} peers ${CMAKE_HOST_SYSTEM_PROCESSOR})
endif()
if(aarch64 IN_LIST FASTLOCK_TARGETS)
  fastlock_add_script_test(OtherLocks.TutorialHolds ${peers} tutorial aarch64)
  fastlock_add_script_test(HotSpot.PassesOnlyInItsTierAndLockingMode conformance/peers/hotspot_matrix/hotspot_test.sh)
endif()
