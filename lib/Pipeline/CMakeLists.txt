# The steps from a source file to its translation.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

depragma_library(Pipeline
  USES Options Basic Directive Frontend Facts IR Plan Passes Normalize Emit Verify
    Report
  SOURCES
    CompanionOriginals.cpp
    CompanionText.cpp
    Format.cpp
    KernelVerdicts.cpp
    OneRegion.cpp
    Translate.cpp
    WorkingFiles.cpp)
