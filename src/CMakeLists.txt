file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cl/*.cl
     ${PROJECT_SOURCE_DIR}/cl/*.h)

set(generated ${CMAKE_CURRENT_BINARY_DIR})
clops_embed(${generated}/kernel_files.c kernel_files runtime/source.h ${PROJECT_SOURCE_DIR}/cl
            ${kernels})
clops_collect(${generated}/operators.inc OPERATOR ${sources})
clops_collect(${generated}/tunables.inc TUNABLE ${sources})

# Both libraries are made of these objects. Tests link them directly, to reach the internals.
add_library(clops_objects OBJECT ${sources} ${generated}/kernel_files.c ${generated}/operators.inc
                                 ${generated}/tunables.inc)
set_target_properties(clops_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET
                                                                            hidden)
target_include_directories(clops_objects PUBLIC ${PROJECT_SOURCE_DIR}/include . ${generated}
                                                ${PROJECT_SOURCE_DIR}/cl)
target_link_libraries(clops_objects PUBLIC OpenCL::OpenCL Threads::Threads m)

add_library(clops SHARED)
target_link_libraries(clops PRIVATE clops_objects)
target_include_directories(clops PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(clops PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(clops::clops ALIAS clops)
