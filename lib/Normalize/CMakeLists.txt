# From source to plainer source.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

depragma_library(Normalize
  USES Options Basic Directive Frontend Facts IR Plan
  SOURCES
    Expand/Allocate.cpp
    Expand/Attributes.cpp
    Expand/Expand.cpp
    Expand/Increments.cpp
    Expand/Iterations.cpp
    Expand/Lookup.cpp
    Expand/Mappers.cpp
    Expand/Metadirective.cpp
    Expand/Selectors.cpp
    Expand/Transform.cpp
    Expand/VariantCall.cpp
    Expand/Variants.cpp
    Prepare/Conditionals.cpp
    Prepare/ExpandMacros.cpp
    Prepare/HoistLocals.cpp
    Prepare/InlineHeader.cpp
    Prepare/NameObjects.cpp
    Prepare/Prepare.cpp
    Prepare/RenameReserved.cpp
    Prepare/SerialVersions.cpp
    Prepare/SplitDeclarations.cpp
    Prepare/SuspendMacros.cpp)
