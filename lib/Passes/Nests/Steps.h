//===- Steps.h - The loop optimiser's steps ---------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   1. Read the loop into a `Nest`                    Read*.cpp
//      and rule out what a compiler may round anew    Rounding.cpp, Folding.cpp
//      given what it can see of the inputs            Visibility.cpp
//      or a call that it may move                     Errno.cpp
//   2. Drop what is unused, keep sums in variables,   Simplify.cpp
//      reshape branches,                              Branches.cpp
//      and try the loops in another order             Reorder.cpp
//   3. Choose the loops that run in step              Strips.cpp, Costs.cpp
//      among those that are proved independent        Independence.cpp
//   4. Collect the checks for run time                Checks.cpp
//
// Fusion.cpp takes several regions through the same steps, as one loop.
//
// No step changes the operations that compute a value, or their order. The
// directive is no proof: OpenMP lets an iteration depend on an earlier one of
// the same thread.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_PASSES_NESTS_STEPS_H
#define DEPRAGMA_LIB_PASSES_NESTS_STEPS_H

#include "depragma/Passes/Passes.h"

namespace depragma::nest {

inline bool isSmall(const llvm::APSInt &Number) {
  return Number.isRepresentableByInt64() &&
         llvm::isInt<32>(Number.getExtValue());
}

/// Visibility.cpp: what the whole unit does with its variables.
struct VariableUses {
  VariableUses(const ParsedFile &File, bool IsWholeProgram);

  /// Whether the compiler sees all the code that can name the variable.
  bool areAllSeen(const clang::ValueDecl *Variable) const {
    return IsWholeProgram || !Variable->isExternallyVisible();
  }

  /// The template's own declaration, for a local variable of an instantiation.
  const clang::ValueDecl *asWritten(const clang::ValueDecl *Variable) const;

  bool IsWholeProgram;
  llvm::DenseMap<clang::SourceLocation, const clang::ValueDecl *> Locals;
  /// The pointers that get the result of a call or of `new`.
  VariableSet Allocated;
  llvm::DenseMap<const clang::ValueDecl *, unsigned> Names;
  /// The statics that no pointer can lead to, and what is surely stored to.
  VariableSet Unreachable, Stored;
  /// Each variable, with a pointer or a reference that may lead to it.
  std::vector<std::pair<const clang::ValueDecl *, const clang::ValueDecl *>>
      Copies;
  /// The variables that start with one value several times, and the types of
  /// the elements of those that a pointer can lead to.
  VariableSet Repeating;
  std::vector<clang::QualType> Tables;
};

inline const clang::ValueDecl *canonical(const clang::ValueDecl *Variable) {
  return llvm::cast<clang::ValueDecl>(Variable->getCanonicalDecl());
}

/// ReadStatements.cpp: whether `If` is the marker of a directive in any of the
/// unit's files.
bool standsForDirective(const clang::IfStmt *If, const ParsedFile &File);

/// The loop of a node that is to be optimised, in one instantiation.
struct Subject {
  const ir::Module &M;
  const ir::Node &N;
  const FileFacts &Facts;
  const VariableUses &Uses;
  const clang::Stmt *Code;
  bool IsInstance;
  /// Regions to read one after the other, in the place of `Code`. `N` then only
  /// tells where they stand.
  llvm::ArrayRef<const ir::Node *> Regions = {};

  const ParsedFile &file() const { return Facts.File; }
  /// Whether people keep the output, and may build it with other macros.
  bool isKept() const { return !file().Unit.IsForCompiler; }
  bool isForClang() const {
    return !isKept() && file().PP.isMacroDefined("__clang__");
  }
};

/// Whether `Gap Relation 0`, where `Relation` is `>=`, `==` or `!=`.
struct Comparison {
  Polynomial Gap;
  std::string Relation;
  std::vector<Polynomial> Assumed = {};

