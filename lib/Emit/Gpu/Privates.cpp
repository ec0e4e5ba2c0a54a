//===- Privates.cpp - Private copies and reductions in a kernel -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   reduction(+ : sum)   -->   double sum = dp::plus::identity<double>();
//                              ...
//                              dp::reduce_grid<dp::plus, dp::thread>(
//                                  dp_sum_total, sum);
//
//===----------------------------------------------------------------------===//

#include "Printer.h"

using namespace clang;

namespace depragma::cuda {

static QualType elementOf(const Private &Copy, const ASTContext &AST) {
  QualType T = typeOf(Copy.Variable);
  return AST.getBaseElementType(Copy.isPointee() ? T->getPointeeType() : T);
}

std::string Printer::operatorOf(const Private &Copy) {
  if (!Copy.Reduces->Declared.empty())
    return M.reducer(*Copy.Reduces->Declared.front());
  // The partial results of a `-` reduction are added.
  StringRef Symbol = Copy.Reduces->Builtin;
  return operatorName(Symbol == "-" ? "+" : Symbol);
}

/// The type in which a copy's elements are filled, copied and combined.
std::string Printer::reducedElement(const Private &Copy) {
  QualType T = elementOf(Copy, AST);
  QualType Real = complexElement(T);
  if (Copy.Reduces && Copy.Reduces->Declared.empty() && !Real.isNull())
    return "dp::complex<" + M.type(Real) + ">";
  return M.mutableType(T);
}

Text Printer::sectionLength(const Private &Copy, size_t Index, QualType Array) {
  const Node &C = *Copy.Owner;
  const Subscript &S = Copy.Section[Index];
  if (S.Length || !S.IsSection)
    return S.Length ? parenthesised(expression(C[S.Length])) : "1";
  Text Whole = extent(AST.getAsArrayType(Array));
  return S.Lower
             ? "(" + Whole + " - " + parenthesised(expression(C[S.Lower])) + ")"
             : Whole;
}

/// Declares the elements that the variable's name now leads to.
Text Printer::span(const Private &Copy, StringRef Element, StringRef Role) {
  QualType T = typeOf(Copy.Variable);
  Text Start = (T->isArrayType() || Copy.isPointee() ? "" : "&") +
               variable(Copy.Variable);
  std::vector<Text> Factors;
  for (auto [I, S] : llvm::enumerate(Copy.Section)) {
    Text Lower = S.Lower ? expression((*Copy.Owner)[S.Lower]) : "0";
    Start += I + 1 < Copy.Section.size() ? "[" + Lower + "]"
             : Lower.str() == "0"        ? Text()
                                         : " + " + parenthesised(Lower);
    Factors.push_back(sectionLength(Copy, I, T));
    T = T->isPointerType() ? T->getPointeeType()
                           : AST.getAsArrayType(T)->getElementType();
  }
  if (T->isArrayType() || Factors.empty())
    Factors.push_back(elementCount(T));
  return Write("const dp::span<$element> $name($start, $length);", Element,
               M.Cx.nameFor(Copy.Variable, Role), Start, join(Factors, " * "));
}

/// With no `Value`, the copy is left as a variable with no initialiser is.
Text Printer::declareCopy(const Private &Copy, const Text &Value) {
  QualType T = typeOf(Copy.Variable);
  std::string Name = M.standInName(Copy.Variable);
  if (Copy.ScratchBytes)
    return scratch(Copy);
  if (Copy.isPointee()) {
    const Expression &Lower = Copy.Section.front().Lower;
    Text Offset = Lower ? expression((*Copy.Owner)[Lower]) : "0";
    if (Copy.Rows)
      return Write(R"(
        dp::cell<$row> $buffer[$length];
        $declaration = &**$buffer$offset;)",
                   M.mutableType(T->getPointeeType()),
                   M.Cx.nameFor(Copy.Variable, "buffer"),
                   std::to_string(Copy.Rows), M.mutableType(T, Name),
                   Offset.str() == "0" ? Text()
                                       : " - " + parenthesised(Offset));
    return Write(R"(
      dp::buffer<$group, $row> $buffer($length);
      $declaration = $buffer.data$offset;)",
                 groupName(Group), M.mutableType(T->getPointeeType()),
                 M.Cx.nameFor(Copy.Variable, "buffer"),
                 sectionLength(Copy, 0, T), M.mutableType(T, Name),
                 Offset.str() == "0" ? Text() : " - " + parenthesised(Offset));
  }
  if (Copy.Constructor)
    M.function(Copy.Constructor);
  M.destroy(T);
  if (Copy.Memory != Storage::Local)
    return allocate(Copy.Variable, Name, Copy.Memory);
  if (elementOf(Copy, AST)->getAsCXXRecordDecl() &&
      (Copy.First || Copy.Reduces))
    return unconstructed(Copy.Variable, Name);
  return M.alignment(Copy.Variable) + M.mutableType(T, Name) +
         (Value.empty() ? Text() : " = " + Value) + ";";
}

