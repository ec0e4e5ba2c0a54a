//===- Reader.h - From the AST to a nest ------------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The reader runs the loop's body symbolically, and admits only forms that it
// knows. Pointers and references never reach the nest: each is a `Place`.
//
// It starts from hopeful guesses, such as that an integer is assigned once or
// that a loop is a counted one. When the code proves a guess wrong, the reader
// notes that among its `Lessons` and starts again.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_PASSES_NESTS_READER_H
#define DEPRAGMA_LIB_PASSES_NESTS_READER_H

#include "Steps.h"
#include "depragma/Facts/Expressions.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/StmtCXX.h"

namespace depragma::nest {

/// An integer as a polynomial.
struct Form {
  Polynomial Value;
  /// Whether the two may differ by a multiple of the type's range.
  bool Wraps = false;
  /// What must not be negative for this to be right.
  std::vector<Polynomial> Assumed = {};
};

struct Value {
  ExprRef Code;
  std::optional<Form> Known = {};
  std::optional<Comparison> Tested = {};
};

struct Object;

/// Where an lvalue is, or where a pointer leads.
struct Place {
  Object *In = nullptr;
  /// In bytes: the sum of the offsets of the members on the way.
  int64_t Offset = 0;
  /// In units of its type, or of that type's innermost elements.
  Polynomial Index = {};
  /// In an object that is a table of rows.
  Polynomial Row = {};
  /// The lengths of its type's dimensions, outermost first.
  std::vector<Polynomial> Lengths = {};
  /// How the site can name it, if it can.
  SiteCode Lvalue = {};
  std::string Name = {};
  /// Whether it is a member that is no array, and so has no neighbours.
  bool IsAlone = false;
  /// Whether it is in an array that is a member.
  bool IsInMember = false;
};

/// A scalar part of a local object, once it has been assigned.
struct Slot {
  Value Number = {};
  std::optional<Place> Pointee = {};
  /// The block that declares it, and how many calls are open there.
  unsigned Scope = 0, CallDepth = 0;
  /// The loop that it counts, if any.
  const clang::Stmt *Counts = nullptr;
};

struct Object {
  enum class Kind { Local, Outer, Rows };
  Kind Is = Kind::Local;
  unsigned Number = 0;
  /// The declaration or expression that makes it.
  const void *Key = nullptr;

  /// Of a local object.
  std::map<int64_t, Slot> Slots = {};
  /// Whether it stands for a variable from outside, whose old value is unknown.
  bool IsScratch = false;

  /// Of an outer object, or of the table of rows: a pointer to it.
  SiteCode Address = {};
  /// The type that this pointer leads to, if that is the same in every build.
  clang::QualType Pointee = {};
  /// The variable that it is, if any.
  const clang::ValueDecl *Variable = nullptr;
  /// The greatest offset that exists even if the loop never uses it.
  int64_t ExistsUpTo = -1;
  /// Whether a pointer may lead to it.
  bool IsReachable = true;
};

inline bool isScalarVariable(const Place &P) {
  return P.In->Variable && typeOf(P.In->Variable)->isScalarType();
}

enum class Lesson {
  /// A variable is assigned again, so it has no polynomial.
  Changes,
  /// A local is read where no assignment is sure, so it is declared at once.
  KeepsItsScope,
  /// A variable from outside is assigned.
  IsAssigned,
  IsNotCounted,
  Unrolls,
};

struct Lessons {
  std::set<std::pair<const void *, Lesson>> All;
  /// The members, by address and offset, that are written and so no inputs.
  std::set<std::pair<SiteCode, int64_t>> Written;

  size_t size() const { return All.size() + Written.size(); }
};

class Reader {
public:
  Reader(const Subject &From, Draft &D, Lessons &Learnt)
      : From(From), File(From.file()), AST(File.AST), D(D), Learnt(Learnt) {}

  /// Returns what prevents the reading, or nothing.
  std::string run();

private:
  using QualType = clang::QualType;

