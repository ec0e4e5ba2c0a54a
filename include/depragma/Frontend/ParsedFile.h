//===- ParsedFile.h - One parse of one file ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_FRONTEND_PARSEDFILE_H
#define DEPRAGMA_FRONTEND_PARSEDFILE_H

#include "depragma/Directive/Reporter.h"
#include "depragma/Edit/SourceFile.h"
#include "depragma/Frontend/TokenLog.h"
#include "depragma/Translate.h"
#include "clang/AST/ASTContext.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <deque>

namespace depragma {

/// What the preprocessor leaves no trace of in the AST.
struct PreprocessorRecord {
  explicit PreprocessorRecord(clang::Preprocessor &PP) : Log(PP) {}

  TokenLog Log;
  /// In the order of the text. All are in the main file.
  std::deque<Directive> Directives;
  /// The main file's text that conditionals skipped, in order.
  std::vector<Range> Skipped;
  /// Each `#define` and `#undef`, at its place or that of its `#include`.
  std::vector<std::pair<unsigned, const clang::IdentifierInfo *>> MacroChanges;
  /// Whether the user's own text expands `__LINE__`.
  bool UsesLineNumbers = false;
  bool IncludesRuntime = false;
};

/// Everything that later steps know of a file. It lives as long as the parse.
struct ParsedFile {
  clang::ASTContext &AST;
  clang::Preprocessor &PP;
  const clang::SourceManager &SM;
  const SourceFile &Source;
  const PreprocessorRecord &Record;
  const TokenLog &Log;
  Reporter &Report;
  Families Enabled;

  bool isCxx() const { return AST.getLangOpts().CPlusPlus; }
  clang::SourceLocation location(unsigned Offset) const {
    return SM.getComposedLoc(SM.getMainFileID(), Offset);
  }
  /// Whether the preprocessor skipped the whole of `R`.
  bool isSkipped(Range R) const;
};

/// Parses `Contents` as `Request.Path` and, if it has no errors, calls `Use`.
/// Returns whether there is still no error after that. A `Repeat` parse shows
/// no warnings.
bool parse(const TranslateRequest &Request, llvm::StringRef Contents,
           bool Repeat, llvm::raw_ostream &Diagnostics,
           llvm::function_ref<void(const ParsedFile &)> Use);

} // namespace depragma

#endif
