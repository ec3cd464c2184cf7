# cJSON: the system's, or else a pinned release that is compiled in. Sets cjson_sources, which is
# empty for the system's, cjson_include_dir and cjson_libraries.
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)
if(CJSON_INCLUDE_DIR AND CJSON_LIBRARY AND NOT FETCHCONTENT_SOURCE_DIR_CLOPS_CJSON)
  set(cjson_sources "")
  set(cjson_include_dir ${CJSON_INCLUDE_DIR})
  set(cjson_libraries ${CJSON_LIBRARY})
  return()
endif()

if(NOT FETCHCONTENT_SOURCE_DIR_CLOPS_CJSON)
  message(NOTICE "cJSON is not installed (Debian and Ubuntu: libcjson-dev), so it is fetched. "
                 "Offline, name its sources with -DFETCHCONTENT_SOURCE_DIR_CLOPS_CJSON=FOLDER.")
endif()
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()
include(FetchContent)
# Its own CMakeLists.txt would add targets, options and install rules to whoever fetches libclops.
# The prefix leaves the name `cjson` to them.
FetchContent_Declare(
  clops_cjson
  URL https://github.com/DaveGamble/cJSON/archive/refs/tags/v1.7.18.tar.gz
  URL_HASH SHA256=3aa806844a03442c00769b83e99970be70fbef03735ff898f4811dd03b9f5ee5
  SOURCE_SUBDIR none)
if(CMAKE_VERSION VERSION_LESS 3.18) # It ignores SOURCE_SUBDIR.
  FetchContent_Populate(clops_cjson)
else()
  FetchContent_MakeAvailable(clops_cjson)
endif()

set(cjson_sources ${clops_cjson_SOURCE_DIR}/cJSON.c)
set(cjson_include_dir ${PROJECT_BINARY_DIR}/cjson-include)
set(cjson_libraries "")
configure_file(${clops_cjson_SOURCE_DIR}/cJSON.h ${cjson_include_dir}/cjson/cJSON.h COPYONLY)
