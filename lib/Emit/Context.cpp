//===- Context.cpp - What every lowering needs ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Context.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/PragmaState.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma {

Context::Context(const ParsedFile &File, const ir::Module &IR,
                 const gpu::Program &Kernels, Edits &Out)
    : File(File), IR(IR), Kernels(Kernels), Out(Out), Free(*IR.Free),
      Write(Free, File.Source.indentUnit()), Types(File) {
  llvm::SmallPtrSet<const FunctionDecl *, 8> Functions;
  for (const Node &N : IR.nodes())
    if (N.OuterFunction && Functions.insert(N.OuterFunction).second)
      for (const Decl *D : collectAllUses(N.OuterFunction).Declared)
        if (!isa<FieldDecl, LabelDecl>(D)) {
          Types.noteLocal(cast<NamedDecl>(D));
          LocalNames.insert(cast<NamedDecl>(D)->getIdentifier());
        }
  for (const Node &N : IR.nodes()) {
    for (const Capture &Shared : N.Captures)
      Types.noteLocal(Shared.Variable);
    for (const PrivateCopy &Copy : N.Privates)
      Types.noteLocal(Copy.Variable);
  }
  for (const TokenLog::Entry &E : File.Log.entries())
    if (StringRef(E.Pragma).contains(" diagnostic "))
      DiagnosticPragmas.push_back(&E);
}

std::string Context::nameFor(const NamedDecl *Variable, StringRef Role) const {
  std::string Wanted =
      ("dp_" + (Variable->getIdentifier() ? name(Variable) : "item") + "_" +
       Role)
          .str();
  return Free.get(isRuntimeName(Wanted) ? Wanted + "_1" : Wanted);
}

void appendToFile(const Context &Cx, const Text &Code) {
  const SourceFile &Source = Cx.File.Source;
  Range Tokens{Source.tokens().front().Where.Begin,
               Source.tokens().back().Where.End};
  const auto *Guard =
      llvm::find_if(Source.conditionals(), [&](const Conditional &Each) {
        return Each.branches() == 1 && Each.where() == Tokens;
      });
  if (Guard != Source.conditionals().end())
    Cx.Out.insertBefore(Guard->Lines.back()->Where.Begin, Code);
  else
    Cx.Out.insertAfter(Tokens.End, Code);
}

