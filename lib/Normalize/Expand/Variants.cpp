//===- Variants.cpp - Calls of functions that have variants ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   f(x)    -->    (use_fast ? f_fast(x) : (/* no variant */ f)(x))
//
// The comment marks a call that is to stay as it is.
//
//===----------------------------------------------------------------------===//

#include "VariantCall.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Support/SaveAndRestore.h"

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

/// Whether some of the file's own code may be in `D`.
static bool mayHoldCode(const Decl *D, const ParsedFile &File) {
  return D && File.Log.expansionRange(D->getLocation());
}

/// The call that a `dispatch` is for.
static const Expr *dispatchedCall(const Construct &C) {
  Operation Op = asOperation(C.Body);
  const auto *Call = Op.isBinary(OO_Equal) ? Op.Right : dyn_cast<Expr>(C.Body);
  return Call ? dyn_cast<CallExpr>(asWritten(Call)->IgnoreCasts()) : nullptr;
}

namespace {

/// Finds the calls in this file's instantiations, by their `)`.
struct InstanceFinder : ConstDynamicRecursiveASTVisitor {
  explicit InstanceFinder(const ParsedFile &File) : File(File) {
    ShouldVisitTemplateInstantiations = true;
    File.traverse(*this);
  }

  bool TraverseDecl(const Decl *D) override {
    return !mayHoldCode(D, File) ||
           ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool VisitCallExpr(const CallExpr *Call) override {
    if (!Call->isInstantiationDependent())
      Calls[Call->getRParenLoc()].push_back(Call);
    return true;
  }

  /// A generic lambda's instances are in its class alone.
  bool VisitLambdaExpr(const LambdaExpr *Lambda) override {
    if (const FunctionTemplateDecl *Generic =
            Lambda->getDependentCallOperator())
      for (const FunctionDecl *Each : Generic->specializations())
        TraverseStmt(Each->getBody());
    return true;
  }

  const ParsedFile &File;
  llvm::DenseMap<SourceLocation, std::vector<const CallExpr *>> Calls;
};

class CallRewriter : public ConstDynamicRecursiveASTVisitor {
public:
  explicit CallRewriter(Expansion &X) : X(X) {
    for (const Construct &C : X.Tree.All) {
      if (!C.is(Leaf::DeclareVariant))
        continue;
      if (const Decl *Base = baseFunction(C))
        Variants[Base].push_back(
            {&C, C.Dir->find(SelectionKind::Match), {}, 0});
      else
        X.File.Report.error(C.Dir->Location,
                            C.Dir->quoted() +
                                " must be followed by a function");
    }
    if (Variants.empty())
      return;
    if (X.File.isCxx())
      Instances = InstanceFinder(X.File).Calls;
    X.File.traverse(*this);
  }

  bool TraverseDecl(const Decl *D) override {
    if (!mayHoldCode(D, X.File))
      return true;
    llvm::SaveAndRestore Outer(Here);
    if (const auto *Scope = dyn_cast<DeclContext>(D))
      Here.Context = Scope;
    if (!Here.Function)
      Here.Function = dyn_cast<FunctionDecl>(D);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(D);
  }

  bool TraverseLambdaExpr(const LambdaExpr *Lambda) override {
    llvm::SaveAndRestore<const DeclContext *> Outer(Here.Context,
                                                    Lambda->getCallOperator());
    return ConstDynamicRecursiveASTVisitor::TraverseLambdaExpr(Lambda);
  }

  /// After its arguments, whose edited text it takes.
  bool dataTraverseStmtPost(const Stmt *S) override {
    const auto *Call = dyn_cast<CallExpr>(S);
    if (!Call || isMarked(Call) || !X.File.Log.find(Call->getRParenLoc()))
      return true;
    std::vector<BaseCall> Meanings = meaningsOf(Call);
    const auto Based = llvm::find_if(Meanings, [&](const BaseCall &Each) {
      return Variants.contains(identity(Each.Base));
    });
    if (Based != Meanings.end())
      rewrite(Meanings, Variants[identity(Based->Base)]);
    return true;
  }

private:
  bool isMarked(const CallExpr *Call) const {
    const auto *Callee =
        dyn_cast<ParenExpr>(Call->getCallee()->IgnoreImpCasts());
    const std::optional<Range> Open =
        Callee ? X.File.Log.writtenAt(Callee->getLParen()) : std::nullopt;
    return Open && X.File.Source[{Open->End, X.File.Source.all().End}]
                       .ltrim()
                       .starts_with(BaseCallMark);
  }

  bool isInClause(const CallExpr *Call) const {
    bool Found = false;
    for (const Construct &C : X.Tree.All)
      forEachExpression(*C.Dir, [&](const Clause &, const Expression &E) {
        Found |= llvm::any_of(E.Tokens, [&](const Token &Tok) {
          return Tok.getLocation() == Call->getRParenLoc();
        });
      });
    return Found;
  }

