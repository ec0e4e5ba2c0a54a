//===- Offload.cpp - The start and end of work on a device ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//   #pragma acc parallel async(1) copy(s)
//   -->   dp_offload dp_on = dp_acc_device(DP_HERE, 1, 1);
//         DP_MAP_BEGIN(&dp_on, ...);
//         dp_run(&dp_on, ...);   dp_map_end(&dp_on);
//
//===----------------------------------------------------------------------===//

#include "Host.h"
#include "depragma/Emit/OverlapCheck.h"

using namespace clang;

namespace depragma::host {

Text indexValue(const Context &Cx, const Node &N, const Expression &E) {
  Text Value = Cx.clauseOutside(N, E);
  return N[E]->getType()->isSignedIntegerType() ? Value : Cx.asIndex(Value);
}

/// Whether one `if` is for both the device and the threads. It is then `dp_if`.
static bool sharesCondition(const Node &N) {
  return N.is<ir::Fork>() && N.get<ir::Fork>()->SharesCondition;
}

bool mayOutliveTask(const Context &Cx, const Node &Region) {
  const ir::Task *T = Region.Parent ? Region.Parent->get<ir::Task>() : nullptr;
  if (!T || !T->IsTarget || T->IsUndeferred || T->DeferIf ||
      !Cx.Kernels.isKernel(Region))
    return false;
  // Such data is in the task's frame, and is used after the kernels.
  const ir::Map &M = *Region.get<ir::Map>();
  return M.On.Is == ir::DeviceChoice::Kind::Openmp &&
         llvm::none_of(Region.Parent->Privates,
                       [](const PrivateCopy &Copy) {
                         return Copy.Reduces.has_value();
                       }) &&
         llvm::none_of(M.Data, [](const DataItem &Item) {
           return Item.Is == DataItem::Form::SharedCopy;
         });
}

Text chooseDevice(const Context &Cx, const Node &N) {
  using Kind = ir::DeviceChoice::Kind;
  const auto &[Is, If, Self, Number, Queue] = N.get<ir::Map>()->On;
  if (Is == Kind::Current || Is == Kind::Ancestor)
    return Is == Kind::Current ? "dp_this_device(DP_HERE)"
                               : "dp_ancestor_device(DP_HERE)";
  Text Condition = sharesCondition(N) ? Cx.Write("dp_if")
                   : If ? parenthesised(Cx.clauseOutside(N, If)) + " ? 1 : 0"
                        : "1";
  if (Self)
    Condition =
        *Self ? Cx.Write("$self ? 0 : $otherwise",
                         parenthesised(Cx.clauseOutside(N, *Self)), Condition)
              : "0";
  if (mayOutliveTask(Cx, N))
    return Cx.Write(
        "dp_omp_device_nowait(DP_HERE, $condition, $number, $depends)",
        Condition, Number ? indexValue(Cx, N, Number) : "DP_DEFAULT_DEVICE",
        N.Parent->get<ir::Task>()->Dependences.empty() ? "0" : "1");
  if (Is == Kind::Openmp)
    return Cx.Write("dp_omp_device(DP_HERE, $condition, $number)", Condition,
                    Number ? indexValue(Cx, N, Number) : "DP_DEFAULT_DEVICE");
  return Cx.Write("dp_acc_device(DP_HERE, $condition, $queue)", Condition,
                  !Queue   ? "DP_SYNC"
                  : *Queue ? indexValue(Cx, N, *Queue)
                           : "DP_DEFAULT_QUEUE");
}

static Text waits(const Context &Cx, const Node &N) {
  Text Code;
  std::string Device;
  for (auto [I, Wait] : llvm::enumerate(N.get<ir::Map>()->Waits)) {
    const auto &[Value, IsDeviceNumber, IsOnThatDevice] = Wait;
    if (!Value) {
      Code.addLine(Cx.Write("dp_acc_wait_all(&dp_on);"));
    } else if (IsDeviceNumber) {
      Device = Cx.Free.get("dp_devnum_" + Twine(I + 1));
      Code.addLine(Cx.Write("const dp_index $name = $number;", Device,
                            indexValue(Cx, N, Value)));
    } else {
      Text Queue = indexValue(Cx, N, Value);
      Code.addLine(Cx.Write(
          "dp_acc_wait(&dp_on, $queue);",
          IsOnThatDevice ? Cx.Write("dp_acc_queue_on(DP_HERE, $device, $queue)",
                                    Device, Queue)
                         : Queue));
    }
  }
  return Code;
}

static Text touch(const Context &Cx, const Node &N, const Footprint &Range) {
  auto Lvalue = [&](const ValueDecl *Variable) {
    return Cx.lvalue(Variable, N.Parent);
  };
  auto All = [&](const std::vector<RunTimeCheck::Inequality> &Tests) {
    RunTimeCheck Check;
    Check.Holds = Tests;
    return Tests.empty() ? "1" : llvm::join(printCheck(Check, Lvalue), " && ");
  };
  const StringRef Certainty = Range.IsCertain ? "DP_SURELY" : "DP_MAYBE";
  if (!Range.isBounded())
    return Cx.Write("DP_FOLLOWS($certainty, $pointer, $holds, $runs)",
                    Certainty, Lvalue(Range.Pointer), All(Range.Holds),
                    All(Range.Runs));
  return Cx.Write("DP_TOUCHES($certainty$writes, $pointer, $holds, $runs,\n"
                  "           $first, $last)",
                  Certainty, Range.IsWritten ? " | DP_STORES" : "",
                  Lvalue(Range.Pointer), All(Range.Holds), All(Range.Runs),
                  RunTimeCheck::spell(Range.First, Lvalue),
                  RunTimeCheck::spell(Range.Last, Lvalue));
}

/// Describes the data behind the pointers that no clause names.
static Text copyTouched(const Context &Cx, const Node &N) {
  std::vector<Text> Entries;
  llvm::SetVector<const ValueDecl *> Operands;
  for (const Footprint &Range : N.get<ir::Map>()->Touched) {
    Entries.push_back(touch(Cx, N, Range));
    Operands.insert_range(Range.variables());
  }
  // The region reads the device's copy of these, which may have another value.
  for (const ValueDecl *Variable : Operands)
    if (N.findCapture(Variable))
      Entries.push_back(
          Cx.Write("DP_BOUNDED_BY($variable)", Cx.lvalue(Variable, N.Parent)));
  if (Entries.empty())
    return {};
  return Cx.Write(R"(
    if (dp_on.dp_memory) {
      const dp_touch dp_touches[] = {
        $entries
      };
      dp_map_touched(&dp_on, dp_touches, $count);
    })",
                  join(Entries, ",\n") + ",", std::to_string(Entries.size()));
}

