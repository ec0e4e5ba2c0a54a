//===- LoopNest.cpp - Loops in canonical form -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Facts/LoopNest.h"
#include "Walk.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Facts/Uses.h"
#include "depragma/Frontend/Construct.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

using namespace clang;

namespace depragma {

const Stmt *loopBody(const Stmt *Loop) {
  const auto *For = dyn_cast<ForStmt>(Loop);
  return For ? For->getBody() : cast<CXXForRangeStmt>(Loop)->getBody();
}

const ValueDecl *assignedCounter(const Stmt *Loop) {
  const auto *For = dyn_cast_if_present<ForStmt>(Loop);
  Operation Init = asOperation(For ? For->getInit() : nullptr);
  return Init.isBinary(OO_Equal) ? namedVariable(Init.Left) : nullptr;
}

unsigned loopDepth(const Construct &C, const ASTContext &AST) {
  const Clause *Collapse = C.Dir->find(ClauseKind::Collapse);
  const Clause *Tile = C.Dir->find(ClauseKind::Tile);
  std::optional<llvm::APSInt> Depth =
      Collapse ? constantValue(C[Collapse->Value], AST) : std::nullopt;
  return std::max<unsigned>(Depth ? Depth->getLimitedValue(UINT_MAX) : 1,
                            Tile ? Tile->Arguments.size() : 1);
}

std::vector<const Stmt *> directLoops(const Stmt *S) {
  if (isa<ForStmt, CXXForRangeStmt>(S))
    return {S};
  std::vector<const Stmt *> Found;
  if (isa<CompoundStmt>(S))
    for (const Stmt *Child : S->children())
      llvm::append_range(Found, directLoops(Child));
  return Found;
}

/// Whether every value of the integer type `From` is one of `To`.
static bool fitsIn(QualType From, QualType To, const ASTContext &AST) {
  bool FromSigned = From->isSignedIntegerOrEnumerationType();
  bool ToSigned = To->isSignedIntegerOrEnumerationType();
  if (FromSigned == ToSigned)
    return AST.getIntWidth(From) <= AST.getIntWidth(To);
  return ToSigned && AST.getIntWidth(From) < AST.getIntWidth(To);
}

/// The one value that a counter is initialised from, if there is just one.
static const Expr *initialValue(const VarDecl *Counter) {
  const Expr *Init = Counter->getInit();
  const Expr *Written = Init->IgnoreUnlessSpelledInSource();
  if (const auto *List = dyn_cast<InitListExpr>(Written))
    return List->getNumInits() == 1 ? List->getInit(0) : nullptr;
  if (const auto *List = dyn_cast<ParenListExpr>(Written))
    return List->getNumExprs() == 1 ? List->getExpr(0) : nullptr;
  return Counter->getInitStyle() != VarDecl::CInit &&
                 Counter->getType()->isRecordType()
             ? nullptr
             : Init;
}

namespace {

class NestReader {
public:
  NestReader(const Construct &C, const ConstructTree &Tree,
             const ParsedFile &File, const TextFinder &Finder)
      : C(C), Tree(Tree), File(File), Report(File.Report), Finder(Finder) {}

  std::optional<LoopNest> run(unsigned Depth) {
    const Stmt *Next = C.Body;
    while (readLoop(Next)) {
      if (Nest.Loops.size() == Depth)
        return checkBounds() && checkCounterTypes() && checkIntervening()
                   ? std::optional(std::move(Nest))
                   : std::nullopt;
      std::vector<const Stmt *> Inner = directLoops(loopBody(Next));
      if (Inner.size() != 1) {
        Report.error(Inner.empty() ? Next->getBeginLoc()
                                   : Inner[1]->getBeginLoc(),
                     C.Dir->quoted() + " applies to " + Twine(Depth) +
                         " nested loops, so loop " + Twine(Nest.Loops.size()) +
                         " must hold exactly one 'for' loop");
        break;
      }
      Next = Inner.front();
    }
    return std::nullopt;
  }

private:
  Operand operand(const Expr *E) const {
    return {E,
            E ? Finder.expression(E->IgnoreUnlessSpelledInSource()) : Range()};
  }

