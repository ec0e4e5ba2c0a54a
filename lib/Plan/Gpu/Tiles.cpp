//===- Tiles.cpp - Which operands of a nest go through shared memory ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Staging loads an element earlier than its iteration would, and in another
// thread. The iterations are independent, so no other iteration stores to that
// element, and only the iteration's own stores matter:
//
//   z[i * n + j] = x[j * n + i];       The load comes before any store.
//
//   for (k = 0; k < n; k++)            All of row i reads x[i * n + k], so no
//     z[i * n + j] +=                  iteration may store to it. That is why
//       x[i * n + k] * y[k * n + j];   both loops must have several iterations.
//
//   for (k = start[i]; k < start[i + 1]; k++)    The steps store nothing, so
//     sum += a[k] * x[column[k]];                their loads may all come
//     first.
//
// A staged load must also be one that every iteration is sure to make.
//
//===----------------------------------------------------------------------===//

#include "Nests.h"
#include "Strides.h"

using namespace clang;

namespace depragma::gpu {

/// The most bytes for one iteration in registers, and in shared memory.
static constexpr uint64_t LargestState = 24, LargestOperands = 32;
/// The most bytes of operands for one step of each kind of tile.
static constexpr uint64_t LargestSweep = 64, LargestRagged = 16,
                          LargestMarch = 256;

namespace {

class TilePlanner {
public:
  TilePlanner(Planning &P, Mapping &S)
      : P(P), S(S), Nest(P, S),
        Row(S.OnAxes ? S.loopOn(1).Form.Counter : nullptr),
        Column(S.loopOn(0).Form.Counter),
        Outer(S.Loops.size() > 2 ? S.loopOn(2).Form.Counter : nullptr) {}

  std::optional<ProductTiles> product() {
    std::vector<const Stmt *> All = statementsOf(S.Body);
    auto Found =
        llvm::find_if(All, [&](const Stmt *Each) { return stepsOf(Each); });
    if (Found == All.end())
      return std::nullopt;
    Made = {
        {All.begin(), Found}, {std::next(Found), All.end()}, *stepsOf(*Found)};
    const Loop &Steps = Made.Steps;
    const Stmt *Body = loopBody(Steps.Statement);
    Effects Inside = P.effects({Body});
    for (const Operand &Part : {Steps.First, Steps.Bound, Steps.Step})
      Made.IsRagged |= Part && !isInvariant(Part.Value);
    if (!isInteger(Steps) || jumpsOut(Body) || Inside.changes(Steps.Counter) ||
        !findState(Inside) || mayKeepAddress())
      return std::nullopt;
    if (Made.IsRagged)
      return Row ? std::nullopt : ragged(Body, Inside);
    if (!Row)
      return sweep(Body);
    findSum(Body);
    Made.StepUsesCounters = false;
    if (!takeOperands(Body, true) || Made.Left.Operands.empty() ||
        Made.Right.Operands.empty() ||
        bytes(Made.Left.Operands) + bytes(Made.Right.Operands) >
            LargestOperands)
      return std::nullopt;
    for (ProductTiles::Side *Side : {&Made.Left, &Made.Right})
      Side->AlongSteps = Nest.step(Side->Operands.front().Uses.front(),
                                   Steps.Counter) == Strides::Step::Near;
    // An operand's piece works out its constants again, after any store.
    auto HasNeeds = [](const Staged &Each) { return !Each.Needs.empty(); };
    Made.IsExact =
        !Made.Sum && (!storesToMemory(P.effects(Made.Before)) ||
                      (llvm::none_of(Made.Left.Operands, HasNeeds) &&
                       llvm::none_of(Made.Right.Operands, HasNeeds)));
    return std::move(Made);
  }

  std::optional<TurnTiles> turn() {
    TurnTiles Turned;
    for (const Expr *From : firstLoads())
      if (isTurned(From))
        stage(From, {Outer, Row, Column}, Turned.Operands);
    for (const Stmt *Each : statementsOf(S.Body))
      if (const Expr *Target = stored(Each))
        findUpdated(Target, Turned.Operands);
    return Turned.Operands.empty() || bytes(Turned.Operands) > LargestOperands
               ? std::nullopt
               : std::optional(std::move(Turned));
  }

