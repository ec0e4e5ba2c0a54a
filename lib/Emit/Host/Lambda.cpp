//===- Lambda.cpp - A parallel region in C++ ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp parallel         auto f_parallel_1 = [&](long n) { ... };
//   { ... }               -->    dp_parallel(f_parallel_1, ..., n);
//
// The lambda stays in place, and so keeps templates, `this` and local types.
// Copies are its parameters, which the compiler holds in registers.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"
#include "depragma/Frontend/MacroState.h"

using namespace clang;

namespace depragma::host {
namespace {

class LambdaWriter {
public:
  LambdaWriter(const Context &Cx, const Node &N)
      : Cx(Cx), Write(Cx.Write), N(N) {}

  Text run() {
    PrivateCode Private = privatise(Cx, N);
    Outside = keepLambdaNumbers(Cx, N)
                  .addLine(evaluateBounds(Cx, N))
                  .addLine(Private.Originals);
    for (const NamedDecl *D : variablyModified(N))
      for (auto [Name, Extent] :
           llvm::zip(extentsInRegion(Cx, D), measureExtents(Cx, N, D)))
        pass("const dp_size " + Name, Extent);
    Inside = redeclarations(Cx, N);
    // Clang warns of the capture of what turns out to be a constant.
    for (const VarDecl *Scalar : N.Outline.PossibleConstants)
      Inside.addLine(Write("(void)$name;", Scalar->getName()));
    if (needsOwnSignature(N))
      addParameter("depragma::region", "depragma::region()");
    if (OnDevice || N.is<ir::Task>())
      for (const BoundValue &Each : boundValues(Cx, N))
        pass("decltype(" + Each.Name + ") " + Each.Name, Each.Name);
    for (const PrivateCopy &Copy : N.Privates)
      addPrivate(Copy);
    for (const Capture &Shared : N.Captures)
      addCapture(Shared);
    if (OnDevice && !N.Outline.This.empty())
      pass(Write("decltype(this) dp_this").str(),
           onDevice(Cx, Transfer::Pointer, "this"));
    for (const ValueDecl *Variable : N.Broadcast)
      pass("const void *" + Cx.nameFor(Variable, "original"),
           "DP_ADDRESS(" + Cx.lvalue(Variable, N.Parent) + ")");
    Inside.addLine(copyIn(Cx, N, [&](const ValueDecl *Variable) {
      return Cx.nameFor(Variable, "original");
    }));

    FunctionNameCode Names = keepFunctionNames(Cx, N);
    Text Body =
        Names.Before.addLine(teamCode(Cx, N, Private)).addLine(Names.After);
    const std::string &Name = N.Name;
    const std::optional<NamedArguments> Named = nameArguments(Cx, N, Arguments);
    if (Named)
      Parameters = Named->arrange(Parameters);
    return Cx.block(
        N,
        Write(R"(
      $outside
      auto $name = [&$copies]($parameters) $attributes{
        $inside
        $body
      };
      $launch)",
              Outside.addLine(Names.Outside), Name, copiedConstants(),
              Write.list(Parameters, Name.size() + 18),
              inheritedAttributes(Cx, N), Inside, Body,
              // The clauses come after the statement, which may change macros.
              withMacrosOf(Cx.File, N.DirectiveText, N.Body.Where.End,
                           Named ? deviceSite(Cx, N, *Named) : launch())));
  }

private:
  Text copiedConstants() const {
    std::vector<Text> Names;
    Names.reserve(N.Outline.Tables.size());
    for (const VarDecl *Table : N.Outline.Tables)
      Names.emplace_back(Table->getName());
    Text Code;
    for (const VarDecl *Scalar : N.Outline.PossibleConstants)
      Code += ", " + Scalar->getName().str();
    return Names.empty() ? Code
                         : Code + " DP_TABLES(" + join(Names, ", ") + ")";
  }

  Text spawn() {
    Text Clauses = taskClauses(Cx, N, false);
    Text Flags = taskFlags(Cx, N);
    if (!Clauses.empty() || N.isTaskloop())
      Arguments.insert(Arguments.begin(),
                       Clauses.empty() ? "nullptr" : Write("&dp_clauses"));
    Arguments.insert(Arguments.begin(),
                     {N.Name, Flags.empty() ? "DP_DEFERRABLE" : Flags});
    StringRef Function = N.isTaskloop()    ? "dp_taskloop_closure"
                         : Clauses.empty() ? "dp_spawn"
                                           : "dp_spawn_closure";
    return Clauses.addLine(
        Write("$function($arguments);", Function, Write.list(Arguments, 16)));
  }

