//===- Module.h - The declarations that kernels need ------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A companion includes none of the user's headers, since nvcc would give much
// of C and of the C++ library another meaning. It has its own copy of each
// type, constant and function that a kernel reaches, in one namespace, with
// templates instantiated and C's conversions written out.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_LIB_EMIT_GPU_MODULE_H
#define DEPRAGMA_LIB_EMIT_GPU_MODULE_H

#include "../Context.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"

namespace depragma::cuda {

using namespace gpu;

/// Has the names and declarations that a file's kernels share.
class Module {
public:
  explicit Module(const Context &Cx)
      : Cx(Cx), Write(Cx.Write), Code(Cx.Kernels.Code), AST(Cx.File.AST) {}

  const Context &Cx;
  const Writer &Write;
  const DeviceCode &Code;
  const clang::ASTContext &AST;

  /// Whether it declares a routine of another file's companion.
  bool HasImports = false;
  /// Whether its code calls `omp_get_device_num`.
  bool AsksDeviceNumber = false;
  /// Numbers the variables in shared memory.
  unsigned SharedCount = 0;

  /// A template's parameter, and its argument in one instantiation.
  struct TemplateParameter {
    std::string Name;
    clang::TemplateArgument Argument;
  };
  /// The parameters whose names are printed in place of those arguments.
  std::vector<TemplateParameter> Generic;

  // Templates.cpp

  /// Those of `R` whose names are free to stay in its kernels.
  std::vector<TemplateParameter> parametersOf(const Region &R) const;
  /// The name in `Generic` that stands for `T` or `E`. Empty if none does.
  std::string genericName(const clang::Type *T) const;
  std::string genericName(const clang::Expr *E) const;
  /// Takes the macros that `Other`, which was a copy of this, has come to need.
  void takeMacros(const Module &Other) { Macros = Other.Macros; }

  // Names.cpp

  /// The name of a variable, member or label. It is kept if CUDA allows that.
  std::string localName(const clang::NamedDecl *D);
  /// The name of a kernel's parameter or private copy. A member or a global is
  /// renamed if a local has its name.
  std::string standInName(const clang::ValueDecl *Variable);
  /// The name of a declaration in the companion's namespace.
  const std::string &globalName(const clang::NamedDecl *D);
  std::string freshName(const llvm::Twine &Wanted);
  /// Copies the macros in `Where`, if all can mean here what they do there.
  bool keepMacros(Range Where);
  /// Adds to `MacroValues`, if `E` is all of a macro that stands for a number.
  void noteMacroValue(const clang::Expr *E);
  /// The macros of that kind that are still the same at the end of the file.
  llvm::MapVector<const clang::IdentifierInfo *, std::string> MacroValues;

  // Types.cpp

  /// Declares `Declarator`, or with none names the type. A variable-length
  /// array has the type of a pointer to its first element.
  std::string type(clang::QualType T, llvm::StringRef Declarator = "");
  /// The same, for a declaration that the generated code assigns to.
  std::string mutableType(clang::QualType T, llvm::StringRef Declarator = "");
  /// What goes before a variable's declaration, to align it as the user did.
  static std::string alignment(const clang::ValueDecl *Variable);
  /// Defines `T`, and what it points to.
  void use(clang::QualType T);

  // Records.cpp

  std::string recordName(const clang::RecordDecl *Record);
  void define(const clang::RecordDecl *Record);
  void useDefaultInitialiser(const clang::FieldDecl *Field);

  // Constants.cpp

  std::string constant(const clang::EnumConstantDecl *Enumerator);
  /// The name of an enumerator or a constant integer. Empty for anything else.
  std::string integerConstant(const clang::ValueDecl *Named);
  /// A variable that is neither a region's argument nor declared in the code.
  std::string global(const clang::ValueDecl *Variable, bool NeedsAddress);
  std::string value(const clang::APValue &Value, clang::QualType T);
  /// A string, as a pointer to its own kind of character.
  std::string stringPointer(const clang::StringLiteral *String);
  std::string lockFor(llvm::StringRef Critical);
  /// The declared globals that routines use, and their pointers' names.
  llvm::MapVector<const clang::ValueDecl *, std::string> Slots;

  // Functions.cpp

  /// The name by which to call it, or a member's own name.
  std::string function(const clang::FunctionDecl *Function);
  /// The name of its version that a whole group calls.
  std::string collective(const clang::FunctionDecl *Function,
                         const DeviceFunction &Planned);
  /// Gives the class a constructor with no parameters, which passes the default
  /// `Arguments`. nvcc calls it for members, bases and the elements of arrays.
  void defineDefaultConstructor(const clang::RecordDecl *Record,
                                const Text &Arguments);
  void destroy(clang::QualType T);
  /// Offers a routine to the companions of other files.
  void exportRoutine(const clang::FunctionDecl *Function);
  /// The operator for a `declare reduction`.
  std::string reducer(const DeclaredReduction &Declared);
  /// `Name`, a parameter of type `T`, as an argument of that type.
  std::string forwarded(clang::QualType T, llvm::StringRef Name);

