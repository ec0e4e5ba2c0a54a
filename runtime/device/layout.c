//===- layout.c - Reading the layout of an object -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "device/layout.h"

#include <stdbool.h>

/// Reads a number and the spaces after it.
static size_t take_number(const char **text) {
  size_t number = 0;
  for (; **text >= '0' && **text <= '9'; ++*text)
    number = 10 * number + (size_t)(**text - '0');
  while (**text == ' ')
    ++*text;
  return number;
}

/// Reads the parts of a type or an element, and the character that ends them.
/// Gives the roles of the word at `offset`.
static unsigned take_parts(const char **text, size_t offset) {
  unsigned roles = 0;
  while (**text) {
    const char letter = *(*text)++;
    if (letter == ';' || letter == ']')
      break;
    const size_t into = offset - take_number(text);
    if (letter == '[') {
      const size_t count = take_number(text), bytes = take_number(text);
      const unsigned inner = take_parts(text, bytes ? into % bytes : 0);
      roles |= into < count * bytes ? inner : 0;
    } else if (letter == 'v' && into < 3 * sizeof(void *)) {
      roles |= (unsigned)DP_POINTER_WORD << (into / sizeof(void *));
    } else if (letter != ' ' && into == 0) {
      roles |= letter == 'p' ? DP_POINTER_WORD : DP_ADDRESS_WORD;
    }
  }
  return roles;
}

unsigned dp_word_roles(const dp_object_layout *layout, dp_address at) {
  unsigned roles = 0;
  bool is_known = false;
  for (const char *text = layout->text; text && *text;) {
    text += *text == ' ';
    const size_t bytes = take_number(&text);
    const bool repeats = *text++ == '*';
    const bool fits = bytes && (repeats ? layout->bytes % bytes == 0
                                        : layout->bytes == bytes);
    const unsigned own =
        take_parts(&text, fits ? (at - layout->begin) % bytes : 0);
    roles |= fits ? own : 0;
    is_known |= fits;
  }
  return is_known ? roles : DP_POINTER_WORD;
}