  /// The task copies the variable when it is created.
  void addSaved(const PrivateCopy &Copy) {
    std::string Lvalue = Cx.outer(N, Copy.Variable);
    if (typeOf(Copy.Variable)->isVariablyModifiedType())
      return addParameter(
          "void *" + savedName(Cx, Copy),
          Write(mayHoldClassObjects(Cx, typeOf(Copy.Variable))
                    ? "depragma::dp_keep_elements(DP_INNERMOST($x), sizeof $x)"
                    : "depragma::keep_bytes(DP_ADDRESS($x), sizeof $x)",
                Lvalue)
              .str());
    const std::string Name = isSavedInPlace(Cx, N, Copy)
                                 ? Cx.name(Copy.Variable).str()
                                 : savedName(Cx, Copy);
    // Each task of a taskloop takes a pack by value, to have its own copy.
    const bool ByValue = N.isTaskloop() && isSavedInPlace(Cx, N, Copy);
    const std::string Alignment = alignmentOf(Cx, Copy.Variable);
    addVariable(Copy.Variable, "DP_UNUSED ", ByValue ? "" : "&", Name,
                Write("depragma::keep$alignment($variable)",
                      Alignment.empty() ? "" : "<" + Alignment + ">", Lvalue)
                    .str());
  }

  /// What follows a pack's pattern to expand it.
  static std::string expansion(const ValueDecl *Variable) {
    return Variable->isParameterPack() ? "..." : "";
  }

  /// Adds a parameter that has the type of `Variable`, or is a reference to it.
  void addVariable(const ValueDecl *Variable, StringRef Attributes,
                   StringRef Reference, StringRef Name,
                   const std::string &Value, bool KeepConst = true) {
    addParameter(Attributes.str() +
                     declareLike(Cx, N, Variable,
                                 (Reference + expansion(Variable) + Name).str(),
                                 KeepConst),
                 Value + expansion(Variable));
  }

  Text launch() {
    if (N.is<ir::Task>())
      return spawn();
    if (!N.is<ir::Launch>()) {
      Arguments.insert(Arguments.begin(), {N.Name, launchOptions(Cx, N)});
      return unlessKernel(
          Cx, N,
          beforeLaunch(Cx, N).addLine(
              Write("dp_parallel($arguments);", Write.list(Arguments, 16))));
    }
    Arguments.insert(Arguments.begin(), {Write("&dp_on"), N.Name, grid(Cx, N)});
    return deviceSite(Cx, N,
                      Write("dp_run($arguments);", Write.list(Arguments, 12)));
  }

  void addParameter(const std::string &Declaration, const std::string &Value) {
    Parameters.emplace_back(Declaration);
    Arguments.emplace_back(Value);
  }

  /// Passes a value to the lambda. A task, or a launch on a device, may outlive
  /// its caller's frame, so there nothing is captured.
  void pass(const std::string &Declaration, const std::string &Value) {
    if (OnDevice || N.is<ir::Task>())
      addParameter("DP_UNUSED " + Declaration, Value);
    else
      Outside.addLine(Write("$declaration = $value;", Declaration, Value));
  }

  void addPrivate(const PrivateCopy &Copy) {
    const ValueDecl *Variable = Copy.Variable;
    if (N.isConstant(Variable))
      return;
    if (Copy.IsSaved)
      addSaved(Copy);
    if (Copy.Reduces && Copy.Among == ReductionScope::Tasks && Copy.isPointee())
      addParameter(declareLike(Cx, N, Variable, Cx.original(N, Variable)),
                   "DP_REDUCED(" + Cx.outer(N, Variable) + ")");
    else if (Copy.ByValue && Copy.IsUsed)
      addValue({Variable, Access::Copy, /*DropsRestrict=*/true, !Copy.IsRead,
                Copy.Arrives},
               Cx.name(Variable));
    else if (copiesObjects(Copy))
      addLaunchSource(Copy);
    else if (Copy.needsOriginal() && OnDevice && Copy.isPointee())
      addValue(
          {Variable, Access::Copy, /*DropsRestrict=*/true, false, Copy.Arrives},
          Cx.original(N, Variable));
    else if (Copy.needsOriginal() &&
             (OnDevice || typeOf(Variable)->isVariablyModifiedType()))
      addReference({Variable, Access::Rebound, false, false, Copy.Arrives},
                   Cx.original(N, Variable));
  }

