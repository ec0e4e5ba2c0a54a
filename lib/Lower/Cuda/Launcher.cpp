//===- Launcher.cpp - A region's kernels and their launcher ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc parallel loop     __global__ void f_parallel_1(int n, ...)
//   {...} for (...) ...           -->   int n = dp_call.value<int>(0);  ...
//                                 f_parallel_1<<<grid, block, 0, stream>>>(n,
//                                 ...);
//
//===----------------------------------------------------------------------===//

#include "Launcher.h"
#include "Printer.h"

using namespace clang;

namespace depragma::cuda {

static QualType declaredType(const NamedDecl *D) {
  const auto *Typedef = dyn_cast<TypedefNameDecl>(D);
  return Typedef ? Typedef->getUnderlyingType() : typeOf(cast<ValueDecl>(D));
}

bool isPassedUnsized(const Context &Cx, const Construct &Written,
                     const ValueDecl *Variable) {
  QualType T = typeOf(Variable);
  return T->isArrayType() &&
         (T->isVariablyModifiedType() || T->isIncompleteArrayType() ||
          Cx.Plans.accessTo(Variable, Written.Parent) == Access::Decayed);
}

static StringRef useName(Passing How) {
  return How == Passing::Pointer    ? "DP_CUDA_POINTER"
         : How == Passing::Snapshot ? "DP_CUDA_SNAPSHOT"
         : How == Passing::Lent     ? "DP_CUDA_LENT"
         : How == Passing::Borrowed ? "DP_CUDA_BORROWED"
                                    : "DP_CUDA_MAPPED";
}

namespace {

/// What a launcher has, and may hand on to a kernel.
struct Held {
  Printer::Key What;
  /// In the launcher and in a kernel's parameters, and in the user's code.
  std::string Name, InCode;
  Text Parameter;
  /// Declares `InCode` in a kernel, if that is another name.
  Text Alias = {};
  bool IsOnHost = true;
};

class LauncherWriter {
public:
  LauncherWriter(Module &M, const Region &R, const Construct &Written,
                 VariableList &List)
      : M(M), Write(M.Write), AST(M.AST), R(R), Written(Written), List(List),
        Host(M, *R.Plans) {}

  Text run() {
    M.At = Written.Dir->Location;
    for (const Argument &Each : R.Arguments)
      take(Each);
    askForSizes();
    Work.addLine(steps(R.Steps));
    M.defineFunctions();
    std::vector<Text> Needs;
    if (M.UsesHeap)
      Needs.emplace_back("DP_CUDA_HEAP");
    if (R.Recurses || M.HasImports)
      Needs.emplace_back("DP_CUDA_STACK");
    return Write(R"(
      $variables
      dp_call.submit($needs, [=](dp::stream &dp_stream) {
        $work
      });)",
                 Taken, Needs.empty() ? "0" : join(Needs, " | "), Work);
  }

private:
  void hold(Held Value) {
    if (Value.IsOnHost)
      Host.offer(Value.What, Value.Name);
    Holdings.push_back(std::move(Value));
  }

  void takeExtents(const Argument &Given) {
    unsigned Index = 0;
    for (const ArrayType *Array :
         dimensions(declaredType(Given.Variable), AST)) {
      const auto *Varying = dyn_cast<VariableArrayType>(Array);
      if (!Varying)
        continue;
      unsigned Own = Index++;
      if (llvm::any_of(Holdings, [&](const Held &Each) {
            return Each.What == Varying->getSizeExpr();
          }))
        continue;
      std::string Name =
          M.Cx.nameFor(Given.Variable, "extent" + std::to_string(Own));
      Taken.addLine(Write("const dp::size_t $name = dp_call.number($position);",
                          Name,
                          std::to_string(List.extent(Given.Written, Own))));
      hold({Varying->getSizeExpr(), Name, Name, "dp::size_t " + Name});
    }
  }

  Text links(const Argument &Given) const {
    std::vector<Text> Parts;
    for (const Link &Each : Given.Links)
      Parts.push_back(Write("{$offset, $use, $bytes}",
                            std::to_string(Each.Offset), useName(Each.Target),
                            std::to_string(Each.Bytes)));
    return Parts.empty() ? Text() : ", {" + Write.list(Parts, 60) + "}";
  }

