//===- Scalars.cpp - The roles of the scalars that a loop writes ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Scalars.h"
#include "Calls.h"
#include "depragma/Analysis/Expressions.h"
#include "depragma/Analysis/Folding.h"

using namespace clang;

namespace depragma::dependence {

namespace {

/// Recognises the statements that fold a value into one variable.
class ReductionFinder {
public:
  ReductionFinder(Variable V, const ConstructTree &Tree)
      : V(V), Type(typeOf(V)), AST(V->getASTContext()), Tree(Tree) {}

  /// The operator, if `Body` mentions the variable only to fold with it.
  StringRef find(const Stmt *Body) {
    search(Body);
    int Mentions = 0;
    forEachNode(Body, Tree,
                [&](const Stmt *S) { Mentions += variableAt(S) == V; });
    return Mentions == Explained && Operators.size() == 1 ? Operators[0] : "";
  }

private:
  struct Update {
    StringRef Operator;
    /// How often this form names the variable.
    int Mentions = 0;
  };

  /// Keeps out of expressions, where an update's value might be used.
  void search(const Stmt *S) {
    if (!S)
      return;
    if (const Construct *C = Tree.find(S))
      return search(C->Body);
    if (Update Found = match(S); !Found.Operator.empty()) {
      Operators.insert(Found.Operator);
      Explained += Found.Mentions;
    } else if (const auto *If = dyn_cast<IfStmt>(S)) {
      search(If->getThen());
      search(If->getElse());
    } else if (const auto *For = dyn_cast<ForStmt>(S)) {
      search(For->getBody());
    } else if (const auto *While = dyn_cast<WhileStmt>(S)) {
      search(While->getBody());
    } else if (const auto *Do = dyn_cast<DoStmt>(S)) {
      search(Do->getBody());
    } else if (const auto *Switch = dyn_cast<SwitchStmt>(S)) {
      search(Switch->getBody());
    } else if (isa<CompoundStmt, AttributedStmt, SwitchCase>(S)) {
      for (const Stmt *Child : S->children())
        search(Child);
    }
  }

  Update match(const Stmt *S) const {
    if (const auto *If = dyn_cast<IfStmt>(S))
      return {guardedExtremum(If), 2};
    Operation Op = asOperation(S);
    if (!Op.Left || !isSelf(Op.Left))
      return {};
    if (Op.isStep())
      return {spelling(OO_Plus, Type), 1};
    if (Op.compounded() != OO_None)
      return {spelling(Op.compounded(), Op.Right->getType()), 1};
    if (Op.Kind != OO_Equal)
      return {};
    const Expr *Value = asWritten(Op.Right);
    if (const auto *Choice = dyn_cast<ConditionalOperator>(Value))
      return {extremum(Choice->getCond(), Choice->getTrueExpr(),
                       Choice->getFalseExpr()),
              3};
    if (const auto *Call = dyn_cast<CallExpr>(Value)) {
      StringRef Which = extremumOf(Call);
      if (Which.empty() || !keepsOrder(Call->getType()) ||
          !(isSelf(Call->getArg(0)) || isSelf(Call->getArg(1))))
        return {};
      return {Which, 2};
    }
    OverloadedOperatorKind Kind = asOperation(Value).Kind;
    // A thread's own copy would change which operands are evaluated.
    if ((Kind == OO_AmpAmp || Kind == OO_PipePipe) && hasEffects(Value))
      return {};
    if (!isOperandOf(Kind == OO_Minus ? OO_Plus : Kind, Value))
      return {};
    return {spelling(Kind, Value->getType()), 2};
  }

  bool isSelf(const Expr *E) const { return namedVariable(E) == V; }
  bool hasEffects(const Expr *E) const {
    return E->HasSideEffects(AST, /*IncludePossibleEffects=*/false);
  }

  /// Whether `E` is a chain of `Kind` with the variable in it, not subtracted.
  bool isOperandOf(OverloadedOperatorKind Kind, const Expr *E) const {
    if (isSelf(E))
      return true;
    Operation Op = asOperation(E);
    if (Kind == OO_Plus && Op.isBinary(OO_Minus))
      return isOperandOf(Kind, Op.Left);
    return Op.isBinary(Kind) &&
           (isOperandOf(Kind, Op.Left) || isOperandOf(Kind, Op.Right));
  }

