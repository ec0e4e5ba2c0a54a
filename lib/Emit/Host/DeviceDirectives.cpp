//===- DeviceDirectives.cpp - Directives that launch nothing --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc update self(a[0:n])
//   -->   { dp_offload dp_on = ...;  DP_MAP_UPDATE(&dp_on, ...); }
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Basic/Print.h"
#include "depragma/Facts/Expressions.h"
#include <set>

using namespace clang;

namespace depragma::host {

/// Gives the names in `use_device` their device's addresses, around `Body`.
static Text withDeviceAddresses(const Context &Cx, const Node &N,
                                const Text &Body) {
  bool MayBeAbsent = N.get<ir::Map>()->MayBeAbsent;
  Text Addresses;
  Text Names;
  Text After;
  for (const Capture &Each : N.Captures) {
    std::string Lvalue = Cx.lvalue(Each.Variable, N.Parent);
    std::string Host = Each.How == Access::Copy      ? Lvalue
                       : Each.How == Access::Decayed ? "&" + Lvalue + "[0]"
                                                     : addressOf(Lvalue);
    std::string Device = Cx.nameFor(Each.Variable, "device");
    StringRef Name = Cx.name(Each.Variable);
    Addresses.addLine(Cx.Write(
        "__typeof__($host) $device = dp_use_device(&dp_on, $host, $kind);",
        Host, Device, MayBeAbsent ? "DP_IF_PRESENT" : "DP_PRESENT"));
    Names.addLine(Cx.Write(Each.How == Access::Rebound
                               ? "__typeof__(*$device) &$name = *$device;"
                               : "__typeof__($device) $name = $device;",
                           Device, Name));
    if (Each.How == Access::Macro) {
      Names.addLine(Cx.Write("#define $name (*$name)", Name));
      After.addLine(Cx.Write("#undef $name", Name));
    }
  }
  return Addresses.addLine(Names).addLine(Body).addLine(After);
}

Text lowerDataRegion(const Context &Cx, const Node &N) {
  const ir::Map &M = *N.get<ir::Map>();
  bool UsesDevice = !M.Data.empty() || !N.Captures.empty() || !M.Waits.empty();
  return Cx.Write(
      R"(
    $begin
    $unused
    $body
    $end)",
      beginOffload(Cx, N), UsesDevice ? Text() : Cx.Write("(void)dp_on;"),
      cancellable(Cx, N, withDeviceAddresses(Cx, N, Cx.body(N))),
      endOffload(Cx, N).addLine(continueCancellation(Cx, N)));
}

Text lowerDeviceControl(const Context &Cx, const Node &N) {
  const auto &[Does, Types, Number, Queue, If] = *N.get<ir::DeviceControl>();
  Text Code;
  for (StringRef Type : Types)
    Code.addLine(Cx.Write(
        "$function(DP_HERE, $type, $number);", "dp_acc_" + spelling(Does).str(),
        Type == "*" ? Cx.null().str() : stringLiteral(Type),
        Number ? indexValue(Cx, N, Number) : "DP_DEFAULT_DEVICE"));
  if (Queue)
    Code.addLine(Cx.Write("dp_acc_set_default_queue($queue);",
                          indexValue(Cx, N, Queue)));
  return !If ? Code
             : Cx.Write(R"(
    if ($condition) {
      $code
    })",
                        Cx.clauseOutside(N, If), Code);
}

Text lowerDeclare(const Context &Cx, const Node &N) {
  Text Code = comment(N.Spelling);
  std::vector<DataItem> Scoped;
  for (auto [I, Item] : llvm::enumerate(N.get<ir::Map>()->Data)) {
    if (Item.Item || Item.Is != DataItem::Form::Written)
      Scoped.push_back(Item);
    else if (N.Function)
      Code.addLine(
          Cx.Write("DP_DECLARE_STATIC($map);", wholeVariableMap(Cx, N, Item)));
    else
      Code.addLine(Cx.Write("DP_DECLARE($name, $map);",
                            Cx.Free.get(N.Name + "_" + Twine(I + 1)),
                            wholeVariableMap(Cx, N, Item)));
  }
  if (Scoped.empty())
    return Code;
  return Code.addLine(Cx.Write(R"(
    DP_SCOPED dp_offload $name = $device;
    {
      $maps
    })",
                               N.Name, chooseDevice(Cx, N),
                               applyMaps(Cx, N, Scoped, "begin", N.Name)));
}

void lowerUnnamedData(const Context &Cx) {
  // Each edit replaces a token, so that it moves with the text around it.
  for (const auto &[Variable, End] : Cx.IR.DeclaredLocals)
    Cx.Out.replace(End, Cx.text(End) + Cx.Write(" DP_DECLARE_LOCAL($name)",
                                                Variable->getName()));
  for (const auto &[First, Last, Captured] : Cx.IR.CapturingLambdas) {
    Text Notes;
    for (const auto &[Name, Each] : Captured)
      Notes += Cx.Write("(void)depragma::captures($kind, $layout, $name),",
                        kindOf(Each.Flags | MapTo), stringLiteral(Each.Layout),
                        Name) +
               " ";
    Cx.Out.replace(First, "(" + Notes + Cx.text(First));
    Cx.Out.replace(Last, Cx.text(Last) + ")");
  }
  Text AtEnd;
  for (auto [I, Item] : llvm::enumerate(Cx.IR.DeclaredAtEnd))
    AtEnd.addLine(Cx.Write("DP_DECLARE($name, $map);",
                           Cx.Free.get(Cx.IR.NameAtEnd + "_" + Twine(I + 1)),
                           wholeVariableMap(Cx, Node(), Item)));
  if (!AtEnd.empty())
    appendToFile(Cx, AtEnd);
}

void lowerBoundCalls(const Context &Cx) {
  std::set<std::pair<unsigned, std::string>> Declared;
  for (const BoundCall &Call : Cx.IR.BoundCalls) {
    bool IsSymbol = StringRef(Call.Target).starts_with("\"");
    std::string Target =
        IsSymbol ? Cx.nameFor(Call.Routine, "bound") : Call.Target;
    Text Callee = Cx.File.Source.text(Call.Callee);
    Cx.Out.replace(Call.Callee,
                   Cx.Write("DP_BOUND($routine, $target)", Callee, Target));
    if (Call.DeclareAt && Declared.emplace(*Call.DeclareAt, Target).second)
      Cx.Out.insertBefore(
          *Call.DeclareAt,
          Cx.Write("extern __typeof__($routine) $target$symbol;", Callee,
                   Target, IsSymbol ? " __asm__(" + Call.Target + ")" : ""));
  }
}

} // namespace depragma::host