  void takeThis(const Argument &Given) {
    const auto *Method = dyn_cast<CXXMethodDecl>(R.Of->Function);
    while (Method && Method->getParent()->isLambda())
      Method = dyn_cast<CXXMethodDecl>(Method->getParent()->getDeclContext());
    QualType Object = Method->getFunctionObjectParameterType();
    M.use(Object);
    This = Write("dp_this").str();
    Taken.addLine(
        Write("auto *$name = dp_call.object<$type>($position, $use$links);",
              This, M.type(Object), std::to_string(List.position(nullptr)),
              useName(Given.How), links(Given)));
    hold({&This,
          This,
          This,
          M.type(AST.getPointerType(Object), This),
          {},
          false});
  }

  /// Whether a pointer to its first element can stand for the array.
  bool alwaysDecays(const ValueDecl *Array) const {
    int Others = 0;
    anyNode(R.Of->Body, [&](const Stmt *S) {
      const auto *Cast = dyn_cast<CastExpr>(S);
      Others += isa<DeclRefExpr, MemberExpr>(S) &&
                namedVariable(cast<Expr>(S)) == Array;
      Others -= Cast && Cast->getCastKind() == CK_ArrayToPointerDecay &&
                namedVariable(Cast->getSubExpr()) == Array;
      return false;
    });
    return Others == 0;
  }

  /// `restrict` would let a thread keep a value past a barrier.
  QualType withoutRestrict(QualType T) const {
    if (T.isRestrictQualified() && !R.Of->Children.empty())
      return T.getUnqualifiedType();
    return T.isRestrictQualified() ? T.getUnqualifiedType().withRestrict()
                                   : T.getUnqualifiedType();
  }

  void take(const Argument &Given) {
    if (!Given.Variable)
      return takeThis(Given);
    takeExtents(Given);
    if (Given.How == Passing::Nothing)
      return;
    const auto *Variable = cast<ValueDecl>(Given.Variable);
    if (const auto *Field = dyn_cast<FieldDecl>(Variable);
        Field && Field->isBitField())
      M.refuse("it uses the bit-field " + quoted(Field));
    M.use(typeOf(Variable));
    std::string Position = std::to_string(List.position(Given.Written));
    if (Given.isByValue())
      takeValue(Given, Variable, Position);
    else
      takeObject(Given, Variable, Position);
  }

  void takeValue(const Argument &Given, const ValueDecl *Variable,
                 StringRef Position) {
    QualType T = withoutRestrict(typeOf(Variable));
    std::string Name = M.localName(Variable);
    std::string Type = M.type(T.getUnqualifiedType());
    bool IsShaped = T->isVariablyModifiedType();
    Text Value;
    if (Given.How == Passing::Read) {
      std::string Pending = M.Cx.nameFor(Variable, "pending");
      Taken.addLine(Write("auto $pending = dp_call.read<$type>($position);",
                          Pending, Type, Position));
      Value = Write("dp_stream.read($pending)", Pending);
    } else if (Given.How == Passing::Value && !IsShaped) {
      Value = Write("dp_call.value<$type>($position$links)", Type, Position,
                    links(Given));
    } else if (Given.How == Passing::Value) {
      Value = Write("dp_call.value<void *>($position)", Position);
    } else {
      std::string Pointee = IsShaped ? "void" : M.type(T->getPointeeType());
      Value =
          Given.How == Passing::Pointer
              ? Write("dp_call.pointer<$type>($position)", Pointee, Position)
              : Write("dp_call.pointee<$type>($position, $use)", Pointee,
                      Position, useName(Given.How));
    }
    (Given.How == Passing::Read ? Work : Taken)
        .addLine(Write("$declaration = $value;",
                       M.type(T.getUnqualifiedType(), Name),
                       IsShaped ? Host.shaped(T, Value) : Value));
    hold({Variable, Name, Name, M.type(T, Name)});
  }