/// A GPU's region with no kernel may run on a mirror of the device's memory.
/// The runtime must then know which of its values are pointers.
static Text namePointers(const Context &Cx, const Node &N) {
  Text Code;
  if (Cx.Kernels.Wanted == Offload::Nothing || Cx.Kernels.isKernel(N) ||
      !N.is<ir::Launch>())
    return Code;
  for (const PrivateCopy &Copy : N.Privates)
    if (QualType T = typeOf(Copy.Variable);
        Copy.First && Copy.Arrives == Transfer::Value && T->isPointerType() &&
        !T->isFunctionPointerType())
      Code.addLine(Cx.Write("dp_name_pointer(&dp_on, DP_NUMBER_OF($pointer));",
                            Cx.lvalue(Copy.Variable, N.Parent)));
  return Code;
}

Text beginOffload(const Context &Cx, const Node &N) {
  const ir::Map &M = *N.get<ir::Map>();
  const StringRef Action = Cx.Kernels.isKernel(N) ? "for_kernels"
                           : M.Does == ir::Map::Action::Region
                               ? "begin"
                               : spelling(M.Does);
  Text Before = awaitDependences(Cx, N, M.Awaited);
  if (sharesCondition(N))
    Before.addLine(Cx.Write("const int dp_if = $condition ? 1 : 0;",
                            parenthesised(Cx.clauseOutside(N, M.On.If))));
  for (const Expression &Size : M.Evaluated)
    if (!isa<IntegerLiteral>(N[Size]))
      Before.addLine(
          Cx.Write("(void)$size;", parenthesised(Cx.clauseOutside(N, Size))));
  for (const DataItem &Item : M.Data)
    if (Item.Is == DataItem::Form::SharedCopy)
      Before.addLine(Cx.Write(
          "$type $copy = $value;",
          !Cx.isCxx() ? "__typeof__(" + Cx.lvalue(Item.Variable, N.Parent) + ")"
                      : "auto &&",
          Cx.nameFor(Item.Variable, "shared"),
          Cx.Write(Cx.isCxx() ? "depragma::shared_copy($variable)"
                              : "$variable",
                   Cx.lvalue(Item.Variable, N.Parent))));
  Text After = namePointers(Cx, N);
  for (const Capture &Shared : N.Captures)
    if (std::string Pointer = Cx.lvalue(Shared.Variable, N.Parent);
        !Cx.Kernels.hasOnlyKernels(N) &&
        (Shared.Arrives == Transfer::SharedPointer ||
         Shared.Arrives == Transfer::PointerInPlace))
      After.addLine(Cx.Write("__typeof__($pointer) $copy = $value;", Pointer,
                             Cx.nameFor(Shared.Variable, "shared"),
                             onDevice(Cx, Transfer::Pointer, Pointer)));
  return Cx.Write(R"(
    $before
    dp_offload dp_on = $device;
    $waits
    $maps
    $touched
    $after)",
                  Before, chooseDevice(Cx, N), waits(Cx, N),
                  applyMaps(Cx, N, M.Data, Action, Cx.Write("dp_on")),
                  copyTouched(Cx, N), After);
}

