# Read by find_package(clops). Gives the targets clops::clops and clops::clops_static.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/clops-targets.cmake)
