//===- SerialVersions.cpp - Keeps a statement for serial builds -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One translation usually serves a build without OpenMP too. Where it cannot,
// the text is there twice, and only the first copy is translated.
//
//   #pragma omp parallel private(x)         #ifdef _OPENMP
//   x = f();                         -->    #pragma omp parallel private(x)
//   use(x);                                 x = f();
//                                           #else
//                                           x = f();
//                                           #endif
//                                           use(x);
//
//===----------------------------------------------------------------------===//

#include "depragma/Frontend/BranchGuards.h"
#include "depragma/Normalize/Prepare.h"

namespace depragma {

/// The text of the outermost construct `C`, with all of each conditional and
/// construct that it has a part of.
static Range withEntangled(const ParsedFile &File, const ConstructTree &Tree,
                           const Construct &C) {
  Range Span = C.whole();
  for (Range Before; std::exchange(Before, Span) != Span;) {
    const auto Cover = [&](Range R) {
      if (R.Begin < Span.End && Span.Begin < R.End)
        Span = {std::min(Span.Begin, R.Begin), std::max(Span.End, R.End)};
    };
    for (const Conditional *Group : File.Source.straddling(Span))
      Cover(Group->where());
    for (const Construct &Other : Tree.All)
      if (!Other.IsImported)
        Cover(Other.whole());
  }
  return Span;
}

static Text withoutDirectives(const ParsedFile &File, Range Lines) {
  const SourceFile &Source = File.Source;
  Edits Serial(Source);
  for (const HashLine &Line : Source.hashLines(Lines))
    if (Line.isDirectiveOf(File.Enabled))
      Serial.remove(Line.Where);
  for (const Conditional &Group : Source.conditionals())
    if (Lines.contains(Group.where()) && Group.branches() == 1 &&
        llvm::StringRef(Serial.apply(Group.branch(0)).str()).trim().empty())
      Serial.remove(Group.where());
  return Serial.apply(Lines);
}

void keepSerialVersions(
    const ParsedFile &File, const ConstructTree &Tree,
    llvm::function_ref<bool(const Construct &, Range)> NeedsOne, Edits &Out) {
  const SourceFile &Source = File.Source;
  unsigned Done = 0;
  for (const Construct &C : Tree.All) {
    if (C.Parent || C.IsImported || !C.Marker || C.DirectiveText.empty() ||
        isOnlyParallel(Source, C.whole()))
      continue;
    const Range Span = withEntangled(File, Tree, C);
    const clang::Stmt *Body = C.OuterFunction->getBody();
    const auto Open = File.Log.expansionRange(Body->getBeginLoc());
    const auto Close = File.Log.expansionRange(Body->getEndLoc());
    if (Span.Begin < Done || !Open || !Close ||
        !Range{Open->End, Close->Begin}.contains(Span) || !NeedsOne(C, Span))
      continue;
    Done = Span.End;
    const Range Lines = Source.withOwnLines(Span);
    const char *Break = Lines == Span ? "\n" : "";
    Out.replaceLines(Lines, Break + ifParallel(File.Enabled) + "\n" +
                                Source.text(Lines) + Break + "#else\n" +
                                withoutDirectives(File, Lines) + Break +
                                "#endif\n");
  }
}

} // namespace depragma
