//===- Conditionals.cpp - Untangles `#if` from a construct ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A construct that begins in a branch and ends after it cannot be moved or
// wrapped. The branch's text goes after the `#endif`, and the conditional stays
// as a guard against the configurations that the result does not fit.
//
//   #if A          #if A
//   {       -->    #else / #error ... / #endif
//   #endif         {
//
//===----------------------------------------------------------------------===//

#include "depragma/Basic/FileVersion.h"
#include "depragma/Frontend/BranchGuards.h"
#include "depragma/Normalize/Prepare.h"

namespace depragma {

/// Puts an error in each branch of `Group` that the parse skipped and a build
/// may take. Returns what must come before the `#endif` for the case that no
/// branch is taken.
static Text guardOtherBranches(const ParsedFile &File, const Conditional &Group,
                               bool FamiliesAreFixed, Edits &Out) {
  for (size_t I = 0; I < Group.branches(); ++I) {
    const bool IsFixed =
        FamiliesAreFixed && Group.Lines[I]->testsOnlyFamilies();
    if (!File.isSkipped(Group.branch(I)) && IsFixed)
      return {};
    if (File.isSkipped(Group.branch(I)) &&
        (!IsFixed || Group.Lines[I]->word(0) == "else"))
      Out.insertLines(Group.branch(I).Begin, ConfigurationError.str());
  }
  if (Group.Lines[Group.branches() - 1]->word(0) == "else")
    return {};
  return "#else\n" + ConfigurationError.str();
}

void resolveConditional(const ParsedFile &File, const Conditional &Group,
                        Edits &Out) {
  const SourceFile &Source = File.Source;
  const bool FamiliesAreFixed = isOnlyParallel(Source, Group.where());
  const Text Else = guardOtherBranches(File, Group, FamiliesAreFixed, Out);
  Text Skeleton;
  Text Active;
  for (size_t I = 0; I < Group.Lines.size(); ++I) {
    const HashLine &Line = *Group.Lines[I];
    if (I == Group.branches() && !Else.empty())
      Skeleton += Else + "\n";
    Skeleton += Source.text({Source.lineStart(Line.Where.Begin), Line.Next});
    if (I == Group.branches())
      break;
    Range Branch{Line.Next, Source.lineStart(Group.Lines[I + 1]->Where.Begin)};
    (File.isSkipped(Group.branch(I)) ? Skeleton : Active) += Out.apply(Branch);
  }
  if (Skeleton.bytes().back().Value != '\n')
    Skeleton += "\n";
  bool SaysNothing = FamiliesAreFixed && Group.branches() == 1 &&
                     Group.Lines[0]->testsOnlyFamilies();
  Out.replaceLines(
      {Source.lineStart(Group.where().Begin), Group.Lines.back()->Next},
      SaysNothing ? Active : Skeleton + Active);
}

} // namespace depragma
