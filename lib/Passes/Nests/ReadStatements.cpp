//===- ReadStatements.cpp - Blocks, branches and jumps --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A nest has no jumps. Each one clears a flag, and what it skips tests that:
//
//   if (d > r) { n++; break; }          if (d > r) { n++; looping = 0; }
//   s += d;                      -->    else s += d;
//
//===----------------------------------------------------------------------===//

#include "Reader.h"
#include "clang/AST/Attr.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace depragma::nest {

/// Past this many statements, the real compiler's time outweighs the gain.
static constexpr unsigned MaxStatements = 600;
static constexpr unsigned MaxAttempts = 48;

std::string Draft::fresh(const std::string &Wanted) {
  std::string Name = Wanted;
  for (unsigned Number = 2; !Names.insert(Name).second; ++Number)
    Name = Wanted + "_" + std::to_string(Number);
  return Name;
}

std::string read(const Subject &From, Draft &Into) {
  const Draft Start = Into;
  Lessons Learnt;
  for (unsigned Attempt = 0; Attempt < MaxAttempts; ++Attempt) {
    const size_t Known = Learnt.size();
    Into = Start;
    std::string Failure = Reader(From, Into, Learnt).run();
    if (Learnt.size() == Known)
      return Failure;
  }
  return "it is too long";
}

std::string Reader::run() {
  Frames.emplace_back();
  D.Code = inBlock([&] {
    for (const ir::Node *Region : From.Regions)
      statement(Region->Site);
    if (From.Regions.empty())
      readDividedLoops(From.Code, 0);
  });
  for (const auto &[In, Offset] : Hoisted)
    if (const auto Found = Arrays.find({In, Offset});
        Found != Arrays.end() && D.Arrays[Found->second].IsWritten &&
        Learnt.Written.emplace(In->Address, Offset).second)
      fail("it assigns its own operands");
  if (SetsDomainError && SetsRangeError)
    fail("the order of its calls decides the value of 'errno'");
  return Failure;
}

std::string Reader::describe(const clang::Stmt *S) const {
  const StringRef Text = clang::Lexer::getSourceText(
      File.SM.getExpansionRange(S->getSourceRange()), File.SM,
      AST.getLangOpts());
  const StringRef Start = Text.take_until([](char C) { return C == '\n'; });
  return ("'" + Start.take_front(40).rtrim(" {\r") +
          (Text.size() > 40 || Start != Text ? "...'" : "'"))
      .str();
}

Place Reader::unknownPlace(const clang::Stmt *S) {
  if (S && !failed())
    fail("it has " + describe(S));
  return {&Objects.emplace_back()};
}

Value Reader::unknownValue(const clang::Stmt *S) {
  unknownPlace(S);
  return zero(AST.IntTy);
}

void Reader::readDividedLoops(const clang::Stmt *S, size_t Level) {
  const std::vector<Loop> &Loops = From.N.Loops->Loops;
  if (Level == Loops.size())
    return iteration(S, std::nullopt);
  const auto *For = dyn_cast<clang::ForStmt>(S->IgnoreContainers());
  const clang::ValueDecl *Counter = For ? assignedCounter(For) : nullptr;
  if (const auto *Start =
          For ? dyn_cast_if_present<clang::DeclStmt>(For->getInit()) : nullptr)
    Counter = dyn_cast<clang::VarDecl>(*Start->decl_begin());
  if (!Counter || !Counter->getType()->isIntegerType())
    return fail("its divided loops are not plain loops over integers");
  if (Level + D.Depth < Loops.size())
    return readDividedLoops(For->getBody(), Level + 1);

  const std::string Name = Counter->getName().str();
  const auto Given = [&](Symbol::Kind Is, const char *Role) {
    return addSymbol({Name + Role, Is, {}, static_cast<unsigned>(Level)});
  };
  const Polynomial Begin = Given(Symbol::Kind::Begin, "_begin");
  const Polynomial End = Given(Symbol::Kind::End, "_end");
  const Loop &L = Loops[Level];
  Polynomial First, Step = 1;
  if (!From.N.get<ir::Workshare>()->DividesCounter) {
    First = Given(Symbol::Kind::First, "_first");
    if (const auto Known = constantValue(L.First.Value, AST);
        Known && Known->isZero() && !From.isKept())
      First = 0;
    Step = L.LiteralStep ? *L.LiteralStep : Given(Symbol::Kind::Step, "_step");
    if (const auto Known =
            L.Step ? constantValue(L.Step.Value, AST) : std::nullopt;
        Known && isSmall(*Known) && !From.isKept())
      Step = Known->getExtValue() * (L.Subtracts ? -1 : 1);
  }
  const Place Own = newLocal(Counter, Name, Counter->getType());
  Frames.back().Names[Counter] = Own;
  addFor(nullptr, First == 0 && Step == 1 ? Name : Name + "_number", Begin, End,
         [&](const Polynomial &Number) {
           bindCounter(Own, Counter->getType(), First + Number * Step, For);
           readDividedLoops(For->getBody(), Level + 1);
         });
}

