include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(program library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  install(TARGETS program RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  return()
endif()
install(TARGETS program)
install(TARGETS library EXPORT blendspace)
if(TARGET svdblock)
  set_target_properties(svdblock PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS svdblock LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/blendspace TYPE INCLUDE)
install(DIRECTORY jobs DESTINATION ${CMAKE_INSTALL_DATADIR}/blendspace USE_SOURCE_PERMISSIONS
        PATTERN demo.sh EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/blendspace)
install(EXPORT blendspace NAMESPACE blendspace:: FILE blendspaceConfig.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(blendspaceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/blendspaceConfigVersion.cmake DESTINATION ${package_folder})

# The program writes its own manual and completion, from the tables that it parses flags by.
set(manual ${PROJECT_BINARY_DIR}/blendspace.1)
set(completion ${PROJECT_BINARY_DIR}/blendspace.bash)
add_custom_command(OUTPUT ${manual} ${completion} DEPENDS program
                   COMMAND program --man-page > ${manual}
                   COMMAND program --bash-completion > ${completion})
add_custom_target(manual ALL DEPENDS ${manual} ${completion})
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${completion} RENAME blendspace
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Blendspace project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
if(NOT BLENDSPACE_ASKING_ONLY)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "python3-numpy, python3-pandas, python3-scipy")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
