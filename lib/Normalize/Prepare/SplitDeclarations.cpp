//===- SplitDeclarations.cpp - One declaration for each name --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   static int a, *b;    becomes    static int a; static int *b;
//
//===----------------------------------------------------------------------===//

#include "depragma/Basic/Names.h"
#include "depragma/Normalize/Prepare.h"
#include "clang/AST/TypeLoc.h"

using namespace clang;

namespace depragma {

using Entry = TokenLog::Entry;

/// The first token of this one level of a declarator, if that is before the
/// declared name.
static SourceLocation prefixOfLevel(TypeLoc Level) {
  if (const auto Member = Level.getAs<MemberPointerTypeLoc>())
    return Member.getQualifierLoc().getBeginLoc();
  return Level.getAs<PointerTypeLoc>() || Level.getAs<ReferenceTypeLoc>() ||
                 Level.getAs<ParenTypeLoc>()
             ? Level.getLocalSourceRange().getBegin()
             : SourceLocation();
}

/// Where the declarator of `D` begins.
static const Entry *declaratorStart(const TokenLog &Log,
                                    const DeclaratorDecl *D) {
  const Entry *Start =
      Log.find(D->getQualifier() ? D->getQualifierLoc().getBeginLoc()
                                 : D->getLocation());
  for (TypeLoc Level = D->getTypeSourceInfo()->getTypeLoc(); Level;
       Level = Level.getNextTypeLoc()) {
    // The type in `_Atomic(int *)` is among the specifiers.
    if (const auto Atomic = Level.getAs<AtomicTypeLoc>();
        Atomic && Atomic.getLParenLoc().isValid())
      break;
    if (const SourceLocation Prefix = prefixOfLevel(Level);
        Prefix.isValid() && Log.find(Prefix))
      Start = std::min(Start, Log.find(Prefix));
  }
  return Start;
}

/// The comma before the declarator at `Start`, and before any attributes of it.
static const Entry *commaBefore(const Entry *Start) {
  for (int Depth = 0; Depth > 0 || Start->Tok.isNot(tok::comma);) {
    --Start;
    Depth += Start->Tok.is(tok::r_paren) - Start->Tok.is(tok::l_paren);
  }
  return Start;
}

/// Whether the specifiers use a name that a declarator in `Group` then hides.
static bool hidesSpecifier(const TokenLog &Log, ArrayRef<Entry> Specifiers,
                           ArrayRef<const DeclaratorDecl *> Group) {
  int Braces = 0;
  return llvm::any_of(Specifiers, [&](const Entry &E) {
    Braces += E.Tok.is(tok::l_brace) - E.Tok.is(tok::r_brace);
    return Braces == 0 && E.Tok.is(tok::identifier) &&
           (&E == Log.entries().data() ||
            !std::prev(&E)->Tok.isOneOf(tok::kw_struct, tok::kw_union,
                                        tok::kw_enum, tok::kw_class,
                                        tok::coloncolon)) &&
           llvm::any_of(Group.drop_back(), [&](const DeclaratorDecl *D) {
             return D->getIdentifier() == E.Tok.getIdentifierInfo();
           });
  });
}

static void split(const ParsedFile &File, const VarDecl *Variable,
                  Obstacles &InTheWay, Edits &Out) {
  std::vector<const DeclaratorDecl *> Group;
  for (const Decl *Other : Variable->getLexicalDeclContext()->decls())
    if (isa<DeclaratorDecl>(Other) &&
        Other->getBeginLoc() == Variable->getBeginLoc())
      Group.push_back(cast<DeclaratorDecl>(Other));
  const Entry *First = File.Log.find(Variable->getBeginLoc());
  const Entry *Start = declaratorStart(File.Log, Group.front());
  if (hidesSpecifier(File.Log, {First, Start}, Group)) {
    File.Report.unsupported(Variable->getLocation(),
                            "a threadprivate variable in a declaration that "
                            "hides a name of its own type");
    return;
  }
  Range Specifiers =
      File.Log.textOf(*First, *std::prev(Start), InTheWay.Macros);
  std::string Repeated = File.Source[Specifiers].str();
  // A type that is defined here is only named by the later declarations.
  if (const Entry *Open = std::find_if(
          First, Start, [](const Entry &E) { return E.Tok.is(tok::l_brace); });
      Open != Start) {
    const Entry *Close = std::prev(Start);
    while (Close->Tok.isNot(tok::r_brace))
      --Close;
    Range Body = File.Log.textOf(*Open, *Close, InTheWay.Macros);
    std::string Name;
    if (std::prev(Open)->Tok.isNot(tok::identifier)) {
      Name = Names(File.AST.Idents, File.Source)
                 .get(Variable->getName() + "_type");
      Out.insert(Body.Begin,
                 (Open->Tok.hasLeadingSpace() ? "" : " ") + Name + " ");
    }
    Repeated = (File.Source[{Specifiers.Begin, Body.Begin}].rtrim() +
                (Name.empty() ? "" : " ") + Name +
                File.Source[{Body.End, Specifiers.End}])
                   .str();
  }
  for (const DeclaratorDecl *Next : llvm::drop_begin(Group)) {
    const Entry *Comma = commaBefore(declaratorStart(File.Log, Next));
    Range Where = File.Log.textOf(*Comma, *Comma, InTheWay.Macros);
    unsigned Declarator = std::next(Comma)->Where.Begin;
    Text Again = Repeated + " ";
    if (File.Source[{Where.End, Declarator}].trim(" \t").empty()) {
      Out.replace({Where.Begin, Declarator}, ";\n" + Again);
    } else {
      Out.replace(Where, ";");
      Out.insert(Declarator, Again);
    }
  }
}

void splitDeclarations(const ParsedFile &File, Obstacles &InTheWay,
                       Edits &Out) {
  llvm::DenseSet<SourceLocation> Done;
  for (const VarDecl *Variable : InTheWay.Declarators)
    if (Done.insert(Variable->getBeginLoc()).second)
      split(File, Variable, InTheWay, Out);
}

} // namespace depragma
