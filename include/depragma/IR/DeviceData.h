//===- DeviceData.h - Data that goes to a device ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// OpenACC's data clauses and OpenMP's maps both become these.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_IR_DEVICEDATA_H
#define DEPRAGMA_IR_DEVICEDATA_H

#include "depragma/Basic/Keywords.h"
#include "depragma/Basic/Operands.h"
#include "clang/AST/Expr.h"

namespace depragma {

namespace ir {
struct Node;
} // namespace ir

// clang-format off
/// How a variable gets into code that runs on a device.
DEPRAGMA_KEYWORDS(Transfer,
  /// The host's own variable or address serves.
  Unchanged,
  /// A private copy of its value.
  Value,
  /// A private copy of a pointer, changed to point to the device's data.
  Pointer,
  /// Private copies are made from a copy of it as it is at the launch.
  Snapshot,
  /// The device's copy, through the present table.
  Mapped,
  /// The device's copy of a copy, which all the threads share.
  SharedCopy,
  /// As `Value`, `Pointer` or `Mapped`, by its type in each instantiation.
  ByType,
  /// The same, but a scalar is mapped too.
  PointerOrMapped,
  /// A `Pointer` that all the threads share.
  SharedPointer,
  /// A `Pointer` that is the variable itself if the device shares the host's
  /// memory, where the region may change it without naming it.
  PointerInPlace)
// clang-format on

/// What a map does. With no flag it allocates.
enum MapFlag : unsigned {
  MapTo = 1 << 0,
  MapFrom = 1 << 1,
  MapAlways = 1 << 2,
  MapPresent = 1 << 3,
  MapNoCreate = 1 << 4,
  MapZero = 1 << 5,
  MapFinalize = 1 << 6,
  MapIfPresent = 1 << 7,
  MapImplicit = 1 << 8,
  MapReadOnly = 1 << 9,
  MapSnapshot = 1 << 10,
  MapAttach = 1 << 11,
  MapDetach = 1 << 12,
  MapMoves = 1 << 15,
  MapHoldsPointers = 1 << 16,
  MapReferenceMember = 1 << 17,
  /// `MapHoldsPointers` in some instantiations; see `MapTraitNames`.
  MapIfHolder = 1 << 18,
  MapIfClosure = 1 << 19,
  MapIfAdapted = 1 << 22,
  MapIfPointer = 1 << 23,
  /// A `String` that is the layout of the item before it.
  MapLayout = 1 << 24,
  /// What a `Word` is.
  MapPastEnd = 1 << 26,
  /// The map also declares its variable, whose initialiser may run late.
  MapDeclares = 1 << 20,
  MapUnordered = 1 << 21,
};

/// Each flag's name. The runtime's is the same in capitals, after `DP_`.
inline constexpr std::pair<MapFlag, llvm::StringRef> MapFlagNames[] = {
    {MapTo, "to"},
    {MapFrom, "from"},
    {MapAlways, "always"},
    {MapPresent, "present"},
    {MapNoCreate, "no_create"},
    {MapZero, "zero"},
    {MapFinalize, "finalize"},
    {MapIfPresent, "if_present"},
    {MapImplicit, "implicit"},
    {MapReadOnly, "read_only"},
    {MapSnapshot, "firstprivate"},
    {MapAttach, "attach"},
    {MapDetach, "detach"},
    {MapMoves, "moves"},
    {MapHoldsPointers, "holds_pointers"},
    {MapReferenceMember, "reference_member"},
    {MapLayout, "layout"},
    {MapPastEnd, "past_end"}};

/// The same for the flags whose macros take the object, and ask about its type.
inline constexpr std::pair<MapFlag, llvm::StringRef> MapTraitNames[] = {
    {MapIfHolder, "if_holder"},
    {MapIfClosure, "if_closure"},
    {MapIfAdapted, "if_adapted"},
    {MapIfPointer, "if_pointer"}};

struct DataItem {
  enum class Form {
    /// The list item as written, or the whole of `Variable`.
    Written,
    /// No elements at where the pointer points, to check that they are present.
    Pointee,
    /// All of a parameter that is declared as an array with its size.
    DeclaredArray,
    /// The one struct that `Owner` points to.
    OwnerObject,
    /// The pointer of the list item, as a member of `Owner`.
    BasePointer,
    /// `Variable`, as a member of `*this`.
    OwnMember,
    /// `*this`
    This,
    /// The copy for `Transfer::SharedCopy`.
    SharedCopy,
    /// What `Transfer::ByType` and `Transfer::PointerOrMapped` need.
    ByType,
    UnlessPointer,
    /// `Pointee` for a pointer and `Written` for the rest, in a template.
    PointeeOrWritten,
    /// No elements, so as to attach a pointer whose section `From` has mapped.
    Reattached,
    /// What the reference `Member` of the object, or of `*this`, leads to.
    Referent,
    /// No data, but a description of one word of that object.
    Word,
    /// The literal `Owner`, to which a declared variable points, or a layout.
    String,
  };

  Form Is = Form::Written;
  unsigned Flags = 0;
  /// Null for an implicit map.
  const ListItem *Item = nullptr;
  /// The variable that it is, or is a section of. Null for any other base.
  const clang::ValueDecl *Variable = nullptr;
  /// For a member of a struct: the struct, or the pointer to it. `OwnerTokens`
  /// is how many of the base's tokens spell it, none for an implicit `this`.
  const clang::Expr *Owner = nullptr;
  size_t OwnerTokens = 0;
  /// Whether the pointer that the section is of may itself be on the device.
  bool Attaches = false;
  bool OwnerIsPointer = false;
  /// The construct whose clause `Item` is in, if it is an outer one.
  const ir::Node *From = nullptr;
  /// The item stands for one map for each value of these.
  llvm::ArrayRef<Iterator> Iterators = {};
  const clang::FieldDecl *Member = nullptr;
  /// It applies to the instantiations in which the object has this size.
  struct {
    uint64_t ObjectBytes = 0, Offset = 0;
  } Place = {};
};

} // namespace depragma

#endif
