# The runtime that translated programs link. Builds alone, or as a subdirectory.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

cmake_minimum_required(VERSION 3.20)
project(depragma-runtime LANGUAGES C)

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

# Users' programs link these libraries, so they are optimised in every build
# type and take no sanitizer from an enclosing project.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "" LINK_OPTIONS "")
foreach(flags CMAKE_C_FLAGS CMAKE_SHARED_LINKER_FLAGS)
  string(REGEX REPLACE "-f(no-)?sanitize[^ ]*" "" ${flags} "${${flags}}")
endforeach()

# The interfaces of other runtimes, for code that their compilers have built.
set(abi_sources
  abi/gomp/critical.c
  abi/gomp/doacross.c
  abi/gomp/interop.c
  abi/gomp/loop.c
  abi/gomp/loop_forms.c
  abi/gomp/openacc.c
  abi/gomp/parallel.c
  abi/gomp/target.c
  abi/gomp/task.c
  abi/gomp/task_reduction.c
  abi/gomp/team_memory.c
  abi/gomp/utility.c
  abi/kmp/critical.c
  abi/kmp/error.c
  abi/kmp/extensions.c
  abi/kmp/invoke.c
  abi/kmp/loop.c
  abi/kmp/memory.c
  abi/kmp/no_devices.c
  abi/kmp/parallel.c
  abi/kmp/routines.c
  abi/kmp/sync.c
  abi/kmp/task.c
  abi/kmp/taskgroup.c
  abi/kmp/thread_exit.c
  abi/kmp/threadprivate.c
  abi/loading.c
  abi/routines/acc.c
  abi/routines/acc_fortran.c
  abi/routines/omp.c
  abi/routines/omp_fortran.c)
set(drivers_sources
  drivers/accelerators.c
  drivers/cuda/call.c
  drivers/cuda/cost.c
  drivers/cuda/deferred.c
  drivers/cuda/globals.c
  drivers/cuda/gpu.c
  drivers/cuda/heap.c
  drivers/cuda/memory.c
  drivers/cuda/mirror.c
  drivers/cuda/plain.c
  drivers/cuda/reach.c
  drivers/cuda/shared.c
  drivers/cuda/simulator.c
  drivers/cuda/start.c
  drivers/cuda/stream.c
  drivers/cuda/survey.c
  drivers/cuda/work.c)
set(device_sources
  device/acc_data.c
  device/acc_device.c
  device/accelerator.c
  device/address.c
  device/cpu.c
  device/declare.c
  device/gang.c
  device/index.c
  device/launch.c
  device/layout.c
  device/map.c
  device/omp_device.c
  device/omp_extras.c
  device/piece.c
  device/pointers.c
  device/queue.c
  device/queue_streams.c
  device/report.c
  device/select.c
  device/snapshot.c
  device/table.c
  device/target_tasks.c
  device/touched.c
  device/transfer.c)
set(core_sources
  core/affinity.c
  core/allocator.c
  core/allocator_setting.c
  core/barrier.c
  core/cancel.c
  core/combine.c
  core/critical.c
  core/depend.c
  core/display.c
  core/doacross.c
  core/fiber.c
  core/foreign.c
  core/loop.c
  core/merge.c
  core/mutex.c
  core/nest.c
  core/omp_lock.c
  core/omp_team.c
  core/ordered.c
  core/parallel.c
  core/partial.c
  core/places.c
  core/pool.c
  core/scan.c
  core/scheduler.c
  core/settings.c
  core/share.c
  core/spawn.c
  core/steal.c
  core/support.c
  core/task.c
  core/task_reduction.c
  core/taskloop.c
  core/wait.c)
set(platform_sources
  platform/cgroup.c
  platform/linux.c
  platform/loaded.c
  platform/stacks.c
  platform/symbols.c
  platform/topology.c)
