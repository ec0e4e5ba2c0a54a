//===- SerialCopies.cpp - Whether a serial build could tell a copy --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Without its directive, a statement works on the variable itself. A private
// copy shows where the statement reads what the variable held before, where
// later code reads what the statement wrote, and where the statement looks at
// the partial result of a reduction.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma {
namespace {

class CopyJudge {
public:
  CopyJudge(const PrivateCopy &Copy, const Plan &P, const FileFacts &Facts)
      : Copy(Copy), Variable(Copy.Variable), P(P), Facts(Facts),
        File(Facts.File), Function(Facts.of(P.OuterFunction)) {
    for (const Use &U : Function.usesOf(Variable))
      if (U.Site != UseSite::Clause && U.Kind != UseKind::Type &&
          !P.whole().contains(File.offsetOf(U.Location)))
        Outside.push_back(&U);
    llvm::sort(Outside, [&](const Use *A, const Use *B) {
      return File.offsetOf(A->Location) < File.offsetOf(B->Location);
    });
  }

  bool shows() const {
    if (Copy.InPlace || Copy.Linear)
      return false;
    if (Copy.Reduces)
      return Copy.Item && !llvm::all_of(Copy.Uses, [&](const Use &U) {
               return U.Site != UseSite::Code || !U.Ref ||
                      onlyAccumulates(U.Ref);
             });
    return (!Copy.First && !Copy.IsCounter && mayHaveValue() &&
            mayReadFirst()) ||
           (!Copy.Last && isWritten() && isReadLater());
  }

private:
  bool isOwnLocal() const {
    return isLocalTo(Variable, P.Function) &&
           !Variable->getType()->isReferenceType();
  }

  bool isWritten() const {
    return Copy.IsCounter || llvm::any_of(Copy.Uses, [](const Use &U) {
             return llvm::is_contained(
                 {UseKind::Write, UseKind::Decay, UseKind::Escape}, U.Kind);
           });
  }

  /// Whether the variable may have been given a value before the construct.
  bool mayHaveValue() const {
    const auto *Local = dyn_cast<VarDecl>(Variable);
    const auto *Call =
        Local ? dyn_cast_if_present<CXXConstructExpr>(Local->getInit())
              : nullptr;
    return !isOwnLocal() || !Local || isa<ParmVarDecl>(Local) ||
           Local->isStaticLocal() ||
           (Local->hasInit() && (!Call || Call->getNumArgs() > 0)) ||
           (!Outside.empty() &&
            File.offsetOf(Outside.front()->Location) < P.DirectiveText.Begin);
  }

  bool mayReadFirst() const {
    if (!Copy.IsUsed)
      return false;
    // An assignment in a branch may be absent from a serial build.
    const auto MayVanish = [&](const Use &U) {
      return U.Kind == UseKind::Write &&
             llvm::any_of(File.Source.around(File.offsetOf(U.Location)),
                          [&](const Conditional *Group) {
                            return P.Body.Where.contains(Group->where());
                          });
    };
    return !Facts.setsBeforeUse(*P.Of, Variable) ||
           llvm::any_of(Copy.Uses, MayVanish);
  }

  bool overwrites(const Use &U) const {
    if (!U.isUnseen())
      return U.Kind == UseKind::Write && !U.Updates;
    const ArrayRef<RawToken> Tokens =
        File.Source.tokens({File.offsetOf(U.Location), File.Source.all().End});
    return Tokens.size() > 1 && Tokens[1].Kind == tok::equal;
  }

  bool isFirstReadFrom(unsigned Offset) const {
    for (const Use *U : Outside)
      if (File.offsetOf(U->Location) >= Offset)
        return !overwrites(*U);
    return false;
  }

  bool isReadLater() const {
    if (!isOwnLocal())
      return true;
    const bool HasUnseen = llvm::any_of(Outside, std::mem_fn(&Use::isUnseen));
    if (!HasUnseen && !P.Function->isDependentContext() &&
        !Function.isExposed(Variable))
      return Facts.isLiveAfter(P.Site, P.Function, Variable);
    // The flow of control says nothing of these, so the text's order serves.
    if (llvm::any_of(Outside, [](const Use *U) {
          return U->Kind == UseKind::Escape || U->Exposes;
        }))
      return true;
    for (const Stmt *S = P.Site; S; S = Function.parents().getParent(S))
      if (const unsigned Start = File.offsetOf(S->getBeginLoc());
          S != P.Site && isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S) &&
          File.offsetOf(Variable->getLocation()) < Start &&
          (Copy.First || isFirstReadFrom(Start)))
        return true;
    return isFirstReadFrom(P.Body.Where.End);
  }

  bool names(const Stmt *S) const {
    return anyNode(S, [&](const Stmt *Each) {
      return isa<Expr>(Each) && variableAt(Each) == Variable;
    });
  }

  /// The assignment to the variable that is all of the `if`'s work, if any.
  const Expr *guardedAssignment(const IfStmt *If) const {
    const Stmt *Then = If->getThen();
    if (const auto *Block = dyn_cast<CompoundStmt>(Then);
        Block && Block->size() == 1)
      Then = Block->body_front();
    const Operation Own = asOperation(Then);
    return !If->getElse() && Own.Kind == OO_Equal && names(Own.Left) &&
                   names(If->getCond())
               ? Own.Left
               : nullptr;
  }

  /// Whether the statement that has `Ref` only folds a value into the variable.
  bool onlyAccumulates(const Expr *Ref) const {
    const ParentMap &Parents = Function.parents();
    const Stmt *Whole = Ref;
    while (isa_and_present<Expr>(Parents.getParent(Whole)) &&
           asOperation(Parents.getParent(Whole)).Kind != OO_Comma)
      Whole = Parents.getParent(Whole);
    const Stmt *Holder = Parents.getParent(Whole);
    if (isa_and_present<CompoundStmt>(Holder) &&
        isa_and_present<IfStmt>(Parents.getParent(Holder)))
      Holder = Parents.getParent(Holder);
    const auto *If = dyn_cast_if_present<IfStmt>(Holder);
    if (If && guardedAssignment(If))
      return true;
    if ((If && If->getCond() == Whole) || isa_and_present<DeclStmt>(Holder))
      return false;
    const Operation Own = asOperation(Whole);
    // A call such as `merge(total, part)`.
    if (Own.Kind == OO_None)
      return isa<CallExpr>(asWritten(cast<Expr>(Whole))) &&
             !typeOf(Variable)->isScalarType();
    return names(Own.Left) &&
           (Own.Kind == OO_Equal) == (Own.Right && names(Own.Right)) &&
           (CXXOperatorCallExpr::isAssignmentOp(Own.Kind) ||
            Own.Kind == OO_PlusPlus || Own.Kind == OO_MinusMinus);
  }

  const PrivateCopy &Copy;
  const ValueDecl *Variable;
  const Plan &P;
  const FileFacts &Facts;
  const ParsedFile &File;
  const FunctionFacts &Function;
  /// Its uses outside the construct, in the order of the text.
  std::vector<const Use *> Outside;
};

} // namespace

bool showsWhenSerial(const PrivateCopy &Copy, const Plan &P,
                     const FileFacts &Facts) {
  return !P.Body.Where.contains(
             Facts.File.offsetOf(Copy.Variable->getLocation())) &&
         CopyJudge(Copy, P, Facts).shows();
}

} // namespace depragma