Text endOffload(const Context &Cx, const Node &N) {
  const ir::Map &M = *N.get<ir::Map>();
  return M.Data.empty() && M.Touched.empty() ? Text()
                                             : Cx.Write("dp_map_end(&dp_on);");
}

Text grid(const Context &Cx, const Node &N) {
  return Cx.Kernels.isKernel(N) ? Cx.Write("dp_shape") : evaluateGrid(Cx, N);
}

Text evaluateGrid(const Context &Cx, const Node &N) {
  using Count = ir::Launch::Count;
  const ir::Launch &L = *N.get<ir::Launch>();
  const Text Unasked = L.Unasked == Count::AllCores ? "DP_ALL_CORES"
                       : L.Unasked == Count::Preferred
                           ? "DP_ONE_TEAM_BY_DEFAULT"
                           : "1";
  if (const auto *Gangs = std::get_if<ir::GangShape>(&L.Shape)) {
    SmallVector<Text> Sizes;
    for (const Expression &Size : Gangs->Counts)
      Sizes.push_back(indexValue(Cx, N, Size));
    if (Sizes.size() <= 1)
      return Cx.Write("dp_gangs($count)", Sizes.empty() ? Unasked : Sizes[0]);
    Sizes.resize(3, "1");
    return Cx.Write("dp_gangs_3d($sizes)", depragma::join(Sizes, ", "));
  }
  const auto &[Asked, If, Limit, IsFull, TakesTurns] =
      std::get<ir::TeamShape>(L.Shape);
  Text Teams = Asked ? indexValue(Cx, N, Asked) : Unasked;
  if (If)
    Teams = Cx.Write("$condition ? $teams : 1",
                     parenthesised(Cx.clauseOutside(N, If)), Teams);
  Text Threads = Limit ? indexValue(Cx, N, Limit) : "0";
  Text Plain = N.is<ir::Fork>()
                   ? Cx.Write("dp_teams_of($teams, $limit, $options)", Teams,
                              Threads, launchOptions(Cx, N))
                   : Cx.Write("dp_teams($teams, $limit)", Teams, Threads);
  SmallVector<Text> Options;
  if (IsFull)
    Options.emplace_back("DP_FULL_TEAMS");
  if (TakesTurns)
    Options.emplace_back("DP_THREADS_TAKE_TURNS");
  return Options.empty() ? Plain
                         : Cx.Write("dp_grid_with($grid, $options)", Plain,
                                    depragma::join(Options, " | "));
}

std::string onHost(const Context &Cx, const Node &N, const Capture &Shared) {
  if (Shared.Arrives == Transfer::PointerInPlace)
    return Cx
        .Write("(*($copy == $own ? &$own : &$copy))",
               Cx.nameFor(Shared.Variable, "shared"),
               Cx.lvalue(Shared.Variable, N.Parent))
        .str();
  bool IsCopy = Shared.Arrives == Transfer::SharedCopy ||
                Shared.Arrives == Transfer::SharedPointer;
  return IsCopy ? Cx.nameFor(Shared.Variable, "shared")
                : Cx.lvalue(Shared.Variable, N.Parent);
}

std::string onDevice(const Context &Cx, Transfer Arrives, StringRef Pointer) {
  if (Arrives == Transfer::Unchanged || Arrives == Transfer::SharedPointer ||
      Arrives == Transfer::PointerInPlace || Arrives == Transfer::Value)
    return Pointer.str();
  return Cx
      .Write("$function(&dp_on, $pointer)",
             Arrives == Transfer::Snapshot ? "dp_snapshot" : "dp_on_device",
             Pointer)
      .str();
}

} // namespace depragma::host