  /// The function that is being read: the user's, or one that it calls.
  struct Frame {
    std::map<const clang::Decl *, Place> Names;
    std::optional<Place> This;
    /// Where the result goes, or the place that it names.
    std::optional<Place> Result;
    const clang::FunctionDecl *Function = nullptr;
    /// Set for a lambda that this run of the user's function has made.
    const clang::CXXRecordDecl *Closure = nullptr;
    /// The variables that a jump clears, to skip what follows it.
    std::optional<unsigned> Running;
    struct LoopFlags {
      std::optional<unsigned> Looping, Continuing;
    };
    std::vector<LoopFlags> Loops;
  };

  // ReadStatements.cpp
  void readDividedLoops(const clang::Stmt *S, size_t Level);
  void statement(const clang::Stmt *S);
  void statements(llvm::ArrayRef<const clang::Stmt *> All);
  void declare(const clang::Decl *Declared);
  void branch(const clang::IfStmt *If,
              llvm::ArrayRef<const clang::Stmt *> Rest);
  void innerDirective(const ir::Node &Child, const clang::IfStmt *Marker);
  void jump(const clang::Stmt *S);
  void effect(const clang::Expr *Written);
  /// The statements that `Read` adds, in a scope of their own.
  Block inBlock(llvm::function_ref<void()> Read);
  void addIf(ExprRef Condition, llvm::function_ref<void()> Then,
             llvm::function_ref<void()> Else = nullptr);
  unsigned newFlag(llvm::StringRef Name);
  void clearFlag(unsigned Flag);
  ExprRef flag(unsigned Flag) const;

  // ReadLoops.cpp
  void forLoop(const clang::ForStmt *For);
  bool countedLoop(const clang::ForStmt *For);
  void rangeLoop(const clang::CXXForRangeStmt *For);
  void generalLoop(const clang::Expr *Condition, const clang::Stmt *Body,
                   const clang::Expr *Increment, bool TestsFirst);
  void iteration(const clang::Stmt *Body, std::optional<unsigned> Looping);
  void addFor(const clang::Stmt *Loop, const std::string &Name,
              const Polynomial &First, const Polynomial &End,
              llvm::function_ref<void(const Polynomial &)> Body);
  void bindCounter(const Place &Counter, QualType T, const Polynomial &Count,
                   const clang::Stmt *Loop);

  // ReadValues.cpp
  Value value(const clang::Expr *Written);
  /// The value of an lvalue.
  Value valueAt(const clang::Expr *Written);
  Value cast(const clang::CastExpr *E);
  Value convert(Value V, QualType To, bool IsWritten = false);
  Value unary(const clang::UnaryOperator *E);
  Value binary(const clang::BinaryOperator *E);
  Value arithmetic(clang::BinaryOperatorKind Kind, QualType T, const Value &A,
                   const Value &B);
  Value choose(QualType T, const Value &Condition,
               llvm::function_ref<Value()> Then,
               llvm::function_ref<Value()> Else);
  Value condition(const clang::Expr *E);
  /// `V` as a variable, so that it can be used twice.
  Value named(const Value &V, llvm::StringRef Name);
  /// The polynomial of `V`, whose assumptions become the nest's.
  std::optional<Polynomial> exactly(const Value &V, bool IsSubscript = false);
  void assumeFits(Form &F, QualType T) const;
  Polynomial quotient(const Polynomial &A, const Polynomial &B);
  bool isAffine(const Polynomial &P) const;
  QualType number(QualType T);
  /// A name for the nest that is no macro or keyword.
  std::string fresh(const std::string &Wanted);
  Polynomial addSymbol(Symbol New);
  unsigned addVariable(const std::string &Name, QualType T);

  // ReadConstants.cpp
  std::optional<Value> constant(const clang::Expr *E);
  Value literal(QualType T, const clang::APValue &Number);
  Value zero(QualType T);
  Value integer(QualType T, const Polynomial &P);

