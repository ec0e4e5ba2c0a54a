//===- Function.cpp - A parallel region in C ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma omp parallel         struct f_parallel_1_data dp_data = {a, &sum};
//   { ... }               -->    dp_parallel(f_parallel_1, &dp_data, ...);
//
// The struct and a prototype go before the function, the region after it. Most
// device regions take parameters instead, and leave the struct to `DP_REGION`.
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Facts/Expressions.h"

#include "depragma/Frontend/MacroState.h"
#include "depragma/Frontend/PragmaState.h"

using namespace clang;

namespace depragma::host {
namespace {

class FunctionWriter {
public:
  FunctionWriter(const Context &Cx, const Node &N)
      : Cx(Cx), Write(Cx.Write), N(N), Name(N.Name),
        Struct(Cx.Free.get(Name + "_data")) {}

  OutlinedFunction run() {
    for (const NamedDecl *D : variablyModified(N))
      for (auto [I, Extent] : llvm::enumerate(measureExtents(Cx, N, D)))
        addField("dp_size " + Cx.nameFor(D, "extent" + std::to_string(I)),
                 Extent);
    for (const BoundValue &Each : boundValues(Cx, N))
      addBound(Each);
    for (const PrivateCopy &Copy : N.Privates)
      if (Copy.ByValue && Copy.IsUsed)
        addCapture({Copy.Variable, Access::Copy, /*DropsRestrict=*/true,
                    !Copy.IsRead, Copy.Arrives});
    for (const Capture &Shared : N.Captures)
      addCapture(Shared);
    for (const PrivateCopy &Copy : N.Privates)
      if (Copy.needsOriginal())
        addOriginal(Copy);
    for (const PrivateCopy &Copy : N.Privates)
      if (Copy.IsSaved)
        addSaved(Copy);
    for (const ValueDecl *Variable : N.Broadcast)
      addField("const void *" + Cx.name(Variable).str(),
               "DP_ADDRESS(" + Cx.name(Variable).str() + ")");
    for (const auto &[Pointer, Value] : Names.Pointers) {
      addField("const char *" + Pointer, Value);
      Unpack.addLine(
          Write("const char *const $name = dp_data->$name;", Pointer));
    }
    if (canTakeParameters())
      Named = nameArguments(Cx, N, Values);
    return {declarations(), launch(), definition()};
  }

private:
  /// An inline definition may not call a static function.
  bool isInInlineDefinition() const {
    return N.Function->isInlined() && N.Function->isExternallyVisible();
  }

  bool canTakeParameters() const {
    // A parameter would hide its namesake from the declarations that follow.
    return Parameters.size() == Fields.size() && !isInInlineDefinition() &&
           inheritedAttributes(Cx, N).empty() &&
           llvm::none_of(wordsOf(redeclarations(Cx, N)), [&](StringRef Word) {
             return llvm::is_contained(ParameterNames, Word);
           });
  }

  /// Notes that the last field, a `T` and a `Star`, could be a parameter.
  void addParameter(WrittenType T, StringRef Star,
                    const std::string &Declaration, StringRef Name) {
    if (!N.is<ir::Launch>() || !Cx.Types.canName(T.Type) ||
        T.Type->isVariablyModifiedType())
      return;
    ParameterTypes.emplace_back(
        Cx.Types.declare(Star.empty() ? T.withoutConst(Cx.File.AST) : T, Star));
    Parameters.emplace_back(Declaration);
    ParameterNames.push_back(Name.str());
  }

  void addField(const std::string &Declaration, const std::string &Value) {
    Fields.emplace_back(Declaration + ";");
    Values.emplace_back(Value);
  }

