//===- ExpandMacros.cpp - Expands the macros that hide an edit ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #define BUMP(x) do { _Pragma("omp atomic") x += STEP; } while (0)
//   BUMP(hits);    becomes    do { _Pragma("omp atomic") hits += STEP; } while
//   (0);
//
//===----------------------------------------------------------------------===//

#include "depragma/Prepare/Prepare.h"
#include <set>

namespace depragma {

void expandMacros(const ParsedFile &File, const MacroUses &Uses, Edits &Out) {
  std::set<unsigned> Sites;
  for (clang::SourceLocation Use : Uses)
    if (std::optional<Range> Where = File.Log.expansionRange(Use))
      Sites.insert(Where->Begin);
  for (unsigned Site : Sites) {
    llvm::ArrayRef<TokenLog::Entry> Run = File.Log.entries({Site, Site + 1});
    if (Run.empty())
      continue;
    Range Where = Run.back().Where;
    if (!File.Source.hashLines(Where).empty())
      File.Report.unsupported(File.location(Site),
                              "a macro that must be expanded, with "
                              "preprocessor directives in its arguments,");
    Out.replace(Where, Text(File.Log.spell(Run, Uses)).placeAt(Where.Begin));
  }
}

} // namespace depragma
