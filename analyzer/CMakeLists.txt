foreach(folder support model target config command measure estimate baseline report driver lsp cli)
  add_subdirectory(${folder})
endforeach()
