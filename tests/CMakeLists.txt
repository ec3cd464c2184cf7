# The test program, and a ctest entry for each of its suites and for each family of test data.
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(CHECK QUIET IMPORTED_TARGET check>=0.13)
endif()
if(NOT CHECK_FOUND)
  message(FATAL_ERROR "The tests need Check 0.13 and pkg-config (Debian and Ubuntu: check, "
                      "pkg-config). -DCLOPS_BUILD_TESTS=OFF builds without them.")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c api/*.c)
clops_collect(${CMAKE_CURRENT_BINARY_DIR}/suites.inc SUITE ${sources})
add_executable(clops_tests ${sources} ${CMAKE_CURRENT_BINARY_DIR}/suites.inc)
target_include_directories(clops_tests PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(clops_tests PRIVATE TESTDATA="${PROJECT_SOURCE_DIR}/testdata"
                                               BUILD_FOLDER="${PROJECT_BINARY_DIR}")
target_link_libraries(clops_tests PRIVATE clops_objects clops_harness PkgConfig::CHECK)
add_dependencies(clops_tests clops_cli)

# Under its second name the mock also passes for NVIDIA's driver.
foreach(mock no_platforms nvidia-opencl)
  add_library(${mock} SHARED mocks/no_platforms.c)
  target_include_directories(${mock} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  add_dependencies(clops_tests ${mock})
endforeach()
set_target_properties(nvidia-opencl PROPERTIES SOVERSION 1)

# Drivers build one program at a time in a process, so it takes several to use several cores.
set(family_suites answers paths layouts)
file(GLOB family_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/testdata/answers/*.tsv
     ${PROJECT_SOURCE_DIR}/testdata/paths/*.tsv)
list(TRANSFORM family_files REPLACE ".*/([^/]*)\\.tsv$" "\\1" OUTPUT_VARIABLE families)
list(REMOVE_DUPLICATES families)
foreach(family IN LISTS families)
  add_test(NAME family.${family} COMMAND clops_tests ${family_suites})
  set_tests_properties(family.${family} PROPERTIES ENVIRONMENT CLOPS_TEST_FAMILY=${family})
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
foreach(source IN LISTS sources)
  file(STRINGS ${source} suites REGEX "^SUITE\\([a-z0-9_]+,")
  list(TRANSFORM suites REPLACE "^SUITE\\(([a-z0-9_]+),.*" "\\1")
  foreach(suite IN LISTS suites)
    if(NOT suite IN_LIST family_suites)
      add_test(NAME ${suite} COMMAND clops_tests ${suite})
    endif()
  endforeach()
endforeach()
