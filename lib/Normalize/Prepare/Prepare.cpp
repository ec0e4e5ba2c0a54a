//===- Prepare.cpp - Picks the next step ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Normalize/Prepare.h"
#include "depragma/Frontend/Identity.h"
#include "depragma/Frontend/MacroState.h"

namespace depragma {

/// A library header's macro may have another body for the real compiler. It is
/// seldom still in the way once the user's macro around it has been expanded.
static void deferLibraryMacros(const ParsedFile &File, MacroUses &Uses) {
  MacroUses Users = Uses;
  for (const clang::SourceLocation Use : Uses)
    if (const auto *Macro = activeMacro(File, File.Log.macroAt(Use), Use);
        Macro &&
        isLibraryHeader(File.SM.getFilename(Macro->getDefinitionLoc())))
      Users.erase(Use);
  for (const clang::SourceLocation Use : MacroUses(Uses))
    if (!Users.contains(Use) &&
        llvm::any_of(File.Log.macrosAround(Use),
                     [&](auto Outer) { return Users.contains(Outer); }))
      Uses.erase(Use);
}

bool prepare(const ParsedFile &File, const Obstacles &InTheWay, Edits &Out) {
  Obstacles Left = InTheWay;
  // A declaration that moves would take its number too early.
  for (const clang::NamedDecl *D : Left.Locals) {
    const auto *Function = llvm::cast<clang::FunctionDecl>(
        D->getParentFunctionOrMethod(/*LexicalParent=*/true));
    if (takesCounter(File, {File.offsetOf(Function->getBeginLoc()),
                            File.offsetOf(Function->getEndLoc())}))
      Left.Counters.insert(Function);
  }
  auto TextIsPlain = [&] {
    return Left.Macros.empty() && Left.Conditionals.empty();
  };
  if (TextIsPlain() && Left.Clashes.empty()) {
    (!Left.Declarators.empty() ? splitDeclarations
     : !Left.Counters.empty()  ? expandCounters
     : !Left.Unnamed.empty()   ? nameObjects
                               : hoistLocals)(File, Left, Out);
    if (TextIsPlain())
      return false;
    Out.clear();
  }
  deferLibraryMacros(File, Left.Macros);
  // A conditional around a directive must first be around its statement too.
  if (Left.Conditionals.empty() && suspendMacros(File, Left, Out))
    return false;
  if (!Left.Macros.empty()) {
    expandMacros(File, Left.Macros, Out);
    return true;
  }
  // Inner ones first, so that the outer ones move the result.
  auto Groups = Left.Conditionals.takeVector();
  llvm::sort(Groups);
  for (const Conditional *Group : Groups)
    resolveConditional(File, *Group, Out);
  return false;
}

} // namespace depragma
