#!/bin/sh
# Stands in for a profiled program, so that its times are known.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# region LINE THREADS CALLS WALL LONGEST BUSY FP64 BYTES SOURCE [FAULTS]
region() {
  printf 'region\t%s\t%s.c:%s\n' "${DEPRAGMA_PROFILE_CACHES+twin:}$PWD" "$name" "$1"
  printf 'max\t%s\t%s\n' threads "$2" largest_moved $(($8 / $3)) \
    largest_touched $(($8 / $3))
  printf 'sum\t%s\t%s\n' calls "$3" wall_ns "$4" longest_ns "$5" busy_ns "$6" \
    touched "$8" read "$8" "from_$9" "$8" page_faults "${10:-0}"
  printf 'count\t1\t{"fp64": %s, "bytes": %s}\n' "$7" "$8"
}

name=${1:-made-up} giga=1000000000
{
  if [ "$name" = far ]; then
    region 1 4 1 $((10 * giga)) $((10 * giga)) $((5 * giga)) $giga $giga memory
    region 4 4 1 $((5 * giga)) $((4 * giga)) $((2 * giga)) $giga $giga memory
  else
    region 1 4 1 $((4 * giga)) $((4 * giga)) $((2 * giga)) \
      $((120 * giga)) $giga memory
    region 2 4 100 $((2 * giga)) $((2 * giga)) $((2 * giga)) \
      $((3 * giga)) $((48 * giga)) memory 2000000
    region 3 4 100000 $giga 200000000 200000000 0 $((16 * giga)) 2
    region 4 1 10000 100000000 100000000 100000000 $((3 * giga)) 640000 1
  fi
  echo end
} >"$DEPRAGMA_PROFILE_LOGS/log"