  /// Empty if converting from `Computed` at each step makes the order matter.
  StringRef spelling(OverloadedOperatorKind Kind, QualType Computed) const {
    if (Kind == OO_AmpAmp || Kind == OO_PipePipe)
      return Type->isIntegerType() ? getOperatorSpelling(Kind) : "";
    if ((Type->isIntegerType() && !Computed->isIntegerType()) ||
        (Computed->isAnyComplexType() && !Type->isAnyComplexType()) ||
        (Type->isBooleanType() && Kind != OO_Amp && Kind != OO_Pipe))
      return "";
    if (Kind == OO_Minus)
      return "+";
    return llvm::is_contained({OO_Plus, OO_Star, OO_Amp, OO_Pipe, OO_Caret},
                              Kind)
               ? getOperatorSpelling(Kind)
               : "";
  }

  /// Whether values keep their order when stored in the variable.
  bool keepsOrder(QualType From) const {
    return AST.hasSameUnqualifiedType(From, Type) ||
           (From->isRealFloatingType() && Type->isRealFloatingType());
  }

  /// For `Test ? IfTrue : IfFalse`.
  StringRef extremum(const Expr *Test, const Expr *IfTrue,
                     const Expr *IfFalse) const {
    Operation Op = asOperation(Test);
    bool Less = Op.isBinary(OO_Less) || Op.isBinary(OO_LessEqual);
    if (!Less && !Op.isBinary(OO_Greater) && !Op.isBinary(OO_GreaterEqual))
      return "";
    if (hasEffects(Test) || isSelf(IfTrue) == isSelf(IfFalse) ||
        !(keepsOrder(Op.Left->getType()) ||
          (keepsOrder(asWritten(Op.Left)->getType()) &&
           keepsOrder(asWritten(Op.Right)->getType()))))
      return "";
    auto Are = [&](const Expr *Left, const Expr *Right) {
      return areSameExpression(Op.Left, Left, AST) &&
             areSameExpression(Op.Right, Right, AST);
    };
    if (Are(IfTrue, IfFalse))
      return Less ? "min" : "max";
    if (Are(IfFalse, IfTrue))
      return Less ? "max" : "min";
    return "";
  }

  /// For `if (e > m) m = e;`.
  StringRef guardedExtremum(const IfStmt *If) const {
    const Stmt *Then = If->getThen();
    if (const auto *Block = dyn_cast<CompoundStmt>(Then))
      Then = Block->size() == 1 ? Block->body_front() : nullptr;
    Operation Op = asOperation(Then);
    if (If->getElse() || !If->getCond() || !Op.isBinary(OO_Equal) ||
        !isSelf(Op.Left))
      return "";
    return extremum(If->getCond(), Op.Right, Op.Left);
  }

  Variable V;
  QualType Type;
  const ASTContext &AST;
  const ConstructTree &Tree;
  llvm::SmallSetVector<StringRef, 2> Operators;
  int Explained = 0;
};

} // namespace

std::optional<Finding> assignRoles(const Iteration &It,
                                   const Surroundings &Around,
                                   std::vector<ScalarRole> &Roles) {
  std::optional<Finding> Result;
  const Stmt *Body = cast<ForStmt>(Around.Loop)->getBody();
  for (const auto &[V, Use] : It.Scalars) {
    if (Use.EarlyRead.isInvalid()) {
      if (!Around.isLiveAfter(V))
        Roles.push_back({V, ScalarRole::Kind::Private, ""});
      else if (Use.AssignedAtEnd)
        Roles.push_back({V, ScalarRole::Kind::LastPrivate, ""});
      else if (!Result)
        Result = {"not every iteration sets " + quoted(V) +
                      ", which may be read after the loop",
                  Use.FirstWrite};
      continue;
    }
    StringRef Operator = typeOf(V)->isDependentType()
                             ? ""
                             : foldingOperator(Body, V, Around.Tree);
    if (!Operator.empty())
      Roles.push_back({V, ScalarRole::Kind::Reduction, Operator.str()});
    else if (Use.CertainlyReadFirst && Use.CertainlyWritten)
      return Finding{"each iteration reads the value of " + quoted(V) +
                         " that the one before it writes",
                     Use.EarlyRead, /*Proved=*/true};
    else if (!Result)
      Result = {"an iteration may read the value of " + quoted(V) +
                    " that an earlier one writes",
                Use.EarlyRead};
  }
  return Result;
}

} // namespace depragma::dependence

StringRef depragma::foldingOperator(const Stmt *Body, const ValueDecl *Variable,
                                    const ConstructTree &Tree) {
  QualType T = typeOf(Variable);
  return (T->isArithmeticType() && !T->isEnumeralType()) || isOfUnknownKind(T)
             ? dependence::ReductionFinder(Variable, Tree).find(Body)
             : "";
}
