//===- Movement.cpp - The data that a construct moves ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Steps.h"

using namespace clang;

namespace depragma::explain {

static std::string spell(const ParsedFile &File, const DataItem &Item) {
  using Form = DataItem::Form;
  if (Item.Is == Form::This)
    return "*this";
  if (!Item.Item)
    return Item.Variable ? Item.Variable->getNameAsString() : "";
  auto Part = [&](const Expression &E) { return E ? File.Log.spell(E) : ""; };
  std::string Written = Part(Item.Item->Base);
  for (const Subscript &Each : Item.Item->Subscripts)
    Written += "[" + Part(Each.Lower) +
               (Each.IsSection ? ":" + Part(Each.Length) : "") +
               (Each.Stride ? ":" + Part(Each.Stride) : "") + "]";
  return Written;
}

static bool does(const ir::Node &N, ir::Map::Action What) {
  return N.get<ir::Map>()->Does == What;
}

static Motion motionOf(const ir::Node &N, unsigned Flags) {
  if (Flags & (MapAttach | MapDetach))
    return Flags & MapAttach ? Motion::Attach : Motion::Detach;
  if (Flags & MapFrom)
    return Flags & MapTo ? Motion::ToAndFrom : Motion::From;
  if (Flags & (MapTo | MapSnapshot))
    return Motion::To;
  if (does(N, ir::Map::Action::Exit))
    return Motion::Release;
  return Flags & (MapPresent | MapNoCreate) ? Motion::Present
                                            : Motion::Allocate;
}

static std::string effectOf(const ir::Node &N, Motion Moves, unsigned Flags) {
  const bool Always = does(N, ir::Map::Action::Update) ||
                      (Flags & (MapAlways | MapSnapshot)) != 0;
  const std::string Unless = Always ? ""
                             : does(N, ir::Map::Action::Exit)
                                 ? ", if nothing else holds it there"
                                 : ", unless it is there already";
  switch (Moves) {
  case Motion::To:
    return "is copied to the device" + Unless;
  case Motion::From:
    return N.Body ? "is allocated on the device and copied back" + Unless
                  : "is copied from the device" + Unless;
  case Motion::ToAndFrom:
    return "is copied to the device and back" + Unless;
  case Motion::Allocate:
    return "is allocated on the device" + Unless;
  case Motion::Present:
    return Flags & MapNoCreate ? "is used on the device if it is there"
                               : "must be on the device already";
  case Motion::Release:
    return Flags & MapFinalize ? "is freed on the device"
                               : "is freed on the device" + Unless;
  case Motion::Attach:
    return "is made to point to the device's data";
  case Motion::Detach:
    return "gets its host value again";
  }
  llvm_unreachable("every motion is handled");
}

/// Adds a report for each pointer whose elements can be copied with no clause.
static void addTouched(ArrayRef<Footprint> Touched,
                       std::vector<DataReport> &Reports) {
  while (!Touched.empty()) {
    const ArrayRef<Footprint> Own = Touched.take_while([&](const Footprint &F) {
      return F.Pointer == Touched.front().Pointer;
    });
    Touched = Touched.drop_front(Own.size());
    if (!Own.front().isBounded() ||
        llvm::none_of(Own, std::mem_fn(&Footprint::IsCertain)))
      continue;
    const bool IsWritten =
        llvm::any_of(Own, std::mem_fn(&Footprint::IsWritten));
    Reports.push_back({Own.front().Pointer->getNameAsString(),
                       IsWritten ? Motion::ToAndFrom : Motion::To, true,
                       std::string("has the elements that the region uses "
                                   "copied to the device") +
                           (IsWritten ? " and back" : "") +
                           ", unless the device can reach them"});
  }
}

std::vector<DataReport> dataMoved(const ParsedFile &File, const ir::Node &N) {
  using Form = DataItem::Form;
  std::vector<DataReport> Reports;
  if (!N.is<ir::Map>())
    return Reports;
  for (const DataItem &Item : N.get<ir::Map>()->Data) {
    // These only keep the pointers to another item right.
    if ((Item.Flags & (MapMoves | MapLayout)) ||
        llvm::is_contained({Form::OwnerObject, Form::BasePointer,
                            Form::Reattached, Form::Referent, Form::Word},
                           Item.Is))
      continue;
    const Motion Moves = motionOf(N, Item.Flags);
    std::string Effect = effectOf(N, Moves, Item.Flags);
    if (Item.Is == Form::ByType || Item.Is == Form::UnlessPointer)
      Effect += ", where its type calls for a map";
    Reports.push_back({spell(File, Item), Moves,
                       !Item.Item || (Item.Flags & MapImplicit) != 0,
                       std::move(Effect)});
  }
  addTouched(N.get<ir::Map>()->Touched, Reports);
  return Reports;
}

} // namespace depragma::explain