Block Reader::inBlock(function_ref<void()> Read) {
  Block Code;
  const SaveAndRestore Into(Out, &Code);
  const SaveAndRestore Own(Scope, ++Scopes);
  Read();
  for (Object &Each : Objects)
    std::erase_if(Each.Slots,
                  [&](const auto &Part) { return Part.second.Scope >= Scope; });
  return Code;
}

void Reader::addIf(ExprRef Condition, function_ref<void()> Then,
                   function_ref<void()> Else) {
  const SaveAndRestore Inside(Conditions, Conditions + 1);
  Stmt If{Stmt::Kind::If, nullptr, std::move(Condition)};
  If.Body = inBlock(Then);
  if (Else)
    If.Else = inBlock(Else);
  Out->push_back(std::move(If));
}

ExprRef Reader::flag(unsigned Flag) const {
  return make(
      {.Is = Expr::Kind::Variable, .Type = AST.IntTy, .Variable = Flag});
}

unsigned Reader::newFlag(StringRef Name) {
  const unsigned Flag = addVariable(Name.str(), AST.IntTy);
  Out->push_back(
      {Stmt::Kind::Assign, flag(Flag), integer(AST.IntTy, 1).Code, true});
  return Flag;
}

void Reader::clearFlag(unsigned Flag) {
  Out->push_back({Stmt::Kind::Assign, flag(Flag), zero(AST.IntTy).Code});
  Cleared.insert(Flag);
}

void Reader::jump(const clang::Stmt *S) {
  const Frame &Now = Frames.back();
  std::vector<std::optional<unsigned>> Flags;
  if (const auto *Return = dyn_cast<clang::ReturnStmt>(S)) {
    Flags.push_back(Now.Running);
    for (const Frame::LoopFlags &Each : Now.Loops)
      Flags.push_back(Each.Looping);
    if (Now.Running)
      returnValue(Return);
  } else if (Now.Loops.empty() ||
             llvm::cast<clang::LoopControlStmt>(S)->hasLabelTarget()) {
    Flags.emplace_back();
  } else {
    Flags.push_back(isa<clang::BreakStmt>(S) ? Now.Loops.back().Looping
                                             : Now.Loops.back().Continuing);
  }
  for (const std::optional<unsigned> Flag : Flags)
    if (Flag)
      clearFlag(*Flag);
    else
      unknownPlace(S);
}

static bool isJump(const clang::Stmt *S) {
  return isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt>(S);
}

static bool endsInJump(const clang::Stmt *S) {
  const auto *List = dyn_cast<clang::CompoundStmt>(S);
  return List ? !List->body_empty() && endsInJump(List->body_back())
              : isJump(S);
}

void Reader::statements(ArrayRef<const clang::Stmt *> All) {
  std::set<unsigned> Earlier = std::exchange(Cleared, {});
  while (!All.empty() && !failed()) {
    const clang::Stmt *S = All.consume_front();
    const auto *If = dyn_cast<clang::IfStmt>(S);
    if (If && !If->getElse() && endsInJump(If->getThen())) {
      branch(If, All);
      break;
    }
    statement(S);
    if (Cleared.empty() || All.empty())
      continue;
    ExprRef GoesOn;
    for (const unsigned Flag : Cleared)
      GoesOn = GoesOn ? operation(AST.IntTy, "&&", {GoesOn, flag(Flag)})
                      : flag(Flag);
    addIf(GoesOn, [&] { statements(All); });
    break;
  }
  Cleared.merge(Earlier);
}

