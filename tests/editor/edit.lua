-- Opens a file, edits it and saves it as a user would, and prints as JSON what is shown each time.
-- nvim --headless -u integration/editors/neovim/cuspill.lua -l edit.lua FILE COMMAND
local file, command = arg[1], arg[2]

local function shown()
  local state = { diagnostics = {}, lenses = {} }
  for _, found in ipairs(vim.diagnostic.get(0)) do
    table.insert(state.diagnostics, ("%d: %s [%s]"):format(found.lnum + 1, found.message, found.code))
  end
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true })) do
    for _, line in ipairs(mark[4].virt_lines or {}) do
      table.insert(state.lenses, vim.iter(line):map(function(chunk) return chunk[1] end):join(""))
    end
  end
  return state
end

local states = {}

local function await(estimated)
  local ready = vim.wait(120000, function()
    vim.api.nvim__redraw({ flush = true, valid = false })
    local lenses = table.concat(shown().lenses)
    return lenses:find("registers") ~= nil and lenses:find("roughly") == nil and (lenses:find("estimated") ~= nil) == estimated
  end, 100)
  assert(ready, "still shown: " .. vim.json.encode(shown()))
  table.insert(states, shown())
end

vim.cmd("filetype on")
vim.cmd.edit(file)
await(false)
vim.cmd("silent " .. command)
vim.cmd("normal! gg") -- a lens out of view is not drawn again
await(true)
vim.cmd("silent write")
await(false)
io.stdout:write(vim.json.encode(states))
