//===- Main.cpp - Runs the unit tests -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#if DEPRAGMA_CATCH_MAJOR >= 3
#include <catch2/catch_session.hpp>
#else
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
#endif

int main(int Argc, char **Argv) { return Catch::Session().run(Argc, Argv); }
