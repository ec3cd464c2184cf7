# Sources that are generated at build time, with CMake alone.

# Writes `output`: `const embedded_file <name>[]`, the text of the files after `root`, named by
# their paths below it and ended by a zeroed entry. `header` declares the array and its type.
function(clops_embed output name header root)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DNAME=${name} -DHEADER=${header} -DROOT=${root}
            "-DFILES=${ARGN}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    VERBATIM)
endfunction()

# Writes `output`: a line `ENTRY(name)` for each line of the files after `macro` that begins with
# `<macro>(name,`, or with a longer macro's name that ends so. A thing that is declared with such a
# macro needs no second mention in a list.
function(clops_collect output macro)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DMACRO=${macro} "-DFILES=${ARGN}" -P
            ${PROJECT_SOURCE_DIR}/cmake/collect.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/collect.cmake
    VERBATIM)
endfunction()