  bool readLoop(const Stmt *S) {
    Loop L;
    L.Statement = S;
    const auto *For = dyn_cast<ForStmt>(S);
    const auto *Ranged = dyn_cast<CXXForRangeStmt>(S);
    if (!(For ? readInit(L, For) && readTest(L, For) && readIncrement(L, For)
              : readRange(L, Ranged)))
      return false;
    if (Nest.hasCounter(L.Counter))
      return Report.error(S->getBeginLoc(),
                          quoted(L.Counter) +
                              " is already the counter of an outer loop");
    L.Header = Finder.tokens(
        {S->getBeginLoc(), For ? For->getRParenLoc() : Ranged->getRParenLoc()});
    Finder.fixLineNumbers(L.Header);
    if (C.sharesLoop() && !File.Source.hashLines(L.Header).empty() &&
        File.Source.straddling(L.Header).empty())
      return Report.unsupported(
          S->getBeginLoc(),
          "a loop with preprocessor directives in its header");
    const Construct *Inner = Tree.find(loopBody(S));
    L.Body = Inner ? Inner->Statement : Finder.commentedStatement(loopBody(S));
    L.Body.End = File.Source[L.Body].ends_with("}")
                     ? L.Body.End
                     : File.Source.pastComment(L.Body.End);
    L.CountsItself = For && countsItself(L);
    L.Hints = findLoopHints(S, File, Finder);
    Nest.Loops.push_back(std::move(L));
    return true;
  }

  bool readRange(Loop &L, const CXXForRangeStmt *S) {
    // `unroll` leaves such a loop as it is, and the others refuse it anyway.
    if (S->getInit() && !C.Dir->is(Leaf::Transform))
      return Report.error(
          S->getInit()->getBeginLoc(),
          "a parallel range-based loop cannot have an init-statement");
    L.IsRangeBased = L.DeclaresCounter = true;
    L.Counter = S->getLoopVariable();
    L.First = operand(S->getRangeInit());
    L.LiteralStep = 1;
    if (const TokenLog::Entry *Colon = File.Log.find(S->getColonLoc()))
      L.Declaration = Finder.tokens(
          {L.Counter->getBeginLoc(), std::prev(Colon)->Tok.getLocation()});
    return true;
  }

  bool readInit(Loop &L, const ForStmt *S) {
    const Stmt *Init = S->getInit();
    if (const auto *Declaration = dyn_cast_if_present<DeclStmt>(Init)) {
      const auto *Counter =
          Declaration->isSingleDecl()
              ? dyn_cast<VarDecl>(Declaration->getSingleDecl())
              : nullptr;
      if (Counter && Counter->hasInit() &&
          !Counter->getType()->isReferenceType()) {
        L.Counter = Counter;
        L.DeclaresCounter = true;
        L.First = operand(initialValue(Counter));
        L.Declaration = Finder.tokens(Counter->getSourceRange());
        L.Name = Finder.tokens(Counter->getLocation());
        SourceLocation TypeEnd =
            Counter->getTypeSourceInfo()->getTypeLoc().getEndLoc();
        L.DeclaratorEnd = std::max(
            L.Name.End, File.Log.expansionRange(TypeEnd).value_or(L.Name).End);
        // An attribute between the name and the `=` may change the type.
        if (const TokenLog::Entry *Value =
                File.Log.find(Counter->getInit()->getBeginLoc());
            Value && Value[-1].Tok.is(tok::equal) &&
            Value[-2].Where.End <= Value[-1].Where.Begin)
          L.DeclaratorEnd = std::max(L.DeclaratorEnd, Value[-2].Where.End);
      }
    } else if (Operation Op = asOperation(Init); Op.isBinary(OO_Equal)) {
      L.Counter = namedVariable(Op.Left);
      L.First = operand(Op.Right);
    }
    if (!L.Counter)
      return Report.error(
          Init ? Init->getBeginLoc() : S->getLParenLoc(),
          "the loop must begin by setting one counter, as in 'i = 0'");
    QualType T = typeOf(L.Counter);
    if (T->isIntegerType() && File.AST.getIntWidth(T) > 64)
      return Report.unsupported(Init->getBeginLoc(),
                                "a loop counter of more than 64 bits");
    if (T->isDependentType() || T->isIntegerType() || T->isPointerType() ||
        (File.isCxx() && T->isRecordType()))
      return true;
    return Report.error(
        Init->getBeginLoc(),
        "the loop's counter has type " + quoted(T) +
            ", and not an integer, pointer or random-access iterator");
  }

