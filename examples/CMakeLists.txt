# A project that uses libclops: an installed copy or, given CLOPS_GIT_URL, one that it fetches.
cmake_minimum_required(VERSION 3.16)
project(clops_example LANGUAGES C)

if(CLOPS_GIT_URL)
  set(CLOPS_GIT_TAG main CACHE STRING "The revision of libclops to fetch")
  include(FetchContent)
  FetchContent_Declare(clops GIT_REPOSITORY ${CLOPS_GIT_URL} GIT_TAG ${CLOPS_GIT_TAG})
  FetchContent_MakeAvailable(clops)
else()
  find_package(clops 1.0 REQUIRED)
endif()

add_executable(example example.c)
target_link_libraries(example PRIVATE clops::clops)

add_executable(example_static example.c)
target_link_libraries(example_static PRIVATE clops::clops_static)
