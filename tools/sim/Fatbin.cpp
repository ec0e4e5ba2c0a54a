//===- Fatbin.cpp - Finding the PTX in a program --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Program.h"
#include <cstring>

namespace depragma::sim {

namespace {

struct Wrapper {
  uint32_t Magic, Version;
  const char *Data;
  /// In version 2, which `-rdc` makes: the linked objects', ended by null.
  const char *const *Objects;
};

struct Header {
  uint32_t Magic;
  uint16_t Version, Size;
  uint64_t EntriesSize;
};

struct Entry {
  uint16_t Kind, Version;
  uint32_t Size;
  uint64_t PayloadSize;
  uint32_t CompressedSize, Unused[2], Architecture;
};

} // namespace

/// The newest PTX that the simulated device could run, or null.
static const Entry *findPTX(const char *Data) {
  constexpr uint16_t PTXKind = 1;
  const auto &Head = *reinterpret_cast<const Header *>(Data);
  if (Head.Magic != 0xBA55ED50)
    stopHost("the program's device code is in an unknown format");
  const Entry *Best = nullptr;
  const char *At = Data + Head.Size;
  for (const char *End = At + Head.EntriesSize; At < End;) {
    const auto *E = reinterpret_cast<const Entry *>(At);
    if (E->Kind == PTXKind && E->Architecture <= Architecture &&
        (!Best || E->Architecture > Best->Architecture))
      Best = E;
    At += E->Size + E->PayloadSize;
  }
  return Best;
}

static std::string_view choosePTX(const char *Data) {
  const Entry *Best = findPTX(Data);
  if (!Best)
    stopHost("the program has no PTX for compute_90 or older; compile it with "
             "'nvcc -arch=sm_75 --no-compress'");
  if (Best->CompressedSize != 0)
    stopHost("the program's PTX is compressed; compile it with 'nvcc "
             "--no-compress'");
  const char *Text = reinterpret_cast<const char *>(Best) + Best->Size;
  return {Text, strnlen(Text, Best->PayloadSize)};
}

std::vector<std::string_view> extractPTX(const void *Fatbin) {
  const auto &W = *static_cast<const Wrapper *>(Fatbin);
  if (W.Version != 2)
    return {choosePTX(W.Data)};
  std::vector<std::string_view> Texts;
  // libcudadevrt has none. Its functions stop a kernel only if it calls them.
  for (const char *const *Object = W.Objects; *Object; ++Object)
    if (findPTX(*Object))
      Texts.push_back(choosePTX(*Object));
  if (Texts.empty() && *W.Objects)
    return {choosePTX(*W.Objects)};
  return Texts;
}

} // namespace depragma::sim
