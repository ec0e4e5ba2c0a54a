# The drop-in compilers, and whole trees.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

depragma_library(Compile
  USES Options Basic Toolchain Directive Frontend IR Report Pipeline
  SOURCES
    Amalgamation.cpp
    CommandLine.cpp
    Compilation.cpp
    Configurations.cpp
    CudaBuild.cpp
    CudaLinkInputs.cpp
    CudaOptions.cpp
    Modules.cpp
    OutputFiles.cpp
    ParseFlags.cpp
    Preprocessed.cpp
    PreprocessedReader.cpp
    Program.cpp
    RawTokens.cpp
    Relocation.cpp
    RuntimeBundle.cpp
    SourceTree.cpp
    StaleCompanions.cpp
    Substitutions.cpp
    TokenGuard.cpp
    TranslationQueue.cpp
    TreeTranslation.cpp
    Unreached.cpp)
