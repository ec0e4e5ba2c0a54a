//===- Recorder.h - Listens to the preprocessor -----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_FRONTEND_RECORDER_H
#define DEPRAGMA_FRONTEND_RECORDER_H

#include "depragma/Frontend/Recovery.h"

namespace depragma {

/// Makes `PP` pose as the request's compiler, fill `Unit`, and put a marker in
/// place of each directive. It begins a parse for `Errors`.
void attachRecorder(clang::Preprocessor &PP, const TranslateRequest &Request,
                    const HeaderTexts &Headers, UnitRecord &Unit,
                    Reporter &Report, Recovery &Errors);

/// Makes `PP` number the lines of edited files as those of their originals.
void keepLineNumbers(clang::Preprocessor &PP, VersionFinder Versions);

} // namespace depragma

#endif