  /// Adds a field for `Variable`, and returns the declaration of a local that
  /// can take its value. A struct can hold no pointer to a variable-length
  /// array, so that goes untyped.
  std::string addTypedField(const ValueDecl *Variable, WrittenType T,
                            StringRef Star, const std::string &Value,
                            StringRef Local) {
    std::string Field = Cx.name(Variable).str();
    if (!Cx.Types.canName(T.Type)) {
      addField("void *" + Field, "(void *)" + Value);
      // Only a global can still have a type with no name, so the type is taken
      // from the variable, or from its first element.
      const bool IsElement =
          !Cx.File.AST.hasSameUnqualifiedType(T.Type, typeOf(Variable));
      return ("__typeof__(" + Variable->getName() +
              (IsElement ? "[0]) " : ") ") + Star + Local)
          .str();
    }
    std::vector<std::string> Extents = extentsInRegion(Cx, Variable);
    // The array's own length is not in the type of its elements.
    Extents.erase(
        Extents.begin(),
        Extents.end() -
            static_cast<ptrdiff_t>(Cx.Types.measureExtents(T.Type, "").size()));
    if (T.Type->isVariablyModifiedType())
      addField("void *" + Field, "(void *)" + Value);
    else
      addField(Cx.Types.declare(Star.empty() ? T.withoutConst(Cx.File.AST) : T,
                                Star.str() + Field),
               Value);
    return Cx.Types.declare(T, (Star + Local).str(), Extents);
  }

  /// The counter's type may have no name outside its function.
  void addBound(const BoundValue &Value) {
    const StringRef Field = Value.IsPointer ? "void *" : "dp_index";
    addField((Field + (Value.IsPointer ? "" : " ") + Value.Name).str(),
             ("(" + Field + ")" + Value.Name).str());
    Bounds.addLine(
        Write("DP_UNUSED $declaration = (__typeof__($name))dp_data->$name;",
              Value.Declaration, Value.Name));
  }

  void addCapture(const Capture &Shared) {
    const ValueDecl *Variable = Shared.Variable;
    if (N.isConstant(Variable))
      return;
    StringRef Local = Cx.name(Variable);
    WrittenType T = WrittenType::of(Variable);
    std::string Host = onHost(Cx, N, Shared);
    std::string Value =
        onDevice(Cx, Shared.Arrives,
                 Shared.How == Access::Copy || Shared.How == Access::Decayed
                     ? Host
                     : addressOf(Host));
    const bool IsCopy = Shared.How == Access::Copy;
    const WrittenType Field = Shared.How == Access::Decayed ? T.element()
                              : IsCopy && Shared.DropsRestrict
                                  ? T.withoutRestrict()
                                  : T;
    const StringRef Star = IsCopy ? "" : "*";
    const std::string Unused = Shared.MayBeUnused ? "DP_UNUSED " : "";
    const std::string Declaration =
        addTypedField(Variable, Field, Star, Value, Local);
    if (Shared.How == Access::Loaded) {
      const std::string Own = Unused + Cx.Types.declare(T, Local);
      const std::string Pointer = Cx.nameFor(Variable, "address");
      Unpack.addLine(Write("$own = *dp_data->$field;", Own, Local));
      Loads.addLine(Write("$own = *$pointer;", Own, Pointer));
      addParameter(T, Star, Cx.Types.declare(T, "*" + Pointer), Pointer);
    } else {
      Unpack.addLine(
          Write("$own = dp_data->$field;", Unused + Declaration, Local));
      addParameter(Field, Star, Unused + Declaration, Local);
    }
    if (Shared.How == Access::Macro) {
      Defines.addLine(Write("#define $name (*$name)", Local));
      Undefines.addLine(Write("#undef $name", Local));
    }
  }

  void addOriginal(const PrivateCopy &Copy) {
    const ValueDecl *Variable = Copy.Variable;
    std::string Local = Cx.nameFor(Variable, "original");
    std::string Host = Copy.isPointee() ? Cx.outer(N, Variable)
                                        : addressOf(Cx.outer(N, Variable));
    if (Copy.Reduces && Copy.Among == ReductionScope::Tasks)
      Host = "DP_REDUCED(" + Host + ")";
    const WrittenType T = WrittenType::of(Variable).withoutRestrict();
    const StringRef Star = Copy.isPointee() ? "" : "*";
    std::string Declaration = addTypedField(
        Variable, T, Star, onDevice(Cx, Copy.Arrives, Host), Local);
    addParameter(T, Star, Declaration, Local);
    if (StringRef(Cx.original(N, Variable)).contains(Local))
      Unpack.addLine(Write("$declaration = dp_data->$field;", Declaration,
                           Cx.name(Variable)));
  }