  bool readTest(Loop &L, const ForStmt *S) {
    Operation Op = asOperation(S->getCond());
    if (Op.Right && namedVariable(Op.Left) != L.Counter)
      Op = {mirrored(Op.Kind), Op.Right, Op.Left};
    if (!llvm::is_contained({OO_Less, OO_LessEqual, OO_Greater, OO_GreaterEqual,
                             OO_ExclaimEqual},
                            Op.Kind) ||
        namedVariable(Op.Left) != L.Counter)
      return Report.error(S->getCond() ? S->getCond()->getBeginLoc()
                                       : S->getLParenLoc(),
                          "the loop's test must compare " + quoted(L.Counter) +
                              " with a bound, by <, <=, >, >= or !=");
    if (Op.Right->getType()->isFloatingType())
      return Report.error(
          Op.Right->getBeginLoc(),
          "the loop's bound must be an integer, not a floating-point number");
    L.Test = Op.Kind;
    L.Bound = operand(Op.Right);
    // A template's bound may be an object that has no copy, as an atomic is.
    L.Bound.NeedsPromotion =
        isPromotedBitField(Op.Right, C, File) ||
        (typeOf(L.Counter)->isIntegerType() && Op.Right->isTypeDependent() &&
         holdsInAnInstance(Op.Right, C, File, [](const Expr *Bound) {
           return Bound->getType()->isRecordType();
         }));
    return true;
  }

  bool readIncrement(Loop &L, const ForStmt *S) {
    auto IsCounter = [&](const Expr *E) {
      return E && namedVariable(E) == L.Counter;
    };
    Operation Op = asOperation(S->getInc());
    Operation Sum = Op.isBinary(OO_Equal)
                        ? asOperation(Op.Right)
                        : Operation{Op.compounded(), Op.Left, Op.Right};
    if (Sum.isBinary(OO_Plus) && !IsCounter(Sum.Left))
      std::swap(Sum.Left, Sum.Right);
    bool Adds = (Sum.isBinary(OO_Plus) || Sum.isBinary(OO_Minus)) &&
                IsCounter(Sum.Left);
    if (!IsCounter(Op.Left) || !(Op.isStep() || Adds))
      return Report.error(S->getInc() ? S->getInc()->getBeginLoc()
                                      : S->getRParenLoc(),
                          "the loop's increment must add a step to " +
                              quoted(L.Counter) + " or subtract one");
    L.Increment = Finder.expression(S->getInc());
    L.Subtracts = Op.Kind == OO_MinusMinus || Sum.Kind == OO_Minus;
    int64_t Sign = L.Subtracts ? -1 : 1;
    if (Op.isStep()) {
      L.LiteralStep = Sign;
      return checkDirection(L, Sign, S->getInc());
    }
    L.Step = operand(Sum.Right);
    const Expr *Step = asWritten(Sum.Right);
    if (Step->getType()->isFloatingType())
      return Report.error(Step->getBeginLoc(),
                          "the loop's step must be an integer");
    std::optional<llvm::APSInt> Value = constantValue(Step, File.AST);
    // A huge unsigned step is a negative one in disguise.
    if (!Value || Value->getSignificantBits() > 32 ||
        (Value->isUnsigned() && Value->isSignBitSet()))
      return true;
    if (isa<IntegerLiteral>(Step) && Step->getBeginLoc().isFileID())
      L.LiteralStep = Sign * Value->getExtValue();
    return checkDirection(L, Sign * Value->getExtValue(), Step);
  }

  bool checkDirection(const Loop &L, int64_t Step, const Expr *Where) {
    if (Step == 0)
      return Report.error(Where->getBeginLoc(), "the loop's step is zero");
    if (L.Test != OO_ExclaimEqual &&
        (Step > 0) != (L.Test == OO_Less || L.Test == OO_LessEqual))
      return Report.error(Where->getBeginLoc(), "the loop's increment moves " +
                                                    quoted(L.Counter) +
                                                    " away from its bound");
    return true;
  }