  void takeObject(const Argument &Given, const ValueDecl *Variable,
                  StringRef Position) {
    QualType T = typeOf(Variable);
    std::string Name = M.localName(Variable);
    bool IsUnsized =
        isPassedUnsized(M.Cx, Written, cast<ValueDecl>(Given.Written));
    bool Decays = T->isArrayType() &&
                  (T->isVariablyModifiedType() || T->isIncompleteArrayType() ||
                   alwaysDecays(Variable));
    if (T->isPointerType() && T->isVariablyModifiedType())
      M.refuse("it maps the pointer " + quoted(Variable) +
               ", whose rows vary in length");
    std::string Type = T->isVariablyModifiedType() || T->isIncompleteType()
                           ? "void"
                           : M.type(T);
    Text Value = Given.How == Passing::InPlace
                     ? Write("dp_call.in_place<$type>($position, $size)", Type,
                             Position, IsUnsized ? "0" : "sizeof(" + Type + ")")
                     : Write("dp_call.$function<$type>($position, $use$links)",
                             IsUnsized ? "elements" : "object", Type, Position,
                             useName(Given.How), links(Given));
    QualType Pointer =
        Decays ? AST.getArrayDecayedType(T) : AST.getPointerType(T);
    if (Decays)
      Value = T->isVariablyModifiedType() ? Host.shaped(T, Value)
              : Type == "void"            ? "(" + M.type(Pointer) + ")" + Value
                                          : "*" + Value;
    std::string Own = Decays ? Name : M.Cx.nameFor(Variable, "address");
    Taken.addLine(Write("$declaration = $value;", M.type(Pointer, Own), Value));
    hold({Variable, Own, Name, M.type(Pointer, Own),
          Decays ? Text()
                 : Write("$reference = *$pointer;", M.type(T, "&" + Name), Own),
          false});
  }

  Text clause(const Construct &C, const Expression &E) {
    return Host.expression(C[E]);
  }

  /// What the region's own directive asks for, the runtime has seen to.
  void askForSizes() {
    if (R.Of->Dir->isOpenACC() && R.Of->Leaves.size() > 1 &&
        !M.Cx.Plans[Written].UsesAllCores &&
        !(R.Teams && R.Of->Dir->find(ClauseKind::NumTeams)))
      Work.addLine(Write("dp_stream.ask_blocks(0);"));
    if (!R.Teams || R.Teams == R.Of)
      return;
    const Directive &D = *R.Teams->Dir;
    const Clause *Count = D.find(ClauseKind::NumTeams);
    Work.addLine(Count ? Write("dp_stream.ask_blocks($count);",
                               clause(*R.Teams, Count->Arguments.back().Value))
                       : Write("dp_stream.ask_teams();"));
    if (const Clause *Limit = D.find(ClauseKind::ThreadLimit))
      Work.addLine(Write("dp_stream.limit_threads($count);",
                         clause(*R.Teams, Limit->Value)));
  }

  Text steps(const std::vector<Step> &All) {
    size_t Outer = Holdings.size();
    Text Result;
    for (const Step &Each : All) {
      if (Each.Launches) {
        Result.addLine(
            launch(*Each.Launches, All.size() > 1 || &All != &R.Steps));
      } else if (Each.Declares) {
        Result.addLine(Host.statement(Each.Declares));
        for (const Decl *D : Each.Declares->decls())
          holdLocal(cast<VarDecl>(D));
      } else {
        Result.addLine(Each.Repeats ? repeat(Each)
                                    : block({}, steps(Each.Body)));
      }
    }
    Holdings.resize(Outer);
    return Result;
  }

  Text block(const Text &Head, const Text &Inside) const {
    return Write(R"(
      $head{
        $inside
      })",
                 Head, Inside);
  }

  void holdLocal(const ValueDecl *Variable) {
    std::string Name = M.localName(Variable);
    hold({Variable, Name, Name, M.mutableType(typeOf(Variable), Name)});
    Known.OnHost.insert(Variable);
  }

