//===- PlannedCopies.cpp - What generated names may stand for -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Side.h"
#include "depragma/Analysis/Plan.h"

using namespace clang;
using depragma::verifier::declaredAt;

namespace depragma {

void PlannedCopies::add(const ParsedFile &File, const FilePlan &Plans) {
  SM = &File.SM;
  std::vector<Range> &InFile = Constructs[File.Log.file()];
  for (const Construct &C : Plans.Tree.All) {
    InFile.push_back(C.whole());
    const Plan &P = Plans[C];
    auto Allow = [&](const NamedDecl *Entity, bool IsExposed = false) {
      Entities[declaredAt(Entity)].push_back(
          {File.Log.file(), C.whole(), IsExposed});
    };
    for (const Capture &Shared : P.Captures)
      Allow(Shared.Variable);
    for (const PrivateCopy &Copy :
         llvm::concat<const PrivateCopy>(P.Privates, P.Partials))
      Allow(Copy.Variable, Copy.Escapes);
    for (const NamedDecl *D : P.Redeclared)
      Allow(D);
    if (P.Loops)
      for (const Loop &L : P.Loops->Loops)
        Allow(L.Counter);
  }
}

bool PlannedCopies::holds(const Scope &Each, SourceLocation Where) const {
  const auto [File, Offset] = SM->getDecomposedExpansionLoc(Where);
if (File == Each.File) return Each.Where.contains(Offset);
const SourceLocation Included = SM->getIncludeLoc(File);
return Included.isValid() && holds(Each, Included);
}

bool PlannedCopies::allows(const NamedDecl *Entity, SourceLocation Use) const {
  if (!SM || !Constructs.contains(SM->getDecomposedExpansionLoc(Use).first))
    return true;
  const auto Found = Entities.find(declaredAt(Entity));
  return Found != Entities.end() &&
         llvm::any_of(Found->second,
                      [&](const Scope &Each) { return holds(Each, Use); });
}

bool PlannedCopies::isExposed(const NamedDecl *Entity,
                              SourceLocation Use) const {
  const auto Found = Entities.find(declaredAt(Entity));
  if (Found == Entities.end())
    return false;
  for (const Scope &Each : llvm::reverse(Found->second))
    if (holds(Each, Use))
      return Each.IsExposed;
  return false;
}

Range PlannedCopies::constructAt(SourceLocation Where) const {
  if (!SM)
    return {};
  const auto [File, Offset] = SM->getDecomposedExpansionLoc(Where);
  if (const auto Found = Constructs.find(File); Found != Constructs.end())
    for (Range Each : llvm::reverse(Found->second))
      if (Each.contains(Offset))
        return Each;
  return {};
}

} // namespace depragma