Text Printer::finishReduction(const Private &Copy, StringRef Element,
                              Level Outside, bool InTeam) {
  std::string Operator = operatorOf(Copy);
  std::string Original = M.Cx.nameFor(Copy.Variable, "original");
  std::string Mine = M.Cx.nameFor(Copy.Variable, "mine");
  if (InTeam)
    return Write("dp::merge<$operator>($team, $original, $mine);", Operator,
                 team(), Original, Mine);
  if (Copy.Into == Private::Merge::Memory)
    return Write("dp::merge<$operator, $group, $owner>($original, $mine);",
                 Operator, groupName(Outside), groupName(Group), Original,
                 Mine);
  bool IsClass = typeOf(Copy.Variable)->isRecordType();
  Text Value = IsClass ? "*" + Mine + ".data" : variable(Copy.Variable);
  if (Copy.Into == Private::Merge::Registers)
    return Write("dp::reduce<$operator, $group, $owner>($original, $value);",
                 Operator, groupName(Outside), groupName(Group),
                 IsClass ? "*" + Original + ".data" : Original, Value);
  std::string Name = M.Cx.nameFor(Copy.Variable, "total");
  if (llvm::any_of(PartialResults,
                   [&](const Partials &Each) { return Each.Name == Name; }))
    Name = M.freshName(Name + "_" + Twine(PartialResults.size()));
  PartialResults.push_back({Copy.Variable, Name, Operator, Element.str()});
  return Write("dp::$function<$operator, $owner>($total, $value);",
               HasOneTotal ? "reduce_grid" : "deposit", Operator,
               groupName(Group), Name, Value);
}

void Printer::tally(const Private &Copy, PrivateCode &Into) {
  QualType T = typeOf(Copy.Variable);
  QualType Pointer = T->isPointerType() ? T : AST.getArrayDecayedType(T);
  std::string Element = reducedElement(Copy);
  std::string Tally = M.Cx.nameFor(Copy.Variable, "tally");
  const Expr *Lower = Copy.Section.empty()
                          ? nullptr
                          : (*Copy.Owner)[Copy.Section.front().Lower];
  Into.Originals.addLine(span(Copy, Element, "original"));
  Into.Declarations.addLine(Write(
      R"(
      const dp::tally<$operator, $element, $room, $number> $tally($original);
      $declaration = ($pointer)$tally.data()$offset;)",
      operatorOf(Copy), Element, std::to_string(Copy.TallyRoom),
      std::to_string(++M.SharedCount), Tally,
      M.Cx.nameFor(Copy.Variable, "original"),
      M.mutableType(Pointer, M.standInName(Copy.Variable)),
      M.mutableType(Pointer),
      Lower ? " - " + parenthesised(expression(Lower)) : Text()));
  Bound[Copy.Variable] = {M.standInName(Copy.Variable)};
  TallyUpdates.insert_range(Copy.Updates);
  Into.Finish.addLine(Tally + ".merge();");
}

Text Printer::tallyUpdate(const Expr *E) {
  Operation Op = asOperation(E);
  StringRef Symbol =
      getOperatorSpelling(Op.isStep() ? Op.Kind : Op.compounded());
  return Write("dp::atomic<$operator>($element, $value)",
               operatorName(Symbol.take_front()), expression(Op.Left),
               Op.isStep() ? Text("1") : expression(Op.Right));
}

Printer::PrivateCode Printer::privatise(ArrayRef<Private> Copies, Level Outside,
                                        bool InTeam) {
  PrivateCode Result;
  for (const Private &Copy : Copies) {
    if (Copy.TallyRoom) {
      tally(Copy, Result);
      continue;
    }
    const ValueDecl *Variable = Copy.Variable;
    QualType T = typeOf(Variable);
    std::string Element = reducedElement(Copy);
    std::string Original = M.Cx.nameFor(Variable, "original");
    std::string Mine = M.Cx.nameFor(Variable, "mine");
    bool Merges =
        Copy.Reduces && (InTeam || Copy.Into == Private::Merge::Memory);
    if (Merges)
      M.noteAtomic(elementOf(Copy, AST));
    bool IsPlain = T->isScalarType() && Copy.Section.empty() &&
                   Copy.Memory == Storage::Local;
    bool UsesSpans =
        Merges || (!IsPlain && (Copy.First || Copy.Last || Copy.Reduces));
    if (Copy.Reduces && !InTeam && Copy.Into == Private::Merge::Partials) {
      // The launcher has the original.
    } else if (UsesSpans && (!Copy.Reduces || Merges || T->isRecordType())) {
      Result.Originals.addLine(span(Copy, Element, "original"));
    } else if (Copy.First || Copy.Last || Copy.Reduces) {
      Result.Originals.addLine(
          Write("auto &$name = $variable;", Original, variable(Variable)));
    }
    std::string Object = IsPlain ? Original : "*" + Original + ".data";
    std::string Start = M.Cx.nameFor(Variable, "start");
    if (Copy.Conditional)
      Result.Originals.addLine(Write(
          "const auto $start = dp::atomic_read($object);", Start, Object));
    Text Value = Copy.Reduces       ? Write("$operator::identity<$type>()",
                                            operatorOf(Copy), Element)
                 : Copy.Conditional ? Text(Start)
                 : Copy.First       ? Text(Original)
                                    : Text();
    Result.Declarations.addLine(declareCopy(Copy, IsPlain ? Value : Text()));
    bind(Variable);
    if (UsesSpans)
      Result.Declarations.addLine(span(Copy, Element, "mine"));
    if (!IsPlain && !Value.empty())
      Result.Declarations.addLine(Write(
          "dp::$function<$group>($mine, $value);",
          Copy.Reduces || Copy.Conditional ? "fill" : "copy",
          groupName(Copy.Memory == Storage::Local ? Level::Thread : Group),
          Mine, Value));
    if (Copy.Conditional) {
      Result.Finish.addLine(
          Write("dp::store_if_changed($original, $copy, $start);", Object,
                variable(Variable), Start));
    } else if (Copy.Last) {
      Text Store =
          IsPlain ? Write("$original = $copy;", Original, variable(Variable))
                  : Write("dp::copy<dp::thread>($original, $mine);", Original,
                          Mine);
      Result.LastValues.addLine(
          Group == Level::Thread
              ? Store
              : braced("if (" + groupName(Group) + "::leader())", Store));
    }
    if (Copy.Reduces)
      Result.Finish.addLine(finishReduction(Copy, Element, Outside, InTeam));
  }
  return Result;
}

} // namespace depragma::cuda