/// The variables that every run of `S` assigns, as far as a glance shows.
static std::set<const clang::DeclRefExpr *> assignedBy(const clang::Stmt *S) {
  std::set<const clang::DeclRefExpr *> Found;
  if (const auto *List = dyn_cast_if_present<clang::CompoundStmt>(S)) {
    for (const clang::Stmt *Each : List->body())
      if (anyNode(Each, isJump))
        break;
      else
        Found.merge(assignedBy(Each));
  } else if (const auto *If = dyn_cast_if_present<clang::IfStmt>(S)) {
    const auto InElse = assignedBy(If->getElse());
    for (const clang::DeclRefExpr *Name : assignedBy(If->getThen()))
      if (any_of(InElse, [&](const clang::DeclRefExpr *Other) {
            return Other->getDecl() == Name->getDecl();
          }))
        Found.insert(Name);
  } else if (const auto *Set = dyn_cast_if_present<clang::BinaryOperator>(S);
             Set && Set->getOpcode() == clang::BO_Assign) {
    if (const auto *Name = dyn_cast<clang::DeclRefExpr>(Set->getLHS()))
      Found.insert(Name);
  }
  return Found;
}

bool standsForDirective(const clang::IfStmt *If, const ParsedFile &File) {
  return any_of(File.Unit.Files, [&](const PreprocessorRecord &Record) {
    return any_of(Record.Directives, [&](const Directive &Each) {
      return Each.Location == If->getIfLoc();
    });
  });
}

void Reader::innerDirective(const ir::Node &Child,
                            const clang::IfStmt *Marker) {
  const auto *Lanes = Child.get<ir::Simd>();
  bool IsPlain =
      Child.runsAlone() || Child.Operations.empty() || !From.Regions.empty();
  std::vector<const clang::ValueDecl *> Own;
  for (const PrivateCopy &Copy : Child.Privates) {
    IsPlain &= !Copy.First && !Copy.Linear && !Copy.Scans && !Copy.isSection();
    // Nothing here would construct or destroy a copy, or stand for a member's.
    const QualType T = AST.getBaseElementType(typeOf(Copy.Variable));
    IsPlain &=
        Copy.InPlace ||
        (!isa<clang::FieldDecl, clang::BindingDecl>(Copy.Variable) &&
         (T.isTrivialType(AST) || (T->isDependentType() && Copy.IsCounter)));
    if (Copy.Reduces)
      // The real compiler's lanes decide the order of a floating-point sum.
      IsPlain &= Copy.InPlace && (!Lanes || !Lanes->Vectorises ||
                                  typeOf(Copy.Variable)->isIntegerType());
    else if (!Copy.InPlace)
      Own.push_back(Copy.Variable);
  }
  // A private copy is a new variable, but the outer one's value is then unknown
  // if the last value goes there.
  std::map<const clang::Decl *, Place> Hidden = Frames.back().Names;
  anyNode(Marker->getElse(), [&](const clang::Stmt *S) {
    const auto *Name = dyn_cast<clang::DeclRefExpr>(S);
    const auto Copy = find_if(Own, [&](const clang::ValueDecl *Each) {
      return Name && Each->getCanonicalDecl()->getLocation() ==
                         Name->getDecl()->getCanonicalDecl()->getLocation();
    });
    if (Copy == Own.end() || Child.findPrivate(*Copy)->Last)
      return false;
    Place Fresh = newLocal(Name->getDecl(), Name->getDecl()->getName().str(),
                           Name->getType());
    Fresh.In->IsScratch = true;
    Frames.back().Names[Name->getDecl()] = Fresh;
    return false;
  });
  if (!IsPlain)
    return fail("it holds '" + Child.Spelling + "'");
  if (Marker->getElse())
    statement(Marker->getElse());
  Frames.back().Names = std::move(Hidden);
}

