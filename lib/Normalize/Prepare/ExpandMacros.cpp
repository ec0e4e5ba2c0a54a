//===- ExpandMacros.cpp - Expands the macros that hide an edit ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #define BUMP(x) do { _Pragma("omp atomic") x += STEP; } while (0)
//
//   BUMP(hits);   -->   do { _Pragma("omp atomic") hits += STEP; } while (0);
//
//===----------------------------------------------------------------------===//

#include "depragma/Frontend/MacroState.h"
#include "depragma/Normalize/Prepare.h"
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

void expandCounters(const ParsedFile &File, Obstacles &InTheWay, Edits &Out) {
  for (const clang::FunctionDecl *Function : InTheWay.Counters) {
    const Range Where = TextFinder(File, InTheWay).function(Function);
    if (const HashLine *Line = findCountingLine(File, Where))
      File.Report.unsupported(File.location(Line->Where.Begin),
                              "testing '__COUNTER__' in a function whose text "
                              "is moved or repeated");
    MacroUses Opened;
    std::set<unsigned> Sites;
    unsigned Taken = 0;
    for (const TokenLog::Entry &E : File.Log.entries(Where)) {
      if (File.Log.countersAt(E) == 0)
        continue;
      Opened.insert_range(File.Log.macrosAround(E.Tok.getLocation()));
      if (Sites.insert(E.Where.Begin).second)
        Taken += File.Log.countersAt(E);
    }
    expandMacros(File, Opened, Out);
    Text Skips = "/* Takes the numbers that are written out above. */";
    for (unsigned I = 0; I < Taken; ++I)
      Skips.addLine("#if __COUNTER__\n#endif");
    Out.insertAfter(Where.End, Skips);
  }
}

} // namespace depragma
