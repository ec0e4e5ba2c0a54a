//===- Prepare.cpp - Picks the next step ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Prepare/Prepare.h"

namespace depragma {

void prepare(const ParsedFile &File, const Obstacles &InTheWay, Edits &Out) {
  Obstacles Left = InTheWay;
  auto TextIsPlain = [&] {
    return Left.Macros.empty() && Left.Conditionals.empty();
  };
  if (TextIsPlain()) {
    (Left.Declarators.empty() ? hoistLocals : splitDeclarations)(File, Left,
                                                                 Out);
    if (TextIsPlain())
      return;
    Out.clear();
  }
  if (!Left.Macros.empty()) {
    expandMacros(File, Left.Macros, Out);
    return;
  }
  // Inner ones first, so that the outer ones move the result.
  auto Groups = Left.Conditionals.takeVector();
  llvm::sort(Groups);
  for (const Conditional *Group : Groups)
    resolveConditional(File, *Group, Out);
}

} // namespace depragma
