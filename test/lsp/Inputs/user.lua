-- What a user does in Neovim, through the editor's own commands.
-- SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

local function say(line)
  io.stdout:write(line, '\n')
end

-- The limit only ends a test that has failed.
local function await(what, test)
  assert(vim.wait(600000, test, 10), 'waited in vain for ' .. what)
  return test()
end

local function open(name)
  vim.cmd.edit(name)
  await('the server', function()
    return vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
end

local function act(at, title)
  local before = vim.b.changedtick
  vim.fn.search(at)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title == title
    end,
  })
  await(title, function()
    return vim.b.changedtick ~= before
  end)
end

open('main.c')
local warning = await('a warning', function()
  return vim.diagnostic.get(0)[1]
end)
say(warning.code .. ' at: ' .. vim.fn.getline(warning.lnum + 1):sub(warning.col + 1))

await('hints', function()
  return vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
end)
for _, each in ipairs(vim.lsp.inlay_hint.get({ bufnr = 0 })) do
  say('hint: ' .. each.inlay_hint.label)
end

act('sum += i', "Add 'reduction(+ : sum)'")
await('the warning to go', function()
  return #vim.diagnostic.get(0) == 0
end)
vim.fn.writefile(vim.fn.getline(1, '$'), 'mended.c')

vim.fn.search('omp parallel')
vim.lsp.buf.hover()
local popup = await('a hover', function()
  return vim.b.lsp_floating_preview
end)
for _, line in ipairs(vim.fn.getbufline(vim.fn.winbufnr(popup), 1, '$')) do
  say('hover: ' .. line)
end

act('sum += i', 'Outline this file for CPU threads')
vim.cmd.write()

open('kernel.c')
act('acc parallel', 'Outline this region as CUDA')
vim.cmd.wall()
