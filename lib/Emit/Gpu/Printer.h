//===- Printer.h - The user's code as CUDA ----------------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each statement and expression is printed as CUDA must have it. Where that
// comes to the same tokens as the user wrote, as it mostly does, the user's
// text is taken instead, with its comments, layout and macros.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_EMIT_GPU_PRINTER_H
#define DEPRAGMA_LIB_EMIT_GPU_PRINTER_H

#include "Module.h"
#include "llvm/Support/SaveAndRestore.h"

namespace depragma::cuda {

/// A reduction that the last block of its kernel finishes.
struct Partials {
  const clang::ValueDecl *Variable;
  std::string Name, Operator, Type;
};

/// Prints the body of one kernel, function or launcher.
class Printer {
public:
  explicit Printer(Module &M, const DeviceFunction *Code = nullptr)
      : M(M), Write(M.Write), AST(M.AST), Code(Code),
        Group(Code ? Code->Group : Level::Thread) {}

  /// How to spell `this`, if the code has it.
  std::string This;
  /// A variable, or the size expression of a variable-length array.
  using Key = const void *;
  /// Binds a name from outside the code. `Needed` collects those that are used.
  void offer(Key What, std::string Name) {
    Bound[What] = {std::move(Name), true};
  }
  llvm::DenseSet<Key> Needed;
  bool NeedsThis = false;
  std::vector<Partials> PartialResults;
  /// The loops whose `dp::divisor` the kernel takes, with the names of those.
  std::vector<std::pair<const Loop *, std::string>> Divisors;

  // Expressions.cpp

  Text expression(const clang::Expr *E);
  /// What may follow `=` in a declaration.
  Text initialiser(const clang::Expr *E);
  /// An array's length in one dimension.
  Text extent(const clang::ArrayType *Array);
  /// `Start`, which points to the fixed part of a `T`, as a value of that type.
  Text shaped(clang::QualType T, const Text &Start);
  /// Declares the objects of the compound literals so far.
  Text literalStorage() const;

  // Statements.cpp

  Text statement(const clang::Stmt *S);
  Text braced(const Text &Head, const Text &Inside);
  /// The body with its braces, after any member initialisers.
  Text functionBody(const clang::FunctionDecl *Function);

  // Constructs.cpp

  Text kernelBody(const Region &R);

  // Loops.cpp

  /// The `dp::counted` for a loop.
  Text counted(const Loop &L);
  Text trips(const Loop &L);

private:
  struct Binding {
    std::string Name;
    bool IsFromOutside = false;
  };

  // Verbatim.cpp
  Text preferVerbatim(const clang::Stmt *S, llvm::function_ref<Text()> Print);
  Text withComments(const clang::Stmt *S, const clang::Stmt *Previous,
                    Text Printed);

  // Expressions.cpp
  Text printExpression(const clang::Expr *E);
  Text direct(const clang::Expr *E);
  /// `E` as the operand of `Outer`, with the parentheses that the compiler
  /// leaves out of the expressions that it makes up, such as folds.
  Text operand(const clang::Expr *E, const clang::Expr *Outer,
               const Text &Printed);
  Text literal(const clang::Expr *E);
  Text evaluated(const clang::Expr *E);
  Text variable(const clang::ValueDecl *Variable, bool NeedsAddress = false);
  Text reference(const clang::DeclRefExpr *Ref);
  Text member(const clang::MemberExpr *Member);
  Text unary(const clang::UnaryOperator *Op);
  Text sizeOf(clang::QualType T);
  Text list(const clang::Expr *E, llvm::ArrayRef<clang::Expr *> Elements);
  Text storedTemporary(const clang::Expr *Object, const clang::Expr *Value);
  std::string bind(const clang::NamedDecl *D);
  std::optional<std::string> lookUp(Key What);

  // Arithmetic.cpp
  Text wrapping(const clang::Expr *E);
  Text unfused(const clang::BinaryOperator *Op);
  Text ordering(const clang::BinaryOperator *Op);
  Text unrounded(const clang::Expr *E);

  // HostValues.cpp
  Text dispatched(const clang::Expr *E);

  // Conversions.cpp
  Text conversion(const clang::CastExpr *Cast);
  /// `E`, with an explicit cast for any implicit arithmetic conversion.
  Text exactly(const clang::Expr *E);
  Text castTo(clang::QualType T, const Text &Value);