# GCC vectorises loops of unknown length only at this level.
set_source_files_properties(core/combine.c PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(core/nest.c PROPERTIES
  COMPILE_OPTIONS "-O3;-fno-math-errno")

# The flags and public headers that all of the runtime is compiled with.
add_library(depragma-rt-flags INTERFACE)
target_include_directories(depragma-rt-flags INTERFACE include)
target_compile_definitions(depragma-rt-flags INTERFACE _GNU_SOURCE)
target_compile_options(depragma-rt-flags INTERFACE
  -std=c11 -O2 -fPIC -fvisibility=hidden -fno-semantic-interposition
  -fno-strict-aliasing -Wall -Wextra -Wpedantic -Wshadow
  $<$<BOOL:${DEPRAGMA_WERROR}>:-Werror>)

# Defines depragma-<layer>-headers, with which a source can include the headers
# of that layer and of the layers that it uses, and no others. Its include path
# is a folder that holds only a link to the layer.
function(add_runtime_layer layer uses)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${runtime_dir}/${layer} ${root}/${layer} SYMBOLIC)
  add_library(depragma-${layer}-headers INTERFACE)
  target_include_directories(depragma-${layer}-headers INTERFACE ${root})
  target_link_libraries(depragma-${layer}-headers INTERFACE ${uses})
endfunction()

set(runtime_dir ${CMAKE_CURRENT_SOURCE_DIR})
add_runtime_layer(platform depragma-rt-flags)
add_runtime_layer(core depragma-platform-headers)
add_runtime_layer(device depragma-core-headers)
add_library(depragma-drivers-headers INTERFACE)
target_include_directories(depragma-drivers-headers INTERFACE drivers)
target_link_libraries(depragma-drivers-headers INTERFACE depragma-device-headers)
add_library(depragma-abi-headers INTERFACE)
target_include_directories(depragma-abi-headers INTERFACE abi)
target_link_libraries(depragma-abi-headers INTERFACE depragma-device-headers)

# The CUDA driver has a public header too. Below the drivers, an error hides it.
set(no_drivers ${CMAKE_CURRENT_BINARY_DIR}/layers/no-drivers)
file(CONFIGURE OUTPUT ${no_drivers}/depragma/rt/cuda.h
  CONTENT "#error only a driver may include this header\n")

# Compiles each layer with the given options, as the object library
# <name>-<layer>. A target that links <name> gets the objects of them all.
function(add_runtime_objects name)
  add_library(${name} INTERFACE)
  foreach(layer abi drivers device core platform)
    set(objects ${name}-${layer})
    add_library(${objects} OBJECT EXCLUDE_FROM_ALL ${${layer}_sources})
    target_link_libraries(${objects} PRIVATE depragma-${layer}-headers)
    target_compile_options(${objects} PRIVATE ${ARGN})
    # clang-tidy reads a file once for each command that compiles it.
    if(NOT name MATCHES checked)
      set_target_properties(${objects} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endif()
    if(NOT layer STREQUAL drivers)
      target_include_directories(${objects} PRIVATE ${no_drivers})
    endif()
    target_sources(${name} INTERFACE $<TARGET_OBJECTS:${objects}>)
  endforeach()
endfunction()

# A version script gives a symbol one version. libomp has the omp_ and GOMP_
# names under a version of its own too, so a linker script makes those aliases.
set(version_scripts ${runtime_dir}/abi/libgomp.map ${runtime_dir}/abi/libomp.map)
set(aliases ${CMAKE_CURRENT_BINARY_DIR}/libomp-aliases.ld)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS abi/libgomp.map)
file(STRINGS abi/libgomp.map names REGEX "^  [^ ]")
string(REGEX MATCHALL " (omp|GOMP)_[a-z0-9_]+" names "${names}")
# abi/kmp/no_devices.c has these.
list(FILTER names EXCLUDE REGEX "omp_get_(num_devices|initial_device|device_num)")
list(TRANSFORM names REPLACE " (.+)" "\"\\1@VERSION\" = \\1")
string(REPLACE ";" ";\n" names "${names};")
file(CONFIGURE OUTPUT ${aliases} CONTENT "@names@" @ONLY)