  /// True if the counter goes up by one, and no conversion changes a bound. A
  /// loop that starts near zero cannot reach 2^63, whatever its type.
  bool countsItself(const Loop &L) const {
    QualType Counter = typeOf(L.Counter);
    if (L.LiteralStep != 1 || !L.First ||
        File.AST.isPromotableIntegerType(Counter) ||
        (L.Test != OO_Less && L.Test != OO_LessEqual))
      return false;
    const Expr *First = asWritten(L.First.Value);
    const Expr *Bound = asWritten(L.Bound.Value);
    QualType Compared = L.Bound.Value->getType();
    for (QualType T : {Counter, Compared, First->getType(), Bound->getType()})
      if (!T->isIntegerType() || T->isDependentType() ||
          File.AST.getIntWidth(T) > 64)
        return false;
    auto IsSmall = [&](const Expr *E, QualType In) {
      std::optional<llvm::APSInt> Value = constantValue(E, File.AST);
      return Value && Value->isNonNegative() &&
             Value->getActiveBits() < std::min(File.AST.getIntWidth(In), 32U);
    };
    return (IsSmall(Bound, Compared) ||
            fitsIn(Bound->getType(), Compared, File.AST)) &&
           (IsSmall(First, Counter) ||
            (fitsIn(First->getType(), Counter, File.AST) &&
             fitsIn(Counter, Compared, File.AST) &&
             fitsIn(Compared, File.AST.LongLongTy, File.AST)));
  }

  /// Bounds and steps are evaluated before the loops run, so of all that the
  /// nest sets, only an outer counter may be in them.
  bool checkBounds() {
    CodeUses Inside = collectUses(C, Tree);
    for (auto [Level, L] : llvm::enumerate(Nest.Loops)) {
      if (L.IsRangeBased && C.Dir->is(Leaf::Transform))
        continue;
      for (const Operand *Part : {&L.First, &L.Bound, &L.Step}) {
        for (const Use &U : collectUses(Part->Value, Tree).Uses) {
          size_t Owner = llvm::find_if(Nest.Loops,
                                       [&](const Loop &Other) {
                                         return Other.Counter == U.Decl;
                                       }) -
                         Nest.Loops.begin();
          bool IsCounter = Owner != Nest.Loops.size();
          bool IsOuter = Owner < Level && !Nest.Loops[Owner].IsRangeBased;
          L.DependsOnOuter |= IsOuter;
          bool EarlierValue = IsCounter && Part == &L.First && Level == 0;
          if (U.Kind == UseKind::Type && U.Decl == L.Counter &&
              L.DeclaresCounter && Part != &L.First && C.sharesLoop()) {
            L.AskedForType.push_back(Finder.expression(U.Ref));
            L.CountsItself = false;
            continue;
          }
          if (IsOuter || EarlierValue ||
              (U.Kind == UseKind::Type &&
               (!Inside.Declared.contains(U.Decl) || !C.sharesLoop())) ||
              collectUses(Part->Value, Tree).Declared.contains(U.Decl))
            continue;
          if (IsCounter || Inside.Declared.contains(U.Decl))
            return Report.error(U.Location,
                                "the loop's bounds and step cannot use " +
                                    quoted(U.Decl) + ", which the loops set");
        }
      }
    }
    return true;
  }

  /// An inner counter's type is written again before the nest, or inside the
  /// outer loops if it names one of their counters.
  bool checkCounterTypes() {
    if (!C.sharesLoop() && !C.Dir->is(Leaf::Transform))
      return true;
    const CodeUses Inside = collectUses(C, Tree);
    for (Loop &L : llvm::drop_begin(Nest.Loops)) {
      if (!Inside.Declared.contains(L.Counter))
        continue;
      // A declaration between the loops would hide the generated counter, and
      // only its own text can give a deduced or dependent type.
      if (!L.DeclaresCounter &&
          (&L != &Nest.Loops.back() ||
           (File.isCxx() && (L.Counter->getType()->isDependentType() ||
                             L.Counter->getType()->getContainedDeducedType()))))
        return Report.unsupported(L.Counter->getLocation(),
                                  "declaring the counter " + quoted(L.Counter) +
                                      " between the loops of one nest");
      for (const NamedDecl *Named : namesInType(cast<VarDecl>(L.Counter))) {
        if (!Inside.Declared.contains(Named))
          continue;
        if (llvm::none_of(Nest.Loops, [&](const Loop &Outer) {
              return Outer.Counter == Named && !Outer.IsRangeBased;
            }))
          return Report.unsupported(L.Counter->getLocation(),
                                    "a counter whose type uses " +
                                        quoted(Named) +
                                        ", which the nest declares,");
        L.DependsOnOuter |= !L.IsRangeBased;
      }
    }
    return true;
  }

