//===- Tiles.cpp - A nest whose operands go through shared memory ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   z[i * n + j] = x[j * n + i];
//   -->
//   dp::turn<float>(dp_i_loop, dp_j_loop,
//       [&](int i, int j) { return x[j * n + i]; },
//       [&](int i, int j, float &x_tile) { z[i * n + j] = x_tile; });
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

using namespace clang;

namespace depragma::cuda {

static const ValueDecl *arrayOf(const Staged &Operand) {
  const ValueDecl *First = nullptr;
  anyNode(Operand.Uses.front(),
          [&](const Stmt *S) { return (First = variableAt(S)) != nullptr; });
  return First;
}

/// A member for an operand, named after its array if it can be.
static std::string memberName(Module &M, ArrayRef<Staged> All, size_t Index) {
  const ValueDecl *Own = arrayOf(All[Index]);
  bool IsUnique = Own && llvm::count_if(All, [&](const Staged &Each) {
                           return arrayOf(Each) &&
                                  arrayOf(Each)->getName() == Own->getName();
                         }) == 1;
  return IsUnique ? M.localName(Own) : "dp_" + std::to_string(Index);
}

Text Printer::lambda(ArrayRef<const Loop *> Counters, const Text &Others,
                     llvm::function_ref<Text()> Print) {
  llvm::SaveAndRestore Scope(Bound);
  std::vector<Text> Parameters;
  for (const Loop *L : Counters)
    Parameters.emplace_back(
        M.type(typeOf(L->Counter).getUnqualifiedType(), bind(L->Counter)));
  if (!Others.empty())
    Parameters.push_back(Others);
  const Text Head = "[&](" + join(Parameters, ", ") + ")", Body = Print();
  // In a compile, each statement needs a line for its own `#line`.
  const std::string Plain = Body.str();
  if (M.Cx.File.Unit.IsForCompiler || Plain.empty() ||
      Head.bytes().size() + Plain.size() > 68 ||
      Plain.find_first_of("#\"'\\") != std::string::npos ||
      Plain.find("//") != std::string::npos ||
      Plain.find("\n ") != std::string::npos)
    return braced(Head, Body);
  std::vector<Text::Byte> Line = Body.bytes().vec();
  for (Text::Byte &Each : Line)
    Each.Value = isWhitespace(Each.Value) ? ' ' : Each.Value;
  return Head + " { " + Text(Line) + " }";
}

/// An operand that is alone is named after its array and the loops `Along`
/// which it varies.
Printer::Bundle Printer::bundle(ArrayRef<Staged> All, StringRef Type,
                                StringRef Object,
                                ArrayRef<const Loop *> Along) {
  Bundle Made{All, Write(Type), Write(Object), {}, {}};
  auto TypeOf = [](const Staged &Each) { return Each.Uses.front()->getType(); };
  if (const ValueDecl *Array = All.size() == 1 ? arrayOf(All[0]) : nullptr) {
    std::string Name = M.localName(Array) + (Along.empty() ? "_tile" : "_");
    for (const Loop *L : Along)
      Name += M.localName(L->Counter);
    Name = M.Cx.Free.get(Name);
    if (!isReservedInCuda(Name) && !isRuntimeName(Name))
      return {All, M.mutableType(TypeOf(All[0])), Name, {}, {Name}};
  }
  Text Members;
  for (auto [I, Each] : llvm::enumerate(All)) {
    Members.addLine(M.mutableType(TypeOf(Each), memberName(M, All, I)) + ";");
    Made.Members.push_back(Made.Object.str() + "." + memberName(M, All, I));
  }
  Made.Definition = braced("struct " + Made.Type, Members) + ";";
  return Made;
}

Text Printer::constantsOf(ArrayRef<Staged> All) {
  llvm::SetVector<const VarDecl *> Needs;
  for (const Staged &Each : All)
    Needs.insert_range(Each.Needs);
  Text Result;
  for (const VarDecl *Each : Needs)
    Result.addLine(declare(Each));
  return Result;
}

Text Printer::operands(const Bundle &Of) {
  std::vector<Text> Values;
  for (const Staged &Each : Of.Operands)
    Values.push_back(expression(Each.Uses.front()));
  return Of.Definition.empty()
             ? Values.front()
             : Write("$type{$values}", Of.Type, join(Values, ", "));
}

Text Printer::loadOperands(const Bundle &Of) {
  Text Start = constantsOf(Of.Operands);
  return Start.addLine(Write("return $value;", operands(Of)));
}

/// `Owner` goes before the name of the bundle's object.
void Printer::useOperands(const Bundle &Of, const std::string &Owner) {
  for (auto [Each, Member] : llvm::zip(Of.Operands, Of.Members))
    for (const Expr *Use : Each.Uses)
      StagedNames[Use] = Owner + Member;
}

Text Printer::turn(const Mapping &S, const TurnTiles &Planned) {
  const Loop *Rows = &S.loopOn(1).Form, *Columns = &S.loopOn(0).Form;
  ArrayRef<Staged> All = Planned.Operands;
  const Bundle Tile = bundle(All, "dp_operands", "dp_tile");
  Text Parameter = Tile.Type + " &" + Tile.Object;
  std::vector<Text> Pieces{
      lambda({Rows, Columns}, {}, [&] { return loadOperands(Tile); }),
      lambda({Rows, Columns}, Parameter, [&] {
        llvm::SaveAndRestore Names(StagedNames);
        useOperands(Tile);
        return contents(S.Body);
      })};
  if (llvm::any_of(All, std::mem_fn(&Staged::IsWritten)))
    Pieces.push_back(lambda({Rows, Columns}, Parameter, [&] {
      std::vector<Staged> Written;
      llvm::copy_if(All, std::back_inserter(Written),
                    std::mem_fn(&Staged::IsWritten));
      Text Stores = constantsOf(Written);
      for (auto [Each, Member] : llvm::zip(All, Tile.Members))
        if (Each.IsWritten)
          Stores.addLine(expression(Each.Uses.front()) + " = " + Member + ";");
      return Stores;
    }));
  return Write(R"(
    $definition
    dp::turn<$type>($rows, $columns,
        $pieces);)",
               Tile.Definition, Tile.Type, loopName(*Rows), loopName(*Columns),
               join(Pieces, ",\n"));
}