  /// Whether a launch makes it from objects whose bytes may be no copy of them.
  bool copiesObjects(const PrivateCopy &Copy) const {
    if (!OnDevice || !Copy.needsOriginal() || !Copy.First || Copy.Last ||
        (Copy.isSection() && !Copy.isPointee()))
      return false;
    QualType T = typeOf(Copy.Variable);
    T = Cx.File.AST.getBaseElementType(
        Copy.isSection() && T->isPointerType() ? T->getPointeeType() : T);
    return mayHoldClassObjects(Cx, T) &&
           (T->isDependentType() || !T.isTriviallyCopyableType(Cx.File.AST));
  }

  bool mayHaveSeveralThreads() const {
    const ir::Launch &L = *N.get<ir::Launch>();
    const auto *Gangs = std::get_if<ir::GangShape>(&L.Shape);
    return N.is<ir::Fork>() || L.Unasked != ir::Launch::Count::One ||
           (Gangs ? !Gangs->Counts.empty()
                  : static_cast<bool>(std::get<ir::TeamShape>(L.Shape).Count));
  }

  void addLaunchSource(const PrivateCopy &Copy) {
    const ValueDecl *Variable = Copy.Variable;
    const std::string Lvalue = Cx.outer(N, Variable);
    const std::string Name = Cx.original(N, Variable);
    Text Objects = Write("DP_ADDRESS($x), DP_INNERMOST($x), sizeof $x", Lvalue);
    if (Copy.isSection()) {
      const Subscript &S = Copy.subscripts().front();
      Objects = Write(
          "$x, DP_INNERMOST($x[$lower]), $length * sizeof *$x", Lvalue,
          S.Lower ? Cx.clauseOutside(N, S.Lower) : "0",
          S.Length ? Cx.cast("dp_size", Cx.clauseOutside(N, S.Length)) : "1");
    }
    const Text Source =
        Write("depragma::dp_at_launch(&dp_on, $objects, $several, $queued)",
              Objects, mayHaveSeveralThreads() ? "true" : "false",
              N.get<ir::Map>()->On.Queue ? "true" : "false");
    if (Copy.isSection())
      addValue({Variable, Access::Copy, /*DropsRestrict=*/true}, Name,
               Cx.pointerCast("__typeof__(&*" + Lvalue + ")",
                              Source + ".dp_pointer()")
                   .str());
    else if (typeOf(Variable)->isVariablyModifiedType())
      addVariableArray(Variable, Name, Source.str() + ".dp_pointer()");
    else
      addVariable(Variable, "", "&", Name,
                  Write("$source.dp_like($x)", Source, Lvalue).str());
  }

  void addCapture(const Capture &Shared) {
    if (N.isConstant(Shared.Variable))
      return;
    StringRef Name = Cx.name(Shared.Variable);
    std::string Lvalue = Cx.lvalue(Shared.Variable, N.Parent);
    StringRef Trait =
        Shared.Arrives == Transfer::ByType ? "argument" : "pointer_or_mapped";
    if (Shared.Arrives != Transfer::ByType &&
        Shared.Arrives != Transfer::PointerOrMapped)
      return Shared.How == Access::Rebound ? addReference(Shared, Name)
                                           : addValue(Shared, Name);
    const ValueDecl *Variable = Shared.Variable;
    const std::string Type =
        Write("DP_UNUSED depragma::$trait<$object> ", Trait.str() + "_t",
              declareLike(Cx, N, Variable, "&", /*KeepConst=*/true))
            .str();
    // A parameter cannot be given an alignment.
    const std::string Parameter =
        isOveraligned(Variable) ? Cx.nameFor(Variable, "outer") : Name.str();
    addParameter(Type + expansion(Variable) + Parameter,
                 Write("depragma::$function(&dp_on, $variable)$pack", Trait,
                       Lvalue, expansion(Variable))
                     .str());
    if (Parameter != Name)
      Inside.addLine(aligned(Cx, Variable,
                             "DP_UNUSED decltype(" + Parameter + ") " +
                                 Name.str() + " = " + Parameter + ";"));
  }

  std::string referenceTo(const Capture &Shared) const {
    std::string Host = onHost(Cx, N, Shared);
    bool Mapped = Shared.Arrives == Transfer::Mapped ||
                  Shared.Arrives == Transfer::SharedCopy;
    return Write("depragma::$function(&dp_on, $variable)",
                 Mapped ? "mapped" : "snapshot", Host)
        .str();
  }

