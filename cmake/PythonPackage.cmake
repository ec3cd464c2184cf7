# Lays out the PyTorch package: its sources, the library, and the headers that its C++ half needs.
set(into_package COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY tools/pytorch/src/clops DESTINATION . ${into_package} PATTERN __pycache__ EXCLUDE)
install(DIRECTORY include DESTINATION clops ${into_package})
install(FILES $<TARGET_FILE:clops> DESTINATION clops RENAME libclops.so ${into_package})
if(cjson_sources)
  install(FILES ${clops_cjson_SOURCE_DIR}/LICENSE DESTINATION clops RENAME LICENSE.cJSON
          ${into_package})
endif()
