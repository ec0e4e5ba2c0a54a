//===- Allocation.cpp - Private copies that an allocator serves -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every memory space is the same memory, and no predefined allocator has a
// trait that a program could observe. So for those the stack serves.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma {

bool isPredefinedAllocator(const Expr *E) {
  const auto *Name = dyn_cast_if_present<DeclRefExpr>(E);
  const auto *Constant =
      Name ? dyn_cast<EnumConstantDecl>(Name->getDecl()) : nullptr;
  return Constant && !Constant->getInitVal().isZero();
}

static bool readAllocation(Analysis &A, Plan &P, const Clause &Owner,
                           const ListItem &Item) {
  const Construct &C = *P.Of;
  SourceLocation Where = Item.Base.location();
  const ValueDecl *Variable = namedVariable(C[Item.Base]);
  PrivateCopy *Copy = P.findPrivate(Variable);
  bool IsPrivate = Copy || findListing(C, ClauseKind::Reduction, Variable) ||
                   findListing(C, ClauseKind::Firstprivate, Variable);
  if (!Variable || !IsPrivate)
    return A.File.Report.error(Where, "what is in 'allocate' must also be in a "
                                      "clause that makes it private");
  if (isPredefinedAllocator(C[Owner.Value]) && Owner.Arguments.empty())
    return true;
  QualType T = typeOf(Variable);
  if (!Copy ||
      (Copy->Reduces && (!isPlainReduction(P, *Copy) ||
                         !T->isArithmeticType() || Copy->InPlace)) ||
      Copy->Linear || Copy->IsCounter || Copy->Conditional ||
      C.is(Leaf::Simd) || T->isDependentType() ||
      (A.File.isCxx() && !T.isTrivialType(A.File.AST)))
    return A.File.Report.unsupported(
        Where, "an allocator that is not predefined, or an alignment, for "
               "anything but a plain private copy of a trivial type, or a "
               "scalar's built-in reduction,");
  Copy->Allocation = {Owner.Value, Owner.Arguments.empty()
                                       ? Expression()
                                       : Owner.Arguments.front().Value};
  Copy->Uses.push_back({Variable, UseKind::Write, UseSite::Generated, Where});
  return true;
}

bool readAllocations(Analysis &A, Plan &P) {
  const Construct &C = *P.Of;
  for (const Clause &Each : C.Dir->clauses(ClauseKind::UsesAllocators)) {
    for (const Argument &One : Each.Arguments) {
      if (One.Label != ArgumentLabel::UserDefined)
        continue;
      const ValueDecl *Handle = namedVariable(C[One.Value]);
      if (!Handle || P.findPrivate(Handle))
        return A.File.Report.error(One.Value.location(),
                                   "an allocator in 'uses_allocators' must be "
                                   "a variable that is in no other clause");
      PrivateCopy &Copy = P.Privates.emplace_back();
      Copy.Variable = Handle;
      Copy.IsUsed = true;
    }
  }
  for (const Clause &Each : C.Dir->clauses(ClauseKind::Allocate))
    for (const ListItem &Item : Each.Items)
      if (!readAllocation(A, P, Each, Item))
        return false;
  return true;
}

} // namespace depragma
