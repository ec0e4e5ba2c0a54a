//===- critical.c - One lock for each name of a critical section ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Each compiler keeps a zeroed variable of its own for `critical(NAME)`, and
// passes the runtime only its address:
//
//   depragma       dp_critical_lock_NAME
//   GCC            .gomp_critical_user_NAME
//   Clang, Flang   .gomp_critical_user_NAME.var
//
// The variable's first word is a slot. At the slot's first use its symbol gives
// the name. A slot whose symbol has been stripped gets a lock of its own.

#include "core/critical.h"

#include "core/foreign.h"
#include "core/settings.h"
#include "depragma/rt/team.h"

#include <stdlib.h>
#include <string.h>

typedef struct named_lock {
  _Alignas(DP_OWN_LINES) dp_mutex mutex;
  struct named_lock *next;
  char name[]; ///< Empty if it is not known.
} named_lock;

/// Only grows. It has no mutex, so a child of `fork` finds it whole.
static _Atomic(named_lock *) named_locks;

/// The name in a slot's symbol, or an empty string. It changes the symbol.
static const char *name_in(char *symbol) {
  static const char *const prefixes[] = {"dp_critical_lock_",
                                         ".gomp_critical_user_"};
  for (int i = 0; symbol && i < DP_LENGTH(prefixes); i++)
    if (strncmp(symbol, prefixes[i], strlen(prefixes[i])) == 0) {
      char *name = symbol + strlen(prefixes[i]);
      name[strcspn(name, ".")] = 0;
      return name;
    }
  return "";
}

static dp_mutex *lock_named(const char *name) {
  named_lock *added = dp_allocate(sizeof *added + strlen(name) + 1);
  memcpy(added->name, name, strlen(name));
  added->next = atomic_load(&named_locks);
  do {
    for (named_lock *each = added->next; *name && each; each = each->next)
      if (strcmp(each->name, name) == 0) {
        free(added);
        return &each->mutex;
      }
  } while (!atomic_compare_exchange_strong(&named_locks, &added->next, added));
  return &added->mutex;
}

static __attribute__((noinline)) dp_mutex *fill_slot(dp_critical_slot *slot) {
  char *symbol = dp_name_of_variable((void *)slot);
  dp_mutex *lock = lock_named(name_in(symbol)), *earlier = NULL;
  free(symbol);
  return atomic_compare_exchange_strong(slot, &earlier, lock) ? lock : earlier;
}

dp_critical dp_unnamed_critical;

static dp_mutex *mutex_of(dp_critical_slot *slot) {
  if (!slot)
    return (dp_mutex *)&dp_unnamed_critical;
  // Acquire: pairs with the exchange that fills the slot.
  dp_mutex *lock = atomic_load_explicit(slot, memory_order_acquire);
  return DP_LIKELY(lock) ? lock : fill_slot(slot);
}

void dp_enter_section(dp_critical_slot *slot) {
  dp_mutex_lock(mutex_of(slot));
  if (!slot && DP_UNLIKELY(dp_get_settings()->has_foreign_runtime))
    dp_enter_foreign_critical();
}

void dp_leave_section(dp_critical_slot *slot) {
  if (!slot && DP_UNLIKELY(dp_get_settings()->has_foreign_runtime))
    dp_leave_foreign_critical();
  dp_mutex_unlock(mutex_of(slot));
}

static dp_critical_slot *slot_of(dp_critical *lock) {
  return lock == &dp_unnamed_critical ? NULL : (dp_critical_slot *)lock;
}

void dp_critical_enter(dp_critical *lock) { dp_enter_section(slot_of(lock)); }
void dp_critical_exit(dp_critical *lock) { dp_leave_section(slot_of(lock)); }
