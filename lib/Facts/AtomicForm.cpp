//===- AtomicForm.cpp - What an atomic statement does ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Facts/AtomicForm.h"
#include "Walk.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/Construct.h"

using namespace clang;

namespace depragma {

using Action = AtomicForm::Action;
using Captured = AtomicForm::Capture;

/// `S` without braces that hold nothing else.
static const Stmt *unbraced(const Stmt *S) {
  while (const auto *Block = dyn_cast_if_present<CompoundStmt>(S)) {
    if (Block->size() != 1)
      break;
    S = Block->body_front();
  }
  return S;
}

static Operation assignment(const Stmt *S) {
  Operation Op = asOperation(unbraced(S));
  return Op.isBinary(OO_Equal) ? Op : Operation();
}

namespace {

/// Each `match` function fills in what it recognises. Only expressions are
/// noted: their text is looked up once the whole form has matched.
class AtomicReader {
public:
  explicit AtomicReader(const ASTContext &AST) : AST(AST) {}

  AtomicForm Form;
  /// In `x = x + a + b` the operand runs from `a` to the end of this.
  const Expr *ValueEnd = nullptr;

  bool matchRead(const Stmt *S) {
    Operation Op = assignment(S);
    Form.Does = Action::Read;
    Form.Captures = Captured::Old;
    Form.V.Value = Op.Left;
    Form.X.Value = Op.Right;
    return Op.Right &&
           (asWritten(Op.Right)->isLValue() || Op.Right->isTypeDependent());
  }

  bool matchWrite(const Stmt *S) {
    Operation Op = assignment(S);
    Form.Does = Action::Write;
    Form.X.Value = Op.Left;
    Form.Value.Value = Op.Right;
    return Op.Right != nullptr;
  }

  bool matchUpdate(const Stmt *S) {
    Operation Op = asOperation(unbraced(S));
    Form.Does = Action::Update;
    Form.X.Value = Op.Left;
    Form.Value.Value = Op.Right;
    Form.Operator = Op.compounded();
    if (Op.isStep())
      Form.Operator = Op.Kind == OO_PlusPlus ? OO_Plus : OO_Minus;
    return Form.Operator != OO_None ||
           (Op.isBinary(OO_Equal) && matchNewValue(Op.Right));
  }

  bool matchCompare(const Stmt *S) {
    Form.Does = Action::Compare;
    if (const auto *If = dyn_cast<IfStmt>(unbraced(S)))
      return !If->getElse() && matchConditional(If->getCond(), If->getThen());
    Operation Op = assignment(S);
    const auto *Choice =
        Op.Right ? dyn_cast<ConditionalOperator>(asWritten(Op.Right)) : nullptr;
    if (!Choice)
      return false;
    Form.X.Value = Op.Left;
    Form.Value.Value = Choice->getTrueExpr();
    return isX(Choice->getFalseExpr()) && matchTest(Choice->getCond());
  }

  bool matchCapture(const Stmt *S) {
    if (Operation Op = assignment(S); Op.Right) {
      Form.V.Value = Op.Left;
      Form.Captures =
          asOperation(Op.Right).Postfix ? Captured::Old : Captured::New;
      return matchUpdate(Op.Right);
    }
    return matchPair(S, [&](const Stmt *Change, Captured When) {
      return matchUpdate(Change) ||
             (When == Captured::Old && matchWrite(Change));
    });
  }

  bool matchCompareCapture(const Stmt *S) {
    if (matchPair(S, [&](const Stmt *Change, Captured) {
          return matchCompare(Change);
        }))
      return true;
    Form = {};
    if (Operation Op = assignment(S); Op.Right) {
      Form.V.Value = Op.Left;
      Form.Captures = Captured::New;
      return matchCompare(Op.Right);
    }
    Form.Does = Action::Compare;
    const auto *Block = dyn_cast<CompoundStmt>(unbraced(S));
    const auto *If = dyn_cast_if_present<IfStmt>(
        Block && Block->size() == 2 ? Block->body_back() : unbraced(S));
    if (!If)
      return false;
    const Expr *Test = If->getCond();
    if (Block) {
      Operation Result = assignment(Block->body_front());
      if (!Result.Right || !areSameExpression(Result.Left, Test, AST))
        return false;
      Form.R.Value = Result.Left;
      Test = Result.Right;
    }
    return matchConditional(Test, If->getThen()) &&
           (If->getElse() ? matchCopy(If->getElse(), Captured::OldOnFailure)
                          : Block != nullptr);
  }

private:
  bool isX(const Expr *E) const {
    return E && areSameExpression(E, Form.X.Value, AST);
  }

