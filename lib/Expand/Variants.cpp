//===- Variants.cpp - Calls of functions that have variants ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   f(x)    -->    (!omp_is_initial_device() ? f_device(x) : ((f))(x))
//
// Two pairs of parentheses mark a call that is to stay as it is.
//
//===----------------------------------------------------------------------===//

#include "Steps.h"
#include "depragma/Analysis/Expressions.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"

using namespace clang;

namespace depragma::expand {

/// The function as it is written, for any of its declarations and instances.
static const Decl *identity(const Decl *D) {
  const FunctionDecl *Function = D ? D->getAsFunction() : nullptr;
  if (!Function)
    return nullptr;
  const FunctionDecl *Pattern =
      Function->getTemplateInstantiationPattern(false);
  return (Pattern ? Pattern : Function)->getCanonicalDecl();
}

static const Decl *declarationAfter(const Construct &C) {
  for (const Decl *D = C.Declarations.front(); D; D = D->getNextDeclInContext())
    if (!D->isImplicit() && !isa<TypeDecl>(D))
      return D;
  return nullptr;
}

static const Decl *baseFunction(const Construct &C) {
  return identity(declarationAfter(C));
}

static bool fitsClause(QualType T, StringRef ClauseName) {
  if (ClauseName == "uniform" || T->isDependentType() || T->isReferenceType())
    return true;
  return T->isPointerType() || (ClauseName == "linear" && T->isIntegerType());
}

/// The real compiler makes the vector variants, but would report what is wrong
/// with their clauses in generated code.
static bool checkSimdParameters(const Construct &C, Reporter &Report) {
  const Decl *Next = declarationAfter(C);
  if (!Next || isa<VarDecl, FieldDecl>(Next))
    return Report.error(C.Dir->Location,
                        C.Dir->quoted() + " must be followed by a function");
  const FunctionDecl *Function = Next->getAsFunction();
  const Clause &All = C.Dir->Clauses.front();
  llvm::StringSet<> Classified;
  for (const Trait &Each : All.Traits) {
    if (!Function || Each.Name == "this")
      continue;
    const auto *Parameter =
        llvm::find_if(Function->parameters(), [&](const ParmVarDecl *One) {
          return One->getName() == Each.Name;
        });
    std::string Name = "'" + Each.Name + "' in '" + Each.Set + "'";
    if (Parameter == Function->param_end())
      return Report.error(All.Location,
                          Name + " is no parameter of " + quoted(Function));
    if (!fitsClause((*Parameter)->getType(), Each.Set))
      return Report.error(All.Location, Name + " cannot have type " +
                                            quoted((*Parameter)->getType()));
    if (Each.Set != "aligned" && !Classified.insert(Each.Name).second)
      return Report.error(All.Location, Name + " is already uniform or linear");
  }
  return true;
}

/// The call that a `dispatch` is for.
static const Expr *dispatchedCall(const Construct &C) {
  Operation Op = asOperation(C.Body);
  const auto *Call = Op.isBinary(OO_Equal) ? Op.Right : dyn_cast<Expr>(C.Body);
  return Call ? dyn_cast<CallExpr>(asWritten(Call)->IgnoreCasts()) : nullptr;
}

namespace {

class CallRewriter : public ConstDynamicRecursiveASTVisitor {
public:
  explicit CallRewriter(Expansion &X) : X(X) {
    for (const Construct &C : X.Tree.All) {
      if (!C.is(Leaf::DeclareVariant))
        continue;
      if (const Decl *Base = baseFunction(C))
        Variants[Base].push_back({&C, C.Dir->named("match"), {}, 0});
      else
        X.File.Report.error(C.Dir->Location,
                            C.Dir->quoted() +
                                " must be followed by a function");
    }
    if (!Variants.empty())
      TraverseAST(X.File.AST);
  }