  Text repeat(const Step &Loop) {
    const ForStmt *For = Loop.Repeats;
    const Argument *Original = R.find(Loop.Counter);
    bool IsOuter = !isa<DeclStmt>(For->getInit());
    holdLocal(Loop.Counter);
    Text Head =
        Write("for ($init $test; $step) ", Host.statement(For->getInit()),
              For->getCond() ? Host.expression(For->getCond()) : Text(),
              For->getInc() ? Host.expression(For->getInc()) : Text());
    Text Result = block(Head, steps(Loop.Body));
    Text Declaration = Holdings.back().Parameter + ";";
    Holdings.pop_back();
    Known.OnHost.erase(Loop.Counter);
    if (Original && !Original->isByValue() && Original->How != Passing::Nothing)
      Result.addLine(Write("dp_stream.store($original, $counter);",
                           M.Cx.nameFor(Loop.Counter, "address"),
                           M.localName(Loop.Counter)));
    return IsOuter ? block({}, Declaration.addLine(Result)) : Result;
  }

  Text trips(const Loop &L) {
    bool IsKnown =
        !L.IsRangeBased && !typeOf(L.Counter)->isRecordType() &&
        llvm::all_of(
            ArrayRef{L.First.Value, L.Bound.Value, L.Step.Value},
            [&](const Expr *E) { return M.All.isKnownOnHost(Known, E); });
    return IsKnown ? Host.counted(L) + ".trips" : "dp::many";
  }

  /// From `vector_length` and `num_workers`, where they are constants.
  uint64_t usualThreads(const Kernel &K) const {
    uint64_t Wanted = 1;
    for (const Clause &Each : R.Of->Dir->clauses(ClauseKind::Width)) {
      std::optional<llvm::APSInt> Value =
          constantValue((*R.Of)[Each.Value], AST);
      if (Value && *Value > 0)
        Wanted *=
            Value->getLimitedValue(1024) *
            (Each.Name == "num_workers" && llvm::range_size(R.Of->Dir->clauses(
                                               ClauseKind::Width)) == 1
                 ? 32
                 : 1);
    }
    bool IsFlat = K.Sizes && K.Sizes->To == Level::Thread;
    return Wanted == 1 ? (IsFlat || K.OneBlock ? 256 : 128)
                       : std::min<uint64_t>(llvm::alignTo(Wanted, 32),
                                            K.HasWorkers ? 256 : 1024);
  }

  /// A block fits the team that needs all of it, or else the only one.
  Text askForTeam(const Kernel &K) {
    std::vector<const Spread *> Teams;
    for (const Spread &S : llvm::make_second_range(K.Code.Spreads))
      if (S.OpenMP == Spread::Team::Opens && S.Of != R.Of)
        Teams.push_back(&S);
    llvm::sort(Teams, [](const Spread *A, const Spread *B) {
      return A->Of->DirectiveText.Begin < B->Of->DirectiveText.Begin;
    });
    for (const Spread *S : Teams)
      if (const Clause *Count = S->Of->Dir->find(ClauseKind::NumThreads);
          Count && (S->HasBarriers || Teams.size() == 1) &&
          M.All.isKnownOnHost(Known, (*S->Of)[Count->Value]))
        return Write("dp_stream.ask_threads($count);",
                     clause(*S->Of, Count->Value));
    return {};
  }

  Text shape(const Kernel &K, StringRef Name, StringRef Load) {
    Text Threads = K.Group == Level::Thread
                       ? "1"
                       : Write("dp_stream.threads($kernel, $usual)", Name,
                               std::to_string(usualThreads(K)));
    if (K.OneBlock)
      return "{1, " + Threads + "}";
    const Spread *Sizes = K.Sizes;
    std::vector<Text> Lengths;
    for (const SharedLoop &Each :
         Sizes ? Sizes->Loops : std::vector<SharedLoop>())
      Lengths.insert(Lengths.begin(), trips(Each.Form));
    if (Sizes && Sizes->OnAxes)
      return Write("dp_stream.tiled($load,\n    $lengths)", Load,
                   join(Lengths, ",\n"));
    bool IsSized =
        Sizes && llvm::count_if(K.Code.Spreads, [](const auto &Each) {
                   return Each.second.From == Level::Grid;
                 }) == 1;
    bool HasMany =
        Sizes || !R.Of->Dir->isOpenACC() || (*R.Plans)[*R.Of].UsesAllCores;
    IsSized &= llvm::none_of(
        Lengths, [](const Text &L) { return L.str() == "dp::many"; });
    return Write("dp_stream.spread<$owner>(\n    $threads, $load,\n    $trips)",
                 groupName(Sizes ? Sizes->To : Level::Block), Threads,
                 Sizes || R.Of->Dir->isOpenACC() ? Load : "dp::least_load",
                 IsSized   ? (Lengths.size() > 1 ? "1ull * " : "") +
                                 join(Lengths, " *\n")
                 : HasMany ? Text("dp::many")
                           : Text("1"));
  }