  /// The local names that `Variable`'s declaration uses, apart from those in
  /// its initialiser.
  std::vector<const NamedDecl *> namesInType(const VarDecl *Variable) const {
    llvm::DenseSet<SourceLocation> InValue;
    for (const Use &U : collectUses(Variable->getInit(), Tree).Uses)
      InValue.insert(U.Location);
    std::vector<const NamedDecl *> Names;
    for (const Use &U : collectAllUses(Variable).Uses)
      if (!InValue.contains(U.Location))
        Names.push_back(U.Decl);
    return Names;
  }

  /// Whether a `using` or a namespace alias in `Passed` may decide what a name
  /// in `L`'s header means.
  bool importsNames(Range Passed, const Loop &L) const {
    return llvm::any_of(collectUses(C, Tree).Declared, [&](const Decl *Each) {
      const auto *D = cast<NamedDecl>(Each);
      return isa<BaseUsingDecl, UsingDirectiveDecl, NamespaceAliasDecl,
                 UnresolvedUsingValueDecl, UnresolvedUsingTypenameDecl>(D) &&
             Passed.contains(File.offsetOf(D->getLocation())) &&
             (isa<UsingEnumDecl>(D) || !D->getIdentifier() ||
              hasOwnUse(D->getIdentifier(), L.Header));
    });
  }

  /// The inner loops' headers move up past the code that comes between the
  /// loops, so that code must leave their names and macros alone.
  bool checkIntervening() const {
    if (!C.sharesLoop())
      return true;
    const Loop &Outermost = Nest.Loops.front();
    for (const Loop &L : llvm::drop_begin(Nest.Loops)) {
      const Range Passed{Outermost.Header.Begin, L.Header.Begin};
      const IdentifierInfo *Counter = L.Counter->getIdentifier();
      const bool IsRepeated = llvm::any_of(Nest.Loops, [&](const Loop &Other) {
        return &Other != &L && Counter &&
               Other.Counter->getIdentifier() == Counter;
      });
      const bool Moves = &L != &Nest.Loops.back() && L.DeclaresCounter;
      if (IsRepeated ||
          (Moves &&
           hasOwnUse(Counter, {Outermost.Body.Begin, L.Header.Begin})) ||
          (Moves && hasOwnUse(Counter, {L.Body.End, Outermost.Body.End})))
        return Report.unsupported(L.Counter->getLocation(),
                                  "a nest in which the counter's name " +
                                      quoted(L.Counter) + " has two meanings");
      if (importsNames(Passed, L))
        return Report.unsupported(L.Statement->getBeginLoc(),
                                  "a loop whose header may depend on a 'using' "
                                  "or an alias between the loops of one nest");
      for (auto [Offset, Macro] : File.Record.MacroChanges)
        if (Passed.contains(Offset) && usesMacro(L.Header, Macro))
          return Report.unsupported(File.location(Offset),
                                    "changing a macro of a loop's header "
                                    "between the loops of one nest");
    }
    return true;
  }

  /// Whether `Name` stands in `Where`, other than as a member's.
  bool hasOwnUse(const IdentifierInfo *Name, Range Where) const {
    return Where.Begin < Where.End &&
           llvm::any_of(
               File.Log.entries(Where),
               [&](const TokenLog::Entry &E) {
                 return E.Tok.is(tok::identifier) &&
                        E.Tok.getIdentifierInfo() == Name &&
                        !std::prev(&E)->Tok.isOneOf(tok::period, tok::arrow);
               });
  }

  bool usesMacro(Range Where, const IdentifierInfo *Macro) const {
    return llvm::any_of(File.Log.entries(Where), [&](const TokenLog::Entry &E) {
      return llvm::any_of(
          File.Log.macrosAround(E.Tok.getLocation()),
          [&](SourceLocation Use) { return File.Log.macroAt(Use) == Macro; });
    });
  }

  const Construct &C;
  const ConstructTree &Tree;
  const ParsedFile &File;
  Reporter &Report;
  const TextFinder &Finder;
  LoopNest Nest;
};

} // namespace

std::optional<LoopNest> analyseLoops(const Construct &C, unsigned Depth,
                                     const ConstructTree &Tree,
                                     const ParsedFile &File,
                                     const TextFinder &Finder) {
  return NestReader(C, Tree, File, Finder).run(Depth);
}

} // namespace depragma
