# Lays the build folder out as an installation, installs it, and packages it.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
# The programs find the rest relative to themselves, so the names of the folders
# under the prefix are fixed, and the prefix can be moved.

include(CMakePackageConfigHelpers)

set(copies "")
# Copies the files under `from` that match the patterns into the build folder.
function(copy_to_prefix from to)
  list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/${from}/")
  file(GLOB names CONFIGURE_DEPENDS
    RELATIVE "${PROJECT_SOURCE_DIR}/${from}" ${ARGN})
  foreach(name IN LISTS names)
    set(original "${PROJECT_SOURCE_DIR}/${from}/${name}")
    set(copy "${PROJECT_BINARY_DIR}/${to}/${name}")
    add_custom_command(OUTPUT "${copy}" DEPENDS "${original}"
      COMMAND "${CMAKE_COMMAND}" -E copy "${original}" "${copy}"
      COMMENT "Copying ${name}" VERBATIM)
    list(APPEND copies "${copy}")
  endforeach()
  set(copies "${copies}" PARENT_SCOPE)
endfunction()

# What `--with-runtime` makes its files from.
set(bundle share/depragma/runtime)
copy_to_prefix(runtime ${bundle} abi/*/*.[ch] core/* device/* drivers/no*.c
  platform/*)
# These are for a library of their own, and for one with symbol versions.
list(FILTER copies EXCLUDE REGEX "(_plain|kmp/no_devices)\\.c$")
copy_to_prefix(cmake/bundle ${bundle} *)
copy_to_prefix(. ${bundle} LICENSE)
# The copy of a source that has since been renamed would be built twice.
file(GLOB_RECURSE stale "${PROJECT_BINARY_DIR}/${bundle}/*")
list(REMOVE_ITEM stale ${copies})
if(stale)
  file(REMOVE ${stale})
endif()

copy_to_prefix(tools/depragma/gpus share/depragma/gpus *.json)
copy_to_prefix(cmake/package lib/cmake/Depragma DepragmaConfig.cmake)
write_basic_package_version_file(lib/cmake/Depragma/DepragmaConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
configure_file(tools/depragma/completion.bash
  share/bash-completion/completions/depragma COPYONLY)
add_custom_target(depragma-data DEPENDS ${copies})
add_dependencies(depragma depragma-data)

set(describe "${PROJECT_SOURCE_DIR}/cmake/package/Describe.cmake")
set(manual "${PROJECT_SOURCE_DIR}/tools/depragma/depragma.1.in")
add_custom_command(OUTPUT lib/pkgconfig/depragma.pc
  COMMAND "${CMAKE_COMMAND}" "-DPREFIX=${PROJECT_BINARY_DIR}"
    "-DVERSION=${PROJECT_VERSION}" "-DMANUAL=${manual}" -P "${describe}"
  DEPENDS depragma "${describe}" "${manual}"
  COMMENT "Writing the man page and the pkg-config files" VERBATIM)
add_custom_target(depragma-descriptions ALL DEPENDS lib/pkgconfig/depragma.pc)

set(programs depragma depragma-cc depragma-c++)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs} DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/depragma-roofline" DESTINATION lib
  USE_SOURCE_PERMISSIONS)
foreach(folder include share lib/cmake lib/pkgconfig lib/depragma-sim
    lib/depragma-stand-ins)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/${folder}/" DESTINATION ${folder}
    USE_SOURCE_PERMISSIONS)
endforeach()
# The translator's own libraries are built in folders with capital letters.
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/" DESTINATION lib
  FILES_MATCHING PATTERN "libdepragma-*" PATTERN "[A-Z]*" EXCLUDE)
# The parse reads Clang's own stddef.h and intrinsics.
file(REAL_PATH "${DEPRAGMA_CLANG_RESOURCE_DIR}/include" clang_headers)
install(DIRECTORY "${clang_headers}/" DESTINATION lib/depragma-clang/include
  PATTERN "omp*" EXCLUDE)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/depragma)
install(DIRECTORY docs examples DESTINATION share/doc/depragma)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_CONTACT "The depragma maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
  "Translates OpenMP and OpenACC to plain C and C++")
set(CPACK_PACKAGE_DESCRIPTION
  "A source-to-source translator, drop-in compilers, and their runtime.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libc6, libstdc++6, libzstd1, zlib1g, gcc | c-compiler")
if(NOT archives)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS
    ", libclang-cpp${DEPRAGMA_LLVM_MAJOR}, libllvm${DEPRAGMA_LLVM_MAJOR}")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "g++ | c++-compiler, clang-${DEPRAGMA_LLVM_MAJOR}")
include(CPack)