  /// `x op e`, `e op x`, or a chain that regroups to the first.
  bool matchNewValue(const Expr *New) {
    Operation Op = asOperation(New);
    if (!Op.Right ||
        !llvm::is_contained({OO_Plus, OO_Minus, OO_Star, OO_Slash, OO_Percent,
                             OO_Amp, OO_Pipe, OO_Caret, OO_LessLess,
                             OO_GreaterGreater, OO_AmpAmp, OO_PipePipe},
                            Op.Kind))
      return false;
    Form.Operator = Op.Kind;
    Form.Reversed = !isX(Op.Left) && isX(Op.Right);
    Form.Value.Value = Form.Reversed ? Op.Left : Op.Right;
    if (Form.Reversed || isX(Op.Left))
      return true;
    OverloadedOperatorKind Family = Op.Kind == OO_Minus ? OO_Plus : Op.Kind;
    if (!llvm::is_contained({OO_Plus, OO_Star, OO_Amp, OO_Pipe, OO_Caret},
                            Family))
      return false;
    ValueEnd = Op.Right;
    while (Op.Right &&
           (Op.Kind == Family || (Family == OO_Plus && Op.Kind == OO_Minus))) {
      if (isX(Op.Left)) {
        Form.Operator = Family;
        Form.Value.Value = Op.Right;
        return Op.Kind == Family && hasTypeOfResult(Op.Right);
      }
      // Unlike a number, a pointer does not widen the terms that follow it.
      if (Form.X.Value->getType()->isPointerType() &&
          !hasTypeOfResult(Op.Right))
        return false;
      Op = isa<ParenExpr>(Op.Left->IgnoreImplicit()) ? Operation()
                                                     : asOperation(Op.Left);
    }
    return false;
  }

  /// Whether `x op First` is computed in `First`'s own type. If not, the rest
  /// of a chain could wrap around or round once it is computed without x.
  bool hasTypeOfResult(const Expr *First) const {
    QualType Own = asWritten(First)->getType();
    const QualType Target = asWritten(Form.X.Value)->getType();
    if (Own->isDependentType() || Target->isDependentType())
      return Own != AST.DependentTy && AST.hasSameUnqualifiedType(Own, Target);
    if (AST.isPromotableIntegerType(Own))
      Own = AST.getPromotedIntegerType(Own);
    return Target->isPointerType()
               ? Own->isSignedIntegerType() ||
                     AST.getTypeSize(Own) == AST.getTypeSize(Target)
               : AST.hasSameUnqualifiedType(Own, First->getType());
  }

  /// `v = x`, once x is known.
  bool matchCopy(const Stmt *S, Captured When) {
    Operation Op = assignment(S);
    Form.V.Value = Op.Left;
    Form.Captures = When;
    return isX(Op.Right);
  }

  /// `{ v = x; change }` or `{ change; v = x; }`.
  bool matchPair(const Stmt *S,
                 llvm::function_ref<bool(const Stmt *, Captured)> MatchChange) {
    const auto *Block = dyn_cast<CompoundStmt>(unbraced(S));
    if (!Block || Block->size() != 2)
      return false;
    if (MatchChange(Block->body_back(), Captured::Old) &&
        matchCopy(Block->body_front(), Captured::Old))
      return true;
    Form = {};
    ValueEnd = nullptr;
    return MatchChange(Block->body_front(), Captured::New) &&
           matchCopy(Block->body_back(), Captured::New);
  }

  bool matchConditional(const Expr *Test, const Stmt *Then) {
    Operation Store = assignment(Then);
    Form.X.Value = Store.Left;
    Form.Value.Value = Store.Right;
    return Store.Right && matchTest(Test);
  }

