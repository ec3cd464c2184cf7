# The test program, and a ctest entry for each of its suites and for each family of test data.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(CHECK QUIET IMPORTED_TARGET check>=0.13)
endif()
if(NOT CHECK_FOUND)
  message(FATAL_ERROR "The tests need Check 0.13 and pkg-config (Debian and Ubuntu: check, "
                      "pkg-config). -DCLOPS_BUILD_TESTS=OFF builds without them.")
endif()

add_compile_options($<$<CONFIG:Release>:-O1>) # It halves their build, and tests compute little.

set(family_suites answers paths layouts)

# A test program, with a ctest entry for each suite that is not run by family.
function(add_test_program name fork_status)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}_generated)
  clops_collect(${generated}/suites.inc SUITE ${ARGN})
  add_executable(${name} ${ARGN} ${generated}/suites.inc)
  target_include_directories(${name} PRIVATE support ${generated})
  target_compile_definitions(
    ${name} PRIVATE TESTDATA="${PROJECT_SOURCE_DIR}/testdata" BUILD_FOLDER="${PROJECT_BINARY_DIR}"
                    FORK_STATUS=${fork_status})
  target_link_libraries(${name} PRIVATE clops_objects clops_harness PkgConfig::CHECK)

  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(source IN LISTS ARGN)
    file(STRINGS ${source} suites REGEX "^SUITE\\([a-z0-9_]+,")
    list(TRANSFORM suites REPLACE "^SUITE\\(([a-z0-9_]+),.*" "\\1")
    list(REMOVE_ITEM suites ${family_suites} kernels spoilt_kernels) # For .ci/runtimes.sh.
    foreach(suite IN LISTS suites)
      add_test(NAME ${suite} COMMAND ${name} ${suite})
      set_tests_properties(${suite} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
  endforeach()
endfunction()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.h)
add_custom_command(
  OUTPUT clops_tests_generated/zeroed_calls.inc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=clops_tests_generated/zeroed_calls.inc "-DHEADERS=${headers}" -P
          ${CMAKE_CURRENT_SOURCE_DIR}/api/zeroed_calls.cmake
  DEPENDS ${headers} api/zeroed_calls.cmake
  VERBATIM)

if(WIN32)
  include(windows/tests.cmake)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS api/*.c cli/*.c engines/*.c harness/*.c operators/*.c support/*.c)
add_test_program(clops_tests CK_NOFORK ${sources}
                 ${CMAKE_CURRENT_SOURCE_DIR}/support/mocks/bad_compiler.c)
target_link_options(clops_tests PRIVATE LINKER:--wrap=clops_buffer_create,--wrap=launch_run
                    LINKER:--wrap=clops_call)
target_sources(clops_tests PRIVATE clops_tests_generated/zeroed_calls.inc)
add_library(stalling_writer MODULE support/mocks/stalling_writer.c)
add_library(bad_compiler MODULE support/mocks/bad_compiler.c)
target_link_libraries(bad_compiler PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
add_dependencies(clops_tests clops_cli clops_llm clops_known_answers bad_compiler stalling_writer)

# These run on a mock driver, each test in a process of its own.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.c support/main.c support/case_files.c
     support/scratch.c support/fixtures.c support/team.c)
add_test_program(clops_lifetime_tests CK_FORK ${sources})
target_compile_options(clops_lifetime_tests PRIVATE -Wno-unused-parameter)
foreach(function malloc calloc realloc strdup free mkdir mkstemp rename opendir read write close
                 judge_kernel)
  target_link_options(clops_lifetime_tests PRIVATE LINKER:--wrap=${function})
endforeach()
set_tests_properties(cards PROPERTIES ENVIRONMENT CLOPS_DEVICE=nvidia) # They must ignore it.

# Under its second name the mock also passes for NVIDIA's driver.
foreach(mock no_platforms nvidia-opencl)
  add_library(${mock} SHARED support/mocks/no_platforms.c)
  target_include_directories(${mock} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  add_dependencies(clops_tests ${mock})
endforeach()
set_target_properties(nvidia-opencl PROPERTIES SOVERSION 1)

# Drivers build one program at a time in a process, so it takes several to use several cores.
file(GLOB family_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/testdata/answers/*.tsv
     ${PROJECT_SOURCE_DIR}/testdata/paths/*.tsv)
list(TRANSFORM family_files REPLACE ".*/([^/]*)\\.tsv$" "\\1" OUTPUT_VARIABLE families)
list(REMOVE_DUPLICATES families)
foreach(family IN LISTS families)
  add_test(NAME family.${family} COMMAND clops_tests ${family_suites})
  set_tests_properties(family.${family} PROPERTIES ENVIRONMENT CLOPS_TEST_FAMILY=${family}
                                                   SKIP_RETURN_CODE 77 COST 1000)
endforeach()
# ctest starts the dearest first, so that short suites fill the end of a run with cold caches.
set_tests_properties(convolution fusion gemm recurrent rounding PROPERTIES COST 2000)

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  add_test(NAME compare COMMAND Python3::Interpreter -B -m unittest discover
                                   -s ${CMAKE_CURRENT_SOURCE_DIR}/compare)
  add_test(NAME manual COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/manual/check.py)
  # By the PATH's Python, so that a virtual environment can supply pyarrow.
  add_test(NAME dataset_tool COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/dataset/running.py)
  set_tests_properties(compare manual dataset_tool
                       PROPERTIES ENVIRONMENT CLOPS_BUILD_FOLDER=${PROJECT_BINARY_DIR})
else()
  message(WARNING "Without Python 3.10 or later, the manual and the tools in Python are not tested.")
endif()
