//===- Validate.cpp - Rules on a directive's clauses ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "depragma/Directive/Parse.h"

using namespace llvm;

namespace depragma {

static bool mayRepeat(const Clause &A, const Clause &B) {
  if (A.Kind == ClauseKind::If)
    return !A.Modifiers.empty() && !B.Modifiers.empty() &&
           A.Modifiers != B.Modifiers;
  if (A.Kind == ClauseKind::Defaultmap)
    return !A.Modifiers.empty() && !B.Modifiers.empty() &&
           A.Modifiers != B.Modifiers;
  return !A.Items.empty() || A.Kind == ClauseKind::Wait ||
         (A.Kind == ClauseKind::Width && A.Name != B.Name);
}

static bool excludeEachOther(const Clause &A, const Clause &B) {
  auto Are = [&](ClauseKind X, ClauseKind Y) {
    return (A.Kind == X && B.Kind == Y) || (A.Kind == Y && B.Kind == X);
  };
  using enum ClauseKind;
  for (ClauseKind Plain : {Read, Write})
    for (ClauseKind Other : {Write, Update, Capture, Compare})
      if (Are(Plain, Other))
        return true;
  for (ClauseKind Other : {Gang, Worker, Vector, Auto, Independent})
    if (Are(Seq, Other))
      return true;
  return Are(Copyprivate, Nowait) || Are(Order, Ordered) ||
         Are(Auto, Independent);
}

static bool validatePairs(const Directive &D, Reporter &Report) {
  for (auto [I, Later] : enumerate(D.Clauses)) {
    for (const Clause &Earlier : ArrayRef(D.Clauses).take_front(I)) {
      if (Earlier.Kind == Later.Kind ? mayRepeat(Earlier, Later)
                                     : !excludeEachOther(Earlier, Later))
        continue;
      if (Earlier.Name == Later.Name)
        return Report.error(Later.Location,
                            "clause '" + Later.Name + "' may appear only once");
      return Report.error(Later.Location, "clause '" + Later.Name +
                                              "' cannot be combined with '" +
                                              Earlier.Name + "'");
    }
  }
  return true;
}

static bool validateSchedule(const Directive &D, const Clause &C,
                             Reporter &Report) {
  if (C.Value && (C.Word == "auto" || C.Word == "runtime"))
    return Report.error(C.Value.location(),
                        "schedule '" + C.Word + "' takes no chunk size");
  if (C.hasModifier("nonmonotonic") &&
      (C.hasModifier("monotonic") || D.find(ClauseKind::Ordered)))
    return Report.error(
        C.Location,
        "'nonmonotonic' cannot be combined with 'monotonic' or 'ordered'");
  return true;
}

static bool validateMemoryOrder(const Directive &D, const Clause &C,
                                Reporter &Report) {
  if (D.is(Leaf::Flush) && D.find(ClauseKind::Argument))
    return Report.error(C.Location,
                        "'flush' takes a list or a memory order, not both");
  if ((D.find(ClauseKind::Read) && C.Name == "release") ||
      (D.find(ClauseKind::Write) && C.Name == "acquire"))
    return Report.error(C.Location,
                        "this kind of atomic cannot be '" + C.Name + "'");
  return true;
}

static bool validateMapType(const Directive &D, const Clause &C,
                            Reporter &Report) {
  if (C.Name != "map")
    return true;
  SmallVector<StringRef> Allowed{"alloc", "to", "from", "tofrom"};
  if (D.is(Leaf::EnterData))
    Allowed = {"alloc", "to", "tofrom"};
  if (D.is(Leaf::ExitData))
    Allowed = {"from", "release", "delete", "tofrom"};
  unsigned Types = 0;
  for (StringRef Word : C.Modifiers)
    if (!is_contained({"always", "close", "present"}, Word) &&
        (++Types > 1 || !is_contained(Allowed, Word)))
      return Report.error(C.Location,
                          "a 'map' on " + D.quoted() +
                              " takes one of: " + join(Allowed, ", "));
  return true;
}

static bool takesSections(const Directive &D, const Clause &C) {
  using enum ClauseKind;
  return is_contained({Reduction, Map, UseDevice, DeviceAddress, DevicePointer},
                      C.Kind) ||
         (D.isOpenACC() &&
          is_contained({Private, Firstprivate, Argument}, C.Kind));
}

static bool validateClause(const Directive &D, const Clause &C,
                           Reporter &Report) {
  for (const ListItem &Item : C.Items)
    if (!Item.Subscripts.empty() && !takesSections(D, C))
      return Report.error(
          Item.Base.location(),
          "'" + C.Name + "' takes whole variables, not elements or sections");
  switch (C.Kind) {
  case ClauseKind::Schedule:
    return validateSchedule(D, C, Report);
  case ClauseKind::MemoryOrder:
    return validateMemoryOrder(D, C, Report);
  case ClauseKind::If:
    for (const std::string &Modifier : C.Modifiers)
      if (!is_contained(split(D.Name, ' '), Modifier) &&
          Modifier != join(split(D.Name, ' '), "_"))
        return Report.error(C.Location,
                            "'" + Modifier + "' is no part of " + D.quoted());
    return true;
  case ClauseKind::Fail:
  case ClauseKind::Weak:
    return D.find(ClauseKind::Compare) ||
           Report.error(C.Location, "clause '" + C.Name + "' needs 'compare'");
  case ClauseKind::Map:
    return validateMapType(D, C, Report);
  case ClauseKind::NumTeams:
    return C.Arguments.size() <= (D.isOpenACC() ? 3 : 2) ||
           Report.error(C.Location, "too many arguments to '" + C.Name + "'");
  case ClauseKind::Nowait:
    if (StringRef(D.Name).starts_with("target"))
      return Report.unsupported(C.Location, "clause 'nowait' on " + D.quoted());
    return !D.is(Leaf::Parallel) ||
           Report.error(C.Location,
                        "clause 'nowait' is not allowed on " + D.quoted());
  default:
    return true;
  }
}

bool validateClauses(const Directive &D, Reporter &Report) {
  bool MovesData =
      D.is(Leaf::EnterData) || D.is(Leaf::ExitData) || D.is(Leaf::Update);
  if (MovesData && !D.find(ClauseKind::Map))
    return Report.error(D.Location,
                        D.quoted() + " needs a clause that names some data");
  return validatePairs(D, Report) && all_of(D.Clauses, [&](const Clause &C) {
           return validateClause(D, C, Report);
         });
}

} // namespace depragma
