# Explanations, the search for mistakes, and previews.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# The page of `depragma preview`, as a string literal.
set(page_dir "${CMAKE_CURRENT_SOURCE_DIR}/Preview/page")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${page_dir}/index.html" "${page_dir}/style.css" "${page_dir}/script.js")
file(READ "${page_dir}/index.html" page)
file(READ "${page_dir}/style.css" page_style)
file(READ "${page_dir}/script.js" page_script)
string(REPLACE "@STYLE@" "${page_style}" page "${page}")
string(REPLACE "@SCRIPT@" "${page_script}" page "${page}")
file(CONFIGURE OUTPUT "${DEPRAGMA_GENERATED_DIR}/depragma/PreviewPage.inc"
  CONTENT "R\"page(@page@)page\"\n" @ONLY)

depragma_library(Report
  USES Options Basic Toolchain Directive Frontend Facts IR Plan Emit
  SOURCES
    Check/Accesses.cpp
    Check/Checker.cpp
    Check/Conflicts.cpp
    Check/Diagnosis.cpp
    Check/Exclusion.cpp
    Check/Mistakes.cpp
    Check/Positions.cpp
    Check/Races.cpp
    Check/Repairs.cpp
    Check/Samples.cpp
    Check/Sarif.cpp
    Check/Sentinels.cpp
    Check/StaleData.cpp
    Check/TaskConflicts.cpp
    Check/TeamConflicts.cpp
    Check/UnsetReads.cpp
    Check/Values.cpp
    Check/Waiting.cpp
    Explain/Describe.cpp
    Explain/Explain.cpp
    Explain/Movement.cpp
    Explain/Schedule.cpp
    Explain/Variables.cpp
    Preview/Changes.cpp
    Preview/Compare.cpp
    Preview/Diff.cpp
    Preview/Json.cpp
    Preview/Page.cpp
    Preview/Yaml.cpp)