  bool TraverseDecl(const Decl *D) override {
    return !D ||
           (!isa<TranslationUnitDecl, NamespaceDecl, LinkageSpecDecl>(D) &&
            !X.File.Log.expansionRange(D->getLocation())) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  /// After its arguments, whose edited text it takes.
  bool dataTraverseStmtPost(const Stmt *S) override {
    const auto *Call = dyn_cast<CallExpr>(S);
    if (Call && !isa<CXXOperatorCallExpr>(Call) && !isMarked(Call) &&
        X.File.Log.find(Call->getRParenLoc()))
      if (auto Found = Variants.find(calleeOf(Call)); Found != Variants.end())
        rewrite(Call, Found->second);
    return true;
  }

private:
  static bool isMarked(const CallExpr *Call) {
    const auto *Outer =
        dyn_cast<ParenExpr>(Call->getCallee()->IgnoreImpCasts());
    return Outer && isa<ParenExpr>(Outer->getSubExpr());
  }

  const Decl *calleeOf(const CallExpr *Call) const {
    const auto *Overloads =
        dyn_cast<OverloadExpr>(Call->getCallee()->IgnoreParens());
    if (!Overloads)
      return identity(Call->getDirectCallee());
    for (const NamedDecl *Each : Overloads->decls()) {
      if (!Variants.contains(identity(Each)))
        continue;
      if (Overloads->getNumDecls() == 1)
        return identity(Each);
      X.File.Report.unsupported(Call->getBeginLoc(),
                                "a call, in a template, of an overloaded "
                                "function that has variants");
    }
    return nullptr;
  }

  const Construct *innermostAround(Range Where) const {
    const Construct *Found = nullptr;
    for (const Construct &C : X.Tree.All)
      if (C.Body && C.Statement.contains(Where))
        Found = &C;
    return Found;
  }

  /// Whether `adjust_args` asks for a device's address as the `Index`th one.
  static bool needsDevicePointer(const Construct &Variant, unsigned Index) {
    const FunctionDecl *Base = baseFunction(Variant)->getAsFunction();
    for (const Clause &Each : Variant.Dir->clauses(ClauseKind::AdjustArgs))
      for (const Token &Name : Each.Verbatim.Tokens)
        for (const FunctionDecl *Declared : Base->redecls())
          if (Each.Word == "need_device_ptr" && Name.is(tok::identifier) &&
              Index < Declared->getNumParams() &&
              Declared->getParamDecl(Index)->getIdentifier() ==
                  Name.getIdentifierInfo())
            return true;
    return false;
  }

  static bool isDevicePointer(const Construct &Dispatch, const Expr *Argument) {
    for (const Clause &Each : Dispatch.Dir->clauses(ClauseKind::DevicePointer))
      for (const ListItem &Item : Each.Items)
        if (namedVariable(Dispatch[Item.Base]) == namedVariable(Argument))
          return true;
    return false;
  }

  Text arguments(const CallExpr *Call, const Construct *Variant,
                 const Construct *Dispatch) const {
    std::vector<Text> All;
    for (auto [I, Each] : llvm::enumerate(Call->arguments())) {
      if (isa<CXXDefaultArgExpr>(Each))
        break;
      Text Value = X.Out.render(X.Finder.expression(Each));
      if (Variant && Dispatch && needsDevicePointer(*Variant, I) &&
          !isDevicePointer(*Dispatch, Each)) {
        X.CallsRuntime = true;
        Value =
            X.Write("(__typeof__(*($pointer)) *)omp_get_mapped_ptr($pointer, "
                    "omp_get_default_device())",
                    Value);
      }
      All.push_back(Value);
    }
    return "(" + join(All, ", ") + ")";
  }

  /// The call as one expression that chooses among `Choices`.
  Text choose(const CallExpr *Call, std::vector<Candidate> Choices,
              ArrayRef<StringRef> Context, const Construct *Dispatch) const {
    rank(X, Context, Choices);
    Range Callee = X.Finder.expression(Call->getCallee());
    Text Object;
    if (const auto *Member =
            dyn_cast<MemberExpr>(Call->getCallee()->IgnoreParenImpCasts()))
      Object = X.Out.render({X.Finder.expression(Member).Begin,
                             X.Finder.tokens(Member->getMemberLoc()).Begin});
    Text Code;
    for (const Candidate &Each : Choices) {
      const Construct &Variant = *Each.Owner;
      Code += (Each.Condition.empty() ? "" : Each.Condition + " ? ") + Object +
              X.spell(Variant.Dir->Clauses.front().Verbatim) +
              arguments(Call, &Variant, Dispatch) +
              (Each.Condition.empty() ? "" : " : ");
    }
    if (Choices.empty() || !Choices.back().Condition.empty())
      Code += "((" + X.Out.render(Callee) + "))" +
              arguments(Call, nullptr, nullptr);
    return Choices.empty() || Choices.front().Condition.empty()
               ? Code
               : "(" + Code + ")";
  }

  void rewrite(const CallExpr *Call, const std::vector<Candidate> &All) const {
    Range Written =
        X.File.Log.expansionRange(Call->getRParenLoc()).value_or(Range());
    if (!X.Tree.isChosen(Written.Begin))
      return;
    const Construct *Around = innermostAround(Written);
    std::vector<StringRef> Context = constructTraits(Around);
    bool IsDispatched =
        Around && Around->is(Leaf::Dispatch) && dispatchedCall(*Around) == Call;
    std::vector<Candidate> Fit = All;
    rank(X, Context, Fit);
    // A `declare variant` that stays must not choose again, in another context.
    if (!IsDispatched && Fit.empty() && !X.Tree.Only)
      return;
    X.InTheWay.Macros.insert_range(
        X.File.Log.macrosAround(Call->getRParenLoc()));
    const Construct *Dispatch = IsDispatched ? Around : nullptr;
    Text Code = choose(Call, All, Context, Dispatch);
    if (Dispatch) {
      auto Unless = [&](StringRef Name, const Text &Instead,
                        const Text &Usual) {
        const Clause *Switch = Dispatch->Dir->named(Name);
        return !Switch ? Usual
                       : X.Write("(($condition) ? $instead : $usual)",
                                 X.spell(Switch->Value), Instead, Usual);
      };
      Context.emplace_back("dispatch");
      Code = Unless(
          "novariants", choose(Call, {}, {}, nullptr),
          Unless("nocontext", Code, choose(Call, All, Context, Dispatch)));
    }
    X.Out.replace(X.Finder.expression(Call), Code);
  }

  Expansion &X;
  llvm::DenseMap<const Decl *, std::vector<Candidate>> Variants;
};

} // namespace

/// OpenMP 5.2, section 7.6. With no `interop` object, `nowait` changes nothing.
static void expandDispatch(Expansion &X, const Construct &C) {
  if (!dispatchedCall(C)) {
    X.File.Report.error(C.Body->getBeginLoc(),
                        C.Dir->quoted() + " must be followed by a call, or by "
                                          "an assignment of one's result");
    return;
  }
  std::string Waits;
  for (const Clause &Each : C.Dir->clauses(ClauseKind::Depend))
    Waits += " " + X.spell(Each.Written);
  Text Code = X.statement(C);
  if (const Clause *Device = C.Dir->find(ClauseKind::Device)) {
    X.CallsRuntime = true;
    Code = X.Write(R"(
      const int dp_usual_device = omp_get_default_device();
      omp_set_default_device($device);
      $call
      omp_set_default_device(dp_usual_device);)",
                   X.spell(Device->Value), Code);
  }
  X.replaceConstruct(
      C, X.Write(R"(
    { $directive
      $wait
      $code
    })",
                 comment(C.Dir->Spelling),
                 Waits.empty() ? Text() : pragma("taskwait" + Waits), Code));
}

void expandVariants(Expansion &X) {
  for (const Construct &C : X.Tree.All)
    if (C.is(Leaf::DeclareSimd))
      checkSimdParameters(C, X.File.Report);
  CallRewriter Calls(X);
  for (const Construct &C : llvm::reverse(X.Tree.All))
    if (C.is(Leaf::Dispatch))
      expandDispatch(X, C);
}

} // namespace depragma::expand