  Comparison negated() const {
    return Relation == ">="
               ? Comparison{Gap * -1 - 1, ">=", Assumed}
               : Comparison{Gap, Relation == "==" ? "!=" : "==", Assumed};
  }
};

/// A nest as it was read.
struct Draft : Nest {
  /// What must not be negative, for any values of the counters, if the
  /// polynomials are to be the values that the user's types give.
  std::vector<Polynomial> Assumed;
  /// The elements that the site reads for the inputs.
  std::vector<Access> ReadAtSite;
  /// The most iterations that a thread gets at once, if that is known.
  std::optional<int64_t> Chunk;
  /// Whether Clang folds a part of an expression that the nest has as
  /// variables.
  bool HasFoldedParts = false;
  /// The variables whose declared value is never read.
  std::set<unsigned> Unset;
  /// The inputs that are 0 or 1.
  std::set<SymbolId> Flags;
  /// Whether a proof was sought for the divided loop, and none was found.
  bool LacksProof = false;
  bool IsInterchanged = false;
  std::set<std::string> Names;
  /// The type of a condition, `int`.
  clang::QualType Truth;
  /// The value of each clamped symbol away from the borders, and the tests for
  /// being there.
  std::map<SymbolId, std::pair<Polynomial, std::vector<Comparison>>> Interior;

  bool isClamped(const Polynomial &P) const;
  /// What `P` is away from the borders. Adds the tests for that.
  Polynomial inInterior(const Polynomial &P,
                        std::vector<Comparison> &Tests) const;

  /// `Wanted`, or something like it if that is taken.
  std::string fresh(const std::string &Wanted);
};

/// The next two return what prevents them, as in "it calls 'f'", or nothing.
std::string read(const Subject &From, Draft &Into);
/// Settled.cpp: for output that is kept, whether another build could read the
/// text `Where` otherwise.
std::string findUnsettled(const Subject &From, Range Where);
std::string findUnsettled(const Subject &From, const clang::NamedDecl *D);

/// ReadLibrary.cpp: whether a compiler that folds a call of this function gets
/// the library's very result.
bool isExactFunction(llvm::StringRef Name);

/// Optimize.cpp: reads the loop, lets `Arrange` choose how it runs, and adds
/// the checks. Both return what prevents them, or nothing.
std::string optimize(const Subject &From, const Optimization &How, Draft &D,
                     llvm::function_ref<std::string(Draft &)> Arrange);

/// For each variable and array, the highest `Rank` of a value that it may hold.
template <class Rank> class Holdings {
public:
  Rank of(const Expr &Place) const {
    const auto Found = Ranks.find(homeOf(Place));
    return Found == Ranks.end() ? Rank() : Found->second;
  }
  bool raise(const Expr &Place, Rank To) {
    Rank &Old = Ranks[homeOf(Place)];
    return std::exchange(Old, std::max(Old, To)) < To;
  }
  /// Follows the assignments in `D` until they raise nothing more.
  void settle(const Draft &D, llvm::function_ref<Rank(const Expr &)> RankOf) {
    for (bool Raised = true; std::exchange(Raised, false);)
      forEachStmt(D.Code, [&](const Stmt &S) {
        if (S.Target && !(S.Declares && D.Unset.contains(S.Target->Variable)))
          Raised |= raise(*S.Target, RankOf(*S.Value));
      });
  }

private:
  static std::pair<Expr::Kind, unsigned> homeOf(const Expr &E) {
    return {E.Is, E.Is == Expr::Kind::Load ? E.Element.Array : E.Variable};
  }

  std::map<std::pair<Expr::Kind, unsigned>, Rank> Ranks;
};

/// What a compiler could find a value to be, on some path.
enum class Known {
  Never,
  /// It can do algebra on a whole number, and so find that `k - k` is 0.
  IfCancelled,
  AsZero,
  AsAnything
};

/// Visibility.cpp: what a compiler can see of the values that the loop starts
/// with.
class Visibility {
public:
  explicit Visibility(const Subject &From) : From(From) {}