  void addSaved(const PrivateCopy &Copy) {
    std::string Lvalue = Cx.outer(N, Copy.Variable);
    addField("void *" + savedName(Cx, Copy), "DP_ADDRESS(" + Lvalue + ")");
    Keep.addLine(
        Write("dp_keep(&dp_clauses, dp_data.$field, sizeof $variable);",
              savedName(Cx, Copy), Lvalue));
  }

  Text spawn(const Text &Data, const Text &Pointer) const {
    Text Clauses = taskClauses(Cx, N, !Keep.empty());
    Text Flags =
        join({taskFlags(Cx, N),
              Fields.empty() ? Text() : Write("DP_TASK_DATA(dp_data)")},
             " | ");
    std::vector<Text> Arguments{Name, Pointer,
                                Flags.empty() ? "DP_DEFERRABLE" : Flags};
    if (!Clauses.empty() || N.isTaskloop())
      Arguments.push_back(Clauses.empty() ? "0" : Write("&dp_clauses"));
    StringRef Function = N.isTaskloop()    ? "dp_taskloop"
                         : Clauses.empty() ? "dp_spawn"
                                           : "dp_spawn_with";
    return Clauses.addLine(Data).addLine(Keep).addLine(
        Write("$function($arguments);", Function, Write.list(Arguments, 16)));
  }

  /// The region of an inline definition is a weak function, of which the linker
  /// keeps a single copy.
  Text signature() const {
    if (Named)
      return Write.call("static void " + Name, Named->arrange(Parameters), 1);
    return Write("$attributes$linkage void $name(void *dp_arg)",
                 inheritedAttributes(Cx, N),
                 isInInlineDefinition()
                     ? "__attribute__((__weak__, __visibility__(\"hidden\")))"
                     : "static",
                 Name);
  }

  Text declarations() const {
    Text Definition =
        Write("struct $name { $fields };", Struct, join(Fields, " "));
    if (Definition.bytes().size() > 80)
      Definition = Write(R"(
        struct $name {
          $fields
        };)",
                         Struct, join(Fields, "\n"));
    if (Named) {
      std::vector<Text> Arguments = Named->arrange(ParameterTypes);
      Arguments.insert(Arguments.begin(), Name);
      Definition = Write.call("DP_REGION", Arguments, 0) + ";";
    }
    // A variable's name, or a type's, may be a macro until its construct
    // begins.
    if (llvm::any_of(wordsOf(Definition), [&](StringRef Word) {
          const auto Known = Cx.File.AST.Idents.find(Word);
          const IdentifierInfo *Name =
              Known == Cx.File.AST.Idents.end() ? nullptr : Known->second;
          return activeMacro(Cx.File, Name,
                             Cx.File.location(N.Outline.Function.Begin)) !=
                 activeMacro(Cx.File, Name, N.Location);
        }))
      Definition = withMacrosOf(Cx.File, N.DirectiveText,
                                N.Outline.Function.Begin, Definition);
    return (Fields.empty() ? Text() : Definition)
        .addLine(Named ? Text() : signature() + ";");
  }

