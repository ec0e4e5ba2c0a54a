//===- SnippetSupport.h - Snippets through the translator -------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef DEPRAGMA_TEST_UNIT_SNIPPETSUPPORT_H
#define DEPRAGMA_TEST_UNIT_SNIPPETSUPPORT_H

#include "Catch.h"
#include "depragma/Frontend/ParsedFile.h"

namespace depragma {

/// A function with `Body`, in which `@words@` stands for a directive.
inline TranslateRequest snippet(llvm::StringRef Body, llvm::StringRef Path) {
  std::string Code = "void use(int);\nvoid f(int n, int *p) {\n";
  bool InDirective = false;
  for (llvm::StringRef Part : llvm::split(Body, '@')) {
    Code += InDirective ? "\n#pragma omp " + Part.str() + "\n" : Part.str();
    InDirective = !InDirective;
  }
  TranslateRequest Request;
  Request.Path = Path;
  Request.Contents = Code + "\n}\n";
  Request.Enabled.OpenMP = true;
  return Request;
}

/// What `Describe` says of the parsed snippet, or else the diagnostics.
inline std::string
describeSnippet(llvm::StringRef Body, llvm::StringRef Path,
                llvm::function_ref<std::string(const ParsedFile &)> Describe) {
  TranslateRequest Request = snippet(Body, Path);
  std::string Description;
  std::string Errors;
  llvm::raw_string_ostream Diagnostics(Errors);
  bool Parsed = parse(
      Request, Request.Contents.value_or(""), /*Repeat=*/false, Diagnostics,
      [&](const ParsedFile &File) { Description = Describe(File); });
  return Parsed ? Description : Errors;
}

} // namespace depragma

#endif
