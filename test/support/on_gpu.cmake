# Script: runs PROGRAM on the GPU, and checks that its regions ran there.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#
# MEMORY is the kind that it was linked for. CPU_REGIONS of its directives may
# run on the CPU for want of a kernel.

set(ENV{DEPRAGMA_DEVICE} cuda)
set(ENV{DEPRAGMA_TRACE} 1)
set(ENV{OMP_NUM_THREADS} 2)
set(ENV{TEST_MEMORY} ${MEMORY})
execute_process(COMMAND ${PROGRAM} RESULT_VARIABLE status ERROR_VARIABLE trace)

string(REGEX MATCHALL "[^\n]*: launch [^\n]* on the CPU" places "${trace}")
list(TRANSFORM places REPLACE "^depragma: trace: |: launch .*" "")
list(REMOVE_DUPLICATES places)
list(LENGTH places count)
string(REGEX REPLACE "depragma: trace: [^\n]*: (copy|launch) [^\n]*\n" ""
  errors "${trace}")
message(NOTICE "${errors}")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "the status is ${status}")
elseif(count GREATER CPU_REGIONS)
  message(FATAL_ERROR "these regions ran on the CPU: ${places}")
elseif(NOT trace MATCHES "launch kernels on cuda")
  message(FATAL_ERROR "no kernel was launched")
endif()