  std::optional<March> march() {
    const Loop &Along = S.loopOn(S.Loops.size() - 1).Form;
    std::vector<Staged> All;
    for (const Expr *From : firstLoads())
      stage(From, {Outer, Row, Column}, All);
    auto Becomes = [&](const Staged &Later, const Staged &Earlier) {
      return &Later != &Earlier &&
             Nest.becomes(Later.Uses.front(), Earlier.Uses.front(),
                          Along.Counter);
    };
    March Kept;
    for (const Staged &Each : All)
      if (llvm::any_of(All, [&](const Staged &Other) {
            return Becomes(Each, Other) || Becomes(Other, Each);
          }))
        Kept.Operands.push_back(Each);
    for (const Staged &Each : Kept.Operands) {
      auto Found = llvm::find_if(Kept.Operands, [&](const Staged &Other) {
        return Becomes(Each, Other);
      });
      Kept.Earlier.push_back(
          Found == Kept.Operands.end()
              ? std::nullopt
              : std::optional<size_t>(Found - Kept.Operands.begin()));
    }
    return Along.LiteralStep != 1 || Kept.Operands.empty() ||
                   bytes(Kept.Operands) > LargestMarch
               ? std::nullopt
               : std::optional(std::move(Kept));
  }

  static bool isInteger(const Loop &L) {
    return !L.IsRangeBased && L.First && typeOf(L.Counter)->isIntegerType();
  }

private:
  uint64_t bytes(QualType T) const {
    return llvm::alignTo(P.ast().getTypeSizeInChars(T).getQuantity(), 4);
  }
  uint64_t bytes(ArrayRef<Staged> Operands) const {
    uint64_t Sum = 0;
    for (const Staged &Each : Operands)
      Sum += llvm::alignTo(bytes(Each.Uses.front()->getType()), 8);
    return Sum;
  }

  bool isInvariant(const Expr *E) const {
    Strides::Inputs From = Nest.inputsOf(E);
    return From.varyOnlyWith({}) && From.Constants.empty() && !From.ReadsMemory;
  }

  bool storesToMemory(const Effects &Does) const {
    return Does.All.HasSideEffects ||
           llvm::any_of(Does.Used, [&](const ValueDecl *Variable) {
             return Does.changes(Variable) && !isOwn(Variable);
           });
  }

  /// Whether it is a scalar of the iteration's that no pointer can reach.
  bool isOwn(const ValueDecl *Variable) const {
    return (S.hasCopyOf(Variable) ||
            (Nest.Body.Declared.contains(Variable) && isAutomatic(Variable) &&
             !isAlias(Variable))) &&
           typeOf(Variable)->isScalarType() &&
           !typeOf(Variable)->isVariablyModifiedType() &&
           !Nest.Body.Escaped.contains(Variable);
  }

  /// Whether the nest has another variable of that name. The pieces of a tiled
  /// nest declare variables outside their own scopes, where the two would
  /// clash.
  bool hasNamesake(const ValueDecl *Variable) const {
    auto IsNamesake = [&](const ValueDecl *Other) {
      return Other && Other != Variable &&
             Other->getDeclName() == Variable->getDeclName();
    };
    return llvm::any_of(Nest.Body.Used, IsNamesake) ||
           llvm::any_of(Nest.Body.Declared, IsNamesake) ||
           llvm::any_of(std::array{Outer, Row, Column}, IsNamesake);
  }

  /// Adds `E` to `All`, if any thread can work out its address from `Counters`.
  Staged *stage(const Expr *E, ArrayRef<const ValueDecl *> Counters,
                std::vector<Staged> &All) {
    Strides::Inputs From = Nest.inputsOf(E);
    if (!From.varyOnlyWith(Counters) ||
        E->getType()->isVariablyModifiedType() ||
        llvm::any_of(From.Constants,
                     [&](const VarDecl *Each) { return hasNamesake(Each); }))
      return nullptr;
    auto Same = llvm::find_if(All, [&](const Staged &Each) {
      return areSameExpression(Each.Uses.front(), E, P.ast());
    });
    if (Same == All.end())
      return &All.emplace_back(
          Staged{{E}, {From.Constants.begin(), From.Constants.end()}});
    if (!llvm::is_contained(Same->Uses, E))
      Same->Uses.push_back(E);
    return &*Same;
  }

  void addSureLoads(const Stmt *Code, std::vector<const Expr *> &Into) const {
    if (P.Plans.Tree.find(Code))
      return;
    if (const Expr *From = loaded(Code))
      return Into.push_back(From);
    for (const Stmt *Child : Code->children())
      if (Child && isAlwaysRun(Child, Code))
        addSureLoads(Child, Into);
  }