  // ReadBorders.cpp
  /// The polynomial of `Condition ? Then : Else`, and of `A % B`.
  std::optional<Form> chosen(const Value &Condition, const Value &Then,
                             const Value &Else);
  std::optional<Form> remainder(const Form &A, const Form &B);
  Polynomial choice(const Comparison &Test, const Polynomial &Then,
                    const Polynomial &Else);
  Polynomial lesser(const Polynomial &A, const Polynomial &B) {
    return choice({A - B, ">="}, B, A);
  }
  Polynomial greater(const Polynomial &A, const Polynomial &B) {
    return choice({A - B, ">="}, A, B);
  }
  std::pair<Polynomial, Polynomial> rangeWhere(const Comparison &Test,
                                               const Polynomial &P);
  /// Reads an `if` that only adjusts one integer as an assignment of a choice.
  bool adjustment(const clang::IfStmt *If);
  Value adjusted(const clang::Stmt *S, const Value &Old);
  /// `E` as one side of a choice that the user wrote as an `if`.
  Value alternative(const clang::Expr *E);
  /// The value of statements that do nothing but choose what to return.
  Value returned(llvm::ArrayRef<const clang::Stmt *> All, QualType T);

  // ReadPlaces.cpp
  Place place(const clang::Expr *Written);
  Place pointer(const clang::Expr *Written);
  Place member(Place Whole, const clang::FieldDecl *Field);
  Place part(Place Whole, QualType WholeType, QualType T, int64_t Offset);
  Place base(Place Whole, const clang::CastExpr *Cast);
  Place advance(Place P, const clang::Expr *By, bool Subtracts = false);
  Place advance(Place P, const Polynomial &By);
  Place firstElement(Place Array);
  std::vector<Polynomial> lengthsOf(QualType T, const SiteCode &Lvalue);
  Place newLocal(const void *Key, const std::string &Name, QualType T);
  Value load(const Place &P, QualType Written);
  Place loadPointer(const Place &P, QualType T);
  void store(const Place &P, QualType Written, const Value &V);
  void storePointer(const Place &P, const Place &Pointee);
  Slot *slotAt(const Place &P, QualType T, bool MustExist);
  Slot *slotToAssign(const Place &P, QualType T);
  int64_t byteOf(const Place &P, QualType T);
  Access accessTo(const Place &P, QualType T);
  void checkAccess(QualType T);
  int64_t sizeOf(QualType T) const {
    return AST.getTypeSizeInChars(T).getQuantity();
  }
  int64_t offsetOf(const clang::FieldDecl *Field) const {
    return static_cast<int64_t>(AST.getFieldOffset(Field) / AST.getCharWidth());
  }

  // ReadInputs.cpp
  Place variable(const clang::DeclRefExpr *E);
  bool isCapturedAsItIs(const clang::VarDecl *Variable) const;
  Place outerVariable(const clang::ValueDecl *Variable);
  Place thisObject();
  /// The template's own declaration of a variable that the constructs know.
  const clang::ValueDecl *asPlanned(const clang::ValueDecl *Variable) const;
  bool isOffloaded() const;
  Place assignedVariable(const clang::ValueDecl *Variable);
  Object *outerObject(const SiteCode &Address);
  /// How the site reads the scalar at `P`, if it can do so before the loop.
  std::optional<SiteCode> readAtSite(const Place &P, QualType T);
  bool guard(const Place &P);
  Value input(const SiteCode &Code, const std::string &Name, QualType T);
  Value isSet(const clang::Expr *Pointer);

  // ReadCalls.cpp
  /// Inlines a call. Returns the place of its result, or the one that a
  /// reference or a pointer names.
  Place call(const clang::CallExpr *E);
  Place inlineBody(const clang::FunctionDecl *Declared,
                   llvm::ArrayRef<const clang::Expr *> Arguments,
                   std::optional<Place> This,
                   const clang::CXXRecordDecl *Closure = nullptr);
  void returnValue(const clang::ReturnStmt *Return);
  void initialise(const Place &P, QualType T, const clang::Expr *Written);
  void construct(const Place &P, const clang::CXXConstructExpr *E);
  void assignObject(const clang::Expr *To, const clang::Expr *Source);
  /// Calls `Visit` for each scalar in an object, and in `Other` alongside.
  void forEachScalar(
      const Place &P, const Place &Other, QualType T,
      llvm::function_ref<void(const Place &, const Place &, QualType)> Visit);
  void copy(const Place &To, const Place &Source, QualType T);
  void clear(const Place &P, QualType T);