  Text launch(const Kernel &K, bool NeedsBlock) {
    Printer Code(M, *R.Plans, &K.Code);
    Code.This = This;
    for (const Held &Each : Holdings)
      Code.offer(Each.What, Each.InCode);
    bool HadHeap = std::exchange(M.UsesHeap, false);
    Text Body = Code.kernelBody(R, K);
    M.defineFunctions();
    bool HasHeap = M.UsesHeap || M.RoutinesUseHeap;
    M.UsesHeap |= HadHeap;
    std::string Name = M.freshName(M.Cx.nameOf(Written));
    std::vector<Text> Parameters, Arguments;
    Text Aliases, Before, After;
    // A counter on the host hides the variable that it is later stored in.
    for (auto [I, Each] : llvm::enumerate(Holdings)) {
      bool IsHidden = llvm::any_of(
          ArrayRef(Holdings).drop_front(I + 1),
          [&](const Held &Later) { return Later.What == Each.What; });
      if (IsHidden || !(Each.What == &This ? Code.NeedsThis
                                           : Code.Needed.contains(Each.What)))
        continue;
      Parameters.push_back(Each.Parameter);
      Arguments.emplace_back(Each.Name);
      Aliases.addLine(Each.Alias);
    }
    for (const Partials &Each : Code.Deposits) {
      Parameters.emplace_back(Each.Type + " *" + Each.Name);
      Arguments.emplace_back(Each.Name);
      Before.addLine(
          Write("auto *$name = dp_stream.partials<$type>($number, dp_shape);",
                Each.Name, Each.Type, std::to_string(PartialCount++)));
      After.addLine(Write(
          "dp_stream.combine<$operator>($original, $name, dp_shape);",
          Each.Operator, M.Cx.nameFor(Each.Variable, "address"), Each.Name));
    }
    M.add(Write(R"(
      $directive
      static __global__ void $name($parameters) {
        $aliases
        $body
      })",
                R.Of->Dir->AppliesTo == Association::Loop
                    ? ""
                    : comment(Written.Dir->Spelling),
                Name, Write.list(Parameters, Name.size() + 24), Aliases, Body)
              .blame(Written.DirectiveText.Begin));
    StringRef Load = HasHeap                 ? "dp::least_load"
                     : Code.Deposits.empty() ? "dp::full_load"
                                             : "dp::reduction_load";
    Text Launch = Write(R"(
      $team
      const dp::shape dp_shape = $shape;
      $before
      $name<<<dp_shape.grid, dp_shape.block, $bytes, dp_stream>>>(
          $arguments);
      dp_stream.launched();
      $after)",
                        askForTeam(K), shape(K, Name, Load), Before, Name,
                        R.AsksThread ? "sizeof(unsigned)" : "0",
                        Write.list(Arguments, 8), After);
    return NeedsBlock ? block({}, Launch) : Launch;
  }

  Module &M;
  const Writer &Write;
  const ASTContext &AST;
  const Region &R;
  const Construct &Written;
  VariableList &List;
  Printer Host;
  /// What the launcher knows at the current step.
  Region Known{R.Plans, R.Of, R.Teams, R.Arguments, {}, R.OnHost};
  std::vector<Held> Holdings;
  std::string This;
  Text Taken, Work;
  unsigned PartialCount = 0;
};

} // namespace

Text writeLauncher(Module &M, const Region &R, const Construct &Written,
                   VariableList &List) {
  return LauncherWriter(M, R, Written, List).run();
}

} // namespace depragma::cuda