  void addValue(const Capture &Shared, StringRef Name) {
    addValue(Shared, Name,
             Shared.How == Access::Loaded
                 ? referenceTo(Shared)
                 : onDevice(Cx, Shared.Arrives,
                            Cx.lvalue(Shared.Variable, N.Parent)));
  }

  void addValue(const Capture &Shared, StringRef Name,
                const std::string &Value) {
    const ValueDecl *Variable = Shared.Variable;
    const bool KeepType =
        !Shared.DropsRestrict || !typeOf(Variable).isRestrictQualified();
    std::string Unused = Shared.MayBeUnused ? "DP_UNUSED " : "";
    if (!typeOf(Variable)->isVariablyModifiedType())
      return addVariable(Variable, Unused, "", Name, Value, KeepType);
    std::string Handle = Cx.nameFor(Variable, "outer");
    pass("void *" + Handle, "(void *)" + Value);
    Inside.addLine(Write("$unused$type $name = ($type)$handle;", Unused,
                         nameType(Variable, false), Name, Handle));
  }

  /// To Clang, a variable-length array's type that is written twice is two
  /// different types.
  std::string nameType(const ValueDecl *Variable, bool KeepConst) {
    std::string Name = Cx.nameFor(Variable, "type");
    Inside.addLine(Write("typedef $declaration;",
                         declareLike(Cx, N, Variable, Name, KeepConst)));
    return Name;
  }

  /// Declares `Name` in the lambda as a reference to what is at `Address`, for
  /// a variably modified type.
  void addVariableArray(const ValueDecl *Variable, StringRef Name,
                        const std::string &Address) {
    const std::string Handle = Cx.nameFor(Variable, "outer");
    pass("void *" + Handle, Address);
    Inside.addLine(Write("DP_UNUSED $type &$name = *($type *)$handle;",
                         nameType(Variable, true), Name, Handle));
  }

  /// Declares `Name` in the lambda as a reference to the device's copy, or to
  /// what a lambda cannot capture.
  void addReference(const Capture &Shared, StringRef Name) {
    const ValueDecl *Variable = Shared.Variable;
    std::string Handle = Cx.nameFor(Variable, "outer");
    std::string Lvalue = Cx.outer(N, Variable);
    if (typeOf(Variable)->isVariablyModifiedType()) {
      addVariableArray(
          Variable, Name,
          onDevice(Cx, Shared.Arrives, "DP_ADDRESS(" + Lvalue + ")"));
    } else if (OnDevice) {
      addVariable(Variable, Shared.MayBeUnused ? "DP_UNUSED " : "", "&", Name,
                  referenceTo(Shared));
    } else {
      Outside.addLine(Write("auto &$handle = $variable;", Handle, Lvalue));
      Inside.addLine(Write("DP_UNUSED auto &$name = $handle;", Name, Handle));
    }
  }

  const Context &Cx;
  const Writer &Write;
  const Node &N;
  bool OnDevice = N.offloads();
  Text Outside, Inside;
  std::vector<Text> Parameters, Arguments;
};

} // namespace

Text outlineLambda(const Context &Cx, const Node &N) {
  Text Code = LambdaWriter(Cx, N).run();
  // At compile time there are no threads. The statement as written means the
  // same, if no clause asks for a copy that it could tell from the original.
  bool SameWhenSerial = N.Children.empty() &&
                        llvm::all_of(N.Privates, [](const PrivateCopy &Copy) {
                          return Copy.Reduces || Copy.IsCounter;
                        });
  if (!N.Function->isConstexprSpecified() || !SameWhenSerial)
    return Code;
  Text Serial;
  for (const PrivateCopy &Copy : N.Privates)
    if (Copy.IsCounter && !Copy.needsOriginal())
      Serial.addLine(
          declareLike(Cx, N, Copy.Variable, Copy.Variable->getName()) + "{};");
  const Range Where = N.Body.Where;
  Serial.addLine(withMacrosOf(Cx.File, Where, Where.Begin,
                              Cx.File.Source.text(Where).dedented(
                                  Cx.File.Source.indentAt(Where.Begin))));
  return Cx.Write(R"(
    {
      if (__builtin_is_constant_evaluated()) {
        $serial
      } else $parallel
    })",
                  Serial, Code);
}

} // namespace depragma::host
