-- Copy to ~/.config/nvim/plugin/cuspill.lua. It needs Neovim 0.11, and cuspill on PATH.
vim.lsp.config("cuspill", {
  cmd = { "cuspill", "lsp" },
  filetypes = { "cuda", "cpp", "c" }, -- a header with kernels may be called .h or .hpp
  root_markers = { ".cuspill.yaml", "compile_commands.json", ".git" },
  -- settings = { cuspill = { build = "build", architectures = { "sm_90" } } },
  on_attach = function(_, buffer)
    if vim.lsp.codelens.enable then
      vim.lsp.codelens.enable(true, { bufnr = buffer })
      return
    end
    vim.api.nvim_create_autocmd("DiagnosticChanged", {
      buffer = buffer,
      callback = function()
        vim.lsp.codelens.refresh({ bufnr = buffer })
      end,
    })
  end,
})
vim.lsp.enable("cuspill")