  bool matchTest(const Expr *Test) {
    Operation Op = asOperation(Test);
    if (Op.Right && !isX(Op.Left))
      Op = {mirrored(Op.Kind), Op.Right, Op.Left};
    Form.Operator = Op.Kind;
    Form.Expected.Value = Op.Right;
    return llvm::is_contained({OO_EqualEqual, OO_Less, OO_Greater}, Op.Kind) &&
           isX(Op.Left);
  }

  const ASTContext &AST;
};

} // namespace

/// Whether `X`, which is in `C`, is neither a bit-field nor a vector's element.
/// Nothing if the instantiations of a template disagree.
static std::optional<bool> hasAddress(const Expr *X, const Construct &C,
                                      const ParsedFile &File) {
  auto IsAddressable = [](const Expr *E) {
    return !E->refersToBitField() && !E->refersToVectorElement();
  };
  llvm::SmallVector<bool> Answers;
  for (const Stmt *Body : instanceBodies(C, File))
    anyNode(Body, [&](const Stmt *S) {
      const auto *E = dyn_cast<Expr>(S);
      if (E && E->isLValue() && E->getSourceRange() == X->getSourceRange())
        Answers.push_back(IsAddressable(E));
      return false;
    });
  if (Answers.empty())
    return IsAddressable(X);
  return llvm::all_equal(Answers) ? std::optional(Answers.front())
                                  : std::nullopt;
}

std::optional<AtomicForm> analyseAtomic(const Construct &C,
                                        const ParsedFile &File,
                                        const TextFinder &Finder) {
  const Directive &D = *C.Dir;
  AtomicReader Reader(File.AST);
  auto [Matched, Expected] = [&]() -> std::pair<bool, StringRef> {
    bool Captures = D.find(ClauseKind::Capture);
    if (D.find(ClauseKind::Read))
      return {Reader.matchRead(C.Body), "'v = x;'"};
    if (D.find(ClauseKind::Write))
      return {Reader.matchWrite(C.Body), "'x = expr;'"};
    if (D.find(ClauseKind::Compare) && Captures)
      return {Reader.matchCompareCapture(C.Body),
              "'{ v = x; if (x == e) { x = d; } }'"};
    if (D.find(ClauseKind::Compare))
      return {Reader.matchCompare(C.Body),
              "'if (x < e) { x = e; }' or 'x = x == e ? d : x;'"};
    if (Captures)
      return {Reader.matchCapture(C.Body),
              "'v = x++;' or '{ v = x; x += expr; }'"};
    return {Reader.matchUpdate(C.Body),
            "'x++;', 'x += expr;' or 'x = x + expr;'"};
  }();
  if (!Matched) {
    File.Report.error(C.Body->getBeginLoc(), "this " + D.quoted() +
                                                 " needs a statement such as " +
                                                 Expected);
    return std::nullopt;
  }
  AtomicForm Form = Reader.Form;
  Form.X.Value = asWritten(Form.X.Value);
  if (QualType T = Form.X.Value->getType();
      !T->isDependentType() && !T->isScalarType()) {
    File.Report.error(Form.X.Value->getBeginLoc(),
                      D.quoted() + " needs a scalar, and this has type " +
                          quoted(T));
    return std::nullopt;
  }
  const std::optional<bool> HasAddress = hasAddress(Form.X.Value, C, File);
  if (!HasAddress) {
    File.Report.unsupported(Form.X.Value->getBeginLoc(),
                            D.quoted() + " on what is a bit-field in only some "
                                         "instantiations");
    return std::nullopt;
  }
  Form.HasAddress = *HasAddress;
  Finder.fixLineNumbers(C.Statement);
  for (Operand *Part : {&Form.X, &Form.Value, &Form.Expected, &Form.V, &Form.R})
    if (*Part)
      Part->Where = Finder.expression(Part->Value);
  for (Operand *Part : {&Form.Value, &Form.Expected})
    Part->NeedsPromotion = *Part && isPromotedBitField(Part->Value, C, File);
  if (Form.Does == Action::Update && Reader.ValueEnd)
    Form.Value.Where.End = Finder.expression(Reader.ValueEnd).End;
  return Form;
}

} // namespace depragma