void replaceDirective(const Context &Cx, const Node &N, const Text &Code) {
  const SourceFile &Source = Cx.File.Source;
  Range Where = N.DirectiveText;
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
    if (Next.Kind == tok::r_brace && N.Block)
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

std::string Context::spellName(const ValueDecl *Variable,
                               const Node *Inside) const {
  if (ir::accessTo(Variable, Inside) == Access::Pointer)
    return dereferenced(name(Variable));
  if (ir::isRebound(Variable, Inside))
    return name(Variable).str();
  std::string Name = Variable->getName().str();
  if (!isCxx() || isLocal(Variable) ||
      (isa<FieldDecl>(Variable) && !isMember(Variable)))
    return Name;
  const bool IsHidden = IR.Hidden.contains(Variable);
  const DeclContext *Home = Variable->getDeclContext();
  if (isMember(Variable) || Home->isDependentContext()) {
    StringRef Class = cast<NamedDecl>(Home)->getName();
    return !IsHidden            ? Name
           : isMember(Variable) ? "this->" + Name
                                : (Class + "::" + Name).str();
  }
  PrintingPolicy Policy = File.AST.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  Policy.FullyQualifiedName = true;
  std::string Qualified = IsHidden ? "::" : "";
  llvm::raw_string_ostream Stream(Qualified);
  Variable->getNameForDiagnostic(Stream, Policy, /*Qualified=*/true);
  return Qualified;
}

std::string Context::lvalue(const ValueDecl *Variable,
                            const Node *Inside) const {
  const std::string Name = spellName(Variable, Inside);
  return StringRef(Name).contains(',') ? "(" + Name + ")" : Name;
}

std::string Context::outer(const Node &N, const ValueDecl *Variable) const {
  const std::string Name = lvalue(Variable, N.Parent);
  return isDeviceGlobal(N, Variable) && !ir::isRebound(Variable, N.Parent)
             ? "DP_GLOBAL(" + Name + ")"
             : Name;
}

std::string Context::declaredType(const ValueDecl *Variable,
                                  const Node *Inside) const {
  return "decltype(" + spellName(Variable, Inside) + ")";
}

std::string Context::address(const ValueDecl *Variable,
                             const Node *Inside) const {
  return addressOf(lvalue(Variable, Inside));
}

std::string Context::original(const Node &N, const ValueDecl *Variable) const {
  if (const PrivateCopy *Copy = N.findPrivate(Variable);
      Copy && !Copy->OriginalHasAddress)
    return "this->" + Variable->getName().str();
  if (isCxx())
    return nameFor(Variable, "original");
  bool IsField = N.IsOutlined && !N.is<ir::Launch>() &&
                 !typeOf(Variable)->isVariablyModifiedType() &&
                 Types.canName(Variable->getType());
  std::string Name = IsField ? Write("dp_data->$name", name(Variable)).str()
                             : nameFor(Variable, "original");
  return N.IsOutlined && N.findPrivate(Variable)->isPointee()
             ? Name
             : dereferenced(Name);
}

Text Context::outside(const Node &N, const Expr *E) const {
  const TokenLog::Entry *First = File.Log.find(E->getBeginLoc());
  const TokenLog::Entry *Last = File.Log.find(E->getEndLoc());
  Expression Written{{},
                     std::prev(First)->Tok.getLocation(),
                     std::next(Last)->Tok.getLocation()};
  for (const TokenLog::Entry &Entry : ArrayRef(First, Last + 1))
    Written.Tokens.push_back(Entry.Tok);
  return spell(N, Written, E, false);
}

/// Whether a macro would take `Tokens` for several arguments, as it does
/// `f<a, b>` and `T{a, b}`.
static bool hasBareComma(auto &&Tokens) {
  int Depth = 0;
  return llvm::any_of(Tokens, [&](const Token &Tok) {
    Depth += Tok.is(tok::l_paren) - Tok.is(tok::r_paren);
    return Depth == 0 && Tok.is(tok::comma);
  });
}

Text Context::spell(const Node &N, const Expression &E, const Expr *Resolved,
                    bool InSetUp) const {
  const Node *Inside = InSetUp && N.IsOutlined ? &N : N.Parent;
  auto Find = [&](SourceLocation Where) {
    return llvm::find_if(
        E.Tokens, [&](const Token &Tok) { return Tok.getLocation() == Where; });
  };
  TokenLog::Replacements Replace;
  for (const Use &U : collectUses(Resolved).Uses) {
    if (!U.Ref || U.isPinned())
      continue;
    const auto *Variable = cast<ValueDecl>(U.Decl);
    const PrivateCopy *Copy = InSetUp ? N.findPrivate(U.Decl) : nullptr;
    const bool IsOriginal = Copy && Copy->InSetUp && !Copy->InPlace;
    const auto First = Find(U.Ref->getBeginLoc());
    const auto Last = Find(U.Ref->getEndLoc());
    const bool IsRebound = ir::isRebound(Variable, Inside);
    if ((!IsOriginal && !IsRebound && !isDeviceGlobal(N, Variable)) ||
        First == E.Tokens.end() || Last == E.Tokens.end())
      continue;
    const std::string Name = IsOriginal  ? original(N, Variable)
                             : IsRebound ? lvalue(Variable, Inside)
                                         : outer(N, Variable);
    if (First == Last && Name == Variable->getName())
      continue;
    for (const Token &Tok : llvm::make_range(First, std::next(Last)))
      Replace[Tok.getLocation()] = "";
    Replace[First->getLocation()] = Name;
  }
  Text Code = File.Log.spell(E, Replace);
  if (File.Record.UsesLineNumbers &&
      llvm::any_of(E.Tokens, [&](const Token &Tok) {
        return File.SM.isWrittenInScratchSpace(
            File.SM.getSpellingLoc(Tok.getLocation()));
      }))
    Code.placeAt(File.offsetOf(E.location()));
  return hasBareComma(E.Tokens) ? "(" + Code + ")" : Code;
}

Text Context::argument(const Operand &E) const {
  if (E.NeedsPromotion)
    return E.promoted(text(E.Where));
  return hasBareComma(llvm::map_range(File.Log.entries(E.Where),
                                      std::mem_fn(&TokenLog::Entry::Tok)))
             ? "(" + text(E.Where) + ")"
             : text(E.Where);
}

Text Context::statements(const Stmt *S, Range Where,
                         llvm::function_ref<bool(StringRef)> Taken,
                         bool EndsBlock) const {
  Text Code = text(Where);
  const auto *Block = dyn_cast<CompoundStmt>(S);
  StringRef Written = File.Source[Where];
  if (!Block || (Block->size() > 1 && !Written.contains('\n')) ||
      !Written.starts_with("{") || !Written.ends_with("}"))
    return Code;
  // A pragma such as FP_CONTRACT must open its block, and ends with it.
  if (llvm::any_of(File.Log.entries(Where), [](const TokenLog::Entry &E) {
        return isBlockScoped(E.Pragma);
      }))
    return Code;
  for (const Stmt *Child : Block->body()) {
    const auto *Declaration = dyn_cast<DeclStmt>(Child);
    if (!Declaration)
      continue;
    for (const Decl *D : Declaration->decls()) {
      const auto *Named = dyn_cast<NamedDecl>(D);
      const auto *Variable = dyn_cast<VarDecl>(D);
      // What our code does after the statements must find their objects gone.
      bool Lingers =
          Variable &&
          (Variable->needsDestruction(File.AST) ||
           (Variable->getType()->isDependentType() &&
            !typeOf(Variable)->isPointerType()) ||
           anyNode(Variable->getInit(),
                   [&](const Stmt *Part) {
                     const auto *Temporary =
                         dyn_cast<MaterializeTemporaryExpr>(Part);
                     return Temporary &&
                            Temporary->getExtendingDecl() == Variable;
                   }) ||
           Variable->hasAttr<CleanupAttr>());
      if (!Named || !Named->getIdentifier() || isa<EnumDecl, LabelDecl>(D) ||
          (Taken && ((Lingers && !EndsBlock) || Taken(Named->getName()))))
        return Code;
    }
  }
  return withoutBraces(Code);
}

Text Context::body(const Node &N, bool EndsBlock) const {
  Text Hints;
  for (Range Hint : N.Body.Hints)
    Hints.addLine(File.Source.text(Hint));
  return Hints.addLine(statements(
      N.Body.Root, N.Body.Where,
      [&](StringRef Name) {
        auto IsNamed = [&](const NamedDecl *D) { return name(D) == Name; };
        return llvm::any_of(N.Captures,
                            [&](const Capture &Each) {
                              return IsNamed(Each.Variable);
                            }) ||
               llvm::any_of(N.Privates,
                            [&](const PrivateCopy &Each) {
                              return IsNamed(Each.Variable);
                            }) ||
               llvm::any_of(N.Partials,
                            [&](const PrivateCopy &Each) {
                              return IsNamed(Each.Variable);
                            }) ||
               llvm::any_of(N.Outline.Constants, IsNamed) ||
               llvm::any_of(N.Outline.Redeclared, IsNamed) ||
               llvm::any_of(N.Broadcast, IsNamed);
      },
      EndsBlock));
}

Text Context::silenced(const Node &N, const Text &Code) const {
  // The user's own `push` and `pop` need not pair up within the construct.
  // GCC allows no pragma in a default argument or a member's initialiser.
  if (!SilencesWarnings || !N.OuterFunction ||
      isLambdaCallOperator(N.OuterFunction) ||
      N.DirectiveText.Begin <
          File.offsetOf(N.OuterFunction->getBody()->getBeginLoc()) ||
      llvm::any_of(
          DiagnosticPragmas,
          [&](const TokenLog::Entry *E) {
            return N.Body.Where.contains(E->Where.Begin);
          }))
    return Code;
  return Text("DP_BEGIN_GENERATED").addLine(Code).addLine("DP_END_GENERATED");
}

Text Context::cast(StringRef Type, const Text &Value) const {
  if (!isCxx())
    return "(" + Type.str() + ")" + parenthesised(Value);
  // GCC does not call a cast useless if it is in one of the runtime's macros.
  return Type == "dp_size" ? "DP_CAST(dp_size, " + Value + ")"
                           : "static_cast<" + Type.str() + ">(" + Value + ")";
}

Text Context::pointerCast(const Text &Type, const Text &Pointer) const {
  return isCxx() ? "DP_POINTER_CAST(" + Type + ", " + Pointer + ")"
                 : "(" + Type + ")" + Pointer;
}

Text Context::block(const Node &N, const Text &Code) const {
  std::vector<Text> Mentions;
  Mentions.reserve(N.Mentions.size());
  for (const ValueDecl *Variable : N.Mentions)
    Mentions.push_back("(void)" + lvalue(Variable, N.Parent));
  for (const NamedDecl *D : N.enclosingRegion()
                                ? ArrayRef<const NamedDecl *>()
                                : ArrayRef(N.Outline.Redeclared))
    if (!isa<FunctionDecl>(D))
      Mentions.push_back(
          Write(isa<TypeDecl>(D) ? "(void)sizeof($type *)" : "(void)&$variable",
                D->getName()));
  const Text Inside =
      (Mentions.empty() ? Text() : Write.list(Mentions, 8) + ";").addLine(Code);
  // The site of a C region declares only its data. The code around a nested
  // construct has turned the warnings off already.
  const bool CannotWarn =
      (N.Parent && !N.Parent->runsAlone()) ||
      (!isCxx() && N.is<ir::Fork>() && !N.is<ir::Launch>() &&
       Mentions.empty() && !N.get<ir::Fork>()->IsAutomatic);
  return Write(R"(
    { $directive
      $code
    })",
               comment(N.Spelling.empty() ? "a loop with independent iterations"
                                          : N.Spelling),
               CannotWarn ? Inside : silenced(N, Inside));
}

} // namespace depragma