  /// The elements that each iteration loads before it stores to memory.
  std::vector<const Expr *> firstLoads() const {
    std::vector<const Expr *> Found;
    for (const Stmt *Each : statementsOf(S.Body)) {
      // The operands of an assignment are evaluated before it stores.
      const auto *Store = dyn_cast<BinaryOperator>(Each);
      if (!storesToMemory(Store && Store->isAssignmentOp()
                              ? P.effects({Store->getLHS(), Store->getRHS()})
                              : P.effects({Each})))
        addSureLoads(Each, Found);
      if (storesToMemory(P.effects({Each})))
        break;
    }
    return Found;
  }

  //--- Products ---------------------------------------------------------------

  std::optional<Loop> stepsOf(const Stmt *Code) {
    const Construct *Marked = P.Plans.Tree.find(Code);
    const Stmt *For = Marked ? Marked->Body : Code;
    if (!isa_and_present<ForStmt>(For) || (Marked && !isPlainInner(*Marked)))
      return std::nullopt;
    return readLoop(P, constructOf(S), For);
  }

  /// Whether one thread can run the construct's loop with no copies.
  bool isPlainInner(const Construct &C) const {
    return (C.Dir->isOpenACC() || C.runsAlone()) && !C.sharesLoop() &&
           llvm::all_of(P.Plans[C].Privates, [&](const PrivateCopy &Copy) {
             return Copy.Variable == assignedCounter(C.Body)
                        ? !Copy.Last
                        : Copy.Reduces && Copy.Reduces->Declared.empty() &&
                              isOwn(Copy.Variable);
           });
  }

  bool findState(const Effects &Inside) {
    Effects Before = P.effects(Made.Before), After = P.effects(Made.After);
    const ValueDecl *Counter = Made.Steps.Counter;
    if (Before.Used.contains(Counter) || After.Used.contains(Counter) ||
        (!Made.Steps.DeclaresCounter && P.isMapped(Counter) &&
         !isOwn(Counter) && P.Inside.changes(Counter)))
      return false;
    if (hasNamesake(Column) || (Row && hasNamesake(Row)))
      return false;
    uint64_t Bytes = 0;
    for (const ValueDecl *Variable : Nest.Body.Used) {
      auto Copy = llvm::find_if(S.Privates, [&](const Private &Each) {
        return Each.Variable == Variable;
      });
      bool IsCopy = Copy != S.Privates.end();
      bool IsUsedLater =
          Inside.Used.contains(Variable) || After.Used.contains(Variable);
      if (Variable == Counter || !IsUsedLater ||
          !(IsCopy || Before.Declared.contains(Variable)))
        continue;
      // A reduction's copy stays the thread's, and takes values in any order.
      if (IsCopy && Copy->Reduces && !Inside.Used.contains(Variable))
        continue;
      if (!isOwn(Variable) || (IsCopy && Copy->Reduces) ||
          hasNamesake(Variable))
        return false;
      Made.State.push_back(Variable);
      Bytes += Nest.Body.changes(Variable) ? bytes(typeOf(Variable)) : 0;
    }
    return (!Row || Bytes <= LargestState) &&
           llvm::none_of(Before.Declared, [&](const ValueDecl *Variable) {
             const auto *Own = dyn_cast<VarDecl>(Variable);
             return !Own || Own->needsDestruction(P.ast()) ||
                    Own->getType()->isVariablyModifiedType();
           });
  }

  /// Whether the code before the steps may leave a pointer to a variable of the
  /// iteration's. Only the state outlives that code, and at another address.
  bool mayKeepAddress() const {
    Effects Before = P.effects(Made.Before);
    if (!Before.All.HasSideEffects && !P.Inside.All.Reinterprets &&
        llvm::all_of(Made.State, [](const ValueDecl *Variable) {
          return typeOf(Variable)->isArithmeticType();
        }))
      return false;
    auto IsIterations = [&](const ValueDecl *Variable) {
      return Variable &&
             (Before.Declared.contains(Variable) || S.hasCopyOf(Variable));
    };
    int Exposures = 0;
    for (const Stmt *Whole : Made.Before)
      anyNode(Whole, [&](const Stmt *Each) {
        const auto *Cast = dyn_cast<ImplicitCastExpr>(Each);
        const Expr *ByValue = Cast && Cast->getCastKind() == CK_LValueToRValue
                                  ? Cast->getSubExpr()
                                  : stored(Each);
        Exposures += IsIterations(variableAt(Each));
        Exposures -=
            ByValue && IsIterations(variableAt(ByValue->IgnoreParens()));
        return false;
      });
    return Exposures != 0 ||
           llvm::any_of(Before.Declared, [](const ValueDecl *Variable) {
             return !Variable->getType()->isScalarType();
           });
  }

