include(GNUInstallDirs)

# callscope finds its engine beside itself, so the tree can be moved. bin/ holds only a link.
set(private_folder ${CMAKE_INSTALL_LIBEXECDIR}/callscope)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
file(CREATE_LINK ../${private_folder}/callscope ${CMAKE_CURRENT_BINARY_DIR}/bin/callscope SYMBOLIC)
install(TARGETS callscope callscope-engine DESTINATION ${private_folder})
install(DIRECTORY ${PROJECT_BINARY_DIR}/valgrind-bin DESTINATION ${private_folder})
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin/ DESTINATION ${CMAKE_INSTALL_BINDIR})

add_custom_command(OUTPUT man/callscope.1.gz
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/write-man-pages $<TARGET_FILE:callscope> man
  DEPENDS callscope man-page.awk write-man-pages)
add_custom_target(man_pages ALL DEPENDS man/callscope.1.gz)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
  FILES_MATCHING PATTERN *.gz)

install(FILES completions/callscope DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completions/_callscope DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES completions/callscope.fish
  DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(DIRECTORY ../docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ../README.md ../CHANGELOG.md ../LICENSE copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The terms of the libraries that the executables and the page hold. Only Debian's family keeps
# them at these paths.
set(licences ${CMAKE_INSTALL_DOCDIR}/licences)
foreach(package libabsl-dev libcli11-dev libdeflate-dev libelf-dev libfmt-dev libiberty-dev
    liblzma-dev libprotozero-dev libstdc++6 libzstd-dev nlohmann-json3-dev zlib1g-dev)
  install(FILES /usr/share/doc/${package}/copyright DESTINATION ${licences} RENAME ${package}
    OPTIONAL)
endforeach()
foreach(module @dagrejs/dagre @dagrejs/graphlib @preact/signals @preact/signals-core d3-hierarchy
    fzstd preact prismjs)
  get_filename_component(name ${module} NAME)
  install(FILES ../viewer/node_modules/${module}/LICENSE DESTINATION ${licences} RENAME ${name})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The callscope maintainers" CACHE STRING "The package's Name <address>")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
callscope counts the calls and instructions of an unmodified program, samples
a process or a whole machine, and prints the stacks of processes and cores.
It reads and writes the formats of Callgrind and pprof, and reads perf's.")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Profiler that counts every call, samples and prints stacks")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are loaded only when they are needed.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libdebuginfod1, libpfm4")
set(CPACK_STRIP_FILES ON)
include(CPack)