void Reader::branch(const clang::IfStmt *If,
                    ArrayRef<const clang::Stmt *> Rest) {
  if (standsForDirective(If, File)) {
    const auto Child = find_if(From.M.Nodes, [&](const ir::Node *Each) {
      return Each->Site && Each->Location == If->getIfLoc();
    });
    if (Frames.size() > 1 || Child == From.M.Nodes.end())
      return fail("it calls a function that has a directive");
    return innerDirective(**Child, If);
  }
  if (If->getInit() || If->getConditionVariable() || If->isConsteval())
    return (void)unknownPlace(If);
  if (If->isConstexpr()) {
    std::vector<const clang::Stmt *> Taken = Rest;
    if (const clang::Stmt *Case =
            If->getNondiscardedCase(AST).value_or(nullptr))
      Taken.insert(Taken.begin(), Case);
    return statements(Taken);
  }
  if (Rest.empty() && adjustment(If))
    return;
  const Value Condition = condition(If->getCond());
  // What both branches assign is declared before them. A read that comes before
  // such an assignment would see the 0, so there may be none.
  const auto Assigned = assignedBy(If);
  std::vector<const clang::DeclRefExpr *> Names(Assigned.begin(),
                                                Assigned.end());
  sort(Names, [](const auto *A, const auto *B) {
    return A->getLocation() < B->getLocation();
  });
  for (const clang::DeclRefExpr *Name : Names) {
    const Place P = place(Name);
    if (P.In->Is == Object::Kind::Local &&
        Name->getType()->isArithmeticType() &&
        !slotAt(P, Name->getType(), /*MustExist=*/false) &&
        From.Facts.setsBeforeUse({If}, Name->getDecl())) {
      store(P, Name->getType(), {zero(Name->getType()).Code});
      if (!failed())
        D.Unset.insert(load(P, Name->getType()).Code->Variable);
    }
  }
  addIf(
      Condition.Code, [&] { statement(If->getThen()); },
      [&] {
        if (If->getElse())
          statement(If->getElse());
        statements(Rest);
      });
}

void Reader::declare(const clang::Decl *Declared) {
  // The lengths in such a type are evaluated, and may have effects.
  if (const auto *Alias = dyn_cast<clang::TypedefNameDecl>(Declared);
      Alias && Alias->getUnderlyingType()->isVariablyModifiedType())
    return fail("it declares a type of variable length");
  if (isa<clang::TypedefNameDecl, clang::StaticAssertDecl, clang::UsingDecl,
          clang::UsingDirectiveDecl>(Declared) &&
      !From.isKept())
    return;
  const auto *Variable = dyn_cast<clang::VarDecl>(Declared);
  if (!Variable || isa<clang::DecompositionDecl>(Variable) ||
      !Variable->hasLocalStorage() || Variable->needsDestruction(AST) ||
      Variable->hasAttr<clang::CleanupAttr>() ||
      AST.getBaseElementType(Variable->getType())->isVariablyModifiedType())
    return fail("it declares more than plain variables");
  const QualType T = Variable->getType();
  const clang::Expr *Start = Variable->getInit();
  if (Start)
    WholeCall = bare(Start)->IgnoreImpCasts();
  if (T->isReferenceType()) {
    const Place Bound = place(Start);
    Frames.back().Names[Variable] = Bound;
    return;
  }
  const Place Own = newLocal(Variable, Variable->getName().str(), T);
  Frames.back().Names[Variable] = Own;
  if (knows(Variable, Lesson::KeepsItsScope))
    clear(Own, T);
  if (Start)
    initialise(Own, T, Start);
}

