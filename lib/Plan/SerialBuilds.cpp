//===- SerialBuilds.cpp - Whether a translation serves without OpenMP -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// With the headers of `rt/serial.h`, a translation runs as a team of one. That
// is what the source does without its directives, unless
// - the generated code names something that such a build may not declare;
// - a clause has an effect by itself, or picks a thread;
// - a private copy behaves otherwise than its original would;
// - text that this parse skipped would need another translation.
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
  // Such a variable may come from a macro that is empty in a serial build.
  if (const auto *Variable = dyn_cast<VarDecl>(D);
      Variable && D->getBeginLoc().isMacroID() &&
      StringRef(Variable->getType().getAsString()).starts_with("omp_"))
    return true;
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

/// Whether a conditional holds the directive, and the generated code that takes
/// its place is needed without it.
static bool dividesStatement(const Construct &C, const ParsedFile &File) {
  const auto Groups = File.Source.around(C.DirectiveText.Begin);
  return (C.is(Leaf::Section) || C.is(Leaf::Scan)) && !Groups.empty() &&
         !Groups.front()->where().contains(C.Parent->whole());
}

/// Whether text that the parse skipped cannot go with the construct's code: it
/// jumps out of the construct, or is a pragma for the statement.
static bool hasTellingBranch(const Construct &C, const FilePlan &Plans,
                             const ParsedFile &File) {
  const SourceFile &Source = File.Source;
  const auto Jumps = [](StringRef Word) {
    return Word == "return" || Word == "goto" || Word == "throw";
  };
  const SkippedMacros &Macros = Plans.Facts.skippedMacros();
  for (const RawToken &T : Source.tokens(C.whole())) {
    const StringRef Word = Source[T.Where];
    if (File.isSkipped(T.Where) &&
        (Jumps(Word) ||
         (Word == "pragma" && T.Where.Begin < C.Statement.Begin &&
          !Source.hashLines(std::prev(&T)->Where)
               .front()
               .isDirectiveOf({true, true}))))
      return true;
    if (llvm::any_of(Macros.lookup(Word), [&](const HashLine *Line) {
          return llvm::any_of(Line->Words, Jumps);
        }))
      return true;
  }
  return llvm::any_of(Plans.Untranslatable, [&](unsigned Offset) {
    return C.whole().contains(Offset) ||
           llvm::any_of(Plans.Facts.of(C).unseenUses(C.whole()),
                        [&](const Use &U) { return U.Branch == Offset; });
  });
}

static bool mayLackReducer(const PrivateCopy &Copy, const Plan &P,
                           const ParsedFile &File) {
  return Copy.Reduces &&
         llvm::any_of(Copy.Reduces->Declared, [&](const DeclaredReduction *R) {
           return mayBeAbsent(cast<NamedDecl>(R->Marker), P, File);
         });
}

bool needsSerialVersion(const Construct &Outermost, const FilePlan &Plans,
                        const ParsedFile &File) {
  const auto Differs = [&](const Construct &C) {
    const Plan &P = Plans[C];
    // A loop that analysis made parallel is proved to mean the same.
    return C.Marker && !P.Proof &&
           (dividesStatement(C, File) || hasTellingClause(P, File) ||
            llvm::any_of(P.Captures,
                         [&](const Capture &Each) {
                           return mayBeAbsent(Each.Variable, P, File);
                         }) ||
            llvm::any_of(P.Privates, [&](const PrivateCopy &Copy) {
              return mayBeAbsent(Copy.Variable, P, File) ||
                     mayLackReducer(Copy, P, File) ||
                     showsWhenSerial(Copy, P, Plans.Facts);
            }));
  };
  return Differs(Outermost) || Outermost.anyInside(Differs) ||
         hasTellingBranch(Outermost, Plans, File);
}

} // namespace depragma