  Text launch() const {
    Text Data = Write("struct $type dp_data = {$values};", Struct,
                      Write.list(Values, Struct.size() + 24));
    Text Code = Fields.empty() ? Text() : Data;
    Text Pointer = Fields.empty() ? "0" : Write("&dp_data");
    if (N.is<ir::Task>()) {
      Code = spawn(Code, Pointer);
    } else if (Named) {
      Code = deviceSite(Cx, N, *Named);
    } else if (N.is<ir::Launch>()) {
      Code.addLine(
          Write("dp_run($arguments);",
                Write.list({Write("&dp_on"), Name, Pointer,
                            Fields.empty() ? "0" : Write("sizeof dp_data"),
                            grid(Cx, N)},
                           12)));
      Code = deviceSite(Cx, N, Code);
    } else {
      Text Options =
          launchOptions(Cx, N) +
          (Fields.empty() ? Text() : " | " + Write("DP_BY_VALUE(dp_data)"));
      Code = beforeLaunch(Cx, N).addLine(Code).addLine(
          Write("dp_parallel($arguments);",
                Write.list({Name, Pointer, Options}, 16)));
      Code = unlessKernel(Cx, N, Code);
    }
    return Cx.block(N, evaluateBounds(Cx, N)
                           .addLine(Code)
                           .addLine(macroEffects(Cx.File, N.Body.Where))
                           .addLine(layoutEffects(Cx.File, N.Body.Where)));
  }

  Text definition() const {
    Text Body = Text(Names.Before)
                    .addLine(Bounds)
                    .addLine(teamCode(Cx, N, privatise(Cx, N)))
                    .addLine(Names.After);
    Text CopyIn = copyIn(Cx, N, [&](const ValueDecl *Variable) {
      return Write("dp_data->$field", Cx.name(Variable)).str();
    });
    Text Function = Write(
        R"(
      $signature {
        $pragmas
        $data
        $redeclarations
        $unpack
        $copyin
        $defines
        $body
        $undefines
      })",
        signature(),
        blockPragmas(Cx.File, N.Outline.Function, N.Body.Where.Begin),
        Named ? Text()
        : Fields.empty()
            ? Write("(void)dp_arg;")
            : Write("const struct $type *dp_data = dp_arg;", Struct),
        redeclarations(Cx, N), Named ? Loads : Unpack, CopyIn, Defines, Body,
        Undefines);
    return withMacrosOf(
        Cx.File, N.Body.Where, N.Outline.Function.End,
        withLayoutOf(Cx.File, N.Body.Where, N.Outline.Function.End,
                     withDiagnosticPragmas(Cx.silenced(N, Function))));
  }

  /// Repeats the warning switches that the user's function has set by now.
  Text withDiagnosticPragmas(const Text &Code) const {
    std::vector<Text> Levels(1);
    for (const TokenLog::Entry *E : Cx.DiagnosticPragmas) {
      if (!Range{N.Outline.Function.Begin, N.Body.Where.Begin}.contains(
              E->Where.Begin))
        continue;
      auto [Tool, Switch] = StringRef(E->Pragma).split(" diagnostic ");
      if (Switch == "push")
        Levels.emplace_back();
      else if (Switch == "pop" && Levels.size() > 1)
        Levels.pop_back();
      else if (Tool == "GCC" && Switch != "pop" && !Switch.empty())
        Levels.back().addLine("#pragma " + E->Pragma);
    }
    Text Switches = join(Levels, "\n");
    return Switches.empty() ? Code
                            : Text("#pragma GCC diagnostic push")
                                  .addLine(Switches)
                                  .addLine(Code)
                                  .addLine("#pragma GCC diagnostic pop");
  }

  const Context &Cx;
  const Writer &Write;
  const Node &N;
  std::string Name;
  std::string Struct;
  const FunctionNameCode Names = keepFunctionNames(Cx, N);
  std::vector<Text> Fields, Values;
  Text Unpack, Bounds, Defines, Undefines, Keep;
  /// Set if the function takes `Parameters`, and then begins with `Loads`.
  std::optional<NamedArguments> Named;
  std::vector<Text> Parameters, ParameterTypes;
  std::vector<std::string> ParameterNames;
  Text Loads;
};

} // namespace

OutlinedFunction outlineFunction(const Context &Cx, const Node &N) {
  return FunctionWriter(Cx, N).run();
}

} // namespace depragma::host
