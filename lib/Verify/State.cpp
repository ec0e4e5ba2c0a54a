//===- State.cpp - Checks the state under which code is compiled ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Clang's AST has the floating-point state. It has nothing for GCC's own
// attributes and pragmas, so those are read from the tokens.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "clang/AST/ASTLambda.h"
#include <set>

using namespace clang;

namespace depragma::verifier {

using LogEntry = TokenLog::Entry;
/// Attributes or pragmas, each as its tokens with no space between them.
using Settings = std::set<std::string>;

static const TokenLog *logOf(const ParsedFile &Main, SourceLocation Where) {
  const PreprocessorRecord *Record =
      Main.Unit.ByID.lookup(Main.SM.getDecomposedExpansionLoc(Where).first);
  return Record ? &Record->Log : nullptr;
}

/// The tokens of a function's declaration, from its attributes to its body.
static ArrayRef<LogEntry> headOf(const ParsedFile &Main,
                                 const FunctionDecl *Function) {
  const bool IsLambda = isLambdaCallOperator(Function);
  const SourceLocation Name =
      IsLambda ? cast<CXXMethodDecl>(Function)->getParent()->getLocation()
               : Function->getLocation();
  const TokenLog *Log = logOf(Main, Name);
  const LogEntry *First = Log ? Log->find(Name) : nullptr;
  if (!First)
    return {};
  auto IsBoundary = [](const LogEntry &E) {
    return E.Tok.isOneOf(tok::semi, tok::l_brace, tok::r_brace);
  };
  const LogEntry *Last = std::find_if(First, Log->entries().end(), IsBoundary);
  while (!IsLambda && First != Log->entries().begin() && !IsBoundary(First[-1]))
    --First;
  return {First, Last};
}

/// Adds the attributes among `Head` that decide how a function is compiled.
static void addAttributes(const ParsedFile &Main, ArrayRef<LogEntry> Head,
                          Settings &To) {
  for (size_t I = 1; I + 2 < Head.size(); ++I) {
    if (Head[I].Tok.isNot(tok::identifier) ||
        !Head[I - 1].Tok.isOneOf(tok::l_paren, tok::comma, tok::coloncolon) ||
        Head[I + 1].Tok.isNot(tok::l_paren) || !Head[I + 2].Tok.isLiteral())
      continue;
    const StringRef Name = Head[I].Tok.getIdentifierInfo()->getName().trim('_');
    if (!llvm::is_contained(
            {"target", "target_clones", "optimize", "no_sanitize"}, Name))
      continue;
    std::string Written = Name.str();
    for (++I; I < Head.size() && Head[I].Tok.isNot(tok::r_paren); ++I)
      Written += Main.PP.getSpelling(Head[I].Tok);
    // Adjacent strings are one.
    for (size_t At = 0; (At = Written.find("\"\"")) != std::string::npos;)
      Written.erase(At, 2);
    To.insert("the attribute '" + Written + ")'");
  }
}

/// The pragmas of GCC that hold at `Where`, as far as its own file sets them.
static Settings pragmasAt(const ParsedFile &Main, SourceLocation Where,
                          bool OfRecords) {
  const TokenLog *Log = logOf(Main, Where);
  const LogEntry *End = Log ? Log->find(Where) : nullptr;
  if (!End)
    return {};
  std::vector<Settings> Stack(1);
  for (const LogEntry &Each : ArrayRef(Log->entries().begin(), End)) {
    StringRef Pragma = Each.Pragma;
    if (Pragma.empty())
      continue;
    const std::string Setting = "'#pragma " + Each.Pragma + "'";
    if (OfRecords) {
      if (Pragma.consume_front("scalar_storage_order "))
        Stack.back() = Pragma == "default" ? Settings() : Settings{Setting};
    } else if (Pragma == "GCC push_options") {
      Stack.push_back(Settings(Stack.back()));
    } else if (Pragma == "GCC pop_options" && Stack.size() > 1) {
      Stack.pop_back();
    } else if (Pragma == "GCC reset_options") {
      Stack.back().clear();
    } else if (Pragma.starts_with("GCC optimize") ||
               Pragma.starts_with("GCC target")) {
      Stack.back().insert(Setting);
    }
  }
  return Stack.back();
}

static Settings settingsOf(const ParsedFile &Main,
                           const FunctionDecl *Function) {
  Settings Result = pragmasAt(Main, Function->getLocation(), false);
  for (const FunctionDecl *Each : Function->redecls())
    addAttributes(Main, headOf(Main, Each), Result);
  if (const FunctionDecl *Pattern = Function->getTemplateInstantiationPattern();
      Pattern && Pattern != Function)
    Result.merge(settingsOf(Main, Pattern));
  return Result;
}

static Difference firstLost(const Settings &Before, const Settings &After) {
  for (const std::string &Each : Before)
    if (!After.contains(Each))
      return "this code would be compiled without " + Each;
  return {};
}

Difference StateCheck::compareFunctions(const FunctionDecl *In,
                                        const FunctionDecl *Out) {
  if (!In || !Out || C.Out.source(Out->getLocation()) ||
      !Compared.insert({In, Out}).second)
    return {};
  Settings Before = settingsOf(C.In.Main, In);
  // Clang cannot clone a lambda, so its parse is not shown that attribute.
  if (isLambdaCallOperator(Out))
    std::erase_if(Before, [](StringRef Each) {
      return Each.contains("'target_clones(");
    });
  return firstLost(Before, settingsOf(C.Out.Main, Out));
}

static Difference compareFloatingPoint(const Comparison &C, const Node &In,
                                       const Node &Out) {
  if (!isa<BinaryOperator, UnaryOperator, CallExpr, CastExpr>(In.Value) ||
      In.Value->getStmtClass() != Out.Value->getStmtClass() ||
      !In.Type->hasFloatingRepresentation())
    return {};
  const FPOptions Before =
      In.Value->getFPFeaturesInEffect(C.In.Main.AST.getLangOpts());
  const FPOptions After =
      Out.Value->getFPFeaturesInEffect(C.Out.Main.AST.getLangOpts());
  if (Before == After)
    return {};
  return describe(C.In, In) + " would be computed under another " +
         (Before.getFPContractMode() != After.getFPContractMode()
              ? "state of FP_CONTRACT"
              : "floating-point state");
}

Difference StateCheck::compare(const Node &In, const Node &Out) {
  if (In.Value) {
    Difference Found = compareFloatingPoint(C, In, Out);
    return Found.empty() && In.Is == Node::Kind::Operation
               ? compareFunctions(dyn_cast<FunctionDecl>(In.Home),
                                  dyn_cast<FunctionDecl>(Out.Home))
               : Found;
  }
  const auto *Before = dyn_cast_if_present<RecordDecl>(In.Entity);
  const auto *After = dyn_cast_if_present<RecordDecl>(Out.Entity);
  if (!Before || !After)
    return {};
  // GCC has `scalar_storage_order` only in C.
  return C.In.Main.isCxx() ? Difference()
                           : firstLost(pragmasAt(C.In.Main, In.Token, true),
                                       pragmasAt(C.Out.Main, Out.Token, true));
}

} // namespace depragma::verifier