# Links objects into a shared library that has the runtime's interface.
function(add_runtime_library name)
  add_library(${name} SHARED EXCLUDE_FROM_ALL)
  target_link_libraries(${name} PRIVATE ${ARGN}
    PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
  target_include_directories(${name} INTERFACE ${runtime_dir}/include)
  set_target_properties(${name} PROPERTIES SOVERSION 1
    LINK_DEPENDS "${version_scripts};${aliases}")
  list(TRANSFORM version_scripts PREPEND LINKER:--version-script=)
  # nodelete: workers outlive a dlclose of the library that started them.
  target_link_options(${name} PRIVATE
    LINKER:-z,nodelete LINKER:-Bsymbolic-functions ${version_scripts})
  target_link_libraries(${name} PRIVATE ${aliases})
endfunction()

add_runtime_objects(depragma-rt-objects)
add_runtime_library(depragma-rt depragma-rt-objects)
target_link_options(depragma-rt PRIVATE LINKER:-z,defs)

add_library(depragma-rt-static STATIC)
target_link_libraries(depragma-rt-static PRIVATE depragma-rt-objects
  PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(depragma-rt-static INTERFACE include)
set_target_properties(depragma-rt-static PROPERTIES OUTPUT_NAME depragma-rt)

# ThreadSanitizer knows only of synchronisation that was compiled for it. Its
# own library comes from the program, whichever compiler has built that.
add_runtime_objects(depragma-rt-tsan-objects -fsanitize=thread -g1
  -DDP_SANITIZED $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
add_runtime_layer(sanitizer depragma-core-headers)
add_runtime_library(depragma-rt-tsan depragma-rt-tsan-objects
  depragma-sanitizer-headers)
target_compile_definitions(depragma-rt-tsan PRIVATE DP_SANITIZED)
target_sources(depragma-rt-tsan PRIVATE
  sanitizer/accesses.c sanitizer/fibers.c sanitizer/stagger.c sanitizer/tasks.c)

# The checked build evaluates DP_ASSERT. It is for the tests, and not installed.
# It has the usual file name, so that the loader can put it in any program.
add_runtime_objects(depragma-rt-checked-objects -DDP_CHECKED=1 -g1)
add_runtime_library(depragma-rt-checked depragma-rt-checked-objects)
set_target_properties(depragma-rt-checked PROPERTIES OUTPUT_NAME depragma-rt
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/checked)

add_library(depragma-omp STATIC
  core/omp_plain.c device/acc_plain.c drivers/cuda/cuda_plain.c)
target_link_libraries(depragma-omp PRIVATE depragma-device-headers)

# What --target=cuda adds to a link. It too builds with no toolkit.
add_library(depragma-cuda-mapped STATIC
  drivers/cuda/link/mapped.c
  drivers/cuda/link/reset.c)
add_library(depragma-cuda-managed STATIC
  drivers/cuda/link/allocate.c
  drivers/cuda/link/free.c
  drivers/cuda/link/main.c
  drivers/cuda/link/managed.c
  drivers/cuda/link/new.c
  drivers/cuda/link/reset.c
  drivers/cuda/link/thread.c
  drivers/cuda/link/unified.c)
target_link_libraries(depragma-cuda-mapped PRIVATE depragma-drivers-headers)
target_link_libraries(depragma-cuda-managed PRIVATE depragma-drivers-headers)
# `operator new` throws through it, and `malloc` must stay a call to malloc.
target_compile_options(depragma-cuda-managed PRIVATE -fexceptions -fno-builtin)

set_target_properties(depragma-rt depragma-rt-static depragma-rt-tsan
  depragma-omp depragma-cuda-mapped depragma-cuda-managed PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS
  RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include include/*.h include/*.cuh)
set(copies "")
foreach(header ${headers})
  set(original ${CMAKE_CURRENT_SOURCE_DIR}/include/${header})
  set(copy ${CMAKE_BINARY_DIR}/include/depragma-rt/${header})
  add_custom_command(OUTPUT ${copy} DEPENDS ${original}
    COMMAND ${CMAKE_COMMAND} -E copy ${original} ${copy}
    COMMENT "Copying ${header}" VERBATIM)
  list(APPEND copies ${copy})
endforeach()

add_custom_target(depragma-runtime ALL DEPENDS ${copies})
add_dependencies(depragma-runtime depragma-rt depragma-rt-static depragma-omp
  depragma-cuda-mapped depragma-cuda-managed)
if(NOT DEPRAGMA_ASAN)
  add_dependencies(depragma-runtime depragma-rt-tsan)
  # The lit tests load it, so it must never be older than the others.
  if(DEPRAGMA_BUILD_TESTS)
    add_dependencies(depragma-runtime depragma-rt-checked)
  endif()
endif()

add_subdirectory(profile)
