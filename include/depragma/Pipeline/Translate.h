//===- Translate.h - The pipeline, from a source file to text ---*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_PIPELINE_TRANSLATE_H
#define DEPRAGMA_PIPELINE_TRANSLATE_H

#include "depragma/Report/Translation.h"
#include "llvm/Support/raw_ostream.h"

namespace depragma {

/// Translates a source and its headers, and writes nothing. Diagnostics go to
/// `Diagnostics`, in colour if that stream has colours. Gives nothing after an
/// error.
std::optional<Translation> translate(const TranslateRequest &Request,
                                     llvm::raw_ostream &Diagnostics);

/// The bytes of a file that is to be kept, with the generated lines in the
/// style of the project's `.clang-format`. Fails if that cannot be read.
llvm::Expected<std::string> printFormatted(const FileVersion &Version);

} // namespace depragma

#endif