void Reader::effect(const clang::Expr *Written) {
  const clang::Expr *E = bare(Written);
  if (const auto *Dropped = dyn_cast<clang::CastExpr>(E);
      Dropped && Dropped->getCastKind() == clang::CK_ToVoid)
    return Dropped->getSubExpr()->HasSideEffects(AST)
               ? effect(Dropped->getSubExpr())
               : void();
  if (const auto *Call = dyn_cast<clang::CallExpr>(E)) {
    WholeCall = Call;
    call(Call);
    return;
  }
  const Operation Does = asOperation(E);
  const auto *Binary = dyn_cast<clang::BinaryOperator>(E);
  if (Binary && Binary->isCommaOp()) {
    effect(Binary->getLHS());
    return effect(Binary->getRHS());
  }
  if (!Does.assigns() || (Binary && Binary->hasStoredFPFeatures()))
    return (void)unknownPlace(E);
  const clang::Expr *Left =
      Binary ? Binary->getLHS()
             : llvm::cast<clang::UnaryOperator>(E)->getSubExpr();
  const QualType T = Left->getType();
  if (T->isRecordType())
    return assignObject(Left, Binary->getRHS());
  if (T->isPointerType()) {
    const Place To = place(Left);
    const bool Back =
        Does.Kind == clang::OO_MinusMinus || Does.Kind == clang::OO_MinusEqual;
    return storePointer(
        To, !Binary ? advance(loadPointer(To, T), Back ? -1 : 1)
            : Binary->isCompoundAssignmentOp()
                ? advance(loadPointer(To, T), Binary->getRHS(), Back)
                : pointer(Binary->getRHS()));
  }
  if (Binary && !Binary->isCompoundAssignmentOp()) {
    const clang::Expr *Right = bare(Binary->getRHS());
    if (isa<clang::DeclRefExpr>(bare(Left)))
      WholeCall = Right->IgnoreImpCasts();
    // In `a = b = 0`, the inner assignment is a statement of its own.
    const auto *Inner =
        dyn_cast<clang::BinaryOperator>(Right->IgnoreImpCasts());
    const bool IsChain = Inner && Inner->getOpcode() == clang::BO_Assign &&
                         AST.hasSameUnqualifiedType(Inner->getType(), T);
    const Place To = place(Left);
    if (IsChain) {
      const Place Middle = place(Inner->getLHS());
      effect(Inner);
      return store(To, T, load(Middle, T));
    }
    return store(To, T, value(Right));
  }
  const auto *Compound = dyn_cast<clang::CompoundAssignOperator>(E);
  const QualType Common = Compound ? Compound->getComputationLHSType()
                          : AST.isPromotableIntegerType(T)
                              ? AST.getPromotedIntegerType(T)
                              : T;
  const Value Right = Compound ? value(Compound->getRHS())
                               : convert(integer(AST.IntTy, 1), Common);
  const Place To = place(Left);
  const Value Result =
      arithmetic(Compound ? clang::BinaryOperator::getOpForCompoundAssignment(
                                Compound->getOpcode())
                 : Does.Kind == clang::OO_PlusPlus ? clang::BO_Add
                                                   : clang::BO_Sub,
                 Compound ? Compound->getComputationResultType() : Common,
                 convert(load(To, T), Common), Right);
  store(To, T, convert(Result, T));
}

void Reader::statement(const clang::Stmt *S) {
  if (++Size > MaxStatements)
    fail("it is too long");
  if (failed() || isa<clang::NullStmt>(S))
    return;
  if (const auto *List = dyn_cast<clang::CompoundStmt>(S)) {
    if (List->hasStoredFPFeatures())
      fail("a pragma changes its arithmetic");
    statements({List->body_begin(), List->body_end()});
  } else if (const auto *Declarations = dyn_cast<clang::DeclStmt>(S)) {
    for (const clang::Decl *Each : Declarations->decls())
      declare(Each);
  } else if (const auto *If = dyn_cast<clang::IfStmt>(S)) {
    branch(If, {});
  } else if (const auto *For = dyn_cast<clang::ForStmt>(S)) {
    forLoop(For);
  } else if (const auto *Range = dyn_cast<clang::CXXForRangeStmt>(S)) {
    rangeLoop(Range);
  } else if (const auto *While = dyn_cast<clang::WhileStmt>(S);
             While && !While->getConditionVariable()) {
    generalLoop(While->getCond(), While->getBody(), nullptr, true);
  } else if (const auto *Do = dyn_cast<clang::DoStmt>(S)) {
    generalLoop(Do->getCond(), Do->getBody(), nullptr, false);
  } else if (isJump(S)) {
    jump(S);
  } else if (const auto *Marked = dyn_cast<clang::AttributedStmt>(S);
             Marked &&
             all_of(Marked->getAttrs(),
                    IsaPred<clang::LikelyAttr, clang::UnlikelyAttr>)) {
    statement(Marked->getSubStmt());
  } else if (const auto *E = dyn_cast<clang::Expr>(S)) {
    effect(E);
  } else {
    unknownPlace(S);
  }
}

} // namespace depragma::nest
