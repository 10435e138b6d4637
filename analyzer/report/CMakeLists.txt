cuspill_library(report
  SOURCES Anchor.cpp Embedded.cpp Excerpt.cpp Formats.cpp Gitlab.cpp Html.cpp HtmlData.cpp Json.cpp
          Markdown.cpp MarkdownText.cpp Ranking.cpp Rows.cpp RuleHelp.cpp Sarif.cpp ShardState.cpp
          Subjects.cpp SuggestionText.cpp ExplainJson.cpp ExplainText.cpp Explanation.cpp
          Table.cpp Text.cpp TextTables.cpp Totals.cpp
  USES cuspill_checks cuspill_target)
set_source_files_properties(Sarif.cpp PROPERTIES
                            COMPILE_DEFINITIONS CUSPILL_VERSION="${PROJECT_VERSION}")

# The checks' pages and the parts of the HTML report, as rows of the table in Embedded.cpp.
file(GLOB embedded CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/checks/cuspill-*.md page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
set(rows "")
foreach(path IN LISTS embedded)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(CONFIGURE OUTPUT Embedded.inc CONTENT "@rows@" @ONLY)
target_include_directories(cuspill_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
