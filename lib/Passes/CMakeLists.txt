# From the IR to better IR.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

depragma_library(Passes
  USES Options Basic Directive Frontend Facts IR
  SOURCES
    Passes.cpp
    RepeatedBarriers.cpp
    Nests/Branches.cpp
    Nests/Checks.cpp
    Nests/Costs.cpp
    Nests/Errno.cpp
    Nests/Folding.cpp
    Nests/Fusion.cpp
    Nests/Independence.cpp
    Nests/Optimize.cpp
    Nests/Packs.cpp
    Nests/ReadBorders.cpp
    Nests/ReadCalls.cpp
    Nests/ReadConstants.cpp
    Nests/ReadInputs.cpp
    Nests/ReadLibrary.cpp
    Nests/ReadLoops.cpp
    Nests/ReadPlaces.cpp
    Nests/ReadStatements.cpp
    Nests/ReadValues.cpp
    Nests/Reorder.cpp
    Nests/Rounding.cpp
    Nests/Settled.cpp
    Nests/Simplify.cpp
    Nests/Strips.cpp
    Nests/Visibility.cpp)