  // HostValues.cpp

  /// The host's address of a function, or of a class's virtual functions.
  std::string hostAddress(const clang::NamedDecl *D);
  /// The function that picks the target of a call.
  std::string dispatcher(const clang::Expr *Site);
  /// What a launcher does at its call, and then in its queue's turn.
  Text checkCallbacks(const Region &R);
  Text sendHostValues(const Region &R);
  /// The function that gives the host's address of a constant that is sent.
  std::string hostAccessor(const clang::ValueDecl *Variable) {
    return hostSymbol(globalName(Variable));
  }
  /// Returns what the translated file must end with, once all else is printed.
  Text offerHostValues();

  // Module.cpp

  /// Notes an atomic operation, which takes a lock unless `T` is a word.
  void noteAtomic(clang::QualType T);
  /// Adds kernels and launchers.
  void add(const Text &Definition) { Kernels.push_back(Definition); }
  /// Defines the functions that are still wanted, and those that they call.
  void defineFunctions();
  Text print(llvm::StringRef Namespace);

private:
  struct Class {
    /// Its first line and its data members, once it is defined.
    Text Head;
    std::vector<std::pair<const clang::FieldDecl *, Text>> Fields;
    llvm::MapVector<const clang::CXXMethodDecl *, Text> Methods;
    llvm::StringSet<> Signatures;
    bool IsDefined = false;
    /// Whether `defineDefaultConstructor` has added a constructor.
    bool PassesDefaults = false;
  };

  /// Whether `Name` may be that of a macro which the companion keeps.
  static bool mayBeKept(const clang::IdentifierInfo *Name);
  static std::string plainName(const clang::NamedDecl *D);
  bool keepMacro(const clang::IdentifierInfo *Name, clang::SourceLocation Use,
                 llvm::MapVector<const clang::IdentifierInfo *,
                                 const clang::MacroInfo *> &Into) const;
  Text printMacros() const;
  Text joinProgram() const;
  std::string leafType(clang::QualType T);
  std::string alias(const clang::TypedefNameDecl *Typedef);
  std::string tableOf(const clang::VarDecl *Definition);
  Text field(const clang::FieldDecl *Field);
  Text printRecord(const clang::RecordDecl *Record);
  std::string method(const clang::CXXMethodDecl *Method);
  std::string import(const clang::FunctionDecl *Function,
                     llvm::StringRef Symbol);
  Text signature(const clang::FunctionDecl *Function, llvm::StringRef Name);
  void defineFunction(const clang::FunctionDecl *Function);
  std::string hostSymbol(llvm::StringRef Name) const;
  std::string addressIndex(const clang::NamedDecl *D);
  std::string hostConstant(const clang::ValueDecl *Variable);
  /// The base whose constructors point an object at its class's table. Empty if
  /// no kernel needs that.
  std::string stamp(const clang::CXXRecordDecl *Class);
  Text callTarget(const Target &To, const Text &Arguments);

  llvm::SetVector<const clang::ValueDecl *> HostConstants;
  /// Their places in `dp_addresses`.
  llvm::MapVector<const clang::NamedDecl *, size_t> Addresses;
  bool SendsAddresses = false, LocksAddresses = false;
  std::map<const void *, std::string> Dispatchers;

  llvm::StringSet<> Taken;
  llvm::DenseMap<const clang::Decl *, std::string> LocalNames;
  /// By the place, which a member's instantiations share, and the variable.
  std::map<std::pair<clang::SourceLocation, const clang::Decl *>, std::string>
      StandInNames;
  std::map<const void *, std::string> Names;
  llvm::MapVector<const clang::IdentifierInfo *, const clang::MacroInfo *>
      Macros;
  std::map<const clang::RecordDecl *, Class> Classes;
  llvm::SetVector<const clang::RecordDecl *> Declared, Defined;
  llvm::DenseMap<const clang::FieldDecl *, Text> Initialisers;
  llvm::MapVector<const void *, Text> Aliases, Scalars, Objects;
  llvm::DenseSet<const clang::Decl *> Reached;
  std::vector<const clang::FunctionDecl *> Pending;
  std::vector<Text> Prototypes, Reducers, Definitions, Kernels;
};

} // namespace depragma::cuda

#endif
