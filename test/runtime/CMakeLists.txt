# The runtime's tests. Each program runs on the checked build, which has
# assertions, and under ThreadSanitizer.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

get_target_property(runtime_dir depragma-rt SOURCE_DIR)
add_library(under-tsan STATIC)
target_link_libraries(under-tsan PRIVATE depragma-rt-tsan-objects)
target_compile_definitions(under-tsan INTERFACE UNDER_THREAD_SANITIZER)
target_compile_options(under-tsan INTERFACE -fsanitize=thread -g1
  $<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
target_link_options(under-tsan INTERFACE -fsanitize=thread)

function(add_runtime_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS runtime TIMEOUT 300
    ENVIRONMENT "TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0")
endfunction()

function(add_runtime_program name source library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library} depragma-rt-flags)
  add_runtime_test(${name} ${name})
endfunction()

foreach(test environment loop parallel reduce sync)
  add_runtime_program(runtime-${test} ${test}.c depragma-rt-checked)
  add_runtime_program(runtime-${test}-tsan ${test}.c under-tsan)
endforeach()

# These reach inside the library.
add_library(checked-static STATIC)
target_link_libraries(checked-static PRIVATE depragma-rt-checked-objects
  PUBLIC depragma-device-headers -pthread ${CMAKE_DL_LIBS})
foreach(test assertions machine process)
  add_runtime_program(runtime-${test} ${test}.c checked-static)
endforeach()
add_runtime_program(runtime-process-tsan process.c under-tsan)
foreach(program runtime-process runtime-process-tsan)
  target_link_options(${program} PRIVATE LINKER:--wrap=pthread_create)
endforeach()

# The task programs of ../run, translated, under ThreadSanitizer.
foreach(source task-basics.c task-cancellation.c task-dependences.c
    task-loops.c task-objects.cpp)
  get_filename_component(name ${source} NAME_WE)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/../run)
  add_custom_command(OUTPUT ${source} DEPENDS depragma ${folder}/${source}
    COMMAND depragma translate --openmp ${folder}/${source} -o ${source}
    VERBATIM)
  add_executable(${name}-tsan ${CMAKE_CURRENT_BINARY_DIR}/${source})
  target_include_directories(${name}-tsan PRIVATE
    ${folder} ${runtime_dir}/include)
  target_compile_definitions(${name}-tsan PRIVATE
    DEPRAGMA_OPENMP _OPENMP=202111)
  set_target_properties(${name}-tsan PROPERTIES
    COMPILE_OPTIONS -O1 LINK_OPTIONS "")
  target_link_libraries(${name}-tsan PRIVATE under-tsan)
  add_runtime_test(runtime-${name}-tsan ${CMAKE_COMMAND} -E env
    OMP_NUM_THREADS=4 OMP_CANCELLATION=$<IF:$<STREQUAL:${name},task-cancellation>,true,false>
    $<TARGET_FILE:${name}-tsan>)
endforeach()

add_runtime_test(runtime-link ${CMAKE_CURRENT_SOURCE_DIR}/link/run
  ${CMAKE_BINARY_DIR} ${CMAKE_C_COMPILER})
add_runtime_test(runtime-link-gcc ${CMAKE_CURRENT_SOURCE_DIR}/link/run
  ${CMAKE_BINARY_DIR} gcc)

function(add_layer_test layer allowed forbidden)
  set(folders $<TARGET_PROPERTY:depragma-rt-objects-${layer},INCLUDE_DIRECTORIES>)
  add_runtime_test(runtime-layer-${layer} ${CMAKE_CURRENT_SOURCE_DIR}/layers
    ${CMAKE_C_COMPILER} ${allowed} ${forbidden}
    -I$<JOIN:${folders},$<SEMICOLON>-I> COMMAND_EXPAND_LISTS)
endfunction()
add_layer_test(core core/team.h "device/driver.h cuda/build.h")
add_layer_test(device device/device.h
  "cuda/build.h drivers/cuda/build.h depragma/rt/cuda.h")

add_subdirectory(headers)
add_subdirectory(device)
add_subdirectory(model)
