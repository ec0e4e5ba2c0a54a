//===- Memory.h - The memory that CUDA allocates ----------------*- C++ -*-===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// One file is mapped twice. The program gets addresses in the first view, where
// only what the host may touch is accessible. The simulator uses the second.
//
//===----------------------------------------------------------------------===//

#ifndef DEPRAGMA_SIM_MEMORY_H
#define DEPRAGMA_SIM_MEMORY_H

#include "Races.h"
#include "Report.h"
#include <map>
#include <utility>

namespace depragma::sim {

/// The unit of migration. Linux maps this much around a fault, so the host's
/// touches cannot be told apart more finely.
constexpr uint64_t PageSize = 64 << 10;
constexpr uint64_t DeviceCapacity = uint64_t(16) << 30;
/// What fills memory that nothing has written.
constexpr uint8_t Garbage = 0xCB;

enum class MemoryKind : uint8_t { Device, Managed, Pinned };
enum class Side : uint8_t { Nowhere, Host, Device };

struct Page {
  History Accesses;
  /// The launch in which a kernel last touched it.
  uint64_t LastLaunch = 0;
  Side Home = Side::Nowhere;
  /// It has been on the device, and has come back.
  bool Returned = false;
};

struct Allocation {
  uint64_t Address, Size;
  char *Bytes;
  MemoryKind Kind;
  bool Freed = false;
  /// It belongs to a variable, so cannot be freed.
  bool IsVariable = false;
  std::vector<Page> Pages = {};

  bool holds(uint64_t Start, uint64_t Length) const {
    const uint64_t Offset = Start - Address;
    return Offset < Size && Length <= Size - Offset && !Freed;
  }
  bool canFree(uint64_t Start) const {
    return Start == Address && !Freed && !IsVariable;
  }
  char *bytesAt(uint64_t Start) const { return Bytes + (Start - Address); }
  /// How much of the allocation is in a page.
  uint64_t extent(uint64_t PageIndex) const {
    return std::min(PageSize, Size - PageIndex * PageSize);
  }
};

class Memory {
public:
  static Memory &get();

  /// Null if there is no room.
  Allocation *allocate(uint64_t Size, MemoryKind Kind);
  void release(Allocation &Block);
  uint64_t deviceBytesUsed() const { return DeviceBytes; }

  /// The allocation, live or freed, that `Address` is in or next to.
  Allocation *near(uint64_t Address);
  /// Says what is at an address, to follow "reads" or "writes".
  std::string describe(uint64_t Address, uint64_t Length);

  /// Gives or denies the host all managed memory.
  void setManagedAccess(bool Allowed);

  template <typename Visitor> void forEachLive(Visitor Visit) {
    for (auto &[Address, Block] : Blocks)
      if (!Block.Freed)
        Visit(Block);
  }

private:
  Memory();
  uint64_t findRoom(uint64_t Span);

  std::map<uint64_t, Allocation> Blocks;
  uint64_t Base, Next, DeviceBytes = 0;
  char *OwnView;
  bool ManagedAllowed = true;
};

inline void *toPointer(uint64_t Address) {
  return reinterpret_cast<void *>(Address); // NOLINT(performance-no-int-to-ptr)
}
inline uint64_t toAddress(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

} // namespace depragma::sim

#endif