  std::optional<ProductTiles> sweep(const Stmt *Body) {
    std::vector<const Expr *> Loads;
    addSureLoads(Body, Loads);
    // If the steps store nothing, what each of them loads can be loaded once.
    bool KeepsMemory = !storesToMemory(P.effects({Body}));
    for (const Expr *From : Loads) {
      Strides::Inputs Inputs = Nest.inputsOf(From);
      if (Inputs.Varying.contains(Made.Steps.Counter))
        stage(From, {Made.Steps.Counter}, Made.Right.Operands);
      else if (KeepsMemory && Inputs.Constants.empty() &&
               bytes(Made.Left.Operands) < LargestSweep)
        stage(From, {Column}, Made.Left.Operands);
    }
    std::optional<llvm::APSInt> Bound =
        constantValue(Made.Steps.Bound.Value, P.ast());
    return Made.Right.Operands.empty() || (Bound && *Bound < 32) ||
                   bytes(Made.Right.Operands) > LargestSweep
               ? std::nullopt
               : std::optional(std::move(Made));
  }

  /// A guess at whether an iteration's steps begin where another's end, as they
  /// do if a table gives both bounds.
  bool mayAdjoin(const Loop &Steps) const {
    return llvm::all_of(std::array{Steps.First, Steps.Bound},
                        [&](const Operand &Part) {
                          Strides::Inputs From = Nest.inputsOf(Part.Value);
                          return From.ReadsMemory && !From.Varying.empty();
                        });
  }

  /// The steps only compute, so their bounds and operands stay as they are.
  /// Few of a warp's threads take steps at a time, so a step must be short.
  std::optional<ProductTiles> ragged(const Stmt *Body, const Effects &Inside) {
    const Loop &Steps = Made.Steps;
    Effects Bounds = P.effects({Steps.First.Value, Steps.Bound.Value});
    if (Steps.LiteralStep != 1 || Steps.Test != OO_Less ||
        P.ast().getTypeSize(typeOf(Steps.Counter)) < 32 ||
        Bounds.All.HasSideEffects || !Bounds.Written.empty() ||
        !mayAdjoin(Steps) ||
        llvm::any_of(Bounds.Used,
                     [&](const ValueDecl *Variable) {
                       return Variable == Steps.Counter ||
                              Inside.changes(Variable);
                     }) ||
        !isTiny(Body) || !takeOperands(Body, true) ||
        !Made.Right.Operands.empty() || Made.Left.Operands.empty() ||
        bytes(Made.Left.Operands) > LargestRagged)
      return std::nullopt;
    std::swap(Made.Left, Made.Right);
    return std::move(Made);
  }

  /// Takes the element that every step stores to, if there is one.
  void findSum(const Stmt *Body) {
    for (const Stmt *Each : statementsOf(Body)) {
      const Expr *Target = stored(Each);
      std::vector<Staged> Found;
      if (Made.Sum || !Target || !Strides::isElement(Target) ||
          !stage(Target, {Outer, Row, Column}, Found))
        continue;
      // The steps must not change its address.
      bool IsFixed = llvm::none_of(Found.front().Needs, [&](const VarDecl *D) {
        return !llvm::is_contained(Made.State, D) &&
               !P.effects(Made.Before).Declared.contains(D);
      });
      if (IsFixed && !P.effects({Target}).Calls &&
          !anyNode(Target, [&](const Stmt *Part) {
            return loaded(Part) &&
                   !Nest.inputsOf(loaded(Part)).varyOnlyWith({Outer, Row});
          }))
        Made.Sum = Staged{{Target}, {}, true};
    }
  }

