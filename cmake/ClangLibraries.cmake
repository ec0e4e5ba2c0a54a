# Finds the Clang and LLVM libraries, as the target Clang::Libraries. Its part
# Clang::Options is enough to read a compiler's arguments.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
# This asks llvm-config because Clang's own CMake package fails unless every
# Clang tool is installed.

find_program(DEPRAGMA_LLVM_CONFIG
  NAMES llvm-config-${DEPRAGMA_LLVM_MAJOR} llvm-config
  DOC "llvm-config of LLVM ${DEPRAGMA_LLVM_MAJOR}")
if(NOT DEPRAGMA_LLVM_CONFIG)
  message(FATAL_ERROR "LLVM ${DEPRAGMA_LLVM_MAJOR} was not found. "
    "Run ./dev build, or set DEPRAGMA_LLVM_CONFIG to its llvm-config.")
endif()

function(ask_llvm_config variable question)
  execute_process(COMMAND "${DEPRAGMA_LLVM_CONFIG}" ${question}
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE
    COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

ask_llvm_config(LLVM_VERSION --version)
ask_llvm_config(LLVM_BINARY_DIR --bindir)
ask_llvm_config(LLVM_INCLUDE_DIR --includedir)
ask_llvm_config(LLVM_LIBRARY_DIR --libdir)
ask_llvm_config(LLVM_HAS_RTTI --has-rtti)

if(NOT LLVM_VERSION MATCHES "^${DEPRAGMA_LLVM_MAJOR}\\.")
  message(FATAL_ERROR "${DEPRAGMA_LLVM_CONFIG} belongs to LLVM "
    "${LLVM_VERSION}, but depragma needs ${DEPRAGMA_LLVM_MAJOR}. "
    "Run ./dev build, or set DEPRAGMA_LLVM_CONFIG.")
endif()

find_library(DEPRAGMA_CLANG_LIBRARY clang-cpp
  PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_library(DEPRAGMA_LLVM_LIBRARY NAMES LLVM LLVM-${DEPRAGMA_LLVM_MAJOR}
  PATHS "${LLVM_LIBRARY_DIR}" NO_DEFAULT_PATH REQUIRED)
find_path(DEPRAGMA_CLANG_RESOURCE_DIR include/stddef.h
  PATHS "${LLVM_LIBRARY_DIR}/clang/${DEPRAGMA_LLVM_MAJOR}"
  NO_DEFAULT_PATH REQUIRED)

# Loading the shared libraries takes longer than compiling a small file, and a
# build starts depragma for each file. Gives nothing if an archive is missing.
function(find_archives variable)
  execute_process(COMMAND "${DEPRAGMA_LLVM_CONFIG}" --link-static --libfiles
      bitreader frontenddriver frontendhlsl frontendopenacc frontendopenmp mc
      option profiledata support supportlsp targetparser windowsdriver
    OUTPUT_VARIABLE found RESULT_VARIABLE failed ERROR_QUIET)
  separate_arguments(found UNIX_COMMAND "${found}")
  foreach(name Analysis AnalysisLifetimeSafety APINotes AST ASTMatchers Basic
      Driver Edit Format Frontend Lex Options Parse Rewrite Sema Serialization
      Support Tooling ToolingCore ToolingInclusions)
    list(APPEND found "${LLVM_LIBRARY_DIR}/libclang${name}.a")
  endforeach()
  find_library(DEPRAGMA_ZLIB libz.so.1 HINTS "${LLVM_LIBRARY_DIR}")
  find_library(DEPRAGMA_ZSTD libzstd.so.1 HINTS "${LLVM_LIBRARY_DIR}")
  list(APPEND found "${DEPRAGMA_ZLIB}" "${DEPRAGMA_ZSTD}")
  foreach(library IN LISTS found)
    if(failed OR NOT EXISTS "${library}")
      return()
    endif()
  endforeach()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# lld takes archives in any order.
set(archives "")
if(DEPRAGMA_STATIC_LLVM AND DEPRAGMA_HAVE_LLD AND NOT DEPRAGMA_ASAN)
  find_archives(archives)
endif()

add_library(Clang::Options INTERFACE IMPORTED)
add_library(Clang::Libraries INTERFACE IMPORTED)
target_link_libraries(Clang::Libraries INTERFACE Clang::Options)
target_include_directories(Clang::Options INTERFACE "${LLVM_INCLUDE_DIR}")
set(DEPRAGMA_LINKS_ARCHIVES OFF)
if(archives)
  set(DEPRAGMA_LINKS_ARCHIVES ON)
  set(option_archives ${archives})
  list(FILTER option_archives INCLUDE REGEX
    "/lib(clangOptions|LLVM(Option|TargetParser|Support|Demangle))\\.a$")
  list(REMOVE_ITEM archives ${option_archives})
  target_link_libraries(Clang::Options INTERFACE ${option_archives})
  target_link_libraries(Clang::Libraries INTERFACE ${archives})
  # With fixed addresses there is nothing to relocate as it starts.
  target_link_options(Clang::Libraries INTERFACE -no-pie)
  # With the constructors side by side, there are fewer pages to map.
  target_link_options(Clang::Options INTERFACE
    LINKER:--gc-sections,-z,keep-text-section-prefix)
  check_linker_flag(CXX -static-libstdc++ DEPRAGMA_HAVE_STATIC_LIBSTDCXX)
  if(DEPRAGMA_HAVE_STATIC_LIBSTDCXX)
    target_link_options(Clang::Options INTERFACE
      -static-libstdc++ -static-libgcc)
  endif()
else()
  target_link_libraries(Clang::Options
    INTERFACE "${DEPRAGMA_CLANG_LIBRARY}" "${DEPRAGMA_LLVM_LIBRARY}")
endif()
if(NOT LLVM_HAS_RTTI)
  target_compile_options(Clang::Options INTERFACE -fno-rtti)
endif()
