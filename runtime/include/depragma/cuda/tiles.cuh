/* tiles.cuh - Nests whose operands pass through shared memory
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

/* A block takes a square tile of a nest of two loops: its `rows`, along the
 * grid's y axis, and its `columns`, along x. The user's code comes in pieces,
 * as lambdas. The whole block calls each function. */

#ifndef DP_CUDA_TILES_CUH
#define DP_CUDA_TILES_CUH

#include "loops.cuh"

namespace dp {

/* A block of `width` by `height` threads for `side` by `side` iterations. */
struct tiling {
  unsigned width, height, side;
  /* Shorter loops would leave too many threads idle. */
  unsigned shortest;
};

struct product_tiling {
  static constexpr tiling value = {16, 16, 64, 48};
};
struct turn_tiling {
  static constexpr tiling value = {32, 8, 32, 16};
};

template <class Tiling, class Rows, class Columns>
DP_ON_GPU bool fits(const Rows &rows, const Columns &columns) {
  constexpr tiling size = Tiling::value;
  return blockDim.x == size.width && blockDim.y == size.height &&
         rows.trips >= size.shortest && columns.trips >= size.shortest;
}

/* Calls `work` with the first row and column of each of the block's tiles. */
template <unsigned Side, class Rows, class Columns, class Work>
DP_ON_GPU void each_tile(const Rows &rows, const Columns &columns, Work work) {
#pragma unroll 1
  for (typename Rows::index y = blockIdx.y; y <= (rows.trips - 1) / Side;
       y += gridDim.y)
#pragma unroll 1
    for (typename Columns::index x = blockIdx.x;
         x <= (columns.trips - 1) / Side; x += gridDim.x)
      work(y * Side, x * Side);
}

/* For operands that are contiguous along the rows' loop. Warps `load` them in
 * that direction, run `body` in the other, and `store` them in the first. */
template <class Operands, class Rows, class Columns, class Load, class Body,
          class Store = std::nullptr_t>
DP_ON_GPU void turn(const Rows &rows, const Columns &columns, Load load,
                    Body body, Store store = nullptr) {
  constexpr tiling size = turn_tiling::value;
  /* The padding puts a column's elements in different banks. */
  auto &tile = block::variable<Operands[size.side][size.side + 1], 0>();
  each_tile<size.side>(rows, columns, [&](auto top, auto left) {
    auto sweep = [&](bool is_turned, auto visit) {
      auto one = [&](unsigned k, bool checks) {
        unsigned across = threadIdx.x, down = threadIdx.y + k;
        unsigned y = is_turned ? across : down, x = is_turned ? down : across;
        if (!checks || (y < rows.trips - top && x < columns.trips - left))
          visit(rows[top + y], columns[left + x], tile[x][y]);
      };
      if (rows.trips - top >= size.side && columns.trips - left >= size.side) {
#pragma unroll
        for (unsigned k = 0; k < size.side; k += size.height)
          one(k, false);
      } else {
#pragma unroll 1
        for (unsigned k = 0; k < size.side; k += size.height)
          one(k, true);
      }
    };
    sweep(true, [&](auto i, auto j, Operands &own) { own = load(i, j); });
    block::sync();
    sweep(false, body);
    block::sync();
    if constexpr (!std::is_null_pointer_v<Store>)
      sweep(true, store);
  });
}

/* The operands of `Depth` steps for one side of a tile. Neighbouring threads
 * load neighbouring steps if `AlongSteps`, and else neighbouring lines. Beyond
 * the loops' ends they load the last element again. */
template <bool AlongSteps, unsigned Depth, class Panel, class Lines,
          class Steps, class Load>
DP_ON_GPU void stage(Panel &panel, const Lines &lines,
                     typename Lines::index first_line, const Steps &steps,
                     typename Steps::index first_step, Load load) {
  constexpr tiling size = product_tiling::value;
  constexpr unsigned threads = size.width * size.height;
  constexpr unsigned run = AlongSteps ? Depth : size.side;
  unsigned me = threadIdx.x + size.width * threadIdx.y;
#pragma unroll
  for (unsigned k = 0; k < Depth * size.side / threads; k++) {
    unsigned near = me % run, far = me / run + k * (threads / run);
    unsigned step = AlongSteps ? near : far, line = AlongSteps ? far : near;
    panel[step][line] = load(lines[min(first_line + line, lines.trips - 1)],
                             steps[min(first_step + step, steps.trips - 1)]);
  }
}

/* A step that uses no counter need not take them. */
template <class Step, class Row, class Column, class Counter, class State,
          class Left, class Right>
DP_ON_GPU void take_step(Step &step, Row i, Column j, Counter k, State &state,
                         const Left &left, const Right &right) {
  if constexpr (std::is_invocable_v<Step, State &, Left, Right>)
    step(state, left, right);
  else
    step(i, j, k, state, left, right);
}

/* For a nest whose iterations each run the loop `steps` on operands that depend
 * on the row or on the column, but not on both. A thread keeps the `State` of
 * sixteen iterations in registers, and each of those takes its steps in order.
 */
template <class State, class Left, class Right, bool LeftAlongSteps,
          bool RightAlongSteps, class Rows, class Columns, class Steps,
          class Start, class LoadLeft, class LoadRight, class Step,
          class Finish>
DP_ON_GPU void product(const Rows &rows, const Columns &columns,
                       const Steps &steps, Start start, LoadLeft load_left,
                       LoadRight load_right, Step step, Finish finish) {
  constexpr tiling size = product_tiling::value;
  constexpr unsigned depth = 16, each = size.side / size.width;
  auto &lefts = block::variable<Left[depth][size.side + 1], 0>();
  auto &rights = block::variable<Right[depth][size.side + 1], 1>();
  each_tile<size.side>(rows, columns, [&](auto top, auto left) {
    State states[each][each] = {};
    auto own = [&](bool only_real, auto visit) {
#pragma unroll
      for (unsigned r = 0; r < each; r++)
#pragma unroll
        for (unsigned c = 0; c < each; c++) {
          unsigned y = threadIdx.y + r * size.height;
          unsigned x = threadIdx.x + c * size.width;
          if (!only_real || (y < rows.trips - top && x < columns.trips - left))
            visit(rows[top + y], columns[left + x], y, x, states[r][c]);
        }
    };
    own(true, [&](auto i, auto j, unsigned, unsigned, State &state) {
      state = start(i, j);
    });
#pragma unroll 1
    for (typename Steps::index round = 0; round <= (steps.trips - 1) / depth;
         round++) {
      auto first = round * depth;
      auto take = [&](unsigned k) {
        own(false, [&](auto i, auto j, unsigned y, unsigned x, State &state) {
          take_step(step, i, j, steps[first + k], state, lefts[k][y],
                    rights[k][x]);
        });
      };
      stage<LeftAlongSteps, depth>(lefts, rows, top, steps, first, load_left);
      stage<RightAlongSteps, depth>(rights, columns, left, steps, first,
                                    load_right);
      block::sync();
      if (steps.trips - first >= depth) {
#pragma unroll
        for (unsigned k = 0; k < depth; k++)
          take(k);
      } else {
#pragma unroll 1
        for (unsigned k = 0; k < steps.trips - first; k++)
          take(k);
      }
      block::sync();
    }
    own(true, [&](auto i, auto j, unsigned, unsigned, State &state) {
      finish(i, j, state);
    });
  });
}

/* The same, with the types that the pieces return. */
template <bool LeftAlongSteps, bool RightAlongSteps, class Rows, class Columns,
          class Steps, class Start, class LoadLeft, class LoadRight, class Step,
          class Finish>
DP_ON_GPU void product(const Rows &rows, const Columns &columns,
                       const Steps &steps, Start start, LoadLeft load_left,
                       LoadRight load_right, Step step, Finish finish) {
  product<decltype(start(rows[0], columns[0])),
          decltype(load_left(rows[0], steps[0])),
          decltype(load_right(columns[0], steps[0])), LeftAlongSteps,
          RightAlongSteps>(rows, columns, steps, start, load_left, load_right,
                           step, finish);
}

template <class Rows, class Columns, class Steps>
DP_ON_GPU bool fits_product(const Rows &rows, const Columns &columns,
                            const Steps &steps) {
  return fits<product_tiling>(rows, columns) && steps.trips >= 8;
}

/* The same for a nest of any size, whose steps store nothing. If it is too
 * small for tiles, a thread runs the pieces of one iteration after another. */
template <bool LeftAlongSteps, bool RightAlongSteps, class Rows, class Columns,
          class Counter, class Start, class LoadLeft, class LoadRight,
          class Step, class Finish>
DP_ON_GPU void accumulate(const Rows &rows, const Columns &columns,
                          const counted<Counter> &steps, Start start,
                          LoadLeft load_left, LoadRight load_right, Step step,
                          Finish finish) {
  if (fits_product(rows, columns, steps))
    return product<LeftAlongSteps, RightAlongSteps>(
        rows, columns, steps, start, load_left, load_right, step, finish);
#pragma unroll 1
  for (auto i : share(grid_threads(y), rows)) {
#pragma unroll 1
    for (auto j : share(grid_threads(), columns)) {
      auto state = start(i, j);
      Counter k = steps.first;
      for (auto left = steps.trips; left > 0; left--, k += Counter(steps.step))
        take_step(step, i, j, k, state, load_left(i, k), load_right(j, k));
      finish(i, j, state);
    }
  }
}

/* Gives each of the block's threads one of the `rows` at a time. All of them
 * call `work`, between the `start` and the `finish` of those that have a row.
 */
template <class State, class Rows, class Start, class Finish, class Work>
DP_ON_GPU void each_row(const Rows &rows, Start start, Finish finish,
                        Work work) {
#pragma unroll 1
  for (typename Rows::index part = blockIdx.x;
       part <= (rows.trips - 1) / blockDim.x; part += gridDim.x) {
    bool is_real = threadIdx.x < rows.trips - part * blockDim.x;
    auto i = rows[part * blockDim.x + threadIdx.x];
    State state = {};
    if (is_real)
      state = start(i);
    work(i, state, is_real);
    if (is_real)
      finish(i, state);
  }
}

/* As `product`, for one loop whose iterations all read the same operands. */
template <class State, class Operands, class Rows, class Steps, class Start,
          class Load, class Step, class Finish>
DP_ON_GPU void sweep(const Rows &rows, const Steps &steps, Start start,
                     Load load, Step step, Finish finish) {
  constexpr unsigned depth = 256;
  auto &tile = block::variable<Operands[depth], 0>();
  auto take_steps = [&](auto i, State &state, bool is_real) DP_INLINED {
#pragma unroll 1
    for (typename Steps::index round = 0; round <= (steps.trips - 1) / depth;
         round++) {
      auto first = round * depth;
      int count = steps.trips - first < depth ? steps.trips - first : depth;
#pragma unroll 1
      for (int k = threadIdx.x; k < count; k += blockDim.x)
        tile[k] = load(steps[first + k]);
      block::sync();
      if (is_real) {
#pragma unroll 8
        for (int k = 0; k < count; k++)
          step(i, steps[first + k], state, tile[k]);
      }
      block::sync();
    }
  };
  each_row<State>(rows, start, finish, take_steps);
}

DP_ON_GPU bool fits_ragged() {
  return blockDim.x % warp_size == 0 && blockDim.x <= max_workers * warp_size;
}

/* For a loop whose iterations each have their own `State::dp_steps`, as the
 * rows of a sparse matrix do. If a warp's ranges follow on from each other, it
 * loads their operands as one range, and each thread takes its steps from those
 * in order. See Greathouse and Daga's CSR-Stream. */
template <class State, class Operands, class Rows, class Start, class Load,
          class Step, class Finish>
DP_ON_GPU void ragged(const Rows &rows, Start start, Load load, Step step,
                      Finish finish) {
  /* With longer rows, one thread at a time would have work. */
  constexpr int depth = 256, longest = warp_size * depth / 2;
  auto &tile = warp::variable<Operands[depth], 0>();
  const int lane = warp::rank();
  auto take_steps = [&](auto i, State &state, bool is_real) DP_INLINED {
    const auto own = state.dp_steps;
    using index = decltype(own.trips);
    using counter = decltype(own.first);
    const index first = own.first, past = first + own.trips;
    const index next = __shfl_down_sync(~0u, first, 1);
    const index origin = __shfl_sync(~0u, first, 0);
    const index all = __shfl_sync(~0u, past, warp_size - 1) - origin;
    bool joins = is_real && own.trips <= longest && all <= longest &&
                 (past == next || lane == warp_size - 1);
    if (__all_sync(~0u, joins)) {
#pragma unroll 1
      for (int done = 0; done < int(all); done += depth) {
        auto fill = [&](int left) DP_INLINED {
#pragma unroll
          for (int k = 0; k < depth; k += int(warp_size))
            if (k < left)
              tile[lane + k] = load(counter(origin + done + lane) + k);
        };
        warp::sync();
        if (int(all) - done >= depth)
          fill(depth);
        else
          fill(int(all) - done - lane);
        warp::sync();
        int end = min(int(past - origin) - done, depth);
        for (int k = max(int(first - origin) - done, 0); k < end; k++)
          step(i, counter(origin + done + k), state, tile[k]);
      }
    } else {
      for (index k = 0; k < own.trips; k++)
        step(i, counter(first + k), state, load(counter(first + k)));
    }
  };
  each_row<State>(rows, start, finish, take_steps);
}

/* For a stencil. A thread takes neighbouring iterations of a loop with a step
 * of 1, and `shift` gives the operands of each from those of the one before. */
template <class Type, class Load, class Shift, class Body>
DP_ON_GPU void march(party among, const counted<Type> &loop, Load load,
                     Shift shift, Body body) {
  using index = typename counted<Type>::index;
  if (loop.trips == 0)
    return;
  index length = (loop.trips - 1) / among.size + 1;
  if (1ull * among.rank * length >= loop.trips)
    return;
  index begin = among.rank * length;
  Type i = loop[begin];
  const Type last = loop[begin + min(length, loop.trips - begin) - 1];
  auto operands = load(i);
  body(i, operands);
#pragma unroll 4
  while (i != last) {
    operands = shift(++i, operands);
    body(i, operands);
  }
}

} // namespace dp

#endif