  // Calls.cpp
  Text call(const clang::CallExpr *Call);
  Text libraryCall(const clang::CallExpr *Call, const Lowering &Planned);
  Text operatorCall(const clang::CXXOperatorCallExpr *Call,
                    llvm::StringRef Name);
  /// `Callee` is null for a call that picks its function at run time.
  Text arguments(const clang::FunctionDecl *Callee,
                 llvm::ArrayRef<const clang::Expr *> Given, bool IsOverloaded);
  Text construction(const clang::CXXConstructExpr *Made);
  Text constructorArguments(const clang::CXXConstructExpr *Made);
  Text inheritedArguments(const clang::CXXConstructorDecl *Heir,
                          const clang::CXXInheritedCtorInitExpr *Init);
  Text allocation(const clang::CXXNewExpr *New);
  Text closure(const clang::LambdaExpr *Lambda);

  // Statements.cpp
  Text printStatement(const clang::Stmt *S);
  Text statements(llvm::ArrayRef<const clang::Stmt *> List);
  /// The statements of `S`, to go in a block of ours.
  Text contents(const clang::Stmt *S);
  /// `Head`, and then `S` as the body of an `if` or a loop.
  Text headed(const Text &Head, const clang::Stmt *S);

  Text choice(const clang::IfStmt *If);
  Text loop(const clang::Stmt *S);
  Text rangeLoop(const clang::CXXForRangeStmt *For);
  Text label(const clang::Stmt *S);
  Text memberInitialisers(const clang::CXXConstructorDecl *Constructor);

  // Declarations.cpp
  Text declaration(const clang::DeclStmt *S);
  Text declare(const clang::VarDecl *Variable);
  Text declareExtents(clang::QualType T);
  /// Declares `Name` in the current group's memory.
  Text unconstructed(const clang::ValueDecl *Variable, llvm::StringRef Name);
  Text allocate(const clang::ValueDecl *Variable, llvm::StringRef Name,
                Storage Memory);
  /// An array's length with the names of its constants. Empty if it is made of
  /// more than those and arithmetic.
  Text namedLength(const clang::Expr *E);
  /// The type of `Variable`, and its declarator, with the outer lengths moved
  /// from the first to the second as far as they have names.
  std::pair<clang::QualType, std::string>
  withNamedLengths(const clang::ValueDecl *Variable, std::string Declarator);
  Text elementCount(clang::QualType T);

  // Execution.cpp
  const Mapping *mappingOf(const clang::Stmt *S) const {
    return Code ? Code->mappingOf(S) : nullptr;
  }
  const Execution *executionOf(const clang::Stmt *S) const;
  /// `Thread` for a statement that each thread of the group runs for itself.
  Level runnerOf(const clang::Stmt *S) const;
  /// A condition or increment, which the leader may have to evaluate.
  Text header(const clang::Expr *E, bool IsTested = true);
  Text byLeader(llvm::ArrayRef<const clang::Stmt *> Run,
                llvm::function_ref<Text()> Print);
  /// The call that the whole group makes before the rest of `S`, if it has one.
  Text collectiveCall(const clang::Stmt *S);
  Text barrier(Level Of);

  // Constructs.cpp
  Text construct(const Mapping &S);
  Text work(const Mapping &S, const Text &Marks);
  Text lastCounters(const Mapping &S);

  // Loops.cpp
  Text nest(const Mapping &S, llvm::ArrayRef<const ParallelLoop *> Rest,
            const Text &Marks);
  Text flatHead(const Mapping &S, llvm::ArrayRef<const ParallelLoop *> Loops,
                Text &Start);
  Text iteration(const Mapping &S, Text Start, const Text &Marks);
  std::string counterDeclaration(const Loop &L, Text &Start);
  Text sharers(const Mapping &S, const ParallelLoop &Which);
  Text ownHead(const Mapping &S, const ParallelLoop &Which, const Text &Counter,
               const Text &Shared);
  std::vector<Text> rangeParts(const Loop &L);
  Text rangeOf(const Mapping &S, const Loop &L);
  Text check(const RunTimeCheck &Check);
  bool namesLoops(const Mapping &S) const;
  std::string loopName(const Loop &L);

