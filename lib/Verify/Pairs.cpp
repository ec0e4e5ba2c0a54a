//===- Pairs.cpp - Pairs the nodes of the output with the input's ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Two nodes are a pair if they are of one kind, have the same token of the
// input, and are in the same instantiation. A macro's argument or a pack gives
// several nodes for one token, and the output's must then agree with one.
//
//===----------------------------------------------------------------------===//

#include "Comparison.h"
#include "clang/AST/ASTLambda.h"

using namespace clang;

namespace depragma::verifier {

std::string describe(const Side &Of, const Node &N) {
  if (N.Is == Node::Kind::TypeName)
    return "'" + N.Type.getAsString(Of.Main.AST.getPrintingPolicy()) + "'";
  if (N.Is == Node::Kind::Declaration)
    return N.Entity->getDeclName() ? "'" + N.Entity->getNameAsString() + "'"
                                   : "this type";
  constexpr size_t Longest = 40;
  const StringRef Written = Lexer::getSourceText(
      CharSourceRange::getTokenRange(N.Value->getSourceRange()), Of.Main.SM,
      Of.Main.AST.getLangOpts());
  if (!Written.empty() && Written.size() <= Longest && !Written.contains('\n'))
    return "'" + Written.str() + "'";
  return N.Is == Node::Kind::Name ? "'" + N.Entity->getNameAsString() + "'"
                                  : "this expression";
}

/// As in ", in 'f<int>'", or nothing outside an instantiation.
static std::string inInstantiation(Side &Of, const DeclContext *Home) {
  if (!Of.instantiation(Home))
    return "";
  while (isLambdaCallOperator(Home) &&
         Of.instantiation(Home->getParent()->getParent()))
    Home = Home->getParent()->getParent();
  std::string Name;
  llvm::raw_string_ostream Stream(Name);
  if (const auto *Named = dyn_cast<NamedDecl>(Home))
    Named->getNameForDiagnostic(Stream, Of.Main.AST.getPrintingPolicy(),
                                /*Qualified=*/true);
  return ", in '" + Name + "'";
}

namespace {

class NodePairer {
public:
  explicit NodePairer(Comparison &C)
      : C(C), Input(collectNodes(C.In)), Names(C, Input.All), State(C) {
    for (const Node &Each : Input.All)
      index(Each);
    TypesMayDiffer = llvm::any_of(C.Respelled, [&](SourceLocation Literal) {
      return !Input.RunTimeLiterals.contains(Literal);
    });
  }

  void run() {
    for (const Node &Out : collectNodes(C.Out).All) {
      const Token *From = C.Out.source(Out.Token);
      if (!From && Out.Is == Node::Kind::Name)
        Names.checkGenerated(Out);
      if (const auto Found = Partners.find(place(C.Out, Out, From));
          From && Found != Partners.end())
        check(Found->second, Out);
    }
  }

private:
  using Place = std::tuple<const Token *, Node::Kind, Key>;

  static Place place(Side &Of, const Node &N, const Token *From) {
    return {From, N.Is, Of.instantiation(N.Home)};
  }

  void index(const Node &In) {
    const Token *Own = C.In.source(In.Token);
    // One name may replace all of `this->name` or `scope::name`.
    if (Own && In.namesVariable() && !C.Surviving.contains(Own))
      Own = C.In.source(In.Value->getBeginLoc());
    if (Own)
      Partners[place(C.In, In, Own)].push_back(&In);
  }

  Difference compare(const Node &In, const Node &Out) {
    const bool NamesFunction = isa_and_nonnull<FunctionDecl>(In.Entity);
    Difference Result;
    if (In.Value && In.Entity && Out.Entity &&
        !(TypesMayDiffer && NamesFunction))
      Result = Names.compare(In, Out);
    if (Result.empty() && !TypesMayDiffer)
      Result = compareTypes(C, In, Out);
    return Result.empty() ? State.compare(In, Out) : Result;
  }

  void check(ArrayRef<const Node *> Candidates, const Node &Out) {
    Difference First;
    for (const Node *In : Candidates) {
      Difference Found = compare(*In, Out);
      if (Found.empty())
        return;
      if (First.empty())
        First = std::move(Found);
    }
    const Node &In = *Candidates.front();
    C.Faults.push_back({In.Token, First + inInstantiation(C.In, In.Home)});
  }

  Comparison &C;
  const Nodes Input;
  NameCheck Names;
  StateCheck State;
  llvm::DenseMap<Place, SmallVector<const Node *, 1>> Partners;
  /// Whether a constant or a type may be made of a line's number.
  bool TypesMayDiffer = false;
};

} // namespace

void compareNodes(Comparison &C) { NodePairer(C).run(); }

} // namespace depragma::verifier
