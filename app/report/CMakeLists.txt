# The page's files become one string. Changing one of them configures again.
function(read_page_files variable)
  set(joined "")
  foreach(name ${ARGN})
    file(READ page/${name} text)
    string(APPEND joined "${text}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  endforeach()
  set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

read_page_files(style report.css)
read_page_files(script data.js text.js table.js chart.js columns.js timeline.js close_view.js main.js)
read_page_files(html report.html)
string(CONFIGURE "${html}" page @ONLY)
configure_file(page.cpp.in page.cpp @ONLY)

target_sources(iqgrep_app PRIVATE
  close_views.cpp overview.cpp packing.cpp picture.cpp probed_levels.cpp report.cpp sheets.cpp shortlist.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page.cpp)
