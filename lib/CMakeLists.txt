# The translator's library.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(generated_dir "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(runtime_names "${generated_dir}/depragma/RuntimeNames.inc")
set(list_runtime_names "${PROJECT_SOURCE_DIR}/cmake/ListRuntimeNames.cmake")
file(GLOB_RECURSE runtime_headers CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/runtime/include/*")
add_custom_command(OUTPUT "${runtime_names}"
  COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${PROJECT_SOURCE_DIR}/runtime/include"
    "-DOUTPUT=${runtime_names}" -P "${list_runtime_names}"
  DEPENDS ${runtime_headers} "${list_runtime_names}"
  COMMENT "Listing the runtime's names"
  VERBATIM)

# The page of `depragma preview`, as a string literal.
set(page_dir "${CMAKE_CURRENT_SOURCE_DIR}/Preview/page")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${page_dir}/index.html" "${page_dir}/style.css" "${page_dir}/script.js")
file(READ "${page_dir}/index.html" page)
file(READ "${page_dir}/style.css" page_style)
file(READ "${page_dir}/script.js" page_script)
string(REPLACE "@STYLE@" "${page_style}" page "${page}")
string(REPLACE "@SCRIPT@" "${page_script}" page "${page}")
file(CONFIGURE OUTPUT "${generated_dir}/depragma/PreviewPage.inc"
  CONTENT "R\"page(@page@)page\"\n" @ONLY)

# What the drop-in compilers need of it, which includes no parser.
file(GLOB toolchain_sources CONFIGURE_DEPENDS Toolchain/*.cpp)
add_library(depragma-toolchain STATIC ${toolchain_sources})
depragma_translator_target(depragma-toolchain)
depragma_compile_by_folder(depragma-toolchain ${toolchain_sources})
target_include_directories(depragma-toolchain
  PUBLIC "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(depragma-toolchain PUBLIC
  "DEPRAGMA_CLANG_RESOURCE_DIR=\"${DEPRAGMA_CLANG_RESOURCE_DIR}\"")
target_link_libraries(depragma-toolchain PUBLIC Clang::Options)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${toolchain_sources})
add_library(depragma-lib STATIC ${sources} "${runtime_names}")
depragma_translator_target(depragma-lib)
depragma_compile_by_folder(depragma-lib ${sources})
set_target_properties(depragma-lib PROPERTIES OUTPUT_NAME depragma)
target_include_directories(depragma-lib PUBLIC "${generated_dir}")
target_compile_definitions(depragma-lib PUBLIC
  "DEPRAGMA_VERSION=\"${PROJECT_VERSION}\"")
target_link_libraries(depragma-lib PUBLIC depragma-toolchain Clang::Libraries)

# With Clang, CMake adds -fpch-instantiate-templates.
target_precompile_headers(depragma-lib PRIVATE Precompiled.h)