Text Printer::march(const Mapping &S, const March &Planned) {
  const ParallelLoop &Along = *S.nesting().back();
  const Text Range = rangeOf(S, Along.Form);
  const Bundle Near = bundle(Planned.Operands, "dp_operands", "dp_near");
  Text Parameter = "const " + Near.Type + " &" + Near.Object;
  auto Load = [&] { return loadOperands(Near); };
  std::vector<Text> Pieces{lambda(&Along.Form, {}, Load),
                           lambda(&Along.Form, Parameter,
                                  [&] {
                                    llvm::SaveAndRestore Names(StagedNames);
                                    for (auto [Each, From] : llvm::zip(
                                             Near.Operands, Planned.Earlier))
                                      if (From)
                                        StagedNames[Each.Uses.front()] =
                                            Near.Members[*From];
                                    return Load();
                                  }),
                           lambda(&Along.Form, Parameter, [&] {
                             llvm::SaveAndRestore Names(StagedNames);
                             useOperands(Near);
                             return contents(S.Body);
                           })};
  return Write(R"(
    $definition
    dp::march($threads, $loop,
        $pieces);)",
               Near.Definition, sharers(S, Along), Range, join(Pieces, ",\n"));
}

/// Whether the variable must stay a constant, for a case label or a lambda.
static bool staysConstant(const ValueDecl *Variable) {
  return isConstant(Variable) &&
         typeOf(Variable)->isIntegralOrEnumerationType();
}

