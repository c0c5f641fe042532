# Each file in src/operators is an operator. The enum and the table of definitions follow from their
# names, so there is no list to edit.
file(GLOB operators CONFIGURE_DEPENDS src/operators/*.cpp)
list(TRANSFORM operators REPLACE "^.*/([^/]+)\\.cpp$" "\\1")
list(LENGTH operators count)
list(JOIN operators ", " enumerators)
foreach(name ${operators})
  string(APPEND declarations "OperatorDefinition ${name}();\n")
  string(APPEND definitions "  all[static_cast<std::size_t>(Operator::${name})] = ${name}();\n")
endforeach()
configure_file(src/operators/operator.hpp.in include/vdc/compiler/operator.hpp @ONLY)
configure_file(src/operators/list.hpp.in src/operators/list.hpp @ONLY)
target_include_directories(vdc_compiler PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/src)