  // Tiles.cpp
  /// `Plain` is the loops that tiles would replace, as they are written.
  Text tilesOr(const Mapping &S, const Text &Plain);
  Text turn(const Mapping &S, const TurnTiles &Planned);
  Text march(const Mapping &S, const March &Planned);
  Text product(const Mapping &S, const ProductTiles &Planned);
  /// Its parameters are the loops' counters, and then `Others`.
  Text lambda(llvm::ArrayRef<const Loop *> Counters, const Text &Others,
              llvm::function_ref<Text()> Print);
  /// What one piece of a tiled loop hands to another: a struct with a member
  /// for each operand, or else the only operand itself.
  struct Bundle {
    llvm::ArrayRef<Staged> Operands;
    Text Type, Object;
    /// Empty if there is no struct.
    Text Definition;
    /// The lvalue of each operand.
    std::vector<std::string> Members;
  };
  Bundle bundle(llvm::ArrayRef<Staged> All, llvm::StringRef Type,
                llvm::StringRef Object,
                llvm::ArrayRef<const Loop *> Along = {});
  Text constantsOf(llvm::ArrayRef<Staged> All);
  Text operands(const Bundle &Of);
  Text loadOperands(const Bundle &Of);
  void useOperands(const Bundle &Of, const std::string &Owner = "");

  // Teams.cpp
  /// The `dp::team` that runs the code.
  Text team() const;
  Text openTeam(const Mapping &S);
  Text teamWork(const Mapping &S, const Text &Marks);
  Text sections(const Mapping &S, const Text &Marks);

  // Atomics.cpp
  Text atomic(const ir::Atomic &Operation);
  Text atomicBuiltin(const clang::AtomicExpr *E, llvm::StringRef Operator,
                     const Text &Pointer);

  // Privates.cpp
  struct PrivateCode {
    Text Originals, Declarations, LastValues, Finish;
  };
  PrivateCode privatise(llvm::ArrayRef<Private> Copies, Level Outside,
                        bool InTeam);
  void tally(const Private &Copy, PrivateCode &Into);
  Text tallyUpdate(const clang::Expr *E);
  Text declareCopy(const Private &Copy, const Text &Value);
  Text span(const Private &Copy, llvm::StringRef Element, llvm::StringRef Role);
  Text sectionLength(const Private &Copy, size_t Index, clang::QualType Array);
  Text finishReduction(const Private &Copy, llvm::StringRef Element,
                       Level Outside, bool InTeam);
  std::string reducedElement(const Private &Copy);
  std::string operatorOf(const Private &Copy);

  // Plain.cpp
  Text scratch(const Private &Copy);
  /// Adds the code for `Mapping::Gathered`, outside the loop and inside it.
  void gather(const Mapping &S, PrivateCode &To);
  Text noteIteration(const Mapping &S);

  Module &M;
  const Writer &Write;
  const clang::ASTContext &AST;
  /// Null for a launcher or an initialiser.
  const DeviceFunction *Code;
  llvm::DenseMap<Key, Binding> Bound;
  /// What stands for the lvalues that are staged, and for flat indices.
  llvm::DenseMap<const clang::Expr *, std::string> StagedNames;
  /// The updates of arrays that a block shares, which must be atomic.
  llvm::DenseSet<const clang::Expr *> TallyUpdates;
  /// Who runs the code that is being printed.
  Level Group;
  /// A construct that analysis added, whose marker is its own statement.
  const clang::Stmt *Entered = nullptr;

  /// Whether the kernel has one of the `PartialResults`, and ends with it.
  bool HasOneTotal = false;
  /// Set while code is printed only to be compared with the user's.
  bool IsTrial = false;
  /// Whether a jump may pass an initialiser, which C allows and C++ does not.
  bool HasJumps = false;
  /// Storage for compound literals.
  llvm::MapVector<const clang::Expr *, std::pair<std::string, Text>> Literals;
};

/// Whether `E` is `+`, `-`, `*` or `/` of a 16-bit floating type.
bool isHalfArithmetic(const clang::Expr *E);
/// The type of the loop's counter or iterator.
clang::QualType counterType(const Loop &L);
/// As in `dp::plus` for `+`.
std::string operatorName(llvm::StringRef Symbol);
/// As in `dp::block`.
std::string groupName(Level Of);

} // namespace depragma::cuda

#endif