  /// Whether it comes through the runtime or the linker, and so is unknown.
  bool isHidden(const SiteCode &Input) const;
  Known ofElement(const Array &In, bool HasHiddenIndex) const;
  /// A variable that other code reads, and that a compiler could take for a
  /// constant if the nest did not have its address. Null if there is none.
  const clang::ValueDecl *findDisturbed(const Nest &Of) const;

private:
  bool isHidden(const clang::ValueDecl *Root) const;
  bool isDisturbed(const clang::ValueDecl *Variable) const;

  const Subject &From;
  mutable std::map<const clang::ValueDecl *, bool> Hidden;
};

/// Folding.cpp: the same for the values that the loop computes.
class Folding {
public:
  Folding(const Draft &D, const Subject &From);
  Known of(const Expr &E) const;

private:
  bool isHidden(const Polynomial &P, bool InEachIteration) const;
  bool isLong(SymbolId Counter) const;
  bool isFollowed(const Access &A) const;
  bool isAssigned(const Expr &E) const {
    return E.Is == Expr::Kind::Variable && Values.contains(E.Variable);
  }
  const Expr *defined(const Expr *E) const;
  bool areAlike(const Expr &A, const Expr &B) const;
  void addSources(const Expr &E, std::set<const Expr *> &All) const;
  bool mayCancel(const Expr &E) const;
  Known ofWhole(const Expr &E, llvm::ArrayRef<Known> Parts) const;
  Known ofOperator(const Expr &E) const;
  Known untested(const Expr &E) const;
  void noteEqual(const Expr &E, Known Other);
  void noteTests(const Expr &E);

  const Draft &D;
  const clang::ASTContext &AST;
  const Visibility Given;
  const std::map<Access, bool> Elements;
  Holdings<Known> Held;
  /// The values that each variable, and each array, is given.
  std::map<unsigned, std::vector<const Expr *>> Values, Stores;
  /// The comparisons of order between floating-point numbers.
  std::vector<const Expr *> Orders;
  /// What the outcome of a test can tell of an expression.
  std::map<const Expr *, Known> Tested;
  /// The inputs and counters that it can tell.
  std::set<SymbolId> Revealed;
  /// The loops whose first iterations a compiler may write out, however long
  /// they are.
  std::set<SymbolId> Peeled;
};

/// Whether `E` has nothing but literals and operators.
bool isLiteral(const ExprRef &E);

/// Rounding.cpp: says what could change a bit of the results, or rules out the
/// instructions that could.
std::string limitRounding(Draft &D, const Subject &From,
                          const Optimization &How);

/// Errno.cpp: whether GCC could drop or add a call that sets errno.
bool mayMoveCall(const Draft &D);

/// Fusion.cpp: gives neighbouring regions over one range a single loop. Only
/// the nodes in `Free` may take part.
void fuseRegions(ir::Module &M, const FileFacts &Facts, const Optimization &How,
                 const llvm::DenseSet<const ir::Node *> &Free,
                 const VariableUses &Uses);

/// Simplify.cpp
void removeUnused(Draft &D);
/// Returns the most elements that one loop now keeps in variables.
unsigned keepInVariables(Draft &D);
/// Puts a new variable in the place of `A` in `Code`. Returns its declaration.
Stmt keepInVariable(Draft &D, const Access &A, Block &Code);
/// Passes each expression in `Code` through `Change`, from the inside out.
void change(Block &Code, llvm::function_ref<void(Expr &)> Change);

/// Branches.cpp: turns `m = fmax(m, x)` and `m = x > m ? x : m` into branches.
void branchOnExtrema(Block &Code);
/// Takes square roots out of branches, so that a strip can take them together.
void liftRoots(Draft &D, Block &Code);
/// Gives the statements with clamped subscripts a version for the interior.
void separateInteriors(const Draft &D, Block &Code);

/// Reorder.cpp: makes the loops of `D.Code` into one, if that is proved right.
bool fuse(Draft &D);
/// Takes out of an inner loop the one iteration that the others depend on.
void splitAtPivots(Draft &D, Block &Code);
/// Moves each innermost loop that adds to an array outside the loop around it.
/// Returns the result, if there was one.
std::optional<Draft> interchanged(const Draft &D);

/// Independence.cpp: proofs, which may add conditions for run time.
class Prover {
public:
  explicit Prover(const Nest &Of) : Symbols(Of.Symbols) {}