  /// Whether `Code` does nothing but compute with operands and the state.
  bool takeOperands(const Stmt *Code, bool IsSure) {
    if (!Code)
      return true;
    if (P.Plans.Tree.find(Code))
      return false;
    const auto *E = dyn_cast<Expr>(Code);
    if (E && Made.Sum && Strides::isElement(E) &&
        areSameExpression(E, Made.Sum->Uses.front(), P.ast())) {
      if (E != Made.Sum->Uses.front())
        Made.Sum->Uses.push_back(E);
      return true;
    }
    const ValueDecl *Step = Made.Steps.Counter;
    if (const Expr *From = loaded(Code);
        From &&
        !(Made.Sum && areSameExpression(From, Made.Sum->Uses.front(), P.ast())))
      return IsSure &&
             (stage(From, {Outer, Row, Step}, Made.Left.Operands) ||
              stage(From, {Outer, Column, Step}, Made.Right.Operands));
    if (const Expr *Target = stored(Code);
        Target && namedVariable(Target) && !isOwn(namedVariable(Target)))
      return false;
    if (const ValueDecl *Variable = E ? namedVariable(E) : nullptr) {
      Made.StepUsesCounters |=
          llvm::is_contained({Row, Column, Step}, Variable);
      return !E->getType().isVolatileQualified();
    }
    if (const auto *Call = dyn_cast<CallExpr>(Code))
      return Call->getBuiltinCallee() &&
             !P.effects({Call}).All.HasSideEffects &&
             llvm::all_of(Call->arguments(), [&](const Expr *Each) {
               return Each->isPRValue() &&
                      Each->getType()->isArithmeticType() &&
                      takeOperands(Each, IsSure);
             });
    bool IsPlain =
        !Strides::isElement(Code) &&
        isa<CompoundStmt, DeclStmt, NullStmt, IfStmt, ParenExpr, CastExpr,
            BinaryOperator, UnaryOperator, ConditionalOperator, DeclRefExpr,
            IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr,
            SubstNonTypeTemplateParmExpr>(Code) &&
        !(E && E->getType()->isRecordType()) &&
        !(isa<UnaryOperator>(Code) && asOperation(Code).Kind == OO_Star);
    return IsPlain && llvm::all_of(Code->children(), [&](const Stmt *Child) {
             return takeOperands(Child, IsSure && isAlwaysRun(Child, Code));
           });
  }

  //--- Transposed operands ----------------------------------------------------

  bool isTurned(const Expr *E) const {
    return Nest.step(E, Row) == Strides::Step::Near &&
           Nest.step(E, Column) == Strides::Step::Far;
  }

  /// An element that every iteration stores to can stay in shared memory, if
  /// `restrict` shows that the body reaches it in no other way.
  void findUpdated(const Expr *Target, std::vector<Staged> &All) {
    const auto *Element = dyn_cast<ArraySubscriptExpr>(Target);
    const ValueDecl *Base =
        Element ? namedVariable(Element->getBase()) : nullptr;
    const Argument *Given = Base ? P.InRegion->find(Base) : nullptr;
    if (!Given || !Given->Type.isRestrictQualified() || !isTurned(Target) ||
        !Strides::isElement(Target) ||
        anyNode(S.Body, llvm::IsaPred<LambdaExpr>) ||
        Nest.inputsOf(Element->getIdx()).ReadsMemory ||
        !Nest.inputsOf(Target).varyOnlyWith({Outer, Row, Column}))
      return;
    std::vector<const Expr *> Uses;
    size_t Mentions = 0;
    anyNode(S.Body, [&](const Stmt *Each) {
      Mentions += variableAt(Each) == Base;
      const auto *Value = dyn_cast<Expr>(Each);
      const Expr *Used = stored(Each) ? stored(Each) : loaded(Each);
      if (Value && Used && areSameExpression(Used, Target, P.ast()))
        Uses.push_back(Used);
      return false;
    });
    for (const Expr *Each : Uses)
      if (Staged *Kept = Uses.size() == Mentions
                             ? stage(Each, {Outer, Row, Column}, All)
                             : nullptr)
        Kept->IsWritten = true;
  }

  Planning &P;
  Mapping &S;
  Strides Nest;
  /// The counters on the y, x and z axes. Null for an axis with no loop.
  const ValueDecl *Row, *Column, *Outer;
  ProductTiles Made;
};

} // namespace

void planTiles(Planning &P, Mapping &S) {
  // The body goes into lambdas.
  if (S.Choice || jumpsOut(S.Body) ||
      anyNode(S.Body,
              llvm::IsaPred<GotoStmt, LabelStmt, CompoundLiteralExpr>) ||
      P.Inside.All.Opaque || P.Inside.All.Synchronises ||
      llvm::any_of(S.Loops,
                   [](const ParallelLoop &Each) {
                     return !Each.Check.empty() ||
                            !TilePlanner::isInteger(Each.Form);
                   }) ||
      llvm::any_of(S.Privates, [](const Private &Copy) {
        return Copy.First || Copy.Last ||
               !typeOf(Copy.Variable)->isScalarType() || Copy.isPointee();
      }))
    return;
  if (std::optional<ProductTiles> Product = TilePlanner(P, S).product())
    S.Tiles = std::move(*Product);
  else if (!S.OnAxes)
    return;
  else if (std::optional<TurnTiles> Turn = TilePlanner(P, S).turn())
    S.Tiles = std::move(*Turn);
  else if (std::optional<March> Kept = TilePlanner(P, S).march())
    S.Tiles = std::move(*Kept);
}

} // namespace depragma::gpu
