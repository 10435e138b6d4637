-- Copy to ~/.config/nvim/plugin/cuspill.lua. It needs Neovim 0.11, and cuspill on PATH.
vim.lsp.config("cuspill", {
  cmd = { "cuspill", "lsp" },
  filetypes = { "cuda", "cpp", "c" }, -- a header with kernels may be called .h or .hpp
  root_markers = { ".cuspill.yaml", "compile_commands.json", ".git" },
  -- settings = { cuspill = { build = "build", architectures = { "sm_90" } } },
  on_attach = function(_, buffer)
    local function show_lenses()
      if not vim.lsp.codelens.enable then -- before 0.12
        vim.lsp.codelens.refresh({ bufnr = buffer })
      elseif vim.fn.mode() ~= "i" then
        -- After an edit 0.12 ignores a server's request to refresh, though better figures follow.
        vim.lsp.codelens.enable(false, { bufnr = buffer })
        vim.lsp.codelens.enable(true, { bufnr = buffer })
      end
    end
    vim.api.nvim_create_autocmd({ "DiagnosticChanged", "InsertLeave" }, { buffer = buffer, callback = show_lenses })
  end,
})
vim.lsp.enable("cuspill")