  /// The bounds of a polynomial for all values of the counters in it.
  Polynomial least(const Polynomial &Whole);
  Polynomial greatest(const Polynomial &P) { return least(P * -1) * -1; }
  /// These return false if they can tell that the check would fail.
  bool require(const Polynomial &NotNegative);
  bool requireAny(Condition Any);

  /// Whether `A` and `B` differ, whenever the counters in `Shared` are the same
  /// for both and `Differing`, if it is given, is not.
  bool areApart(const Access &A, const Access &B,
                llvm::ArrayRef<SymbolId> Shared,
                std::optional<SymbolId> Differing);
  /// Whether no element that one iteration of `Counter` writes in `Body` is
  /// used by another.
  bool isIndependent(llvm::ArrayRef<Stmt> Body, SymbolId Counter,
                     llvm::ArrayRef<SymbolId> Shared);

  std::set<Condition> Conditions;

private:
  bool isCounter(SymbolId S) const { return Symbols[S].isCounter(); }
  bool differ(const Access &A, const Access &B, Polynomial Distance,
              size_t FirstTwin);
  bool splitDimensions(Polynomial A, Polynomial B,
                       std::vector<Polynomial> &Differences);

  std::vector<Symbol> Symbols;
};

/// Where a statement stands: the counters around it, outermost first, and the
/// loops among those whose iterations run in step.
struct Context {
  std::vector<SymbolId> Loops;
  const Stmt *Lanes = nullptr, *Rows = nullptr;

  bool isPacked(const Access &A) const {
    return Lanes &&
           llvm::is_contained(
               llvm::map_range(Lanes->Packs, std::mem_fn(&Pack::From)), A);
  }
};

/// Costs.cpp: estimates, in cycles.
class Costs {
public:
  explicit Costs(const Draft &D) : D(D) {}

  double trips(SymbolId Counter) const;
  /// For one run of `Code`, with no loop in step but `At`'s, and `Lanes`
  /// numbers to a vector.
  double straight(llvm::ArrayRef<Stmt> Code, const Context &At,
                  double Lanes) const;
  /// For one run of `S` as it is written. The real compiler vectorises what
  /// it can, with `Lanes` numbers to a vector.
  double plain(const Stmt &S, Context At, double Lanes) const;
  /// The least that an iteration of `Loop` takes, since it waits for values of
  /// the one before.
  double latency(const Stmt &Loop) const;
  /// Whether a compiler can vectorise `Code` across `At`'s lanes.
  bool vectorises(llvm::ArrayRef<Stmt> Code, const Context &At) const;
  /// Whether it would vectorise an innermost loop by itself, but for any proof
  /// about memory.
  bool vectorisesAsWritten(const Stmt &Loop) const;

  /// Whether successive values of `Counter` give the same or nearby elements.
  static bool isNear(const Access &A, SymbolId Counter);
  static bool isAdjacent(const Access &A, SymbolId Counter);

private:
  double access(const Access &A, const Context &At, double Lanes) const;

  const Draft &D;
};

/// The numbers in a vector, for the optimised code and for a portable build.
constexpr double WideVector = 8, NarrowVector = 2.5;

/// Packs.cpp: the operands that a strip of `Loop` gains by copying.
std::vector<Pack> findPacks(const Draft &D, const Stmt &Loop);

/// Strips.cpp: marks the best way to run `D.Code`, and returns its cost.
double chooseStrips(Draft &D);

/// Checks.cpp: fills in the checks and the summary, or says what prevents it.
std::string addChecks(Draft &D, const Subject &From);

} // namespace depragma::nest

#endif
