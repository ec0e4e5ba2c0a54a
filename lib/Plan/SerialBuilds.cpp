//===- SerialBuilds.cpp - Whether a translation serves without OpenMP -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With the headers of `rt/serial.h`, a translation runs as a team of one. That
// is what the source does without its directives, unless
// - the generated code names something that such a build may not declare;
// - a clause has an effect by itself, or picks a thread;
// - the construct changes a private copy, whose original is read later;
// - a skipped branch in the construct would need another translation.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace depragma {

static bool declaresInEachBranch(const SourceFile &Source,
                                 const Conditional &Group, StringRef Name) {
  return Group.Lines[Group.branches() - 1]->word(0) == "else" &&
         llvm::all_of(llvm::seq(Group.branches()), [&](size_t I) {
           return llvm::any_of(
               Source.tokens(Group.branch(I)),
               [&](const RawToken &T) { return Source[T.Where] == Name; });
         });
}

/// Whether a build may compile `P`'s statement and not the declaration.
static bool mayBeAbsent(const NamedDecl *D, const Plan &P,
                        const ParsedFile &File) {
  const std::optional<Range> Name = File.Log.expansionRange(D->getLocation());
  if (!Name)
    return llvm::is_contained({"omp.h", "openacc.h"},
                              llvm::sys::path::filename(File.SM.getFilename(
                                  File.SM.getExpansionLoc(D->getLocation()))));
  const unsigned Place = P.Body ? P.Body.Where.Begin : P.DirectiveText.Begin;
  return llvm::any_of(
      File.Source.around(Name->Begin), [&](const Conditional *Group) {
        return !Group->where().contains(Place) &&
               !declaresInEachBranch(File.Source, *Group, D->getNameAsString());
      });
}

/// Whether `rt/serial.h` drops the clause's value.
static bool isDropped(const Clause &Each) {
  return llvm::is_contained({ClauseKind::NumThreads, ClauseKind::If,
                             ClauseKind::Final, ClauseKind::Schedule,
                             ClauseKind::Grain},
                            Each.Kind);
}

static bool hasTellingClause(const Plan &P, const ParsedFile &File) {
  const Construct &C = *P.Of;
  llvm::SmallPtrSet<const Expr *, 4> Dropped;
  for (const Clause &Each : C.Dir->Clauses)
    if (Each.Kind == ClauseKind::Filter || Each.Kind == ClauseKind::Detach)
      return true;
    else if (isDropped(Each))
      Dropped.insert(C[Each.Value]);
  return llvm::any_of(C.Resolved, [&](const Expr *E) {
    return E && !Dropped.contains(E) &&
           (E->HasSideEffects(File.AST, /*IncludePossibleEffects=*/false) ||
            llvm::any_of(collectUses(E).Uses, [&](const Use &U) {
              return mayBeAbsent(U.Decl, P, File);
            }));
  });
}

/// Whether code after `P` may read what `P`'s statement leaves in a variable.
static bool isReadLater(const ValueDecl *Variable, const Plan &P,
                        const FileFacts &Facts) {
  if (!isLocalTo(Variable, P.Function) ||
      Variable->getType()->isReferenceType())
    return true;
  if (!Facts.isLiveAfter(P.Site, P.Function, Variable))
    return false;
  const FunctionFacts &Function = Facts.of(P.OuterFunction);
  if (!P.Function->isDependentContext() && !Function.isExposed(Variable))
    return true;
  // The flow of control says nothing of these, so the order of the text serves.
  for (const Use &U : Function.usesOf(Variable))
    if (U.Site == UseSite::Code && U.Kind != UseKind::Type &&
        Facts.File.offsetOf(U.Location) >= P.Body.Where.End)
      return U.Kind != UseKind::Write || U.Updates;
  return false;
}

static bool losesWrite(const PrivateCopy &Copy, const Plan &P,
                       const FileFacts &Facts) {
  const bool IsWritten =
      Copy.IsCounter || llvm::any_of(Copy.Uses, [](const Use &U) {
        return llvm::is_contained(
            {UseKind::Write, UseKind::Decay, UseKind::Escape}, U.Kind);
      });
  return IsWritten && !Copy.Reduces && !Copy.Last && !Copy.Linear &&
         !Copy.InPlace &&
         !P.Body.Where.contains(
             Facts.File.offsetOf(Copy.Variable->getLocation())) &&
         isReadLater(Copy.Variable, P, Facts);
}

bool needsSerialVersion(const Construct &Outermost, const FilePlan &Plans,
                        const ParsedFile &File) {
  const auto Differs = [&](const Construct &C) {
    const Plan &P = Plans[C];
    // A loop that analysis made parallel is proved to mean the same.
    return C.Marker && !P.Proof &&
           (hasTellingClause(P, File) ||
            llvm::any_of(P.Captures,
                         [&](const Capture &Each) {
                           return mayBeAbsent(Each.Variable, P, File);
                         }) ||
            llvm::any_of(P.Privates, [&](const PrivateCopy &Copy) {
              return mayBeAbsent(Copy.Variable, P, File) ||
                     losesWrite(Copy, P, Plans.Facts);
            }));
  };
  return Differs(Outermost) || Outermost.anyInside(Differs) ||
         llvm::any_of(Plans.Untranslatable, [&](unsigned Offset) {
           return Outermost.whole().contains(Offset);
         });
}

} // namespace depragma
