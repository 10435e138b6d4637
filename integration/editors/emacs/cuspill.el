;;; cuspill.el --- Run cuspill beside clangd in lsp-mode  -*- lexical-binding: t; -*-

(with-eval-after-load 'lsp-mode
  (lsp-register-client
   (make-lsp-client :server-id 'cuspill
                    :new-connection (lsp-stdio-connection '("cuspill" "lsp"))
                    :major-modes '(cuda-mode c++-mode c++-ts-mode)
                    :add-on? t)))