  // ReadLibrary.cpp
  std::optional<Value> libraryValue(const clang::CallExpr *E);
  /// `V` in a form that one expression can use twice.
  Value operand(const Value &V);
  std::optional<Value> mathematics(const clang::CallExpr *E);
  std::optional<Place> libraryPlace(const clang::CallExpr *E);
  /// The first element of an array, or of a container that is known.
  std::optional<Place> elementsOf(const Place &Container, QualType T);
  /// Where a container keeps the `Stored` that its `Method` returns.
  Place partOfContainer(const Place &Container, QualType T, QualType Stored,
                        int64_t Offset, llvm::StringRef Method);
  Polynomial lengthOf(const Place &Container, QualType T);
  Place objectOf(const clang::CallExpr *E);

  /// Each of these ends the attempt. What is read after them is dropped.
  void fail(const llvm::Twine &Why) {
    if (Failure.empty())
      Failure = Why.str();
  }
  void learn(const void *Key, Lesson What, const llvm::Twine &Otherwise) {
    if (Failure.empty())
      Learnt.All.emplace(Key, What);
    fail(Otherwise);
  }
  bool knows(const void *Key, Lesson What) const {
    return Learnt.All.contains({Key, What});
  }
  bool failed() const { return !Failure.empty(); }
  Place unknownPlace(const clang::Stmt *S);
  Value unknownValue(const clang::Stmt *S);
  std::string describe(const clang::Stmt *S) const;

  const Subject &From;
  const ParsedFile &File;
  clang::ASTContext &AST;
  Draft &D;
  Lessons &Learnt;
  std::string Failure;

  std::deque<Frame> Frames;
  std::deque<Object> Objects;
  std::map<SiteCode, Object *> ByAddress;
  std::map<const clang::ValueDecl *, Place> Outer;
  std::map<SiteCode, Value> Inputs;
  std::map<std::pair<Object *, int64_t>, unsigned> Arrays;
  std::vector<std::pair<Object *, int64_t>> Hoisted;
  /// The loop that each counter belongs to.
  std::map<SymbolId, const clang::Stmt *> LoopOf;

  Block *Out = nullptr;
  unsigned Scope = 0, Scopes = 0;
  unsigned Size = 0;
  /// The counters around the code that is being read.
  std::vector<SymbolId> Counters;
  /// How many branches and general loops are around it.
  unsigned Conditions = 0;
  /// The flags that the statements since some point may have cleared.
  std::set<unsigned> Cleared;
  /// Nonzero in a call that is an operand, since the order of operands is not
  /// known. It may then assign only what is declared at this depth of calls.
  unsigned PureFrom = 0;
  /// The one call that is no operand of anything, and so may assign more.
  const clang::Expr *WholeCall = nullptr;
  bool MayHaveEffects = false;
  /// The values that the functions of `<math.h>` may give to `errno`.
  bool SetsDomainError = false, SetsRangeError = false;
};

ExprRef make(Expr E);
ExprRef operation(clang::QualType T, llvm::StringRef Operator,
                  std::vector<ExprRef> Operands);
/// `E` without what only marks it: parentheses, clean-ups and default values.
const clang::Expr *bare(const clang::Expr *E);
/// Whether `All` is some `if (...) return ...;` and then a `return`.
bool onlyReturns(llvm::ArrayRef<const clang::Stmt *> All);
/// Whether `S` may leave the loop whose body it is.
bool mayLeave(const clang::Stmt *S);

} // namespace depragma::nest

#endif
