//===- Context.cpp - What every lowering needs ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"
#include "depragma/Analysis/Expressions.h"
#include "llvm/Support/DJB.h"

using namespace clang;

namespace depragma {

/// What tells a header's file-scope names from those of other files.
static std::string headerTag(const ParsedFile &File) {
  if (!File.isHeader())
    return "";
  StringRef Contents = File.Source[File.Source.all()];
  return llvm::utohexstr(llvm::djbHash(Contents), /*LowerCase=*/true) + "_";
}

/// How many regions the preprocessor skipped in a C function before `C`. They
/// are counted, so that `C` has the same name in every configuration.
static unsigned skippedRegions(const ParsedFile &File, const Construct &C) {
  if (File.isCxx())
    return 0;
  Range Before{File.offsetOf(C.OuterFunction->getLocation()),
               C.DirectiveText.Begin};
  StringRef Opening = StringRef(C.Dir->Name).split(' ').first;
  return llvm::count_if(File.Source.hashLines(Before), [&](const HashLine &L) {
    return L.word(0) == "pragma" && L.word(2) == Opening &&
           File.isSkipped(L.Where);
  });
}

/// Regions that were rewritten before have locals such as `dp_data`. New ones
/// may have the same, unless their own code uses the name.
static void reuseLocalNames(const ParsedFile &File, const ConstructTree &Tree,
                            Names &Free) {
  llvm::StringSet<> Used;
  auto Note = [&](const Token &Tok) {
    if (Tok.is(tok::identifier))
      Used.insert(Tok.getIdentifierInfo()->getName());
  };
  for (const Construct &C : Tree.All) {
    for (const RawToken &T : File.Source.tokens(C.whole()))
      Used.insert(File.Source[T.Where]);
    for (const TokenLog::Entry &E : File.Log.entries(C.whole()))
      Note(E.Tok);
    forEachExpression(*C.Dir, [&](const Clause &, const Expression &E) {
      llvm::for_each(E.Tokens, Note);
    });
  }
  for (const RawToken &T : File.Source.tokens())
    if (StringRef Name = File.Source[T.Where];
        Name.starts_with("dp_") && !Name.starts_with("dp_declared_") &&
        !Used.contains(Name) &&
        !File.PP.getIdentifierInfo(Name)->hadMacroDefinition())
      Free.allow(Name);
}

Context::Context(const ParsedFile &File, const FilePlan &Plans, Edits &Out)
    : File(File), Plans(Plans), Out(Out), Free(File.AST.Idents, File.Source),
      Write(Free, File.Source.indentUnit()), Types(File) {
  if (File.Unit.IncludesRuntime)
    reuseLocalNames(File, Plans.Tree, Free);
  llvm::SmallPtrSet<const FunctionDecl *, 8> Functions;
  for (const Construct &C : Plans.Tree.All)
    if (C.OuterFunction && Functions.insert(C.OuterFunction).second)
      for (const Decl *D : collectAllUses(C.OuterFunction).Declared)
        if (isa<TypedefNameDecl, VarDecl>(D))
          Types.noteLocal(cast<NamedDecl>(D));
  for (const Construct &C :
       llvm::concat<const Construct>(Plans.Tree.All, Plans.Tree.Imported))
    if (const Clause *Required = C.Dir->named("atomic_default_mem_order"))
      RequiredOrder = Required->Word;
  for (const TokenLog::Entry &E : File.Log.entries())
    if (StringRef(E.Pragma).contains(" diagnostic "))
      DiagnosticPragmas.push_back(&E);
  llvm::StringMap<unsigned> Counts;
  // A region has one name, whether it is rewritten alone or with the rest.
  for (const Construct &C : llvm::concat<const Construct>(
           llvm::make_filter_range(Plans.Tree.LeftOut,
                                   [&](const Construct &Other) {
                                     return Other.DirectiveText.Begin <
                                            Plans.Tree.Only->Begin;
                                   }),
           Plans.Tree.All)) {
    if (C.is(Leaf::Declare) || C.is(Leaf::Requires))
      GivenNames[&C] = Free.fresh("dp_declared_" + headerTag(File) +
                                  Twine(++Counts["declared"]));
    if (!C.isOutlined())
      continue;
    const IdentifierInfo *Function = C.OuterFunction->getIdentifier();
    std::string Stem =
        (Function ? Function->getName().rtrim('_') + "_" : "").str() +
        (C.is(Leaf::Target) || C.is(Leaf::Teams)
             ? StringRef(C.Dir->Name).split(' ').first
         : C.is(Leaf::Task)     ? "task"
         : C.is(Leaf::Taskloop) ? "taskloop"
         : C.Dir->isOpenACC()   ? "loop"
                                : "parallel")
            .str();
    std::string Name;
    // The numbers of regions that were rewritten before are taken.
    do
      Name =
          Stem + "_" + std::to_string(++Counts[Stem] + skippedRegions(File, C));
    while (File.Unit.IncludesRuntime && Free.isUsers(Name));
    GivenNames[&C] = Free.fresh(Name);
  }
  for (const DeclaredReduction &R : Plans.Reductions.declared()) {
    StringRef Identifier = R.clause().Word;
    GivenNames[&R] = Free.fresh(
        (isAsciiIdentifierStart(Identifier.front()) ? Identifier : "declared") +
        "_reduction");
  }
}

std::string Context::nameFor(const NamedDecl *Variable, StringRef Role) const {
  std::string Wanted =
      ("dp_" + (Variable->getIdentifier() ? Variable->getName() : "item") +
       "_" + Role)
          .str();
  return Free.get(isRuntimeName(Wanted) ? Wanted + "_1" : Wanted);
}

void replaceDirective(const Context &Cx, const Construct &C, const Text &Code) {
  const SourceFile &Source = Cx.File.Source;
  Range Where = C.DirectiveText;
  if (!Source.startsLine(Where.Begin)) {
    Cx.Out.replace(Where,
                   Code + (llvm::is_contained(Code.str(), '\n') ? "\n" : ""));
    return;
  }
  std::string Indent;
  for (const RawToken &Next : Source.tokens({Where.End, Source.all().End})) {
    if (Next.InDirective)
      continue;
    Indent = Source.indentAt(Next.Where.Begin);
    if (Next.Kind == tok::r_brace && C.Block)
      Indent += Source.indentUnit();
    break;
  }
  Cx.Out.replaceLines({Source.lineStart(Where.Begin), Where.End},
                      Indent + Code.indented(Indent));
}

std::string dereferenced(StringRef Pointer) {
  return Pointer.consume_front("&") ? Pointer.str()
                                    : ("(*" + Pointer + ")").str();
}

std::string addressOf(StringRef Lvalue) {
  return Lvalue.consume_front("(*") ? Lvalue.drop_back().str()
                                    : ("&" + Lvalue).str();
}

Text parenthesised(const Text &E) {
  std::string Plain = E.str();
  StringRef Inside = StringRef(Plain).drop_front().drop_back(Plain.size() > 1);
  bool Enclosed = Plain.front() == '(' && Plain.back() == ')' &&
                  Inside.find_first_of("()") == StringRef::npos;
  // An upper-case word may be a macro with operators in it.
  bool OneWord = llvm::all_of(
      Plain, [](char C) { return isLowercase(C) || isDigit(C) || C == '_'; });
  return Enclosed || OneWord ? E : "(" + E + ")";
}

std::string Context::lvalue(const ValueDecl *Variable,
                            const Construct *Inside) const {
  if (Plans.accessTo(Variable, Inside) == Access::Pointer)
    return dereferenced(Variable->getName());
  for (; Inside; Inside = Inside->Parent)
    if (Plans[*Inside].findPrivate(Variable) ||
        Plans[*Inside].findCapture(Variable))
      return Variable->getName().str();
  const DeclContext *Home = Variable->getDeclContext()->getRedeclContext();
  bool Qualifies = isCxx() && isa<VarDecl>(Variable) &&
                   !Home->isFunctionOrMethod() && !Home->isTranslationUnit() &&
                   !Home->isDependentContext();
  if (!Qualifies)
    return Variable->getName().str();
  PrintingPolicy Policy = File.AST.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  Variable->printQualifiedName(Stream, Policy);
  return Name;
}

std::string Context::address(const ValueDecl *Variable,
                             const Construct *Inside) const {
  return addressOf(lvalue(Variable, Inside));
}

std::string Context::original(const Construct &C,
                              const ValueDecl *Variable) const {
  if (isCxx())
    return nameFor(Variable, "original");
  bool IsField = C.isOutlined() &&
                 !Variable->getType()->isVariablyModifiedType() &&
                 Types.canName(Variable->getType());
  std::string Name = IsField
                         ? Write("dp_data->$name", Variable->getName()).str()
                         : nameFor(Variable, "original");
  return C.isOutlined() && Plans[C].findPrivate(Variable)->isPointee()
             ? Name
             : dereferenced(Name);
}

Text Context::outside(const Construct &C, const Expr *E) const {
  const TokenLog::Entry *First = File.Log.find(E->getBeginLoc());
  const TokenLog::Entry *Last = File.Log.find(E->getEndLoc());
  Expression Written{{},
                     std::prev(First)->Tok.getLocation(),
                     std::next(Last)->Tok.getLocation()};
  for (const TokenLog::Entry &Entry : ArrayRef(First, Last + 1))
    Written.Tokens.push_back(Entry.Tok);
  return spell(C, Written, E, false);
}

Text Context::spell(const Construct &C, const Expression &E,
                    const Expr *Resolved, bool InRegion) const {
  TokenLog::Replacements Replace;
  for (const Use &U : collectUses(Resolved, Plans.Tree).Uses) {
    const auto *Variable = dyn_cast<ValueDecl>(U.Decl);
    const PrivateCopy *Copy = InRegion ? Plans[C].findPrivate(U.Decl) : nullptr;
    if (Copy && Copy->InSetUp)
      Replace[U.Location] = original(C, Variable);
    else if (Variable && Plans.accessTo(Variable, InRegion ? &C : C.Parent) ==
                             Access::Pointer)
      Replace[U.Location] = dereferenced(Variable->getName());
  }
  return File.Log.spell(E, Replace);
}

Text Context::argument(const Operand &E) const {
  int Depth = 0;
  for (const TokenLog::Entry &Entry : File.Log.entries(E.Where)) {
    Depth += Entry.Tok.is(tok::l_paren) - Entry.Tok.is(tok::r_paren);
    if (Depth == 0 && Entry.Tok.is(tok::comma))
      return "(" + text(E.Where) + ")";
  }
  return text(E.Where);
}

Text Context::statements(const Stmt *S, Range Where,
                         llvm::function_ref<bool(StringRef)> Taken) const {
  Text Code = text(Where);
  const auto *Block = dyn_cast<CompoundStmt>(S);
  StringRef Written = File.Source[Where];
  if (!Block || (Block->size() > 1 && !Written.contains('\n')) ||
      !Written.starts_with("{") || !Written.ends_with("}"))
    return Code;
  for (const Stmt *Child : Block->body()) {
    const auto *Declaration = dyn_cast<DeclStmt>(Child);
    if (!Declaration)
      continue;
    for (const Decl *D : Declaration->decls()) {
      const auto *Named = dyn_cast<NamedDecl>(D);
      const auto *Variable = dyn_cast<VarDecl>(D);
      // What our code does after the statements must find their objects gone.
      bool Lingers = Variable && Variable->needsDestruction(File.AST);
      if (!Named || !Named->getIdentifier() || isa<EnumDecl, LabelDecl>(D) ||
          (Taken && (Lingers || Taken(Named->getName()))))
        return Code;
    }
  }
  return withoutBraces(Code);
}

Text Context::body(const Construct &C) const {
  const Plan &P = Plans[C];
  Text Hints;
  for (Range Hint : P.Hints)
    Hints.addLine(File.Source.text(Hint));
  return Hints.addLine(statements(C.Body, C.Statement, [&](StringRef Name) {
    auto IsNamed = [&](const NamedDecl *D) { return D->getName() == Name; };
    return llvm::any_of(
               P.Captures,
               [&](const Capture &Each) { return IsNamed(Each.Variable); }) ||
           llvm::any_of(P.Privates,
                        [&](const PrivateCopy &Each) {
                          return IsNamed(Each.Variable);
                        }) ||
           llvm::any_of(P.Redeclared, IsNamed) ||
           llvm::any_of(P.Broadcast, IsNamed);
  }));
}

Text Context::block(const Construct &C, const Text &Code) const {
  std::vector<Text> Mentions;
  for (const ValueDecl *Variable : Plans[C].Mentions)
    Mentions.push_back("(void)" + lvalue(Variable, C.Parent));
  for (const NamedDecl *D : C.enclosingRegion() ? ArrayRef<const NamedDecl *>()
                                                : ArrayRef(Plans[C].Redeclared))
    if (!isa<FunctionDecl>(D))
      Mentions.push_back(
          Write(isa<TypeDecl>(D) ? "(void)($type *)0" : "(void)&$variable",
                D->getName()));
  return Write(R"(
    { $directive
      $mentions
      $code
    })",
               comment(C.Dir->Spelling.empty()
                           ? "a loop with independent iterations"
                           : C.Dir->Spelling),
               Mentions.empty() ? Text() : Write.list(Mentions, 8) + ";", Code);
}

} // namespace depragma
