foreach(folder support model target config command measure estimate baseline advise report driver lsp cli)
  add_subdirectory(${folder})
endforeach()
