# The script behind clops_embed. It writes bytes, since C limits the length of a string literal.
set(arrays "")
set(entries "")
foreach(file IN LISTS FILES)
  file(RELATIVE_PATH path ${ROOT} ${file})
  string(MAKE_C_IDENTIFIER "text_${path}" array)
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(REPLACE "0x0a," "0x0a,\n" bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${array}[] = {\n${bytes}0};\n")
  string(APPEND entries "  {\"${path}\", (const char *)${array}},\n")
endforeach()
file(WRITE ${OUTPUT}
     "#include \"${HEADER}\"\n${arrays}const embedded_file ${NAME}[] = {\n${entries}  {0, 0}};\n")
