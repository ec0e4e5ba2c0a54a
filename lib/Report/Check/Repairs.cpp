//===- Repairs.cpp - The fix-its for mistakes -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Mistakes.h"
#include "depragma/Directive/Vocabulary.h"
#include "depragma/Facts/Expressions.h"

using namespace clang;

namespace depragma::check {

/// The text of `E`, if no macro has a part in its ends.
static std::optional<Range> plainText(const ParsedFile &File,
                                      const Expression &E) {
  const Token &Last = E.Tokens.back();
  if (!File.Log.isInText(E.location()) ||
      !File.Log.isInText(Last.getLocation()))
    return std::nullopt;
  return Range{File.SM.getFileOffset(E.location()),
               File.SM.getFileOffset(Last.getLocation()) + Last.getLength()};
}

/// What to remove so that `Owner` no longer has its item at `Index`. A clause
/// with no other item goes as a whole.
static std::optional<Range> itemText(const ParsedFile &File,
                                     const Clause &Owner, size_t Index) {
  const bool IsOnly = Owner.Items.size() <= 1;
  std::optional<Range> Own =
      plainText(File, IsOnly ? Owner.Written : Owner.Items[Index].Base);
  if (!Own)
    return std::nullopt;
  if (!IsOnly && Index == 0) {
    std::optional<Range> Next = plainText(File, Owner.Items[1].Base);
    return Next ? std::optional(Range{Own->Begin, Next->Begin}) : std::nullopt;
  }
  // From the end of what comes before, less a comma.
  ArrayRef<RawToken> Before = File.Source.tokens({0, Own->Begin});
  if (Before.back().Kind == tok::comma)
    Before = Before.drop_back();
  return Range{Before.back().Where.End, Own->End};
}

/// Adds the changes that give `C` the clause `Text`, or returns false.
static bool addClause(const ParsedFile &File, const Construct &C,
                      const ValueDecl *Variable, StringRef Name,
                      const std::string &Text,
                      std::vector<Diagnosis::Change> &Changes) {
  if (!File.Source[C.DirectiveText].starts_with("#") ||
      !isAllowed(*C.Dir, Name))
    return false;
  for (const Clause &Owner : C.Dir->Clauses) {
    bool Conflicts =
        Owner.Kind == ClauseKind::Shared || Owner.Kind == ClauseKind::Private ||
        (Owner.Kind == ClauseKind::Lastprivate && Name != "firstprivate");
    for (auto [Index, Item] : llvm::enumerate(Owner.Items)) {
      if (namedVariable(C[Item.Base]) != Variable)
        continue;
      // A device's data clause goes only with a reduction.
      if (Owner.Kind == ClauseKind::Map && Name != "reduction")
        return false;
      if (!Conflicts)
        continue;
      std::optional<Range> Old = itemText(File, Owner, Index);
      if (!Old)
        return false;
      Changes.push_back({*Old, ""});
    }
  }
  const unsigned End = C.DirectiveText.End;
  if (!Changes.empty() && Changes.back().Where.End == End)
    Changes.back().With = " " + Text;
  else
    Changes.push_back({{End, End}, " " + Text});
  return true;
}

void offerClause(const Search &S, Diagnosis &D,
                 ArrayRef<const Construct *> Holders, const ValueDecl *Variable,
                 StringRef Name, StringRef Operator) {
  // A clause takes a plain name.
  if (!isLocal(Variable) && !isa<FieldDecl>(Variable) &&
      !Variable->getDeclContext()->Encloses(Holders.front()->Function))
    return;
  const std::string Text =
      (Name + "(" + Operator + (Operator.empty() ? "" : " : ") +
       Variable->getName() + ")")
          .str();
  Diagnosis::Fix Fix{"add '" + Text + "'", {}};
  for (const Construct *C : Holders)
    if (!addClause(S.File, *C, Variable, Name, Text, Fix.Changes))
      return;
  if (D.At.Path == S.File.Record.Path)
    D.Fixes.push_back(std::move(Fix));
}

void offerBarrier(const Search &S, Diagnosis &D, const Construct &C) {
  const Clause *Nowait = C.Dir->find(ClauseKind::Nowait);
  if (!Nowait || D.At.Path != S.File.Record.Path ||
      !S.File.Source[C.DirectiveText].starts_with("#"))
    return;
  if (const std::optional<Range> Text = itemText(S.File, *Nowait, 0))
    D.Fixes.push_back({"remove 'nowait'", {{*Text, ""}}});
}

void offerAtomic(const Search &S, Diagnosis &D, const Expr *Store,
                 Family Language) {
  const SourceFile &Source = S.File.Source;
  Operation Op = asOperation(Store);
  const bool CanBeAtomic =
      Op.isStep() || (Op.compounded() != OO_None && Op.Kind != OO_PercentEqual);
  if (!CanBeAtomic || isa<Expr>(S.Map.parent(Store)) ||
      !S.File.Log.isInText(Store->getBeginLoc()))
    return;
  const unsigned Begin = S.File.SM.getFileOffset(Store->getBeginLoc());
  ArrayRef<TokenLog::Entry> Entries = S.File.Log.entries();
  const TokenLog::Entry *Last = S.File.Log.find(Store->getEndLoc());
  const auto *Loop = dyn_cast<ForStmt>(S.Map.parent(Store));
  if (!Source.startsLine(Begin) || !Last || Last + 1 == Entries.end() ||
      Last[1].Tok.isNot(tok::semi) || (Loop && Loop->getBody() != Store))
    return;
  const unsigned Line = Source.lineStart(Begin);
  const std::string Text = "#pragma " + sentinel(Language).str() + " atomic";
  const char *Break = Source[{0, Line}].ends_with("\r\n") ? "\r\n" : "\n";
  D.Fixes.push_back({"add '" + Text + "'", {{{Line, Line}, Text + Break}}});
}

} // namespace depragma::check