Text Printer::product(const Mapping &S, const ProductTiles &Planned) {
  const Loop *Columns = &S.loopOn(0).Form, *Steps = &Planned.Steps;
  const Loop *Rows = S.OnAxes ? &S.loopOn(1).Form : Columns;
  std::vector<Text> Ranges{rangeOf(S, *Rows)};
  if (S.OnAxes)
    Ranges.push_back(rangeOf(S, *Columns));
  if (!Planned.IsRagged)
    Ranges.push_back(counted(*Steps));
  const Bundle Left =
      bundle(Planned.Left.Operands, "dp_of_row", "dp_row", {Rows, Steps});
  const Bundle Right = S.OnAxes ? bundle(Planned.Right.Operands, "dp_of_column",
                                         "dp_column", {Steps, Columns})
                                : bundle(Planned.Right.Operands, "dp_operands",
                                         "dp_tile", Steps);
  const Expr *Element = Planned.Sum ? Planned.Sum->Uses.front() : nullptr;
  const bool KeepsRow = !S.OnAxes && !Planned.Left.Operands.empty();

  // The state is a struct, unless it is one variable.
  Text State = Write("dp_state"), Own = Write("dp_own"), Sum = Write("dp_sum");
  std::vector<Text> Members;
  Members.reserve(Planned.State.size() + 2);
  for (const ValueDecl *Each : Planned.State)
    Members.emplace_back(M.mutableType(typeOf(Each), M.localName(Each)));
  if (Element)
    Members.emplace_back(M.mutableType(Element->getType(), Sum.str()));
  if (KeepsRow)
    Members.push_back(Left.Type + " " + Left.Object);
  if (Planned.IsRagged)
    Members.push_back(Write("dp::counted<$type> dp_steps",
                            M.type(countedType(counterType(*Steps)))));
  const bool IsOne = Members.size() == 1 &&
                     (Element || (!Planned.State.empty() &&
                                  !staysConstant(Planned.State.front())));
  Text Types = S.OnAxes || KeepsRow ? Left.Definition : Text();
  Types.addLine(Right.Definition);
  if (IsOne) {
    State = M.mutableType(Element ? Element->getType()
                                  : typeOf(Planned.State.front()));
    Own = Element ? Sum : M.localName(Planned.State.front());
  } else {
    Types.addLine(braced("struct " + State,
                         join(Members, ";\n") + (Members.empty() ? "" : ";")) +
                  ";");
    Sum = Own + "." + Sum;
  }

  auto Resume = [&] {
    Text Aliases;
    for (const ValueDecl *Each : Planned.State) {
      const std::string Name = bind(Each);
      if (staysConstant(Each))
        Aliases.addLine(Write("constexpr $declaration = $value;",
                              M.mutableType(typeOf(Each), Name),
                              evaluated(cast<VarDecl>(Each)->getInit())));
      else if (!IsOne)
        Aliases.addLine(Write("auto &$name = $own.$name;", Name, Own));
    }
    return Aliases;
  };
  auto Start = [&] {
    Text Code = statements(Planned.Before);
    std::vector<Text> Values;
    Values.reserve(Members.size());
    for (const ValueDecl *Each : Planned.State)
      Values.push_back(variable(Each));
    if (Element)
      Values.push_back(expression(Element));
    if (KeepsRow)
      Values.push_back(operands(Left));
    if (Planned.IsRagged)
      Values.push_back(counted(*Steps));
    return Code.addLine(
        IsOne ? Write("return $value;", Values.front())
              : Write("return $type{$values};", State, join(Values, ", ")));
  };
  auto Step = [&] {
    llvm::SaveAndRestore Names(StagedNames);
    useOperands(Left, KeepsRow ? Own.str() + "." : "");
    useOperands(Right);
    for (const Expr *Use :
         Element ? ArrayRef(Planned.Sum->Uses) : ArrayRef<const Expr *>())
      StagedNames[Use] = Sum.str();
    Text Aliases = Resume();
    return Aliases.addLine(contents(loopBody(Steps->Statement)));
  };
  auto Finish = [&] {
    Text Code = Resume();
    if (Element)
      Code.addLine(expression(Element) + " = " + Sum + ";");
    return Code.addLine(statements(Planned.After));
  };
  auto LoadRight = [&] { return loadOperands(Right); };
  const Text Mine = State + " &" + Own;
  const Text Last = Right.Type + " " + Right.Object;
  Text Head;
  std::vector<Text> Pieces;
  if (S.OnAxes) {
    Head = Write("dp::$function<$left, $right>",
                 Planned.IsExact ? "accumulate" : "product",
                 Planned.Left.AlongSteps ? "true" : "false",
                 Planned.Right.AlongSteps ? "true" : "false");
    const std::vector<const Loop *> Counters{Rows, Columns, Steps};
    Pieces = {lambda({Rows, Columns}, {}, Start),
              lambda({Rows, Steps}, {}, [&] { return loadOperands(Left); }),
              lambda({Columns, Steps}, {}, LoadRight),
              lambda(Planned.StepUsesCounters ? ArrayRef(Counters)
                                              : ArrayRef<const Loop *>(),
                     Mine + ", " + Left.Type + " " + Left.Object + ", " + Last,
                     Step),
              lambda({Rows, Columns}, Mine, Finish)};
  } else {
    Head = Write("dp::$function<$state, $operands>",
                 Planned.IsRagged ? "ragged" : "sweep", State, Right.Type);
    Pieces = {lambda(Columns, {}, Start), lambda(Steps, {}, LoadRight),
              lambda({Columns, Steps}, Mine + ", " + Last, Step),
              lambda(Columns, Mine, Finish)};
  }
  return Write(R"(
    $types
    $head($ranges,
        $pieces);)",
               Types, Head, Write.list(Ranges, Head.bytes().size()),
               join(Pieces, ",\n"));
}

Text Printer::tilesOr(const Mapping &S, const Text &Plain) {
  const auto *Product = std::get_if<ProductTiles>(&S.Tiles);
  const auto *Turn = std::get_if<TurnTiles>(&S.Tiles);
  if (!Product && !Turn)
    return Plain;
  std::string Columns = loopName(S.loopOn(0).Form);
  Text Test = Columns + ".trips > 1";
  if (Turn)
    Test = Write("dp::fits<dp::turn_tiling>($rows, $columns)",
                 loopName(S.loopOn(1).Form), Columns);
  else if (S.OnAxes)
    Test = Write("dp::fits_product($rows, $columns, $steps)",
                 loopName(S.loopOn(1).Form), Columns, counted(Product->Steps));
  else
    Test += Product->IsRagged ? " && dp::fits_ragged()"
                              : " && " + trips(Product->Steps) + " >= 32";
  return braced("if (" + Test + ")",
                Product ? product(S, *Product) : turn(S, *Turn)) +
         braced(" else", Plain);
}

} // namespace depragma::cuda
