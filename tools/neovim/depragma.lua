-- Starts depragma's language server in Neovim 0.11 or later.
-- SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

vim.lsp.config('depragma', {
  cmd = { 'depragma', 'lsp' },
  filetypes = { 'c', 'cpp' },
  root_markers = { 'compile_commands.json', '.git' },
})
vim.lsp.enable('depragma')
vim.lsp.inlay_hint.enable()