  /// What the call is in each instantiation or, with none, what it could be.
  std::vector<BaseCall> meaningsOf(const CallExpr *Call) const {
    Site At{Call->getRParenLoc(), Here.Context, Here.Function};
    std::vector<BaseCall> All;
    if (Call->isInstantiationDependent())
      for (const CallExpr *Each : Instances.lookup(Call->getRParenLoc()))
        if (Each->getBeginLoc() == Call->getBeginLoc())
          All.push_back({Call, Each, Each->getDirectCallee(), At});
    if (!All.empty())
      return All;
    const auto *Overloads =
        dyn_cast<OverloadExpr>(Call->getCallee()->IgnoreParens());
    if (!Overloads)
      return {{Call, Call, Call->getDirectCallee(), At}};
    for (const NamedDecl *Each : Overloads->decls())
      All.push_back(
          {Call, Call, Each->getUnderlyingDecl()->getAsFunction(), At});
    return All;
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
          if (Each.is(ArgumentAdjustment::NeedDevicePtr) &&
              Name.is(tok::identifier) && Index < Declared->getNumParams() &&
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

  std::vector<Text> arguments(const CallExpr *Call, const Construct *Variant,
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
    return All;
  }

  /// A choice at run time has the arguments in each of its branches.
  void repeatArguments(const BaseCall &Call) const {
    X.Finder.fixLineNumbers(X.Finder.expression(Call.Written));
    if (!X.canRepeat(Call.Written, Call.At.Function))
      X.File.Report.unsupported(Call.Written->getBeginLoc(),
                                "a choice of variant at run time, for a call "
                                "with a lambda or a declaration in it,");
  }

  /// The call as one expression that chooses among `Choices`.
  Text choose(const BaseCall &Call, std::vector<Candidate> Choices,
              ArrayRef<StringRef> Context, const Construct *Dispatch) const {
    rank(X, Context, Choices, &Call.At);
    Text Code;
    for (const Candidate &Each : Choices)
      Code += (Each.Condition.empty() ? "" : Each.Condition + " ? ") +
              callVariant(X, *Each.Owner, Call,
                          arguments(Call.Written, Each.Owner, Dispatch)) +
              (Each.Condition.empty() ? "" : " : ");
    if (Choices.empty() || !Choices.back().Condition.empty())
      Code += callBase(X, Call, arguments(Call.Written, nullptr, nullptr));
    if (Choices.empty() || Choices.front().Condition.empty())
      return Code;
    repeatArguments(Call);
    return "(" + Code + ")";
  }

  Text replacement(const BaseCall &Call, const std::vector<Candidate> &All,
                   std::vector<StringRef> Context,
                   const Construct *Dispatch) const {
    Text Code = choose(Call, All, Context, Dispatch);
    if (!Dispatch)
      return Code;
    auto Unless = [&](ClauseKind Kind, const Text &Instead, const Text &Usual) {
      const Clause *Switch = Dispatch->Dir->find(Kind);
      if (!Switch)
        return Usual;
      repeatArguments(Call);
      return X.Write("(($condition) ? $instead : $usual)",
                     X.spell(Switch->Value), Instead, Usual);
    };
    Context.emplace_back("dispatch");
    return Unless(ClauseKind::Novariants, choose(Call, {}, {}, nullptr),
                  Unless(ClauseKind::Nocontext, Code,
                         choose(Call, All, Context, Dispatch)));
  }

  void rewrite(ArrayRef<BaseCall> Meanings,
               const std::vector<Candidate> &All) const {
    const BaseCall &First = Meanings.front();
    const CallExpr *Call = First.Written;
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
    if (const bool IsOperator = isa<CXXOperatorCallExpr>(First.Resolved);
        IsOperator || isInClause(Call)) {
      if (!Fit.empty())
        X.File.Report.unsupported(Call->getExprLoc(),
                                  IsOperator
                                      ? "a variant of an operator"
                                      : "a call of a variant in a directive");
      return;
    }
    X.InTheWay.Macros.insert_range(
        X.File.Log.macrosAround(Call->getRParenLoc()));
    auto CodeFor = [&](const BaseCall &Each) {
      return replacement(Each, All, Context, IsDispatched ? Around : nullptr);
    };
    // A template is rewritten once, for all of its instantiations.
    if (llvm::any_of(Meanings,
                     [&](const BaseCall &Each) {
                       return identity(Each.Base) != identity(First.Base);
                     }) ||
        llvm::any_of(Meanings.drop_front(), [&](const BaseCall &Each) {
          return CodeFor(Each).str() != CodeFor(First).str();
        })) {
      X.File.Report.unsupported(Call->getBeginLoc(),
                                "a call, in a template, whose variant depends "
                                "on the template's arguments");
      return;
    }
    Range Whole = X.Finder.expression(Call);
    // A colon before the call must not run into a `::`.
    bool FollowsColon = X.File.Source[{0, Whole.Begin}].ends_with(":");
    X.Out.replace(Whole, (FollowsColon ? " " : "") + CodeFor(First));
  }

  Expansion &X;
  llvm::DenseMap<const Decl *, std::vector<Candidate>> Variants;
  llvm::DenseMap<SourceLocation, std::vector<const CallExpr *>> Instances;
  /// The scopes around the code that is being visited.
  Site Here;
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
