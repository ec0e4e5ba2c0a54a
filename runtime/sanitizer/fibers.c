//===- fibers.c - Runs a task as a thread of its own ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sanitizer takes each of its fibers for a thread. Each has a stack too, or
// two tasks would seem to race for their local variables. A thread uses its
// fibers in turn, and the tasks that share a fiber count as ordered.
//
// A correct task may use its thread's data with no lock. So races on
// thread-local storage are not reported, and a task that may reach more of that
// data is bound: it is ordered with the implicit task, and with the thread's
// other bound tasks. This file is not instrumented.

#include "sanitizer/fibers.h"
#include "sanitizer/interface.h"

#include <link.h>
#include <ucontext.h>

enum { FIBERS_PER_THREAD = 17, MOST_WATCHED_WORDS = 1024 };

typedef struct task_fiber {
  void *identity, *stack;
  void (*run)(void *);
  void *argument;
  bool is_busy, is_bound;
} task_fiber;

typedef struct thread_fibers {
  task_fiber all[FIBERS_PER_THREAD];
  task_fiber *running; ///< Null in the implicit task.
  size_t stack_size;
  unsigned next;
  char token; ///< Orders the implicit task and the bound tasks.
  /// The thread-local variables of the program itself.
  void *const *locals;
  size_t local_words;
} thread_fibers;

static _Thread_local thread_fibers own_fibers;
static pthread_key_t fibers_key;

static void end_fibers(void *unused) {
  (void)unused;
  for (int i = 0; i < FIBERS_PER_THREAD; i++)
    if (own_fibers.all[i].stack) {
      __tsan_destroy_fiber(own_fibers.all[i].identity);
      dp_unmap_stack(own_fibers.all[i].stack, own_fibers.stack_size);
    }
  own_fibers = (thread_fibers){0};
}

static void make_fibers_key(void) {
  if (pthread_key_create(&fibers_key, end_fibers) != 0)
    dp_fatal("cannot register the handler for thread exit");
}

static int exempt_locals(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size, (void)data;
  for (int i = 0; module->dlpi_tls_data && i < module->dlpi_phnum; i++) {
    size_t bytes = module->dlpi_phdr[i].p_memsz;
    if (module->dlpi_phdr[i].p_type != PT_TLS)
      continue;
    AnnotateBenignRaceSized(__FILE__, __LINE__, module->dlpi_tls_data, bytes,
                            "thread-local");
    if (module->dlpi_name[0] == '\0') {
      own_fibers.locals = (void *const *)module->dlpi_tls_data;
      own_fibers.local_words = bytes / sizeof(void *);
    }
  }
  return 0;
}

static void prepare_fibers(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  dp_race_hide();
  pthread_once(&once, make_fibers_key);
  pthread_setspecific(fibers_key, &own_fibers);
  dl_iterate_phdr(exempt_locals, NULL);
  dp_race_show();
  own_fibers.stack_size = dp_worker_stack_size();
}

/// Whether a thread-local variable points to a block of the heap, as one does
/// that holds a buffer for each thread.
static bool has_own_heap_data(void) {
  for (size_t i = 0; i < own_fibers.local_words && i < MOST_WATCHED_WORDS; i++)
    if (own_fibers.locals[i] && __sanitizer_get_ownership(own_fibers.locals[i]))
      return true;
  return false;
}

static task_fiber *take_fiber(void) {
  for (int i = 0; i < FIBERS_PER_THREAD; i++) {
    task_fiber *fiber = &own_fibers.all[own_fibers.next++ % FIBERS_PER_THREAD];
    if (fiber->is_busy)
      continue;
    if (!fiber->stack) {
      dp_race_hide();
      fiber->stack = dp_map_stack(own_fibers.stack_size);
      if (fiber->stack) {
        fiber->identity = __tsan_create_fiber(0);
        __tsan_set_fiber_name(fiber->identity, "OpenMP task");
      }
      dp_race_show();
    }
    return fiber->stack ? fiber : NULL;
  }
  return NULL;
}

void dp_race_bind_to_thread(void) {
  task_fiber *fiber = own_fibers.running;
  if (fiber && !fiber->is_bound) {
    fiber->is_bound = true;
    __tsan_acquire(&own_fibers.token);
  }
}

static void enter_fiber(void) {
  task_fiber *fiber = own_fibers.running;
  void *caller = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(fiber->identity, DP_SWITCH_WITHOUT_ORDER);
  if (has_own_heap_data())
    dp_race_bind_to_thread();
  fiber->run(fiber->argument);
  if (fiber->is_bound || has_own_heap_data())
    __tsan_release(&own_fibers.token);
  __tsan_switch_to_fiber(caller, DP_SWITCH_WITHOUT_ORDER);
}

static __attribute__((noinline)) void call_on_stack(void *stack) {
  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = own_fibers.stack_size};
  callee.uc_link = &caller;
  makecontext(&callee, enter_fiber, 0);
  swapcontext(&caller, &callee);
}

void dp_run_unordered(dp_task_gate *gate, void (*run)(void *), void *argument) {
  if (own_fibers.stack_size == 0)
    prepare_fibers();
  task_fiber *outer = own_fibers.running, *fiber = take_fiber();
  uintptr_t outer_floor = gate->dp_stack_floor;
  if (!fiber) {
    // Has new tasks queued, so that they find a fiber later.
    gate->dp_stack_floor = UINTPTR_MAX;
    run(argument);
    gate->dp_stack_floor = outer_floor;
    return;
  }
  fiber->run = run;
  fiber->argument = argument;
  fiber->is_busy = true;
  fiber->is_bound = false;
  bool is_bound = !outer || outer->is_bound;
  if (is_bound)
    __tsan_release(&own_fibers.token);
  gate->dp_stack_floor =
      (uintptr_t)fiber->stack + own_fibers.stack_size / 4 * 3;
  own_fibers.running = fiber;
  call_on_stack(fiber->stack);
  own_fibers.running = outer;
  gate->dp_stack_floor = outer_floor;
  if (is_bound)
    __tsan_acquire(&own_fibers.token);
  fiber->is_busy = false;
}
